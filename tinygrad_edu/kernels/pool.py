"""Pooling over boxes of pixels. `reference.py` says what each function computes."""

from __future__ import annotations

import functools
import math

import numpy as np

from . import buffers, jit
from .buffers import Array
from .layout import Shape, channels_first, channels_last
from .threads import parts_for
from .window import Pair, Window


class Boxes:
    """For each row and each column of an output, the (start, stop) of its box in an `image`."""

    def __init__(self, tables: list[Array], image: Shape, dilation: Pair = (1, 1)) -> None:
        self.tables, self.image, self.dilation = tables, image, dilation
        self.output = tuple(map(len, tables))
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


@functools.lru_cache(256)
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


def _run(
    kernel: str,
    inputs: list[Array],
    dtypes: list[np.dtype[np.generic]],
    boxes: Boxes,
    *numbers: float,
) -> list[Array]:
    batch, channels = inputs[0].shape[:2]
    shape = (batch, channels, *boxes.output)
    outs = [buffers.flat(math.prod(shape), dtype) for dtype in dtypes]
    if batch:
        parts = parts_for(2 * (inputs[0].size + outs[0].size) * (1 + 8 // channels))
        sources = [channels_last(x).ravel() for x in inputs]
        getattr(jit.pool, kernel)(
            parts, *sources, *outs, *numbers, *boxes.flat, (*boxes.image, channels), boxes.dilation
        )
    return [channels_first(out, shape) for out in outs]


def box_sum(x: Array, boxes: Boxes, factor: float) -> Array:
    return _run("box_sum", [x], [x.dtype], boxes, float(factor))[0]


def box_max(x: Array, boxes: Boxes) -> list[Array]:
    """Each box's largest number, and its place in the flattened image."""
    return _run("box_max", [x], [x.dtype, np.dtype(np.int32)], boxes)


def unpool(values: Array, winners: Array, boxes: Boxes) -> Array:
    """Add each of `values` at the place that `box_max` found, in an image of zeros."""
    return _run("unpool", [values, winners], [values.dtype], boxes.transposed)[0]
