"""Winograd's convolution: a 6x6 patch gives 4x4 outputs of a 3x3 filter in 36 products, not 144.

Convolving is multiplying polynomials. Evaluate both at six points, multiply the values, and
interpolate. With d a patch, g a filter and three fixed matrices:

    y = OUTPUT @ ((FILTER @ g @ FILTER.T) * (INPUT @ d @ INPUT.T)) @ OUTPUT.T

Summed over channels, each of the 36 products is a matrix product. A 5x5 filter takes an 8x8 patch,
and 64 products in place of 400. Transforms mix a patch's pixels, so one NaN would spread too far: each function
here returns False if a result is not finite, and the caller then convolves directly.
"""

import math

import numpy as np

from . import buffers, jit
from .buffers import Array
from .layout import Shape, channels_last, contiguous, zeros
from .threads import get_num_threads, parts_for
from .window import Pair, Window

STEP = 4  # the side of a patch's outputs
# For each size of filter; the last point is infinity. These lose fewer digits than small integers.
POINTS = {3: (0, 0.75, -0.75, 1.5, -1.5), 5: (0, 0.5, -0.5, 1, -1, 2, -2)}
BLOCK_BYTES = 300_000  # a thread transforms about as many patches at a time as its L2 cache holds


def _powers(size: int, count: int) -> Array:
    """Evaluates a polynomial of `count` coefficients at the points."""
    return np.vstack([np.vander(POINTS[size], count, increasing=True), np.eye(count)[-1]])


def patch_side(size: int) -> int:
    return STEP + size - 1


def matrices(size: int) -> tuple[Array, Array, Array]:
    """INPUT, FILTER and OUTPUT, for filters of `size` x `size`."""
    interpolate = np.linalg.inv(_powers(size, patch_side(size))).T
    # Scale each row to end in 1, which saves a multiplication.
    scale = np.array([[row[abs(row) > 1e-9][-1]] for row in interpolate])
    return (interpolate / scale).round(12), _powers(size, size) * scale, _powers(size, STEP).T


def _grid(image: Shape) -> Pair:
    """How many patches cover an output image, down and across."""
    return -(-image[-2] // STEP), -(-image[-1] // STEP)


def suits(x: Array, out: Shape, window: Window, groups: int) -> bool:
    """Whether Winograd's method applies, and saves more than its transforms cost."""
    plain = groups == 1 and window.stride == window.dilation == (1, 1)
    if not (plain and x.dtype == np.float32 and window.size in ((3, 3), (5, 5))):
        return False
    size, channels, filters = window.size[0], x.shape[1], out[1]
    patches = len(x) * math.prod(_grid(out))
    # In multiply-adds: transforming a number costs about 9, and 30 if it is a filter's.
    cost = patch_side(size) ** 2 * ((patches + 30) * channels * (filters + -filters % 16) + 9 * patches * (channels + filters))
    return min(channels, filters) >= 12 and cost + 10**6 < 0.85 * math.prod(out) * channels * size**2


def _planes(size: int, rows: int, channels: int, copies: int = 1) -> Array:
    return buffers.flat(copies * patch_side(size) ** 2 * jit.winograd.plane_size(rows, channels), np.dtype(np.float32))


def _slide(job: str, size: int, x: Array, y: Array, padding: Pair, parts: int, least: int, *arrays: Array) -> bool:
    """Run a kernel over the patches of the channels-last input x and output y."""
    channels, filters = x.shape[3], y.shape[3]
    block = max(BLOCK_BYTES // (4 * patch_side(size) ** 2 * (channels + filters)) // 24 * 24, least)
    spoilt = np.zeros(1, np.int64)
    jit.winograd.kernel(job, size, channels, filters)(
        parts, x.ravel(), y.ravel(), *arrays, _planes(size, block, channels, parts), _planes(size, block, filters, parts), spoilt,
        x.shape, y.shape, _grid(y.shape[1:3]), padding, block,
    )  # fmt: skip
    return not spoilt[0]


def _correlate(x: Array, filters: Array, job: str, bias: Array | None, padding: Pair, out: Array) -> bool:
    """Slide `filters`, shaped (channels in, size, size, channels out), over x."""
    channels, size, _, width = filters.shape
    y = out.reshape(len(x), x.shape[2] + 2 * padding[0] - size + 1, -1, width)
    points = _planes(size, channels, width)
    jit.winograd.kernel(job, size, width)(parts_for(2 * points.size), filters.ravel(), points, filters.shape)
    parts, least = min(parts_for(channels * y.size), get_num_threads()), 48 if channels * width > 2**15 else 24
    return _slide("correlate", size, channels_last(x), y, padding, parts, least, points, out[:0] if bias is None else bias.ravel())


def conv(x: Array, weight: Array, bias: Array | None, window: Window, out: Array) -> bool:
    return _correlate(x, contiguous(weight.transpose(1, 2, 3, 0)), "filters", bias, window.padding, out)


def input_grad(dy: Array, weight: Array, window: Window, out: Array) -> bool:
    top, left = (size - 1 - padding for size, padding in zip(window.size, window.padding, strict=True))
    return _correlate(dy, channels_last(weight), "flipped filters", None, (top, left), out)


def weight_grad(x: Array, dy: Array, window: Window, out: Array) -> bool:
    """Fill `out` with the gradient, shaped (channels in, size, size, channels out)."""
    size, channels, width = window.size[0], x.shape[1], dy.shape[1]
    # Each part sums into planes of its own, which only enough patches pay for.
    parts = min(get_num_threads(), -(-len(x) * math.prod(_grid(dy.shape)) // 24))
    shares = zeros((parts, out.size), out.dtype)
    least = 72 if channels * width > 2**13 else 48
    finite = _slide("weight gradient", size, channels_last(x), channels_last(dy), window.padding, parts, least, _planes(size, channels, width, parts), shares.ravel())
    shares.sum(0, out=out)
    return finite
