"""Matrix products. Large ones avoid BLAS, whose idle threads would spin on the kernels' cores."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from . import buffers, jit
from .buffers import Array
from .fusion import add, fused
from .layout import Shape, contiguous, dense_strides, memory_order
from .product import AXES, Axis, Product, merged
from .reductions import sums
from .threads import parts_for, planned

SMALL = 1 << 18  # multiply-adds; OpenBLAS stays on one thread below this

Multiply = Callable[[Array, Array, Array | None], Array]


def matmul(a: Array, b: Array, bias: Array | None = None) -> Array:
    """a @ b + bias, for two or more axes each. Only plain matrices take a bias."""
    if a.size * b.size < SMALL and a.ndim == b.ndim == 2:  # too small to be worth finding a plan
        return _small(a, b, bias)
    return _plan(a.shape, a.strides, b.shape, b.strides, a.dtype)(a, b, bias)


def _small(a: Array, b: Array, bias: Array | None) -> Array:
    # dot is the quicker. But it takes a 1x1 matrix for a factor, and a zero one would drop 0 * inf.
    y = a.dot(b) if (a.size != 1 or a.item()) and (b.size != 1 or b.item()) else a @ b
    if bias is not None:
        y += bias if bias.size != 1 else bias[0]  # NumPy takes longer to set up a broadcast
    return y


def _biased(multiply: Callable[[Array, Array], Array]) -> Multiply:
    return lambda a, b, bias: multiply(a, b) if bias is None else add(multiply(a, b), bias)


def _dot_rows(a: Array, b: Array) -> Array:
    out = buffers.empty((len(a), b.shape[1]), a.dtype)
    jit.product.dot_rows(
        parts_for(len(a) * b.size), a.ravel(), b.T.ravel(), out.ravel(), a.shape[1]
    )
    return out


def _scaled_rows(b: Array, a: Array) -> tuple[Array]:
    return (a * b,)


@fused
def _times_each(like: Array, a: Array, b: Array) -> Any:
    return a * b


def _steps(shape: Shape, strides: Shape, itemsize: int, rank: int) -> list[int] | None:
    """Strides in elements, 0 where an axis broadcasts. None if the array has gaps."""
    dense = dense_strides(shape, memory_order(shape, strides), itemsize)
    if any(
        size > 1 and step != wanted
        for size, step, wanted in zip(shape, strides, dense, strict=True)
    ):
        return None
    steps = [step // itemsize if size > 1 else 0 for size, step in zip(shape, strides, strict=True)]
    return [0] * (rank - len(shape)) + steps


@planned
def _plan(
    a_shape: Shape, a_strides: Shape, b_shape: Shape, b_strides: Shape, dtype: np.dtype[np.generic]
) -> Multiply:
    (height, depth), width = a_shape[-2:], b_shape[-1]
    shape = (*np.broadcast_shapes(a_shape[:-2], b_shape[:-2]), height, width)
    work = math.prod(shape[:-2]) * (height * depth * width + 1000)  # each matrix costs a call too
    if work < SMALL or 0 in (height, depth, width) or dtype.kind != "f":
        return _small if len(shape) == 2 else _biased(np.matmul)
    left, right = (
        _steps(*layout, dtype.itemsize, len(shape))
        for layout in ((a_shape, a_strides), (b_shape, b_strides))
    )
    if left is None:
        return lambda a, b, bias: matmul(contiguous(a), b, bias)
    if right is None or (1 not in right[-2:] and depth * width > 1):
        return lambda a, b, bias: matmul(a, contiguous(b), bias)
    if len(shape) == 2 and depth == 1:
        # An outer product is all stores, which run best along whole rows.
        return _biased(lambda a, b: _times_each(buffers.empty(shape, dtype), a, b))
    if len(shape) == 2 and height > 64 and width > 64 and left[-1] % 256 == 0:
        # Such steps all fall in a few cache sets.
        return lambda a, b, bias: matmul(contiguous(a), b, bias)
    if len(shape) == 2 and width == 1 < height:  # a column has too few lanes, so make it a row
        return _biased(lambda a, b: matmul(b.T, a.T).T)
    if len(shape) == 2 and height == 1 and right[1] == 1 and width > 7:
        # Packing b would cost more than the product.
        return _biased(lambda a, b: sums(_scaled_rows, 1, (0,), b, a.T)[0].astype(dtype))
    if len(shape) == 2 and height <= 4 and right[0] == 1:
        return _biased(_dot_rows)

    batch = merged(
        [
            Axis(shape[i], left[i], right[i], math.prod(shape[i + 1 :]))
            for i in range(len(shape) - 2)
        ]
    )
    if len(batch) > AXES:
        return _biased(
            lambda a, b: matmul(_one_batch_axis(a, shape), _one_batch_axis(b, shape)).reshape(shape)
        )
    product = Product(
        batch,
        [Axis(height, a=left[-2], out=width)],
        [Axis(depth, a=left[-1], b=right[-2])],
        Axis(width, b=right[-1], out=1),
    )

    def run(a: Array, b: Array, bias: Array | None) -> Array:
        out = buffers.empty(shape, dtype)
        product(a.ravel("K"), b.ravel("K"), out.ravel(), bias)
        return out

    return run


def _one_batch_axis(x: Array, shape: Shape) -> Array:
    return np.broadcast_to(x, shape[:-2] + x.shape[-2:]).reshape(-1, *x.shape[-2:])
