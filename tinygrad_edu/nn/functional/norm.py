"""Normalisation layers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ... import kernels, ops
from ..._errors import quietly
from ..._tensor import Tensor
from ...functions.calling import Shape, api, labelled, to_ints
from ...ops.operands import floats
from .pooling import avg_pool2d
from .resize import pad


def _layer_norm(x: Tensor, weight: Any, bias: Any, axes: Shape, eps: float) -> Tensor:
    weight, bias = 1.0 if weight is None else weight, 0.0 if bias is None else bias
    if not x.numel():
        return x * weight + bias
    return ops.LayerNorm.apply(
        x, weight, bias, *quietly(kernels.moments, x._array, axes), axes, float(eps)
    )


def _per_channel(x: Tensor, *vectors: Tensor | None) -> Shape:
    """The shape that lines a vector up with x's channels, once each is known to fit."""
    shape, arrays = x._array.shape, [vector._array for vector in vectors if vector is not None]
    floats(x._array, *arrays)
    if len(shape) < 2:
        raise ValueError(f"expected (batch, channels, ...), but got shape {shape}")
    for array in arrays:
        if array.shape != shape[1:2]:
            raise RuntimeError(
                f"the layer has {array.size} channels, but the input {shape} has {shape[1]}. Set "
                "num_features to the previous layer's number of outputs"
            )
    return (1, shape[1]) + (1,) * (len(shape) - 2)


@api
def batch_norm(
    input: Tensor,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    """Give each channel a mean of 0 and a variance of 1 over the batch, then scale and shift it.

    In training, the running statistics move toward the batch's; otherwise they stand in for them.
    """
    x, lined_up = input._array, _per_channel(input, weight, bias, running_mean, running_var)
    running = [
        tensor._array.reshape(lined_up)
        for tensor in (running_mean, running_var)
        if tensor is not None
    ]
    if len(running) == 1 or not (running or training):
        raise RuntimeError(
            "running_mean and running_var must both be given, unless training=True and neither is"
        )
    if running and (running_mean.requires_grad or running_var.requires_grad):  # type: ignore[union-attr]
        raise RuntimeError("the running statistics have no gradient: detach() them")
    affine = (
        np.ones(x.shape[1], x.dtype) if weight is None else weight,
        np.zeros(x.shape[1], x.dtype) if bias is None else bias,
    )
    axes, count = (0, *range(2, x.ndim)), len(x) * math.prod(x.shape[2:])
    if training and count == 1:
        raise ValueError(
            f"Expected more than 1 value per channel when training, but got shape {x.shape}. "
            "Call model.eval() to predict, or drop a last batch of one with drop_last=True"
        )
    if training and x.size:
        mean, var = quietly(kernels.moments, x, axes)
        if running:
            quietly(_move_toward, running, (mean, var * (count / (count - 1))), momentum)
    else:
        mean, var = np.array(running) if running else np.ones((2, *lined_up), x.dtype)
    op = ops.BatchNorm if training and x.size else ops.FrozenBatchNorm
    return labelled(
        op.apply(input, *affine, mean, var, axes, float(eps)), "NativeBatchNormBackward0"
    )


def _move_toward(averages: Any, values: Any, momentum: float) -> None:
    for average, value in zip(averages, values, strict=True):
        average[...] = momentum * value + (1 - momentum) * average


def _last_axes(x: Tensor, normalized_shape: Sequence[int], *affine: Tensor | None) -> Shape:
    shape, arrays = to_ints(normalized_shape), [each._array for each in affine if each is not None]
    floats(x._array, *arrays)
    if not shape or x.shape[-len(shape) :] != shape or any(a.shape != shape for a in arrays):
        raise RuntimeError(
            f"normalized_shape={shape} must be the end of the input's shape {x._array.shape}, "
            "and the shape of the weight and the bias"
        )
    return tuple(range(x.ndim - len(shape), x.ndim))


@api
def layer_norm(
    input: Tensor,
    normalized_shape: Sequence[int],
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """Standardise each example over its last dimensions, then scale and shift it."""
    axes = _last_axes(input, normalized_shape, weight, bias)
    return labelled(
        _layer_norm(input.contiguous(), weight, bias, axes, eps), "NativeLayerNormBackward0"
    )


@api
def group_norm(
    input: Tensor,
    num_groups: int,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """`layer_norm` over each group of channels, then a scale and a shift for each channel."""
    lined_up = _per_channel(input, weight, bias)
    if num_groups < 1 or input.shape[1] % num_groups:
        raise RuntimeError(
            f"the channels of shape {input._array.shape} do not divide into {num_groups} groups"
        )
    groups = input.reshape(len(input), num_groups, math.prod(input.shape[1:]) // num_groups)
    z = _layer_norm(groups, None, None, (2,), eps).view(input.shape)
    scale = 1.0 if weight is None else weight.view(lined_up)
    shift = 0.0 if bias is None else bias.view(lined_up)
    return labelled(ops.MulAdd.apply(z, scale, shift), "NativeGroupNormBackward0")


@api
def instance_norm(
    input: Tensor, *, weight: Tensor | None = None, bias: Tensor | None = None, eps: float = 1e-5
) -> Tensor:
    """`group_norm` with a group for each channel."""
    if math.prod(input.shape[2:]) == 1:
        raise ValueError(
            f"Expected more than 1 spatial element, but got shape {tuple(input.shape)}"
        )
    return group_norm(input, input.shape[1], weight, bias, eps)


@api
def rms_norm(
    input: Tensor,
    normalized_shape: Sequence[int],
    weight: Tensor | None = None,
    eps: float | None = None,
) -> Tensor:
    """x / sqrt(mean(x**2) + eps) over the last dimensions, then scaled."""
    axes = _last_axes(input, normalized_shape, weight)
    eps = float(np.finfo(input._array.dtype).eps) if eps is None else eps
    y = input * ((input * input).mean(axes, keepdim=True) + eps).rsqrt()
    return y if weight is None else y * weight


@api
def local_response_norm(
    input: Tensor, size: int, alpha: float = 1e-4, beta: float = 0.75, k: float = 1.0
) -> Tensor:
    """x / (k + alpha * mean(x**2)) ** beta, with the mean over `size` neighbouring channels."""
    if input.ndim < 3:
        raise ValueError(f"expected (batch, channels, ...), but got shape {tuple(input.shape)}")
    squares = (input * input).flatten(2).unsqueeze(1)  # channels become an image's rows
    means = avg_pool2d(pad(squares, (0, 0, size // 2, (size - 1) // 2)), (size, 1), 1)
    return input / (means.view(input.shape) * alpha + k) ** beta
