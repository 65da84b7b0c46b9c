"""What the convolution and pooling kernels compute, in plain NumPy. The tests hold them to this."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .buffers import Array
from .layout import Shape
from .pool import Boxes
from .window import Window


def _taps(window: Window, image: Shape) -> Iterator[tuple[int, int, tuple[Any, ...]]]:
    """For each tap (i, j) of the window, the index of all that it reads in the padded image."""
    (height, width), (down, across) = window.output_size(image), window.stride
    for i, j in np.ndindex(window.size):
        top, left = i * window.dilation[0], j * window.dilation[1]
        yield (
            i,
            j,
            np.s_[..., top : top + height * down : down, left : left + width * across : across],
        )


def _pad(x: Array, window: Window) -> Array:
    return np.pad(x, [(0, 0), (0, 0), *((side, side) for side in window.padding)])


def _grouped(x: Array, axis: int, groups: int) -> Array:
    return x.reshape(*x.shape[:axis], groups, x.shape[axis] // groups, *x.shape[axis + 1 :])


def conv(x: Array, weight: Array, bias: Array | None, window: Window, groups: int) -> Array:
    """y[n, f, h, w] = bias[f] + sum over c, i, j of x[n, c, h + i, w + j] * weight[f, c, i, j]"""
    images, filters = _grouped(_pad(x, window), 1, groups), _grouped(weight, 0, groups)
    y: Any = sum(
        np.einsum("ngchw,gfc->ngfhw", images[at], filters[..., i, j])
        for i, j, at in _taps(window, x.shape)
    )
    y = y.reshape(len(x), len(weight), *y.shape[3:])
    return np.asarray(y if bias is None else y + bias[:, None, None])


def conv_weight_grad(x: Array, dy: Array, window: Window, groups: int) -> Array:
    """dweight[f, c, i, j] = the sum over n, h, w of x[n, c, h + i, w + j] * dy[n, f, h, w]"""
    images, dy = _grouped(_pad(x, window), 1, groups), _grouped(dy, 1, groups)
    taps = [np.einsum("ngchw,ngfhw->gfc", images[at], dy) for _, _, at in _taps(window, x.shape)]
    return np.stack(taps, -1).reshape(-1, x.shape[1] // groups, *window.size)


def conv_input_grad(dy: Array, weight: Array, window: Window, groups: int, image: Shape) -> Array:
    """dx[n, c, h + i, w + j] += the sum over f of dy[n, f, h, w] * weight[f, c, i, j]"""
    dx = _pad(np.zeros((len(dy), weight.shape[1] * groups, *image), dy.dtype), window)
    dy, filters = _grouped(dy, 1, groups), _grouped(weight, 0, groups)
    for i, j, at in _taps(window, image):
        _grouped(dx, 1, groups)[at] += np.einsum("ngfhw,gfc->ngchw", dy, filters[..., i, j])
    top, left = window.padding
    return dx[..., top : top + image[0], left : left + image[1]]


def _over_boxes(reduce: Any, x: Array, boxes: Boxes) -> Array:
    rows, columns = (
        [slice(start, stop, step) for start, stop in table]
        for table, step in zip(boxes.tables, boxes.dilation, strict=True)
    )
    y = np.array([[reduce(x[..., row, column], axis=(2, 3)) for column in columns] for row in rows])
    return y.transpose(2, 3, 0, 1)


def box_sum(x: Array, boxes: Boxes, factor: float) -> Array:
    """y[n, c, i, j] = factor * x[n, c, rows[i], columns[j]].sum()"""
    return factor * _over_boxes(np.sum, x, boxes)


def box_max(x: Array, boxes: Boxes) -> Array:
    """y[n, c, i, j] = x[n, c, rows[i], columns[j]].max()"""
    return _over_boxes(np.max, x, boxes)


def unpool(values: Array, winners: Array, boxes: Boxes) -> Array:
    """out[n, c].flat[winners[n, c, i, j]] += values[n, c, i, j]"""
    out = np.zeros((*values.shape[:2], *boxes.image), values.dtype)
    n, c = np.ogrid[: len(values), : values.shape[1], :1, :1][:2]
    np.add.at(out, (n, c, *np.unravel_index(winners, boxes.image)), values)
    return out
