"""Matrix products. Large ones avoid BLAS, whose idle threads would spin on the kernels' cores."""

import functools
import math

import numpy as np

from . import buffers, jit
from .buffers import Array
from .layout import contiguous, is_dense
from .product import AXES, Axis, Product, merged
from .threads import get_num_threads, parts_for

SMALL = 1 << 18  # multiply-adds; OpenBLAS stays on one thread below this


def matmul(a: Array, b: Array, bias: Array | None = None) -> Array:
    """a @ b + bias, for two or more axes each. `bias` has one number for each column."""
    small = a.size * b.shape[-1] < SMALL and b.size * a.shape[-2] < SMALL
    if small or a.dtype.kind != "f" or not (a.size and b.size):
        y: Array = a.dot(b) if a.ndim == b.ndim == 2 else a @ b  # dot starts sooner
        if bias is not None:
            y += bias
        return y
    if a.ndim > 2 and b.ndim == 2:
        return matmul(contiguous(a).reshape(-1, a.shape[-1]), b, bias).reshape(*a.shape[:-1], -1)
    if a.ndim == b.ndim == 2:
        if b.shape[1] == 1 and len(a) > 1 and bias is None:
            return matmul(b.T, a.T).reshape(-1, 1)
        if len(a) <= 4 and b.flags.f_contiguous:
            y = _dot_rows(contiguous(a), b.T)
            return y if bias is None else y + bias
    if not is_dense(a):
        a = contiguous(a)
    if not is_dense(b) or b.itemsize not in b.strides[-2:]:
        b = contiguous(b)
    shape, product = _plan(a.shape, a.strides, b.shape, b.strides, a.itemsize, get_num_threads())
    if product is None:  # too many batch axes that do not merge
        a, b = (np.broadcast_to(x, shape[:-2] + x.shape[-2:]).reshape(-1, *x.shape[-2:]) for x in (a, b))
        return matmul(a, b, bias).reshape(shape)
    out = buffers.flat(math.prod(shape), a.dtype)
    if bias is not None and len(shape) > 2:
        bias = np.tile(bias, math.prod(shape[:-2]))
    product(a.ravel("K"), b.ravel("K"), out, bias)
    return out.reshape(shape)


def _dot_rows(a: Array, b: Array) -> Array:
    out = buffers.flat(len(a) * len(b), a.dtype)
    jit.product.dot_rows(parts_for(len(a) * b.size), a.ravel(), b.ravel(), out, a.shape[1])
    return out.reshape(len(a), len(b))


Shape = tuple[int, ...]


@functools.lru_cache(512)
def _plan(a_shape: Shape, a_strides: Shape, b_shape: Shape, b_strides: Shape, itemsize: int, threads: int) -> tuple[Shape, Product | None]:
    shape = (*np.broadcast_shapes(a_shape[:-2], b_shape[:-2]), a_shape[-2], b_shape[-1])

    def steps(sizes: Shape, strides: Shape) -> list[int]:
        own = [stride // itemsize if size > 1 else 0 for size, stride in zip(sizes, strides, strict=True)]
        return [0] * (len(shape) - len(own)) + own

    a, b = steps(a_shape, a_strides), steps(b_shape, b_strides)
    batch = merged([Axis(shape[i], a[i], b[i], math.prod(shape[i + 1 :])) for i in range(len(shape) - 2)])
    if len(batch) > AXES:
        return shape, None
    rows, depth = Axis(shape[-2], a=a[-2], out=shape[-1]), Axis(a_shape[-1], a=a[-1], b=b[-2])
    return shape, Product(batch, [rows], [depth], Axis(shape[-1], b=b[-1], out=1))
