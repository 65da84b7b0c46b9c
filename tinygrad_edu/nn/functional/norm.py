"""Normalisation layers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from ... import kernels, ops
from ..._errors import quietly
from ..._tensor import Tensor
from ...functions.calling import Shape, api, labelled, to_ints
from ...ops.operands import floats


def _standardised(x: Tensor, weight: Any, bias: Any, axes: Shape, eps: float) -> tuple[Tensor, Any, Any]:
    """The normalised x, and the mean and the variance that it had."""
    weight, bias = 1.0 if weight is None else weight, 0.0 if bias is None else bias
    if not x.numel():
        return x * weight + bias, None, None
    mean, var = quietly(kernels.moments, x._array, axes)
    return ops.Normalize.apply(x, weight, bias, mean, var, axes, float(eps)), mean, var


def _per_channel(x: Tensor, *vectors: Tensor | None) -> list[Any]:
    """Each vector shaped to broadcast along x's channels."""
    floats(x._array, *(vector._array for vector in vectors if vector is not None))
    if x.ndim < 2:
        raise ValueError(f"expected (batch, channels, ...), but got shape {x._array.shape}")
    for vector in vectors:
        if vector is not None and vector._array.size != x.shape[1]:
            raise RuntimeError(
                f"the layer has {vector._array.size} channels, but the input {x._array.shape} has "
                f"{x.shape[1]}. Set num_features to the previous layer's number of outputs"
            )
    shape = (x.shape[1], *[1] * (x.ndim - 2))
    return [vector if vector is None or vector.shape == shape else ops.Reshape.apply(vector, shape) for vector in vectors]


@api
def batch_norm(
    input: Tensor, running_mean: Tensor | None, running_var: Tensor | None, weight: Tensor | None = None,
    bias: Tensor | None = None, training: bool = False, momentum: float = 0.1, eps: float = 1e-5,
) -> Tensor:
    """Give each channel a mean of 0 and a variance of 1 over the batch, then scale and shift it.

    In training, the running statistics move toward the batch's; otherwise they stand in for them.
    """
    weight, bias, *running = _per_channel(input, weight, bias, running_mean, running_var)
    if (running_mean is None) != (running_var is None) or (running_mean is None and not training):
        raise RuntimeError("running_mean and running_var must both be given, unless training=True and neither is")
    if not training:
        scale = (1.0 if weight is None else weight) / (running[1] + eps).sqrt()
        shift = (0.0 if bias is None else bias) - running[0] * scale
        return labelled(ops.MulAdd.apply(input, scale, shift), "NativeBatchNormBackward0")
    count = len(input) * math.prod(input.shape[2:])
    if count == 1:
        raise ValueError(
            f"Expected more than 1 value per channel when training, but got shape {input._array.shape}. "
            "Call model.eval() to predict, or drop a last batch of one with drop_last=True"
        )
    y, mean, var = _standardised(input, weight, bias, (0, *range(2, input.ndim)), eps)
    if running_mean is not None and mean is not None:
        for tensor, batch in zip(running, (mean, var * (count / (count - 1))), strict=True):
            quietly(_move_toward, tensor._array, batch[0], momentum)
    return labelled(y, "NativeBatchNormBackward0")


def _move_toward(average: Any, value: Any, momentum: float) -> None:
    average[...] = momentum * value + (1 - momentum) * average


@api
def layer_norm(input: Tensor, normalized_shape: Sequence[int], weight: Tensor | None = None, bias: Tensor | None = None, eps: float = 1e-5) -> Tensor:
    """Give each example a mean of 0 and a variance of 1 over its last dimensions, then scale and shift it."""
    shape, arrays = to_ints(normalized_shape), [x._array for x in (weight, bias) if x is not None]
    floats(input._array, *arrays)
    if not shape or input.shape[-len(shape) :] != shape or any(array.shape != shape for array in arrays):
        raise RuntimeError(
            f"normalized_shape={shape} must be the end of the input's shape {input._array.shape}, "
            "and the shape of the weight and the bias"
        )
    axes = tuple(range(input.ndim - len(shape), input.ndim))
    return labelled(_standardised(input.contiguous(), weight, bias, axes, eps)[0], "NativeLayerNormBackward0")


@api
def group_norm(input: Tensor, num_groups: int, weight: Tensor | None = None, bias: Tensor | None = None, eps: float = 1e-5) -> Tensor:
    """`layer_norm` over each group of channels, then a scale and a shift for each channel."""
    weight, bias = _per_channel(input, weight, bias)
    if num_groups < 1 or input.shape[1] % num_groups:
        raise RuntimeError(f"the channels of shape {input._array.shape} do not divide into {num_groups} groups")
    groups = input.reshape(len(input), num_groups, math.prod(input.shape[1:]) // num_groups)
    z = _standardised(groups, None, None, (2,), eps)[0].view(input.shape)
    return labelled(ops.MulAdd.apply(z, 1.0 if weight is None else weight, 0.0 if bias is None else bias), "NativeGroupNormBackward0")
