"""Padding and resampling."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from ... import kernels, ops
from ..._device import memory_format
from ..._tensor import Tensor
from ...autograd import Array
from ...functions.calling import api, labelled, to_ints
from ...ops.operands import floats
from .windows import Sizes, as_images, check_fits, per_axis, to_window

_NUMPY_MODES = {"reflect": "reflect", "replicate": "edge", "circular": "wrap"}


def _take(x: Tensor, axis: int, index: Array) -> Tensor:
    return ops.Index.apply(x, (*[slice(None)] * axis, index))


@api
def pad(
    input: Tensor, pad: Sequence[int], mode: str = "constant", value: float | None = None
) -> Tensor:
    """Add (before, after) places to the last dimension, the one before it, and so on.

    Negative ones crop.
    """
    amounts, x = to_ints(pad), input
    if len(amounts) % 2 or len(amounts) > 2 * x.ndim:
        raise RuntimeError(
            f"`pad` must have two numbers for each of at most {x.ndim} dimensions, but got "
            f"{amounts}"
        )
    if mode != "constant" and (mode not in _NUMPY_MODES or value):
        raise RuntimeError(
            f"`mode` must be 'constant' or, with no `value`, one of {list(_NUMPY_MODES)}, but got "
            f"{mode!r}"
        )
    shape, inside = list(x.shape), [slice(None)] * x.ndim
    for axis, before, after in zip(
        reversed(range(x.ndim)), amounts[::2], amounts[1::2], strict=False
    ):
        size, added = shape[axis], (max(before, 0), max(after, 0))
        if mode != "constant":
            if mode != "replicate" and max(added) > size - (mode == "reflect"):
                raise RuntimeError(
                    f"a dimension of size {size} is too short for {mode} padding of "
                    f"{(before, after)}"
                )
            if mode == "circular" and min(before, after) < 0:
                raise NotImplementedError(
                    "tinygrad_edu has no negative circular padding: slice the tensor first"
                )
            x = _take(x, axis, np.pad(np.arange(size), added, _NUMPY_MODES[mode]))  # type: ignore[call-overload]
        if min(before, after) < 0:
            x = x.narrow(axis, added[0] - before, x.shape[axis] - sum(added) + before + after)
        shape[axis], inside[axis] = size + before + after, slice(added[0], added[0] + x.shape[axis])
    if mode != "constant":
        return x.clone() if x._view or x is input else x
    return labelled(
        ops.Assign.apply(x.new_full(shape, value or 0), x, (*inside, ...)), "ConstantPadNdBackward0"
    )


@functools.lru_cache(256)
def _single_pixels(image: tuple[int, ...], axis: int, index: bytes) -> kernels.Boxes:
    starts = [np.arange(length) for length in image]
    starts[axis] = np.frombuffer(index, np.int64)
    return kernels.Boxes([np.stack([each, each + 1], 1) for each in starts], image)


def _take_rising(x: Tensor, axis: int, index: Array) -> Tensor:
    """`_take` for an index that never falls. On images that is pooling over boxes of one pixel."""
    if x.ndim != 4 or not x.is_floating_point() or not x.numel():
        return _take(x, axis, index)
    boxes = _single_pixels(x._array.shape[2:], axis - 2, index.astype(np.int64).tobytes())
    return ops.SumPool.apply(x, boxes, 1.0)


def _resample(
    x: Tensor, axis: int, size: int, factor: float | None, mode: str, align_corners: bool
) -> Tensor:
    length, real = x.shape[axis], x._array.dtype.type if mode.endswith("linear") else np.float32
    step = real(1 / factor) if factor else real(length) / real(size)
    places = np.arange(size, dtype=real)
    if mode.startswith("nearest"):
        if mode == "nearest" and size in (length, 2 * length):
            return _take_rising(x, axis, np.arange(size) * length // size)
        return _take_rising(
            x,
            axis,
            np.minimum((places + 0.5 * (mode != "nearest")) * step, length - 1).astype(np.int64),
        )
    if align_corners or size == length:
        sources = places * (real(length - 1) / real(max(size - 1, 1)))
    else:
        sources = np.maximum((places + 0.5) * step - 0.5, 0)
    low = np.minimum(sources.astype(np.int64), length - 1)
    weight = np.clip(sources - low.astype(real), 0, 1).reshape(-1, *[1] * (x.ndim - 1 - axis))
    before, after = (
        _take_rising(x, axis, index) for index in (low, np.minimum(low + 1, length - 1))
    )
    return ops.MulAdd.apply(after, weight, before * (1 - weight))


@api
def interpolate(
    input: Tensor,
    size: Any = None,
    scale_factor: Any = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
    recompute_scale_factor: bool | None = None,
) -> Tensor:
    """Resize the dimensions after (batch, channels), by the nearest pixel or linearly."""
    rank = input.ndim - 2
    linear = {1: "linear", 2: "bilinear", 3: "trilinear"}.get(rank)
    if linear is None or mode not in ("nearest", "nearest-exact", linear):
        raise NotImplementedError(
            f"tinygrad_edu does not have mode {mode!r} for an input of shape {tuple(input.shape)}"
        )
    if (size is None) == (scale_factor is None) or (align_corners is not None and mode != linear):
        raise ValueError(
            "give exactly one of `size` and `scale_factor`, and `align_corners` only with a "
            "linear mode"
        )
    if mode == linear:
        floats(input._array)
    factors: list[Any] = [None] * rank
    if size is None:
        given = np.broadcast_to(scale_factor, rank).tolist()
        size = [int(length * factor) for length, factor in zip(input.shape[2:], given, strict=True)]
        factors = factors if recompute_scale_factor else given
    sizes = per_axis(size, rank, "size")
    if min(*sizes, *input.shape[2:]) < 1:
        raise RuntimeError(f"sizes must be positive, but got {tuple(input.shape[2:])} to {sizes}")
    for axis, new, factor in reversed(list(zip(range(2, input.ndim), sizes, factors, strict=True))):
        input = _resample(input, axis, new, factor, mode, bool(align_corners))
    return input


@api
def pixel_shuffle(input: Tensor, upscale_factor: int) -> Tensor:
    """Turn each upscale_factor**2 channels into a square of pixels."""
    side = upscale_factor
    if input.ndim < 3 or side < 1 or input.shape[-3] % side**2:
        raise RuntimeError(
            f"the channels of shape {tuple(input.shape)} must be a multiple of {side}**2"
        )
    *batch, channels, height, width = input.shape
    squares = input.unflatten(-3, (channels // side**2, side, side)).movedim((-4, -3), (-3, -1))
    pixels = squares.clone(memory_format=memory_format.contiguous_format)
    return pixels.view(*batch, channels // side**2, height * side, width * side)


@api
def unfold(
    input: Tensor, kernel_size: Sizes, dilation: Sizes = 1, padding: Sizes = 0, stride: Sizes = 1
) -> Tensor:
    """Each patch under a sliding window as a column: a convolution is then one product."""
    x, window = as_images(input, 2), to_window(2, kernel_size, stride, padding, dilation)
    check_fits(window, x.shape)
    (top, left), outputs = window.padding, window.output_size(x.shape)
    rows, columns = (
        np.arange(taps)[:, None] * gap + np.arange(count) * step
        for taps, gap, count, step in zip(
            window.size, window.dilation, outputs, window.stride, strict=True
        )
    )
    patches = pad(x, (left, left, top, top))[:, :, rows[:, None, :, None], columns[:, None]]
    matrices = patches.flatten(4).flatten(1, 3).contiguous()
    return matrices if input.ndim == 4 else matrices.squeeze(0)
