"""Pooling of channels-last images, a vector of channels at a time."""

import math

from .staging import Span, loop, share, vectors
from .symbols import Cell, Symbol, vector, where
from .team import Kernel

# Along each axis, a table lists for every output where its window starts and stops in the input.


@Kernel
def window_max(
    part: Symbol, parts: Symbol, x: Span, out: Span, winners: Span, rows: Span, columns: Span, shape: list[Symbol], dilation: list[Symbol],
) -> None:  # fmt: skip
    """The largest number in each window, and the pixel that holds it. A NaN always wins."""
    (height, width, channels), tall, wide = shape, rows.size // 2, columns.size // 2
    for line in loop(*share(out.size // (wide * channels), part, parts)):
        image = x.after(line // tall * height * width * channels)
        top, bottom = rows[line % tall * 2], rows[line % tall * 2 + 1]
        for column in loop(0, wide):
            left, right = columns[2 * column], columns[2 * column + 1]
            for channel, real in vectors(channels):
                best, winner = Cell(vector(-math.inf, x.kind)), Cell(vector(top * width + left, winners.kind))
                for y in loop(top, bottom, dilation[0]):
                    for pixel in loop(y * width + left, y * width + right, dilation[1]):
                        value = image.load(pixel * channels + channel, real)
                        wins = (value > best) | (value != value)
                        winner.set(where(wins, pixel, winner))
                        best.set(where(wins, value, best))
                at = (line * wide + column) * channels + channel
                out.store_over(at, best, real, (line + 1) * wide * channels)
                winners.store_over(at, winner, real, (line + 1) * wide * channels)


@Kernel
def scatter(part: Symbol, parts: Symbol, values: Span, winners: Span, out: Span, batch: Symbol, channels: Symbol) -> None:
    """out = zeros, then out[n, winners[n, i, c], c] += values[n, i, c]"""
    count, size = values.size // batch, out.size // batch
    for image in loop(*share(batch, part, parts)):
        target = out.after(image * size)
        for at, real in vectors(size):
            target.store(at, 0, real)
        for first in loop(image * count, (image + 1) * count, channels):
            for channel in loop(0, channels):
                at = channels * winners[first + channel] + channel
                target[at] = target[at] + values[first + channel]


@Kernel
def window_sum(part: Symbol, parts: Symbol, x: Span, out: Span, rows: Span, columns: Span, shape: list[Symbol]) -> None:
    (height, width, channels), tall, wide = shape, rows.size // 2, columns.size // 2
    for line in loop(*share(out.size // (wide * channels), part, parts)):
        image = x.after(line // tall * height * width * channels)
        top, bottom = rows[line % tall * 2], rows[line % tall * 2 + 1]
        for column in loop(0, wide):
            left, right = columns[2 * column], columns[2 * column + 1]
            for channel, real in vectors(channels):
                total = Cell(vector(0, x.kind))
                for y in loop(top, bottom):
                    subtotal = Cell(vector(0, x.kind))  # keeps rounding small in a large window
                    for pixel in loop(y * width + left, y * width + right):
                        subtotal.set(subtotal + image.load(pixel * channels + channel, real))
                    total.set(total + subtotal)
                out.store_over((line * wide + column) * channels + channel, total, real, (line + 1) * wide * channels)
