"""Winograd's convolution: a 6x6 patch gives 4x4 outputs of a 3x3 filter in 36 products, not 144.

Convolving is multiplying polynomials. Evaluate both at six points, multiply the values, and
interpolate. With d a patch, g a filter and three fixed matrices:

    y = OUTPUT @ ((FILTER @ g @ FILTER.T) * (INPUT @ d @ INPUT.T)) @ OUTPUT.T

Summed over channels, each of the 36 products is a matrix product. A 5x5 filter gets 2x2 outputs
from the same patch. Transforms mix a patch's pixels, so one NaN would spread too far: each function
here returns False if a result is not finite, and the caller then convolves directly.
"""

import functools
import math

import numpy as np

from . import buffers, jit
from .buffers import Array
from .layout import Shape, channels_last, contiguous
from .product import Axis, Product
from .threads import get_num_threads, parts_for
from .window import Pair, Window

PATCH = 6
# The sixth point is infinity. These lose about a third as many digits as 0, +-1, +-2 do.
POINTS = (0, 0.75, -0.75, 1.5, -1.5)
CHUNK_BYTES = 1 << 22  # transformed patches go through in chunks that the L3 cache holds


def _powers(count: int) -> Array:
    """Evaluates a polynomial of `count` coefficients at the points."""
    return np.vstack([np.vander(POINTS, count, increasing=True), np.eye(count)[-1]])


def matrix(name: str, size: int) -> Array:
    """One of the transforms for filters of `size` x `size`."""
    interpolate = np.linalg.inv(_powers(PATCH)).T
    scale = abs(interpolate).max(1, keepdims=True)
    output, filters = _powers(PATCH + 1 - size), _powers(size) * scale
    return {
        "input": (interpolate / scale).round(12),
        "filter": filters,
        "flipped filter": filters[:, ::-1],
        "output": output.T,
        "output gradient": output,  # the gradient of a linear map is its transpose
        "filter gradient": filters.T,
    }[name]


def _grid(image: Shape, size: int) -> Pair:
    """How many patches cover an output image, down and across."""
    step = PATCH + 1 - size
    return -(-image[-2] // step), -(-image[-1] // step)


def suits(x: Array, out: Shape, window: Window, groups: int) -> bool:
    """Whether Winograd's method applies, and saves more than its transforms cost."""
    plain = groups == 1 and window.stride == window.dilation == (1, 1)
    if not (plain and x.dtype == np.float32 and window.size in ((3, 3), (5, 5))):
        return False
    size, channels, filters = window.size[0], x.shape[1], out[1]
    patches = len(x) * math.prod(_grid(out, size))
    # In multiply-adds: transforming a number costs about 14, and 30 if it is a filter's.
    cost = PATCH**2 * ((patches + 30) * channels * filters + 14 * patches * (channels + filters))
    return min(channels, filters) >= 16 and cost + 10**6 < 0.85 * math.prod(out) * channels * size**2


class _Planes:
    """For each of the 36 points, a matrix with a row of channels for each patch."""

    def __init__(self, size: int, patches: int, channels: int) -> None:
        self.size, self.channels = size, channels
        self.stride = patches * channels + (16 - patches * channels) % 32  # keeps planes off one cache set
        self.data = buffers.flat(PATCH**2 * self.stride, np.dtype(np.float32))

    def transform(self, name: str, images: Array, grid: Pair, span: range, padding: Shape = (0, 0), bias: Array | None = None) -> bool:
        """Move the patches in `span` from channels-last `images` to the planes, or back."""
        spoilt = np.zeros(1, np.int64)
        jit.winograd.transform(name, self.size)(
            parts_for(2 * PATCH**2 * len(span) * self.channels),
            images.ravel(), self.data, self.data[:0] if bias is None else bias.ravel(), spoilt,
            images.shape[1:], grid, padding, (span.start, span.stop), self.stride,
        )  # fmt: skip
        return not spoilt[0]


def _chunks(patches: int, channels: int) -> list[range]:
    most = max(CHUNK_BYTES // (4 * PATCH**2 * channels), 144)
    length = -(-patches // -(-patches // most))
    length += -length % 6 if length < patches else 0
    return [range(start, min(start + length, patches)) for start in range(0, patches, length)]


@functools.lru_cache(256)
def _product(strides: Shape, rows: Axis, depth: Axis, columns: int, threads: int) -> Product:
    return Product([Axis(PATCH**2, *strides)], [rows], [depth], Axis(columns, 0, 1, 1), fills_out=False)


def _correlate(x: Array, filters: Array, name: str, bias: Array | None, padding: Pair, out: Array) -> bool:
    """Slide `filters`, shaped (channels in, size, size, channels out), over x."""
    channels, size, _, width = filters.shape
    images = channels_last(x)
    result = out.reshape(len(x), x.shape[2] + 2 * padding[0] - size + 1, -1, width)
    grid = _grid(result.shape[1:3], size)
    chunks = _chunks(len(x) * math.prod(grid), channels + width)
    u = _Planes(size, channels, width)
    v, m = _Planes(size, len(chunks[0]), channels), _Planes(size, len(chunks[0]), width)
    u.transform(name, filters, (1, 1), range(channels))
    for span in chunks:
        v.transform("input", images, grid, span, padding)
        rows, depth = Axis(len(span), a=channels, out=width), Axis(channels, a=1, b=width)
        _product((v.stride, u.stride, m.stride), rows, depth, width, get_num_threads())(v.data, u.data, m.data)
        if not m.transform("output", result, grid, span, bias=bias):
            return False
    return True


def conv(x: Array, weight: Array, bias: Array | None, window: Window, out: Array) -> bool:
    return _correlate(x, contiguous(weight.transpose(1, 2, 3, 0)), "filter", bias, window.padding, out)


def input_grad(dy: Array, weight: Array, window: Window, out: Array) -> bool:
    top, left = (size - 1 - padding for size, padding in zip(window.size, window.padding, strict=True))
    return _correlate(dy, channels_last(weight), "flipped filter", None, (top, left), out)


def weight_grad(x: Array, dy: Array, window: Window, out: Array) -> bool:
    """Fill `out` with the gradient, shaped (channels in, size, size, channels out)."""
    size, channels, width = window.size[0], x.shape[1], dy.shape[1]
    images, gradients, grid = channels_last(x), channels_last(dy), _grid(dy.shape, size)
    chunks = _chunks(len(x) * math.prod(grid), channels + width)
    du = _Planes(size, channels, width)
    v, dm = _Planes(size, len(chunks[0]), channels), _Planes(size, len(chunks[0]), width)
    for span in chunks:
        v.transform("input", images, grid, span, window.padding)
        dm.transform("output gradient", gradients, grid, span)
        rows, depth = Axis(channels, a=1, out=width), Axis(len(span), a=channels, b=width)
        product = _product((v.stride, dm.stride, du.stride), rows, depth, width, get_num_threads())
        product(v.data, dm.data, du.data, accumulate=span.start > 0)
    return du.transform("filter gradient", out.reshape(channels, size, size, width), (1, 1), range(channels))
