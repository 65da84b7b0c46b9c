"""Losses whose own derivative is simpler, or steadier, than that of their parts."""

import numpy as np

from .. import kernels
from ..autograd import Array, Op, Value
from ..kernels import fused
from .activation import LogSigmoid, Sigmoid
from .arithmetic import Log
from .choice import Where
from .index import IndexAdd, Key
from .operands import Shape

_LEAST = float(np.float32(1e-12))  # PyTorch divides by no less


class MseLoss(Op):
    """y = share * sum((x - target)**2), so dx = dy * 2 * share * (x - target) and dtarget = -dx."""

    @staticmethod
    def forward(x: Array, target: Array, share: float) -> Value:
        return kernels.squared_distance(x, target) * share

    @staticmethod
    def backward_x(dy: Value, x: Value, target: Value, share: float) -> Value:
        return (x - target) * (dy * (2 * share))

    @staticmethod
    def backward_target(dy: Value, x: Value, target: Value, share: float) -> Value:
        return (target - x) * (dy * (2 * share))


class NllLoss(Op):
    """y = -sum(weights * x[key]) / n over the targets' log-probabilities.

    So dx[key] = -dy * weights / n.
    """

    @staticmethod
    def forward(x: Array, key: Key, weights: Array, n: float) -> Value:
        return -np.add.reduce(x[key] * weights) / n

    @staticmethod
    def backward(dy: Value, key: Key, weights: Array, n: float, x_shape: Shape) -> Value:
        return IndexAdd.apply(-dy / n * weights, key, x_shape)


class BinaryCrossEntropy(Op):
    """y = -t * log(p) - (1 - t) * log(1 - p), so dp = dy * (p - t) / (p * (1 - p))."""

    @staticmethod
    def forward(p: Array, t: Array) -> Value:
        # As in PyTorch, the logs stop at -100, so that a sure mistake has a finite loss.
        return (t - 1) * np.maximum(np.log1p(-p), -100) - t * np.maximum(np.log(p), -100)

    @staticmethod
    def backward_p(dy: Value, p: Value, t: Value) -> Value:
        spread = p * (1 - p)
        return dy * (p - t) / Where.apply(spread < _LEAST, _LEAST, spread)

    @staticmethod
    def backward_t(dy: Value, p: Value) -> Value:
        return dy * Log.apply((1 - p) / p)


class BinaryCrossEntropyWithLogits(Op):
    """y = (1 - t) * x - w * log(sigmoid(x)) with w = 1 - t + gain * t.

    So dx = dy * (w * sigmoid(x) - gain * t).
    """

    @staticmethod
    @fused
    def forward(x: Array, t: Array, gain: Array) -> Value:
        return (1 - t) * x - (1 + (gain - 1) * t) * LogSigmoid.apply(x)

    @staticmethod
    @fused
    def backward_x(dy: Value, x: Value, t: Value, gain: Value) -> Value:
        return dy * ((1 + (gain - 1) * t) * Sigmoid.apply(x) - gain * t)

    @staticmethod
    @fused
    def backward_t(dy: Value, x: Value, gain: Value) -> Value:
        return -dy * (x + (gain - 1) * LogSigmoid.apply(x))
