"""Arithmetic. The engine sums each gradient over the axes that were broadcast."""

from typing import Any

import numpy as np

from .. import kernels
from ..autograd import Array, Op, Value
from ..kernels import fused
from .choice import Where, zeros_like
from .operands import not_bool, promote, to_float


class Add(Op):
    """y = a + b, so da = dy and db = dy."""

    prepare = promote

    @staticmethod
    @fused
    def forward(a: Array, b: Array) -> Value:
        return a + b

    @staticmethod
    def backward_a(dy: Value) -> Value:
        return dy

    @staticmethod
    def backward_b(dy: Value) -> Value:
        return dy


class Sub(Op):
    """y = a - b, so da = dy and db = -dy."""

    prepare = not_bool

    @staticmethod
    @fused
    def forward(a: Array, b: Array) -> Value:
        return a - b

    @staticmethod
    def backward_a(dy: Value) -> Value:
        return dy

    @staticmethod
    @fused
    def backward_b(dy: Value) -> Value:
        return -dy


class Mul(Op):
    """y = a * b, so da = dy * b and db = dy * a."""

    prepare = promote

    @staticmethod
    @fused
    def forward(a: Array, b: Array) -> Value:
        return a * b

    @staticmethod
    @fused
    def backward_a(dy: Value, b: Value) -> Value:
        return dy * b

    @staticmethod
    @fused
    def backward_b(dy: Value, a: Value) -> Value:
        return dy * a


class Div(Op):
    """y = a / b, so da = dy / b and db = -dy * a / b**2."""

    prepare = to_float

    @staticmethod
    @fused
    def forward(a: Array, b: Array) -> Value:
        return a / b

    @staticmethod
    @fused
    def backward_a(dy: Value, b: Value) -> Value:
        return dy / b

    @staticmethod
    @fused
    def backward_b(dy: Value, a: Value, b: Value) -> Value:
        return -dy * (a / b / b)


class Neg(Op):
    """y = -x, so dx = -dy."""

    prepare = not_bool

    @staticmethod
    @fused
    def forward(x: Array) -> Value:
        return -x

    @staticmethod
    @fused
    def backward(dy: Value) -> Value:
        return -dy


class MulAdd(Op):
    """y = a * b + c, so da = dy * b, db = dy * a and dc = dy."""

    prepare = promote

    @staticmethod
    @fused
    def forward(a: Array, b: Array, c: Array) -> Value:
        return a * b + c

    @staticmethod
    @fused
    def backward_a(dy: Value, b: Value) -> Value:
        return dy * b

    @staticmethod
    @fused
    def backward_b(dy: Value, a: Value) -> Value:
        return dy * a

    @staticmethod
    def backward_c(dy: Value) -> Value:
        return dy


class Pow(Op):
    """y = a**b, so da = dy * b * a**(b - 1) and db = dy * y * log(a)."""

    @staticmethod
    def prepare(a: Any, b: Any) -> Any:
        base, exponent = promote(a, b)
        if base.dtype.kind != "f" and np.any(exponent < 0):
            raise RuntimeError(
                "integers to negative integer powers are not allowed: convert with .float()"
            )
        return base, exponent

    @staticmethod
    def forward(a: Array, b: Array) -> Value:
        return kernels.power(a, b)

    @staticmethod
    def backward_a(dy: Value, a: Value, b: Value) -> Value:
        if isinstance(b, int | float):
            return Mul.apply(dy, Mul.apply(Pow.apply(a, b - 1), b)) if b else zeros_like(dy)
        # a**0 is constant even at a = 0, where the formula would be 0 * inf.
        return Where.apply(b == 0, 0.0, dy * (b * a ** (b - 1)))

    @staticmethod
    def backward_b(dy: Value, a: Value, b: Value, y: Value) -> Value:
        return dy * Where.apply((a == 0) & (b >= 0), 0.0, y * Log.apply(a))


class Log(Op):
    """y = log(x), so dx = dy / x."""

    prepare = to_float

    @staticmethod
    def forward(x: Array) -> Value:
        return np.log(x)

    @staticmethod
    @fused
    def backward(dy: Value, x: Value) -> Value:
        return dy / x


class Exp(Op):
    """y = exp(x), so dx = dy * y."""

    prepare = to_float

    @staticmethod
    @fused
    def forward(x: Array) -> Value:
        return np.exp(x)

    @staticmethod
    @fused
    def backward(dy: Value, y: Value) -> Value:
        return dy * y


class Sqrt(Op):
    """y = sqrt(x), so dx = dy / (2 * y)."""

    prepare = to_float

    @staticmethod
    @fused
    def forward(x: Array) -> Value:
        return np.sqrt(x)

    @staticmethod
    @fused
    def backward(dy: Value, y: Value) -> Value:
        return dy / (2 * y)
