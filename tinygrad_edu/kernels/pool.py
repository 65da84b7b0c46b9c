"""Pooling over boxes of pixels. `reference.py` says what each function computes."""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np

from . import jit
from .buffers import Array
from .layout import Shape, channels_last, new_images
from .threads import parts_for
from .window import Pair, Window


class Boxes:
    """For each row and each column of an output, the (start, stop) of its box in an `image`."""

    def __init__(self, tables: list[Array], image: Shape, dilation: Pair = (1, 1)) -> None:
        self.tables, self.image, self.dilation = tables, image, dilation
        self.output = tuple(map(len, tables))
        self.pixels = math.prod(image) + math.prod(self.output)  # read and written
        self.flat = tuple(np.ascontiguousarray(table, np.int64).ravel() for table in tables)

    @functools.cached_property
    def lengths(self) -> list[Array]:
        return [table[:, 1] - table[:, 0] for table in self.tables]

    @functools.cached_property
    def transposed(self) -> Boxes:
        """For each pixel of the image, the range of the boxes that it lies within."""
        tables = []
        for (starts, stops), length in zip(map(np.transpose, self.tables), self.image, strict=True):
            edges = stops, np.minimum.accumulate(starts[::-1])[::-1]
            tables.append(
                np.stack([each.searchsorted(np.arange(length), "right") for each in edges], 1)
            )
        return Boxes(tables, self.output)


def sliding_boxes(window: Window, image: Shape) -> Boxes:
    """The pixels of `image` under each position of `window`, without those in the padding."""
    tables = []
    for length, count, size, stride, padding, dilation in zip(
        image, window.output_size(image), *window[:4], strict=True
    ):
        starts = np.arange(count) * stride - padding
        stops = np.minimum(starts + (size - 1) * dilation + 1, length)
        tables.append(np.stack([np.where(starts < 0, starts % dilation, starts), stops], 1))
    return Boxes(tables, image, window.dilation)


@functools.lru_cache(256)
def adaptive_boxes(image: Shape, output: Shape) -> Boxes:
    """`output` boxes of nearly equal size that cover `image`."""
    tables = []
    for length, count in zip(image, output, strict=True):
        edges = np.arange(count + 1) * length
        tables.append(np.stack([edges[:-1] // count, -(-edges[1:] // count)], 1))
    return Boxes(tables, image)


_PLACES = np.dtype(np.int32)


def _run(kernel: Any, shape: Shape, boxes: Boxes, *operands: Any) -> None:
    """Pool images of `shape`. The operands are flat inputs, flat outputs and numbers."""
    batch, channels = shape[:2]
    if batch:
        work = 2 * batch * channels * boxes.pixels * (1 + 8 // channels)
        kernel(parts_for(work), *operands, *boxes.flat, (*boxes.image, channels), boxes.dilation)


def _pooled(shape: Shape, boxes: Boxes, dtype: np.dtype[Any]) -> tuple[Array, Array]:
    return new_images((*shape[:2], *boxes.output), dtype)


def box_sum(x: Array, boxes: Boxes, factor: float) -> Array:
    y, out = _pooled(x.shape, boxes, x.dtype)
    _run(jit.pool.box_sum, x.shape, boxes, channels_last(x).ravel(), out, float(factor))
    return y


def box_max(x: Array, boxes: Boxes) -> tuple[Array, Array]:
    """Each box's largest number, and its place in the flattened image."""
    y, out = _pooled(x.shape, boxes, x.dtype)
    winners, places = _pooled(x.shape, boxes, _PLACES)
    _run(jit.pool.box_max, x.shape, boxes, channels_last(x).ravel(), out, places)
    return y, winners


def unpool(values: Array, winners: Array, boxes: Boxes) -> Array:
    """Add each of `values` at the place that `box_max` found, in an image of zeros."""
    y, out = _pooled(values.shape, boxes.transposed, values.dtype)
    inputs = channels_last(values).ravel(), channels_last(winners).ravel()
    _run(jit.pool.unpool, values.shape, boxes.transposed, *inputs, out)
    return y
