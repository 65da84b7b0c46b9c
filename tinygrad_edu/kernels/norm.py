"""Normalisation in as few passes over x as it allows. `ops/norm.py` has the plain formulas."""

import math
from typing import Any

import numpy as np

from .buffers import Array
from .fusion import fused
from .layout import LARGE, Shape, contiguous
from .reductions import sums


def _deviations(x: Array, centre: Any) -> tuple[Array, Array]:
    deviation = x - centre
    return deviation, deviation * deviation


def moments(x: Array, axes: Shape) -> tuple[Array, Array]:
    """The mean and the (biased) variance over `axes`, which stay as size 1."""
    if x.size < LARGE:
        mean = np.add.reduce(x, axes, keepdims=True)
        mean *= (share := mean.size / x.size)
        return mean, np.add.reduce(np.square(x - mean), axes, keepdims=True) * share
    centre: Any = 0.0
    share = 1 / math.prod([x.shape[axis] for axis in axes])
    for _ in range(2):
        offset, square = sums(_deviations, 2, axes, x, centre) * share
        centre, lost = (centre + offset).astype(x.dtype), offset * offset
        # One pass is enough, unless the mean dwarfs the spread so that subtracting loses digits.
        if (lost <= 0.9 * square).all():
            break
    return centre, np.maximum(square - lost, 0).astype(x.dtype)


@fused
def _rescale(x: Array, mean: Array, scale: Array, bias: Array) -> Any:
    return (x - mean) * scale + bias


@fused
def _rescale_twice(x: Array, mean: Array, scale: Array, weight: Array, bias: Array) -> Any:
    return (x - mean) * scale * weight + bias


def batch_norm(x: Array, weight: Array, bias: Array, mean: Array, var: Array, eps: float) -> Any:
    return _rescale(
        x, mean, weight.reshape(var.shape) / np.sqrt(var + eps), bias.reshape(var.shape)
    )


def layer_norm(x: Array, weight: Array, bias: Array, mean: Array, var: Array, eps: float) -> Any:
    return _rescale_twice(x, mean, (var + eps) ** -0.5, weight, bias)


def _projections(dy: Array, x: Array, mean: Array, factor: Any) -> tuple[Array, Array]:
    return dy, dy * (x - mean) * factor


def _weighted_projections(dy: Array, x: Array, mean: Array, weight: Array) -> tuple[Array, Array]:
    return _projections(dy * weight, x, mean, 1.0)


@fused
def _input_grad(
    dy: Array, x: Array, mean: Array, gain: Array, level: Array, slope: Array, scale: Any
) -> Any:
    return (dy * gain - level - (x - mean) * slope) * scale


def batch_norm_grads(
    dy: Array, x: Array, weight: Array, mean: Array, var: Array, axes: Shape, eps: float
) -> tuple[Array, Array, Array]:
    """The gradients of x, weight and bias.

    The two sums that the last two are serve the first too.
    """
    scale = (var + eps) ** -0.5
    gain = weight.reshape(var.shape) * scale
    dbias, dweight = sums(_projections, 2, axes, dy, x, mean, 1.0).astype(x.dtype)
    dweight *= scale
    share = gain * (var.size / x.size)
    dx = _input_grad(dy, x, mean, gain, dbias * share, dweight * share * scale, 1.0)
    return dx, dweight.ravel(), dbias.ravel()


def layer_norm_grads(
    dy: Array, x: Array, weight: Array, mean: Array, var: Array, axes: Shape, eps: float
) -> tuple[Array, Array, Array]:
    """The gradients of x, weight and bias."""
    scale = (var + eps) ** -0.5
    dy = contiguous(dy)
    examples, share = tuple(range(axes[0])), var.size / x.size
    dbias, dweight = sums(_projections, 2, examples, dy, x, mean, scale).astype(x.dtype)
    means = sums(_weighted_projections, 2, axes, dy, x, mean, weight) * share
    level, slope = means.astype(x.dtype)
    return _input_grad(dy, x, mean, weight, level, slope * scale * scale, scale), dweight, dbias
