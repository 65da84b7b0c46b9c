"""Ops that move numbers without changing them. Each gradient is the opposite move."""

import itertools

import numpy as np

from .. import kernels
from ..autograd import Array, Op, Value, View
from .choice import Where
from .operands import Shape


class Reshape(View):
    """y = the same numbers in a new shape, so dx = dy in the old one."""

    @staticmethod
    def forward(x: Array, shape: Shape) -> Value:
        try:
            return x.reshape(shape, copy=False)
        except ValueError:  # the strides allow no view
            return kernels.contiguous(x).reshape(shape)

    @staticmethod
    def backward(dy: Value, x_shape: Shape) -> Value:
        return Reshape.apply(dy, x_shape)


class Permute(View):
    """y = x with its axes in a new order, so dx = dy with them put back."""

    @staticmethod
    def forward(x: Array, order: Shape) -> Value:
        return x.transpose(order)

    @staticmethod
    def backward(dy: Value, order: Shape) -> Value:
        return Permute.apply(dy, tuple(map(order.index, range(len(order)))))


class Expand(View):
    """y = x repeated to fill a shape, so dx = dy summed over the repeats (as the engine does)."""

    @staticmethod
    def forward(x: Array, shape: Shape) -> Value:
        y = np.broadcast_to(x, shape)
        y.flags.writeable = np.asarray(x).flags.writeable
        return y

    @staticmethod
    def backward(dy: Value) -> Value:
        return dy


class Diagonal(View):
    """y[..., i] = x[..., i, i], so dx = dy on the diagonal, and 0 elsewhere."""

    @staticmethod
    def forward(x: Array) -> Value:
        return np.einsum("...ii->...i", x)  # a view that, unlike np.diagonal's, can be written to

    @staticmethod
    def backward(dy: Value) -> Value:
        return Where.apply(np.eye(dy.shape[-1], dtype=bool), dy.reshape((*dy.shape, 1)), 0.0)


class Flip(Op):
    """y = x reversed along some axes, so dx = dy reversed along them."""

    @staticmethod
    def forward(x: Array, axes: Shape) -> Value:
        return np.flip(x, axes).copy()

    @staticmethod
    def backward(dy: Value, axes: Shape) -> Value:
        return Flip.apply(dy, axes)


class Cat(Op):
    """y = the inputs joined along an axis, so each gets its own stretch of dy."""

    @staticmethod
    def forward(axis: int, sizes: Shape, *xs: Array) -> Value:
        return np.concatenate(xs, axis)

    @staticmethod
    def backward_all(dy: Value, axis: int, sizes: Shape) -> list[Value]:
        ends = itertools.pairwise(itertools.accumulate(sizes, initial=0))
        return [None, None, *(dy[(slice(None),) * axis + (slice(*pair),)] for pair in ends)]


class Stack(Op):
    """y = the inputs side by side along a new axis, so input i gets dy's i-th slice."""

    @staticmethod
    def forward(axis: int, *xs: Array) -> Value:
        return np.stack(xs, axis)

    @staticmethod
    def backward_all(dy: Value, axis: int) -> list[Value]:
        return [None, *(dy[(slice(None),) * axis + (i, ...)] for i in range(dy.shape[axis]))]
