"""Trigonometry, and the other functions of a calculus table."""

import math

import numpy as np

from ..autograd import Array, Op, Value
from ..kernels import erf, fused
from .arithmetic import Exp
from .operands import to_float


class Sin(Op):
    """y = sin(x), so dx = dy * cos(x)."""

    prepare = to_float

    @staticmethod
    def forward(x: Array) -> Value:
        return np.sin(x)

    @staticmethod
    def backward(dy: Value, x: Value) -> Value:
        return dy * Cos.apply(x)


class Cos(Op):
    """y = cos(x), so dx = -dy * sin(x)."""

    prepare = to_float

    @staticmethod
    def forward(x: Array) -> Value:
        return np.cos(x)

    @staticmethod
    def backward(dy: Value, x: Value) -> Value:
        return -dy * Sin.apply(x)


class Tan(Op):
    """y = tan(x), so dx = dy * (1 + y**2)."""

    prepare = to_float

    @staticmethod
    def forward(x: Array) -> Value:
        return np.tan(x)

    @staticmethod
    def backward(dy: Value, y: Value) -> Value:
        return dy * (1 + y * y)


class Asin(Op):
    """y = asin(x), so dx = dy / sqrt(1 - x**2)."""

    prepare = to_float

    @staticmethod
    def forward(x: Array) -> Value:
        return np.arcsin(x)

    @staticmethod
    def backward(dy: Value, x: Value) -> Value:
        return dy / (1 - x * x) ** 0.5


class Acos(Op):
    """y = acos(x), so dx = -dy / sqrt(1 - x**2)."""

    prepare = to_float

    @staticmethod
    def forward(x: Array) -> Value:
        return np.arccos(x)

    @staticmethod
    def backward(dy: Value, x: Value) -> Value:
        return -dy / (1 - x * x) ** 0.5


class Atan(Op):
    """y = atan(x), so dx = dy / (1 + x**2)."""

    prepare = to_float

    @staticmethod
    def forward(x: Array) -> Value:
        return np.arctan(x)

    @staticmethod
    def backward(dy: Value, x: Value) -> Value:
        return dy / (1 + x * x)


class Atan2(Op):
    """y = the angle of the point (b, a), so da = dy * b / r**2 and db = -dy * a / r**2."""

    prepare = to_float

    @staticmethod
    def forward(a: Array, b: Array) -> Value:
        return np.arctan2(a, b)

    @staticmethod
    def backward_a(dy: Value, a: Value, b: Value) -> Value:
        return dy * b / (a * a + b * b)

    @staticmethod
    def backward_b(dy: Value, a: Value, b: Value) -> Value:
        return -dy * a / (a * a + b * b)


class Sinh(Op):
    """y = sinh(x), so dx = dy * cosh(x)."""

    prepare = to_float

    @staticmethod
    def forward(x: Array) -> Value:
        return np.sinh(x)

    @staticmethod
    def backward(dy: Value, x: Value) -> Value:
        return dy * Cosh.apply(x)


class Cosh(Op):
    """y = cosh(x), so dx = dy * sinh(x)."""

    prepare = to_float

    @staticmethod
    def forward(x: Array) -> Value:
        return np.cosh(x)

    @staticmethod
    def backward(dy: Value, x: Value) -> Value:
        return dy * Sinh.apply(x)


class Expm1(Op):
    """y = exp(x) - 1, exact near 0, so dx = dy * (y + 1)."""

    prepare = to_float

    @staticmethod
    def forward(x: Array) -> Value:
        return np.expm1(x)

    @staticmethod
    def backward(dy: Value, y: Value) -> Value:
        return dy * (y + 1)


class Log1p(Op):
    """y = log(1 + x), exact near 0, so dx = dy / (1 + x)."""

    prepare = to_float

    @staticmethod
    def forward(x: Array) -> Value:
        return np.log1p(x)

    @staticmethod
    def backward(dy: Value, x: Value) -> Value:
        return dy / (1 + x)


class Log2(Op):
    """y = log(x) / log(2), so dx = dy / (x * log(2))."""

    prepare = to_float

    @staticmethod
    def forward(x: Array) -> Value:
        return np.log2(x)

    @staticmethod
    def backward(dy: Value, x: Value) -> Value:
        return dy / (x * math.log(2))


class Log10(Op):
    """y = log(x) / log(10), so dx = dy / (x * log(10))."""

    prepare = to_float

    @staticmethod
    def forward(x: Array) -> Value:
        return np.log10(x)

    @staticmethod
    def backward(dy: Value, x: Value) -> Value:
        return dy / (x * math.log(10))


class Erf(Op):
    """y = erf(x), so dx = dy * 2 / sqrt(pi) * exp(-x**2)."""

    prepare = to_float

    @staticmethod
    @fused
    def forward(x: Array) -> Value:
        return erf(x)

    @staticmethod
    @fused
    def backward(dy: Value, x: Value) -> Value:
        return dy * (2 / math.sqrt(math.pi)) * Exp.apply(-x * x)
