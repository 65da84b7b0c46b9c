"""Reductions: many numbers in, few out. The gradient spreads back over all that contributed."""

import math

import numpy as np

from .. import kernels
from ..autograd import Array, Op, Value
from .arithmetic import Exp
from .choice import Step, Where
from .operands import Shape
from .shape import Expand, Flip


def _finish(y: Array, axes: Shape, keepdim: bool) -> Array:
    return y if keepdim else y.squeeze(axes)


def _aligned(y: Value, x_shape: Shape, axes: Shape) -> Value:
    """y with the reduced axes back as size 1, so that it broadcasts against x."""
    return y.reshape(tuple(1 if axis in axes else size for axis, size in enumerate(x_shape)))


def _count(shape: Shape, axes: Shape) -> int:
    return math.prod(shape[axis] for axis in axes)


class Sum(Op):
    """y = the sum of x, so every element gets dy."""

    @staticmethod
    def forward(x: Array, axes: Shape, keepdim: bool) -> Value:
        return _finish(kernels.total(x, axes), axes, keepdim)

    @staticmethod
    def backward(dy: Value, x_shape: Shape, axes: Shape) -> Value:
        return Expand.apply(_aligned(dy, x_shape, axes), x_shape)


class Mean(Op):
    """y = the sum of x / n, so every element gets dy / n."""

    @staticmethod
    def forward(x: Array, axes: Shape, keepdim: bool) -> Value:
        return Sum.forward(x, axes, keepdim) / _count(x.shape, axes)

    @staticmethod
    def backward(dy: Value, x_shape: Shape, axes: Shape) -> Value:
        return Sum.backward(dy / _count(x_shape, axes), x_shape, axes)


class Extreme(Op):
    """y = the largest or the smallest of x, so the elements that equal y share dy equally."""

    @staticmethod
    def forward(x: Array, axes: Shape, keepdim: bool, largest: bool) -> Value:
        y = kernels.largest(x, axes) if largest else x.min(axes, keepdims=True)
        return _finish(y, axes, keepdim)

    @staticmethod
    def backward(dy: Value, x: Value, y: Value, axes: Shape) -> Value:
        dy, y = _aligned(dy, x.shape, axes), _aligned(y, x.shape, axes)
        winners = (x == y) | (x != x)  # a NaN always wins
        ones = Where.apply(winners, Step.apply(dy, np.ones_like), 0.0)
        return Where.apply(winners, dy / Sum.apply(ones, axes, True), 0.0)


class Logsumexp(Op):
    """y = log(sum(exp(x))), so dx = dy * exp(x - y)."""

    @staticmethod
    def forward(x: Array, axes: Shape, keepdim: bool) -> Value:
        top = x.max(axes, keepdims=True, initial=-np.inf)
        top = np.where(np.isinf(top), 0, top)  # taken out first, so that exp cannot overflow
        return _finish(np.log(kernels.total(np.exp(x - top), axes)) + top, axes, keepdim)

    @staticmethod
    def backward(dy: Value, x: Value, y: Value, axes: Shape) -> Value:
        return _aligned(dy, x.shape, axes) * Exp.apply(x - _aligned(y, x.shape, axes))


class Cumsum(Op):
    """y[i] = x[0] + ... + x[i], so dx[i] = dy[i] + ... + dy[-1]."""

    @staticmethod
    def forward(x: Array, axis: int) -> Value:
        return x.cumsum(axis, np.float64 if x.dtype.kind == "f" else None).astype(x.dtype)

    @staticmethod
    def backward(dy: Value, axis: int) -> Value:
        return Flip.apply(Cumsum.apply(Flip.apply(dy, (axis,)), axis), (axis,))
