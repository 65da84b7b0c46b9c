"""Pooling."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ... import kernels, ops
from ..._tensor import Tensor
from ...autograd.tracked import wrap
from ...functions.calling import Shape, labelled, renamed
from ...kernels import Boxes, Window
from .windows import Sizes, as_images, as_input, check_fits, per_axis, to_window


def _window(rank: int, size: Sizes, stride: Sizes | None, *others: Any) -> Window:
    return to_window(rank, size, size if stride in (None, (), []) else stride, *others)


@functools.lru_cache(256)
def _sliding(image: Shape, window: Window) -> Boxes:
    if any(2 * padding > size for padding, size in zip(window.padding, window.size, strict=True)):
        raise RuntimeError(
            f"padding {window.padding} must be at most half of the kernel size {window.size}"
        )
    check_fits(window, image)
    return kernels.sliding_boxes(window, image)


def _adaptive(image: Shape, output_size: Any, rank: int) -> Boxes:
    if isinstance(output_size, tuple | list) and len(output_size) == rank:
        output_size = [
            length if size is None else size
            for size, length in zip(output_size, image[-rank:], strict=True)
        ]
    sizes = (1,) * (2 - rank) + per_axis(output_size, rank, "output_size")
    if min(sizes) < 1:
        raise RuntimeError(f"`output_size` must be positive, but got {output_size}")
    return kernels.adaptive_boxes(image, sizes)


def _largest(x: Tensor, boxes: Boxes, return_indices: bool, input: Tensor, rank: int) -> Any:
    if boxes.dilation != (1, 1) and min(lengths.min() for lengths in boxes.lengths) < 1:
        raise RuntimeError(
            f"with dilation {boxes.dilation}, a window falls wholly on the padding of an input of "
            f"size {boxes.image}"
        )
    y = labelled(ops.MaxPool.apply(x, boxes), "MaxPool2DWithIndicesBackward0")
    if not return_indices:
        return as_input(y, input, rank)
    winners = wrap(np.ascontiguousarray(kernels.box_max(x._array, boxes)[1], np.int64))
    return as_input(y, input, rank), as_input(winners, input, rank)


@functools.lru_cache(256)
def _counts(boxes: Boxes, padded: Window | None) -> Any:
    """Each box's number of pixels, with a window's padding; an int if all are equal."""
    lengths = boxes.lengths
    if padded:
        sides = zip(boxes.output, boxes.image, *padded[:3], strict=True)
        lengths = [
            np.minimum(size, length + 2 * margin - step * np.arange(count))
            for count, length, size, step, margin in sides
        ]
    counts = np.outer(*lengths)
    return int(counts.max()) if counts.min() == counts.max() else counts


def _average(x: Tensor, boxes: Boxes, counts: Any, label: str) -> Tensor:
    if not isinstance(counts, int):
        return labelled(ops.SumPool.apply(x, boxes, 1.0) / counts.astype(x._array.dtype), label)
    if not counts:
        raise RuntimeError("the divisor must not be zero")
    pixels = boxes.lengths[0][0] * boxes.lengths[1][0]
    whole = boxes.output == (1, 1) and counts == pixels == math.prod(boxes.image)
    if whole and (x._array.flags.c_contiguous or counts > 4096):  # quicker, or more exact
        return ops.Mean.apply(x, (2, 3), True)
    return labelled(ops.SumPool.apply(x, boxes, 1 / counts), label)


def _max_pool(rank: int) -> Callable[..., Any]:
    def max_pool(
        input: Tensor,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Sizes = 0,
        dilation: Sizes = 1,
        ceil_mode: bool = False,
        return_indices: bool = False,
    ) -> Any:
        """The largest number under each position of a window."""
        x = as_images(input, rank)
        window = _window(rank, kernel_size, stride, padding, dilation, ceil_mode)
        return _largest(x, _sliding(x._array.shape[2:], window), return_indices, input, rank)

    return renamed(f"max_pool{rank}d", max_pool)


def _avg_pool(rank: int) -> Callable[..., Tensor]:
    def avg_pool(
        input: Tensor,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Sizes = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> Tensor:
        """The mean under each position of a window."""
        x = as_images(input, rank)
        window = _window(rank, kernel_size, stride, padding, 1, ceil_mode)
        boxes = _sliding(x._array.shape[2:], window)
        if divisor_override is None:
            counts = _counts(boxes, window if count_include_pad else None)
        else:
            counts = int(divisor_override)
        return as_input(_average(x, boxes, counts, "AvgPool2DBackward0"), input, rank)

    return renamed(f"avg_pool{rank}d", avg_pool)


def _adaptive_avg_pool(rank: int) -> Callable[[Tensor, Any], Tensor]:
    def adaptive_avg_pool(input: Tensor, output_size: Any) -> Tensor:
        """Means over as many windows as `output_size` asks for."""
        x = as_images(input, rank)
        boxes = _adaptive(x._array.shape[2:], output_size, rank)
        label = "MeanBackward1" if boxes.output == (1, 1) else "AdaptiveAvgPool2DBackward0"
        y = _average(x, boxes, _counts(boxes, None), label)
        return as_input(y, input, rank)

    return renamed(f"adaptive_avg_pool{rank}d", adaptive_avg_pool)


def _adaptive_max_pool(rank: int) -> Callable[..., Any]:
    def adaptive_max_pool(input: Tensor, output_size: Any, return_indices: bool = False) -> Any:
        """Maxima over as many windows as `output_size` asks for."""
        x = as_images(input, rank)
        boxes = _adaptive(x._array.shape[2:], output_size, rank)
        return _largest(x, boxes, return_indices, input, rank)

    return renamed(f"adaptive_max_pool{rank}d", adaptive_max_pool)


max_pool1d, max_pool2d = _max_pool(1), _max_pool(2)
avg_pool1d, avg_pool2d = _avg_pool(1), _avg_pool(2)
adaptive_avg_pool1d, adaptive_avg_pool2d = _adaptive_avg_pool(1), _adaptive_avg_pool(2)
adaptive_max_pool1d, adaptive_max_pool2d = _adaptive_max_pool(1), _adaptive_max_pool(2)
