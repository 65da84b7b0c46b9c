"""Softmax, which turns scores into probabilities, and its logarithm."""

import numpy as np

from .. import kernels
from ..autograd import Array, Op, Value
from ..kernels import fused
from .arithmetic import Div, Exp, Mul, Sub
from .operands import Shape, floats
from .reduce import Sum


@fused
def _exp_below(x: Array, top: Array) -> Value:
    """Softmax is the same for x - max(x), whose exp cannot overflow."""
    return np.exp(x - top)


@fused
def _shifted(x: Array, top: Array, log_total: Array) -> Value:
    return x - top - log_total


class Softmax(Op):
    """y = exp(x) / sum(exp(x)), so dx = y * (dy - sum(dy * y))."""

    prepare = floats

    @staticmethod
    def forward(x: Array, axes: Shape) -> Value:
        e = _exp_below(x, kernels.largest(x, axes))
        return Div.apply(e, kernels.total(e, axes))

    @staticmethod
    def backward(dy: Value, y: Value, axes: Shape) -> Value:
        return Mul.apply(y, Sub.apply(dy, Sum.apply(Mul.apply(dy, y), axes, True)))


class LogSoftmax(Op):
    """y = x - log(sum(exp(x))), so dx = dy - exp(y) * sum(dy)."""

    prepare = floats

    @staticmethod
    def forward(x: Array, axes: Shape) -> Value:
        top = kernels.largest(x, axes)
        return _shifted(x, top, np.log(kernels.total(_exp_below(x, top), axes)))

    @staticmethod
    def backward(dy: Value, y: Value, axes: Shape) -> Value:
        return _minus_share(dy, y, Sum.apply(dy, axes, True))


@fused
def _minus_share(dy: Value, y: Value, total: Value) -> Value:
    return dy - Exp.apply(y) * total
