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
from ...functions.calling import labelled, renamed
from ...kernels import Boxes, Window
from .windows import Sizes, check_fits, on_images, per_axis, to_window


def _sliding(x: Tensor, window: Window) -> Boxes:
    if any(2 * padding > size for padding, size in zip(window.padding, window.size, strict=True)):
        raise RuntimeError(
            f"padding {window.padding} must be at most half of the kernel size {window.size}"
        )
    check_fits(window, x._array.shape)
    return kernels.sliding_boxes(window, x._array.shape[2:])


def _adaptive(x: Tensor, output_size: Any, rank: int) -> Boxes:
    image = x._array.shape[2:]
    if isinstance(output_size, tuple | list) and len(output_size) == rank:
        output_size = [
            length if size is None else size
            for size, length in zip(output_size, image[-rank:], strict=True)
        ]
    sizes = (1,) * (2 - rank) + per_axis(output_size, rank, "output_size")
    if min(sizes) < 1:
        raise RuntimeError(f"`output_size` must be positive, but got {output_size}")
    return kernels.adaptive_boxes(image, sizes)


def _largest(x: Tensor, boxes: Boxes, return_indices: bool) -> Any:
    if boxes.dilation != (1, 1) and min(lengths.min() for lengths in boxes.lengths) < 1:
        raise RuntimeError(
            f"with dilation {boxes.dilation}, a window falls wholly on the padding of an input of "
            f"size {boxes.image}"
        )
    y = labelled(ops.MaxPool.apply(x, boxes), "MaxPool2DWithIndicesBackward0")
    if not return_indices:
        return y
    return y, wrap(np.ascontiguousarray(kernels.box_max(x._array, boxes)[1], np.int64))


@functools.lru_cache(256)
def _counts(boxes: Boxes, padded: Window | None) -> Any:
    """Each box's number of pixels, with a window's padding; an int if all are equal."""
    lengths = boxes.lengths
    if padded:
        lengths = [
            np.minimum(size, length + 2 * margin - step * np.arange(count))
            for count, length, size, step, margin in zip(
                boxes.output, boxes.image, *padded[:3], strict=True
            )
        ]
    counts = np.outer(*lengths)
    return int(counts.max()) if counts.min() == counts.max() else counts


def _average(x: Tensor, boxes: Boxes, counts: Any, label: str) -> Tensor:
    if not isinstance(counts, int):
        return labelled(ops.SumPool.apply(x, boxes, 1.0) / counts.astype(x._array.dtype), label)
    if not counts:
        raise RuntimeError("the divisor must not be zero")
    whole = boxes.output == (1, 1) and counts == math.prod(boxes.image) == math.prod(
        lengths[0] for lengths in boxes.lengths
    )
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
        window = to_window(
            rank,
            kernel_size,
            kernel_size if stride in (None, (), []) else stride,
            padding,
            dilation,
            ceil_mode,
        )
        return on_images(input, rank, lambda x: _largest(x, _sliding(x, window), return_indices))

    return renamed(
        f"max_pool{rank}d", max_pool, "The largest number under each position of a window."
    )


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
        window = to_window(
            rank,
            kernel_size,
            kernel_size if stride in (None, (), []) else stride,
            padding,
            1,
            ceil_mode,
        )

        def run(x: Tensor) -> Tensor:
            boxes = _sliding(x, window)
            counts = (
                _counts(boxes, window if count_include_pad else None)
                if divisor_override is None
                else int(divisor_override)
            )
            return _average(x, boxes, counts, "AvgPool2DBackward0")

        return on_images(input, rank, run)

    return renamed(f"avg_pool{rank}d", avg_pool, "The mean under each position of a window.")


def _adaptive_avg_pool(rank: int) -> Callable[[Tensor, Any], Tensor]:
    def adaptive_avg_pool(input: Tensor, output_size: Any) -> Tensor:
        def run(x: Tensor) -> Tensor:
            boxes = _adaptive(x, output_size, rank)
            return _average(x, boxes, _counts(boxes, None), "AdaptiveAvgPool2DBackward0")

        return on_images(input, rank, run)

    return renamed(
        f"adaptive_avg_pool{rank}d",
        adaptive_avg_pool,
        "Means over as many windows as `output_size` asks for.",
    )


def _adaptive_max_pool(rank: int) -> Callable[..., Any]:
    def adaptive_max_pool(input: Tensor, output_size: Any, return_indices: bool = False) -> Any:
        return on_images(
            input, rank, lambda x: _largest(x, _adaptive(x, output_size, rank), return_indices)
        )

    return renamed(
        f"adaptive_max_pool{rank}d",
        adaptive_max_pool,
        "Maxima over as many windows as `output_size` asks for.",
    )


max_pool1d, max_pool2d = _max_pool(1), _max_pool(2)
avg_pool1d, avg_pool2d = _avg_pool(1), _avg_pool(2)
adaptive_avg_pool1d, adaptive_avg_pool2d = _adaptive_avg_pool(1), _adaptive_avg_pool(2)
adaptive_max_pool1d, adaptive_max_pool2d = _adaptive_max_pool(1), _adaptive_max_pool(2)
