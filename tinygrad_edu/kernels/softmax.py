"""Softmax, with the two numbers from which its logarithm follows."""

import numpy as np

from . import buffers, jit
from .buffers import Array
from .layout import Shape
from .reductions import largest, total
from .threads import parts_for


def softmax(x: Array, axes: Shape) -> tuple[Array, Array, Array]:
    """(y, top, total), with y = exp(x - top) / total.

    Taking out the top keeps exp from overflowing.
    """
    if x.size < 512 or axes != (x.ndim - 1,) or not x.flags.c_contiguous:
        top = largest(x, axes)
        exps = np.exp(x - top)
        return exps / (sums := total(exps, axes)), top, sums
    y, shape = buffers.empty(x.shape, x.dtype), (*x.shape[:-1], 1)
    top, sums = np.empty(shape, x.dtype), np.empty(shape, x.dtype)
    jit.softmax.softmax(parts_for(8 * x.size), x.ravel(), y.ravel(), top.ravel(), sums.ravel())
    return y, top, sums
