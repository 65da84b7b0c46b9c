"""The nonlinear functions between layers."""

import math

import numpy as np

from ..autograd import Array, Op, Value
from ..kernels import erf, fused
from .arithmetic import Exp
from .choice import Where
from .elementary import Erf
from .operands import floats, not_bool, to_float


class Relu(Op):
    """y = max(x, 0), so dx = dy where y > 0, and 0 elsewhere."""

    prepare = not_bool

    @staticmethod
    @fused
    def forward(x: Array) -> Value:
        return np.maximum(x, 0)

    @staticmethod
    @fused
    def backward(dy: Value, y: Value) -> Value:
        return Where.apply(y <= 0, 0.0, dy)


class LeakyRelu(Op):
    """y = x if x > 0 else slope * x, so dx = dy if x > 0 else slope * dy."""

    prepare = floats

    @staticmethod
    @fused
    def forward(x: Array, slope: float) -> Value:
        return np.where(x > 0, x, x * slope)

    @staticmethod
    @fused
    def backward(dy: Value, x: Value, slope: float) -> Value:
        return Where.apply(x > 0, dy, dy * slope)


class Sigmoid(Op):
    """y = 1 / (1 + exp(-x)), so dx = dy * y * (1 - y)."""

    prepare = to_float

    @staticmethod
    @fused
    def forward(x: Array) -> Value:
        return 1 / (1 + np.exp(-x))

    @staticmethod
    @fused
    def backward(dy: Value, y: Value) -> Value:
        return dy * (1 - y) * y


class Tanh(Op):
    """y = tanh(x), so dx = dy * (1 - y**2)."""

    prepare = to_float

    @staticmethod
    @fused
    def forward(x: Array) -> Value:
        return np.tanh(x)

    @staticmethod
    @fused
    def backward(dy: Value, y: Value) -> Value:
        return dy * (1 - y * y)


class Silu(Op):
    """y = x * s with s = sigmoid(x), so dx = dy * s * (1 + x * (1 - s))."""

    prepare = floats

    @staticmethod
    @fused
    def forward(x: Array) -> Value:
        return x * Sigmoid.apply(x)

    @staticmethod
    @fused
    def backward(dy: Value, x: Value) -> Value:
        s = Sigmoid.apply(x)
        return dy * s * (1 + x * (1 - s))


class LogSigmoid(Op):
    """y = log(sigmoid(x)), so dx = dy * sigmoid(-x)."""

    prepare = floats

    @staticmethod
    @fused
    def forward(x: Array) -> Value:
        return np.minimum(x, 0) - np.log1p(np.exp(-abs(x)))  # exp never overflows

    @staticmethod
    @fused
    def backward(dy: Value, x: Value) -> Value:
        return dy * Sigmoid.apply(-x)


class Gelu(Op):
    """y = x * cdf(x) for the standard normal, so dx = dy * (cdf(x) + x * pdf(x))."""

    prepare = floats

    @staticmethod
    @fused
    def forward(x: Array) -> Value:
        return x * 0.5 * (1 + erf(x * math.sqrt(0.5)))

    @staticmethod
    @fused
    def backward(dy: Value, x: Value) -> Value:
        cdf = 0.5 * (1 + Erf.apply(x * math.sqrt(0.5)))
        pdf = Exp.apply(-0.5 * x * x) / math.sqrt(2 * math.pi)
        return dy * (cdf + x * pdf)


_K, _C = math.sqrt(2 / math.pi), 0.044715


class GeluTanh(Op):
    """y = x * (1 + t) / 2 with t = tanh(k * (x + c * x**3)).

    So dx = dy * (1 + t + x * dt/dx) / 2.
    """

    prepare = floats

    @staticmethod
    @fused
    def forward(x: Array) -> Value:
        return 0.5 * x * (1 + np.tanh(_K * (x + _C * x * x * x)))

    @staticmethod
    @fused
    def backward(dy: Value, x: Value) -> Value:
        t = Tanh.apply(_K * (x + _C * x * x * x))
        return dy * 0.5 * (1 + t + x * (1 - t * t) * _K * (1 + 3 * _C * x * x))


class Elu(Op):
    """y = x if x > 0 else alpha * (exp(x) - 1), so dx = dy if x > 0 else dy * alpha * exp(x)."""

    prepare = floats

    @staticmethod
    @fused
    def forward(x: Array, alpha: float) -> Value:
        return np.where(x > 0, x, alpha * np.expm1(np.minimum(x, 0)))

    @staticmethod
    @fused
    def backward(dy: Value, x: Value, alpha: float) -> Value:
        positive = x > 0
        return Where.apply(positive, dy, dy * alpha * Exp.apply(Where.apply(positive, 0.0, x)))


class Hardtanh(Op):
    """y = min(max(x, low), high), so dx = dy strictly between the bounds, and 0 elsewhere."""

    prepare = floats

    @staticmethod
    @fused
    def forward(x: Array, low: float, high: float) -> Value:
        return np.minimum(np.maximum(x, low), high)

    @staticmethod
    @fused
    def backward(dy: Value, x: Value, low: float, high: float) -> Value:
        return Where.apply((x <= low) | (x >= high), 0.0, dy)
