"""Softmax, which turns scores into probabilities; its logarithm; and the loss built on it."""

import numpy as np

from .. import kernels
from ..autograd import Array, Op, Value
from ..kernels import fused
from .arithmetic import Exp, Mul
from .choice import Where
from .operands import Shape, floats
from .reduce import Sum


class Softmax(Op):
    """y = exp(x) / sum(exp(x)), so dx = y * (dy - sum(dy * y))."""

    prepare = floats

    @staticmethod
    def forward(x: Array, axes: Shape) -> Value:
        return kernels.softmax(x, axes)[0]

    @staticmethod
    def backward(dy: Value, y: Value, axes: Shape) -> Value:
        return _times_excess(y, dy, Sum.apply(Mul.apply(dy, y), axes, True))


class LogSoftmax(Op):
    """y = x - log(sum(exp(x))), so dx = dy - exp(y) * sum(dy)."""

    prepare = floats

    @staticmethod
    def forward(x: Array, axes: Shape) -> Value:
        _, top, total = kernels.softmax(x, axes)
        return _minus_both(x, top, np.log(total))

    @staticmethod
    def backward(dy: Value, y: Value, axes: Shape) -> Value:
        return _minus_share(dy, y, Sum.apply(dy, axes, True))


class CrossEntropy(Op):
    """y = -share * sum(log(softmax(x))[row, its class]).

    So dx = dy * share * (softmax(x) - one_hot).
    """

    extras = ("probabilities", "right")

    @staticmethod
    def forward(x: Array, classes: Array, share: float) -> Value:
        probabilities, top, total = kernels.softmax(x, (1,))
        right = np.arange(0, x.size, x.shape[1]) + classes  # their places in the flattened x
        losses = np.log(total.ravel()) - (x.take(right) - top.ravel())
        return np.add.reduce(losses) * share, probabilities, right

    @staticmethod
    def backward(dy: Value, x: Value, classes: Array, share: float) -> Value:
        one_hot = classes[:, None] == np.arange(x.shape[1])
        return dy * share * Where.apply(one_hot, (p := Softmax.apply(x, (1,))) - 1, p)

    @staticmethod
    def backward_all(dy: Array, probabilities: Array, right: Array, share: float) -> Value:
        step = float(dy) * share
        dx = Mul.apply(probabilities, step)
        dx.put(right, dx.take(right) - step)
        return (dx,)


@fused
def _times_excess(y: Value, dy: Value, total: Value) -> Value:
    return y * (dy - total)


@fused
def _minus_both(x: Value, top: Value, log_total: Value) -> Value:
    return x - top - log_total


@fused
def _minus_share(dy: Value, y: Value, total: Value) -> Value:
    return dy - Exp.apply(y) * total
