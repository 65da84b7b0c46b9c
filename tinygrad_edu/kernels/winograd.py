"""Winograd's convolution: a 6x6 patch gives 4x4 outputs of a 3x3 filter in 36 products, not 144.

Convolving is multiplying polynomials. Evaluate both at six points, multiply the values, and
interpolate. With d a patch, g a filter and three fixed matrices:

    y = OUTPUT @ ((FILTER @ g @ FILTER.T) * (INPUT @ d @ INPUT.T)) @ OUTPUT.T

Summed over channels, each of the 36 products is a matrix product. A 5x5 filter takes an 8x8 patch,
and 64 products in place of 400. A 4x4 filter at stride 2 is a 2x2 filter on each of the image's
four phases: 25 in place of 64. Transforms mix a patch's pixels, so one NaN would spread too far:
each function here returns False if a result is not finite, and the caller then convolves directly.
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
POINTS = {
    2: (0.5, -0.5, 1.25, -1.25),
    3: (0, 0.75, -0.75, 1.5, -1.5),
    5: (0, 0.5, -0.5, 1, -1, 2, -2),
}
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


def suits(x: Shape, y: Shape, dtype: np.dtype[np.generic], window: Window, groups: int) -> bool:
    """Whether Winograd's method applies, and saves more than its transforms cost."""
    if groups > 1 or dtype != np.float32 or window.dilation != (1, 1) or min(x[1], y[1]) < 12:
        return False
    if window.stride == (1, 1) and window.size in ((3, 3), (5, 5)):
        size, channels = window.size[0], x[1]
    elif window.stride == (2, 2) and window.size == (4, 4) and x[1] % 16 == 0:
        size, channels = 2, 4 * x[1]
    else:
        return False
    filters, patches = y[1], y[0] * math.prod(_grid(y))
    # In multiply-adds: transforming a number costs about 9, and 30 if it is a filter's.
    cost = patch_side(size) ** 2 * (
        (patches + 30) * channels * (filters + -filters % 16) + 9 * patches * (channels + filters)
    )
    return cost + 10**6 < 0.85 * math.prod(y) * channels * size**2


def _planes(size: int, rows: int, channels: int, copies: int = 1) -> Array:
    return buffers.flat(
        copies * patch_side(size) ** 2 * jit.winograd.plane_size(rows, channels),
        np.dtype(np.float32),
    )


# Where patches lie in an image: the padding above and left, and the stride.
Place = tuple[int, int, int]


def _slide(
    job: str, size: int, x: Array, y: Array, places: tuple[Place, Place], *arrays: Array, parts: int
) -> bool:
    """Run a kernel over the patches of the channels-last input x and output y."""
    channels, filters, (top, left, stride) = x.shape[3] * places[0][2] ** 2, y.shape[3], places[1]
    least = (24 if job == "correlate" else 48) + 24 * (channels * filters > 2**14)
    block = max(BLOCK_BYTES // (4 * patch_side(size) ** 2 * (channels + filters)) // 24 * 24, least)
    grid = _grid((-(-(y.shape[1] + top) // stride), -(-(y.shape[2] + left) // stride)))
    spoilt = np.zeros(1, np.int64)
    scratch = _planes(size, block, channels, parts), _planes(size, block, filters, parts)
    geometry = x.shape, y.shape, grid, *places, block
    kernel = jit.winograd.kernel(job, size, channels, filters)
    kernel(parts, x.ravel(), y.ravel(), *arrays, *scratch, spoilt, *geometry)
    return not spoilt[0]


def _correlate(
    x: Array, filters: Array, job: str, bias: Array | None, y: Array, *places: Place
) -> bool:
    """Slide `filters`, shaped (channels in, size, size, channels out), over x."""
    channels, size, _, width = filters.shape
    points = _planes(size, channels, width)
    transform = jit.winograd.kernel(job, size, width)
    transform(parts_for(2 * points.size), filters.ravel(), points, filters.shape)
    shift = y.ravel()[:0] if bias is None else bias.ravel()
    return _slide(
        "correlate", size, x, y, (places[0], places[1]), points, shift, parts=get_num_threads()
    )


def conv(x: Array, weight: Array, bias: Array | None, window: Window, y: Array) -> bool:
    stride, size = window.stride[0], window.size[0] // window.stride[0]
    taps = contiguous(weight.transpose(1, 2, 3, 0))
    taps = taps.reshape(-1, size, stride, size, stride, len(weight))
    filters = contiguous(taps.transpose(2, 4, 0, 1, 3, 5)).reshape(-1, size, size, len(weight))
    places = (*window.padding, stride), (0, 0, 1)
    return _correlate(channels_last(x), filters, "filters", bias, channels_last(y), *places)


def input_grad(dy: Array, weight: Array, window: Window, dx: Array) -> bool:
    """Each phase of dx's pixels is a correlation of dy with its own taps, flipped."""
    stride, size = window.stride[0], window.size[0] // window.stride[0]
    dy, weight, dx = channels_last(dy), channels_last(weight), channels_last(dx)
    for y, x in np.ndindex(min(stride, dx.shape[1]), min(stride, dx.shape[2])):
        down, row = divmod(y + window.padding[0], stride)
        across, column = divmod(x + window.padding[1], stride)
        filters = contiguous(weight[:, row::stride, column::stride])
        places = (size - 1 - down, size - 1 - across, 1), (-y, -x, stride)
        if not _correlate(dy, filters, "flipped filters", None, dx, *places):
            return False
    return True


def weight_grad(x: Array, dy: Array, window: Window, out: Array) -> bool:
    """Fill `out` with the gradient, shaped (channels in, rows, columns, channels out)."""
    stride, size, width = window.stride[0], window.size[0] // window.stride[0], dy.shape[1]
    # Each part sums into planes of its own, which only enough patches pay for.
    parts = min(get_num_threads(), -(-len(x) * math.prod(_grid(dy.shape)) // 24))
    shares = zeros((parts, stride, stride, x.shape[1], size, size, width), out.dtype)
    points = _planes(size, x.shape[1] * stride**2, width, parts)
    places = (*window.padding, stride), (0, 0, 1)
    x, dy = channels_last(x), channels_last(dy)
    finite = _slide("weight gradient", size, x, dy, places, points, shares.ravel(), parts=parts)
    for share in shares[1:]:
        shares[0] += share
    out.reshape(-1, size, stride, size, stride, width)[...] = shares[0].transpose(2, 3, 0, 4, 1, 5)
    return finite
