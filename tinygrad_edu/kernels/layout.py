"""How arrays lie in memory. Kernels keep images channels-last, behind an NCHW view."""

import functools
import math

import numpy as np

from . import buffers, jit
from .buffers import Array
from .threads import parts_for

# In elements. NumPy handles what is smaller, so that first lessons compile nothing.
LARGE = 1 << 12  # for work that NumPy is slow at
VERY_LARGE = 1 << 15  # for plain arithmetic and sums

Shape = tuple[int, ...]


@functools.lru_cache(1024)
def memory_order(shape: Shape, strides: Shape) -> Shape:
    """The axes that are longer than 1, from the slowest in memory to the fastest."""
    return tuple(
        sorted(
            (axis for axis, size in enumerate(shape) if size > 1), key=lambda axis: -strides[axis]
        )
    )


@functools.lru_cache(1024)
def dense_strides(shape: Shape, order: Shape, itemsize: int) -> Shape:
    """The strides that leave no gaps when the axes lie in `order`."""
    strides = [itemsize] * len(shape)
    for place, axis in enumerate(order):
        strides[axis] *= math.prod(shape[later] for later in order[place + 1 :])
    return tuple(strides)


def is_dense(x: Array) -> bool:
    """Whether x is a contiguous array with its axes permuted, so that ravel("K") copies nothing."""
    if x.flags.forc:
        return True
    return x.transpose(sorted(range(x.ndim), key=x.strides.__getitem__)).flags.f_contiguous


def contiguous(x: Array) -> Array:
    """x in row-major order; x itself if it already is."""
    if x.flags.c_contiguous:
        return x
    if x.size < 2 * LARGE:
        return x.copy()
    out = buffers.empty(x.shape, x.dtype)
    if x.dtype.kind == "f" and is_dense(x) and (sizes := _as_transpose(x.shape, x.strides)):
        jit.copy.transpose(parts_for(2 * x.size), x.ravel("K"), out.ravel(), *sizes)
    else:
        out[...] = x
    return out


@functools.lru_cache(256)
def _as_transpose(shape: Shape, strides: Shape) -> tuple[int, int] | None:
    """(height, width), if memory holds a batch of such matrices that only need transposing."""
    order = memory_order(shape, strides)
    axes = sorted(order)
    start = next(place for place, axis in enumerate(order) if axis != axes[place])
    middle = axes.index(order[start])
    if list(order[start:]) != axes[middle:] + axes[start:middle]:
        return None
    sizes = [shape[axis] for axis in axes]
    return math.prod(sizes[middle:]), math.prod(sizes[start:middle])


def channels_last(x: Array) -> Array:
    """An (N, C, H, W) array as a contiguous (N, H, W, C) one; no copy if a kernel made it."""
    return contiguous(x.transpose(0, 2, 3, 1))


def new_images(shape: Shape, dtype: np.dtype[np.generic]) -> tuple[Array, Array]:
    """An empty (N, C, H, W) array, and its flat channels-last memory."""
    batch, channels, height, width = shape
    flat = buffers.flat(batch * channels * height * width, dtype)
    return flat.reshape(batch, height, width, channels).transpose(0, 3, 1, 2), flat


def padded(x: Array, before: Shape, after: Shape, slack: int = 0) -> Array:
    """The flat channels-last memory of x with a border of zeros, then `slack` unused numbers."""
    images = channels_last(x).ravel()
    if before == after == (0, 0) and not slack:
        return images
    batch, channels, height, width = x.shape
    tall, wide = height + before[0] + after[0], (width + before[1] + after[1]) * channels
    out = buffers.flat(batch * tall * wide + slack, x.dtype)
    inner, corner = (height, width * channels), (before[0], before[1] * channels)
    jit.copy.pad(parts_for(out.size), images, out, inner, (tall, wide), corner)
    return out


def copy(x: Array) -> Array:
    """A copy of x, in x's order of axes if that has no gaps."""
    if x.nbytes < buffers.SMALLEST:
        return x.copy("K")
    order = memory_order(x.shape, x.strides) if is_dense(x) else tuple(range(x.ndim))
    out = buffers.empty(x.shape, x.dtype, dense_strides(x.shape, order, x.itemsize))
    out[...] = x
    return out


def zeros(shape: Shape, dtype: np.dtype[np.generic]) -> Array:
    out = buffers.empty(shape, dtype)
    out.fill(0)
    return out
