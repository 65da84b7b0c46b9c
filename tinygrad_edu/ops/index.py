"""Reading and writing by index. Picking out and adding in are each other's gradients.

An index here is NumPy's; `functions/indexing.py` translates from PyTorch's.
"""

from typing import Any

import numpy as np

from .. import kernels
from ..autograd import Array, Op, Value, View
from .operands import Shape

Key = tuple[Any, ...]


class Index(Op):
    """y = x[key], so dx = zeros with dy added in at key."""

    @staticmethod
    def forward(x: Array, key: Key) -> Value:
        return x[key]

    @staticmethod
    def backward(dy: Value, key: Key, x_shape: Shape) -> Value:
        return IndexAdd.apply(dy, key, x_shape)


class Slice(Index, View):
    """y = x[key] for a key of integers and slices, which gives a view; dx is as for Index."""


class IndexAdd(Op):
    """y = zeros, then y[key] += x, where a repeated place gets every term; so dx = dy[key]."""

    @staticmethod
    def forward(x: Array, key: Key, shape: Shape) -> Value:
        y = kernels.zeros(shape, x.dtype)
        if not has_arrays(key):
            y[key] = x
        elif 8 * x.size < y.size:
            np.add.at(y, key, x)
        else:  # add.at is fast only on flat arrays, which is worth numbering all the places
            places = np.arange(y.size).reshape(shape)[key]
            np.add.at(y.reshape(-1), places.ravel(), x.ravel())
        return y

    @staticmethod
    def backward(dy: Value, key: Key) -> Value:
        return pick(dy, key)


class Assign(Op):
    """y = x, but y[key] = values. So dx = dy, but 0 at key; and dvalues = dy[key]."""

    @staticmethod
    def forward(x: Array, values: Array, key: Key) -> Value:
        y = kernels.copy(np.asarray(x))
        y[key] = values
        return y

    @staticmethod
    def backward_x(dy: Value, key: Key) -> Value:
        return Assign.apply(dy, 0.0, key)

    @staticmethod
    def backward_values(dy: Value, key: Key) -> Value:
        return pick(dy, key)


def has_arrays(key: Key) -> bool:
    return np.ndarray in map(type, key)


def pick(x: Value, key: Key) -> Value:
    """x[key], by NumPy's rules."""
    return (Index if has_arrays(key) else Slice).apply(x, key)
