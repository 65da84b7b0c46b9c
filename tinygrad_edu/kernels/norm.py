"""Normalisation in as few passes over x as it allows. `ops/norm.py` has the plain formulas."""

import math
from typing import Any

import numpy as np

from .buffers import Array
from .fusion import fused, sums
from .layout import Shape


def _deviations(x: Array, centre: Array) -> tuple[Array, Array]:
    return x - centre, (x - centre) * (x - centre)


def moments(x: Array, axes: Shape) -> tuple[Array, Array]:
    """The mean and the (biased) variance over `axes`, which stay as size 1."""
    count = math.prod(x.shape[axis] for axis in axes)
    centre = np.zeros([1 if axis in axes else size for axis, size in enumerate(x.shape)], x.dtype)
    for _ in range(2):
        offset, square = (total / count for total in sums(_deviations, 2, axes, x, centre))
        centre, var = (centre + offset).astype(x.dtype), square - offset * offset
        # One pass is enough unless the mean dwarfs the spread, and the subtraction lost its digits.
        if (offset * offset <= 8 * var).all():
            break
    return centre, np.maximum(var, 0).astype(x.dtype)


@fused
def _rescale(x: Array, mean: Array, scale: Array, weight: Array, bias: Array) -> Any:
    return (x - mean) * scale * weight + bias


def normalize(x: Array, weight: Array, bias: Array, mean: Array, var: Array, eps: float) -> Any:
    return _rescale(x, mean, 1 / np.sqrt(var + eps), weight, bias)


def _projections(dy: Array, x: Array, weight: Array, mean: Array, scale: Array) -> tuple[Array, Array]:
    return dy * weight, dy * weight * ((x - mean) * scale)


@fused
def _input_grad(dy: Array, x: Array, weight: Array, mean: Array, scale: Array, level: Array, slope: Array) -> Any:
    return (dy * weight - level - (x - mean) * slope) * scale


def normalize_grads(dy: Array, x: Array, weight: Any, bias: Any, mean: Array, var: Array, axes: Shape, eps: float) -> tuple[Array, Array, Array]:
    """The gradients of x, weight and bias."""
    count, scale = math.prod(x.shape[axis] for axis in axes), 1 / np.sqrt(var + eps)
    own = np.shape(weight) or np.shape(bias) or mean.shape
    shape = (1,) * (x.ndim - len(own)) + own
    repeated = tuple(axis for axis, size in enumerate(shape) if size == 1)
    dbias, dweight = sums(_projections, 2, repeated, dy, x, 1.0, mean, scale)
    if shape == mean.shape:  # as in batch norm, where the same two sums serve dx too
        level, slope = dbias * weight, dweight * weight
    else:
        level, slope = sums(_projections, 2, axes, dy, x, weight, mean, scale)
    level, slope = (level / count).astype(x.dtype), (slope * scale / count).astype(x.dtype)
    return _input_grad(dy, x, weight, mean, scale, level, slope), dweight.astype(x.dtype), dbias.astype(x.dtype)
