"""Linear systems and determinants."""

import numpy as np

from ..autograd import Array, Op, Value
from .matmul import MatMul
from .operands import floats


class Solve(Op):
    """y solves a @ y = b, so db solves a.T @ db = dy, and da = -db @ y.T."""

    prepare = floats

    @staticmethod
    def forward(a: Array, b: Array) -> Value:
        try:
            return np.linalg.solve(a, b)
        except np.linalg.LinAlgError:
            raise RuntimeError("the matrix is singular, so it has no inverse") from None

    @staticmethod
    def backward_a(dy: Value, a: Value, y: Value) -> Value:
        return -MatMul.apply(Solve.backward_b(dy, a), y.mT)

    @staticmethod
    def backward_b(dy: Value, a: Value) -> Value:
        return Solve.apply(a.mT, dy)


class Det(Op):
    """y = det(x), so dx = dy * y * inverse(x).T."""

    prepare = floats

    @staticmethod
    def forward(x: Array) -> Value:
        return np.linalg.det(x)

    @staticmethod
    def backward(dy: Value, x: Value, y: Value) -> Value:
        identity = np.eye(x.shape[-1], dtype=np.float32)
        return Solve.apply(x.mT, (dy * y).reshape((*y.shape, 1, 1)) * identity)
