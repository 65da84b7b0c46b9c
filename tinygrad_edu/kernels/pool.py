"""Pooling over boxes of pixels. `reference.py` says what each function computes."""

import functools
import math

import numpy as np

from . import buffers, jit
from .buffers import Array
from .layout import Shape, channels_first, channels_last
from .threads import parts_for
from .window import Window

Boxes = tuple[Array, Array]  # for rows and for columns, each output's (start, stop) in the input


@functools.lru_cache(256)
def sliding_boxes(window: Window, image: Shape) -> Boxes:
    """The pixels of `image` under each position of `window`, without those in the padding."""
    tables = []
    for length, count, size, stride, padding, dilation in zip(image, window.output_size(image), *window[:4], strict=True):
        starts = np.arange(count, dtype=np.int64) * stride - padding
        stops = np.minimum(starts + (size - 1) * dilation + 1, length)
        tables.append(np.stack([np.where(starts < 0, starts % dilation, starts), stops], 1))
    return tables[0], tables[1]


@functools.lru_cache(256)
def adaptive_boxes(image: Shape, output: Shape) -> Boxes:
    """`output` boxes of nearly equal size that cover `image`."""
    tables = []
    for length, count in zip(image, output, strict=True):
        edges = np.arange(count + 1, dtype=np.int64) * length
        tables.append(np.stack([edges[:-1] // count, -(-edges[1:] // count)], 1))
    return tables[0], tables[1]


def transposed_boxes(boxes: Boxes, image: Shape) -> Boxes:
    """For each pixel of `image`, the range of the boxes that contain it."""
    rows, columns = (
        np.stack([edges.searchsorted(np.arange(length), "right") for edges in table.T[::-1]], 1)
        for table, length in zip(boxes, image, strict=True)
    )
    return rows, columns


def _run(kernel: str, x: Array, boxes: Boxes, dtypes: list[np.dtype[np.generic]], *options: Shape) -> list[Array]:
    batch, channels, height, width = x.shape
    shape = (batch, channels, len(boxes[0]), len(boxes[1]))
    outs = [buffers.flat(math.prod(shape), dtype) for dtype in dtypes]
    if outs[0].size:
        tables, parts = (boxes[0].ravel(), boxes[1].ravel()), parts_for(2 * (x.size + outs[0].size))
        getattr(jit.pool, kernel)(parts, channels_last(x).ravel(), *outs, *tables, (height, width, channels), *options)
    return [channels_first(out, shape) for out in outs]


def box_sum(x: Array, boxes: Boxes) -> Array:
    return _run("window_sum", x, boxes, [x.dtype])[0]


def box_max(x: Array, boxes: Boxes, dilation: Shape) -> list[Array]:
    """Each box's largest number, and its place in the flattened image."""
    return _run("window_max", x, boxes, [x.dtype, np.dtype(np.int32)], dilation)


def unpool(values: Array, winners: Array, image: Shape) -> Array:
    """Add each of `values` at the place that `box_max` found, in an image of zeros."""
    shape = (*values.shape[:2], *image)
    out = buffers.flat(math.prod(shape), values.dtype)
    if out.size:
        jit.pool.scatter(parts_for(2 * out.size), channels_last(values).ravel(), channels_last(winners).ravel(), out, *shape[:2])
    return channels_first(out, shape)
