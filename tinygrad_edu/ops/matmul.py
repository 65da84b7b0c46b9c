"""Matrix products."""

from .. import kernels
from ..autograd import Array, Op, Value
from .reduce import Sum


class MatMul(Op):
    """y = a @ b, so da = dy @ b.T and db = a.T @ dy."""

    @staticmethod
    def forward(a: Array, b: Array) -> Value:
        return kernels.matmul(a, b)

    @staticmethod
    def backward_a(dy: Value, b: Value) -> Value:
        return MatMul.apply(dy, b.mT)

    @staticmethod
    def backward_b(dy: Value, a: Value) -> Value:
        return MatMul.apply(a.mT, dy)


class Linear(Op):
    """y = x @ weight.T + bias, so dx = dy @ weight, dweight = dy.T @ x and dbias = sum(dy)."""

    @staticmethod
    def forward(x: Array, weight: Array, bias: Array | None) -> Value:
        return kernels.matmul(x, weight.mT, bias)

    @staticmethod
    def backward_x(dy: Value, weight: Value) -> Value:
        return MatMul.apply(dy, weight)

    @staticmethod
    def backward_weight(dy: Value, x: Value) -> Value:
        return MatMul.apply(dy.mT, x)

    @staticmethod
    def backward_bias(dy: Value) -> Value:
        return Sum.apply(dy, (0,), False)
