"""Convolution and its two gradients, each as a strided matrix product.

`reference.py` says what they compute. Here the work is only to spell out the strides.
"""

import itertools
import math
from typing import Any, NamedTuple

import numpy as np

from . import buffers, jit, winograd
from .buffers import Array
from .fusion import add
from .layout import Shape, channels_last, contiguous, new_images, padded, zeros
from .product import SLACK, Axis, Product
from .threads import parts_for, planned
from .window import Window


class _Route(NamedTuple):
    """Which method suits a convolution and its gradients."""

    output: Shape
    mirror: Window | None
    copies: int  # above 1, it is depthwise once x has so many copies of each channel
    by_winograd: bool


@planned
def _route(x: Shape, filters: int, dtype: np.dtype[Any], window: Window, groups: int) -> _Route:
    output = (x[0], filters, *window.output_size(x))
    return _Route(
        output,
        _mirrored(x[1], filters, window, groups),
        filters // groups if 1 < x[1] == groups < filters < 8 * groups else 1,
        winograd.suits(x, output, dtype, window, groups),
    )


def conv(x: Array, weight: Array, bias: Array | None, window: Window, groups: int) -> Array:
    route = _route(x.shape, len(weight), x.dtype, window, groups)
    if route.mirror:
        y = conv_input_grad(x, _mirror_filters(weight), route.mirror, 1, route.output[2:])
        return y if bias is None else add(y, bias[:, None, None])
    if route.copies > 1:
        return conv(_copy_channels(x, route.copies), weight, bias, window, len(weight))
    y, out = new_images(route.output, x.dtype)
    if x.size and not (route.by_winograd and winograd.conv(x, weight, bias, window, y)):
        product = _products(x.shape, weight.shape, window, groups)[0]
        product(_padded_input(x, window, product), _filters_last(weight), out, bias)
    return y


def conv_weight_grad(x: Array, dy: Array, window: Window, groups: int) -> Array:
    shape = (dy.shape[1], x.shape[1] // groups, *window.size)
    if not x.size:
        return zeros(shape, x.dtype)
    route = _route(x.shape, shape[0], x.dtype, window, groups)
    if route.mirror:
        gradient = _mirror_filters(conv_weight_grad(dy, x, route.mirror, 1))
        if np.isfinite(gradient).all():  # a NaN meets other padding there, so spreads otherwise
            return gradient
    if route.copies > 1:
        return conv_weight_grad(_copy_channels(x, route.copies), dy, window, shape[0])
    out = buffers.flat(math.prod(shape), x.dtype)
    if not (route.by_winograd and winograd.weight_grad(x, dy, window, out)):
        product = _products(x.shape, shape, window, groups)[1]
        product(_padded_input(x, window, product), channels_last(dy).ravel(), out)
    return contiguous(out.reshape(-1, shape[0]).T).reshape(shape)


def conv_input_grad(dy: Array, weight: Array, window: Window, groups: int, image: Shape) -> Array:
    shape = (len(dy), weight.shape[1] * groups, *image)
    route = _route(shape, len(weight), dy.dtype, window, groups)
    if route.copies > 1:
        each = channels_last(conv_input_grad(dy, weight, window, len(weight), image))
        first, *others = (each[..., i :: route.copies] for i in range(route.copies))
        return sum(others, first).transpose(0, 3, 1, 2)
    dx, out = new_images(shape, dy.dtype)
    if not dy.size or (route.by_winograd and winograd.input_grad(dy, weight, window, dx)):
        return dx
    if shape[1] < 12 and groups == window.dilation[1] == 1 < window.size[1]:
        _input_grad_by_rows(dy, weight, window, shape, out)
        return dx
    before, after, products = _input_grad_products(shape, weight.shape, window, groups)
    if len(products) < math.prod(window.stride):  # no window reads some of the pixels
        out.fill(0)
    lanewise = _is_depthwise(weight.shape, groups)
    source = padded(dy, before, after, SLACK * lanewise)
    filters = _filters_last(weight) if lanewise else channels_last(weight).ravel()
    for product in products:
        product(source, filters, out)
    return dx


def _input_grad_by_rows(dy: Array, weight: Array, window: Window, shape: Shape, out: Array) -> None:
    """So few channels would leave vectors mostly empty. So treat a whole row of the window as the
    channels of a filter that is one pixel wide, then add up those rows where they overlap."""
    filters, channels, rows, _ = weight.shape
    wide = channels_last(weight).reshape(filters, rows, 1, -1).transpose(0, 3, 1, 2)
    strips = channels_last(conv_input_grad(dy, wide, _upright(window), 1, (shape[2], dy.shape[3])))
    width, step, margin = (n * channels for n in (shape[3], window.stride[1], window.padding[1]))
    parts = parts_for(2 * strips.size)
    jit.copy.overlap(parts, strips.ravel(), out, strips.shape[2:], width, step, margin)


@planned
def _upright(window: Window) -> Window:
    """One column of the window."""
    size, stride, padding, dilation = (pair[0] for pair in window[:4])
    return Window((size, 1), (stride, 1), (padding, 0), (dilation, 1))


def _mirrored(channels: int, filters: int, window: Window, groups: int) -> Window | None:
    """Few filters would leave vectors mostly empty. At stride 1, a convolution is also the input
    gradient of its mirror image, in which the roles are swapped: this is that one's window."""
    if filters > 4 or channels < 12 or groups > 1 or not window.stride == window.dilation == (1, 1):
        return None
    top, left = (size - 1 - side for size, side in zip(window.size, window.padding, strict=True))
    return window._replace(padding=(top, left)) if min(top, left) >= 0 else None


def _mirror_filters(weight: Array) -> Array:
    return weight[..., ::-1, ::-1].swapaxes(0, 1).copy()


def _copy_channels(x: Array, copies: int) -> Array:
    images = np.stack([channels_last(x)] * copies, -1)
    return images.reshape(*images.shape[:3], x.shape[1] * copies).transpose(0, 3, 1, 2)


def _is_depthwise(weight: Shape, groups: int) -> bool:
    """Whether each filter has a channel to itself. Vectors then run across the groups."""
    return groups > 1 and weight[:2] == (groups, 1)


def _filters_last(weight: Array) -> Array:
    return contiguous(weight.transpose(1, 2, 3, 0)).ravel()


def _padded_input(x: Array, window: Window, product: Product) -> Array:
    return padded(x, window.padding, window.padding, SLACK * product.lanewise)


@planned
def _products(x: Shape, weight: Shape, window: Window, groups: int) -> tuple[Product, Product]:
    """Output = patches @ filters, and filters' gradient = patches.T @ dy."""
    (batch, channels, height, width), (filters, inputs, rows, columns) = x, weight
    out_height, out_width = window.output_size(x)
    line = (width + 2 * window.padding[1]) * channels
    # Each axis: its size, its step in the padded image, and its step in the output or the filters.
    pixels = [
        (batch, (height + 2 * window.padding[0]) * line, out_height * out_width * filters),
        (out_height, window.stride[0] * line, out_width * filters),
        (out_width, window.stride[1] * channels, filters),
    ]
    taps = [
        (rows, window.dilation[0] * line, columns * filters),
        (columns, window.dilation[1] * channels, filters),
        (inputs, 1, rows * columns * filters),
    ]
    outputs = filters // groups
    group, across = Axis(groups, inputs, outputs, outputs), Axis(outputs, 0, 1, 1)
    if _is_depthwise(weight, groups):
        group, across = Axis(1), group

    def product(kept: list[tuple[int, int, int]], summed: list[tuple[int, int, int]]) -> Product:
        return Product(
            [group],
            [Axis(size, a, 0, out) for size, a, out in kept],
            [Axis(*axis) for axis in summed],
            across,
        )

    return product(pixels, taps), product(taps, pixels)


class _Phase(NamedTuple):
    """Along one axis, the input pixels first + stride * q, and the taps that ever read them."""

    first: int
    pixels: int
    taps: range
    sources: range  # the output that each of those taps belongs to, for q = 0


def _phases(length: int, size: int, stride: int, padding: int, dilation: int) -> list[_Phase]:
    """Split an axis by position modulo the stride, so that no product multiplies by a gap."""
    phases, common = [], math.gcd(stride, dilation)
    for first in range(min(stride, length)):
        hits = [tap for tap in range(size) if (first + padding - tap * dilation) % stride == 0]
        if hits:
            source, step = (first + padding - hits[0] * dilation) // stride, -dilation // common
            taps = range(hits[0], size, stride // common)
            sources = range(source, source + step * len(hits), step)
            phases.append(_Phase(first, len(range(first, length, stride)), taps, sources))
    return phases


@planned
def _input_grad_products(
    x: Shape, weight: Shape, window: Window, groups: int
) -> tuple[Shape, Shape, list[Product]]:
    """The zeros that dy needs before and after it, and one product for each phase of the stride."""
    (batch, channels, height, width), (filters, inputs, rows, columns) = x, weight
    dy = window.output_size(x)
    phases = [_phases(*axis) for axis in zip(x[2:], *window[:4], strict=True)]
    before = tuple(max([0, *(-phase.sources[-1] for phase in axis)]) for axis in phases)
    after = tuple(
        max([0, *(phase.sources[0] + phase.pixels - length for phase in axis)])
        for axis, length in zip(phases, dy, strict=True)
    )
    line = (before[1] + dy[1] + after[1]) * filters
    outputs, tap = filters // groups, inputs
    per_filter = rows * columns * inputs
    group, across = Axis(groups, outputs, outputs * per_filter, inputs), Axis(inputs, 0, 1, 1)
    if _is_depthwise(weight, groups):
        group, across, tap = Axis(1), Axis(groups, 1, 1, 1), groups
    products = []
    for down, along in itertools.product(*phases):
        pixels = [
            Axis(batch, a=(before[0] + dy[0] + after[0]) * line, out=height * width * channels),
            Axis(down.pixels, a=line, out=window.stride[0] * width * channels),
            Axis(along.pixels, a=filters, out=window.stride[1] * channels),
        ]
        taps = [
            Axis(len(down.taps), a=down.sources.step * line, b=down.taps.step * columns * tap),
            Axis(len(along.taps), a=along.sources.step * filters, b=along.taps.step * tap),
            Axis(outputs, a=1, b=per_filter),
        ]
        origins = (
            (before[0] + down.sources[0]) * line + (before[1] + along.sources[0]) * filters,
            (down.taps[0] * columns + along.taps[0]) * tap,
            (down.first * width + along.first) * channels,
        )
        products.append(Product([group], pixels, taps, across, origins, fills_out=False))
    return before, after, products
