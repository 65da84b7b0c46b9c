"""Pooling of channels-last images, a vector of channels at a time."""

import math
from collections.abc import Callable, Iterator
from typing import Any

from .staging import Count, Span, either, loop, share, vectors
from .symbols import Cell, Symbol, vector, where
from .team import Kernel


class _Place:
    """One vector of one output pixel, and the box of input pixels that it pools."""

    def __init__(
        self,
        pixel: Symbol,
        at: Symbol,
        limit: Symbol,
        real: Count,
        source: Symbol,
        channels: Symbol,
        first: Symbol,
        pixels: Callable[[], Iterator[Symbol]],
    ) -> None:
        self.pixel, self.at, self.limit, self.real = pixel, at, limit, real
        self.source, self.channels, self.first, self.pixels = source, channels, first, pixels

    def load(self, array: Span, pixel: Symbol) -> Symbol:
        return array.load(self.source + pixel * self.channels, self.real)

    def store(self, array: Span, value: Symbol) -> None:
        array.store_over(self.at, value, self.real, self.limit)


def _places(
    usual: int,
    part: Symbol,
    parts: Symbol,
    out: Span,
    rows: Span,
    columns: Span,
    shape: list[Symbol],
    dilation: list[Symbol],
) -> Iterator[_Place]:
    """`rows` and `columns` list where each output's box starts and stops in an input of `shape`."""
    (height, width, channels), tall, wide = shape, rows.size // 2, columns.size // 2
    for line in loop(*share(out.size // (wide * channels), part, parts)):
        y, image = line % tall, line // tall * height * width * channels
        top, bottom = rows[2 * y], rows[2 * y + 1]
        for x in loop(0, wide):
            left, right = columns[2 * x], columns[2 * x + 1]
            first = top * width + left
            # Loops of one or two turns cost more than their work, so the usual box is unrolled.
            for small in either(
                (bottom - top == usual) & (right - left == usual) & (dilation[0] * dilation[1] == 1)
            ):

                def pixels() -> Iterator[Symbol]:
                    if small:
                        return (first + i * width + j for i in range(usual) for j in range(usual))
                    return (
                        row * width + column
                        for row in loop(top, bottom, dilation[0])
                        for column in loop(left, right, dilation[1])
                    )

                for channel, real in vectors(channels):
                    at, limit = (line * wide + x) * channels + channel, (line + 1) * wide * channels
                    yield _Place(
                        y * wide + x, at, limit, real, image + channel, channels, first, pixels
                    )


@Kernel
def box_max(part: Symbol, parts: Symbol, x: Span, out: Span, winners: Span, *boxes: Any) -> None:
    """The largest number in each box, and the pixel that holds it. A NaN always wins."""
    for place in _places(2, part, parts, out, *boxes):
        best, winner = Cell(vector(-math.inf, x.kind)), Cell(vector(place.first, winners.kind))
        for pixel in place.pixels():
            value = place.load(x, pixel)
            wins = (value > best) | (value != value)
            winner.set(where(wins, pixel, winner))
            best.set(where(wins, value, best))
        place.store(out, best)
        place.store(winners, winner)


@Kernel
def box_sum(part: Symbol, parts: Symbol, x: Span, out: Span, factor: Symbol, *boxes: Any) -> None:
    for place in _places(1, part, parts, out, *boxes):
        total = Cell(vector(0, x.kind))
        for pixel in place.pixels():
            total.set(total + place.load(x, pixel))
        place.store(out, total * factor)


@Kernel
def unpool(
    part: Symbol, parts: Symbol, values: Span, winners: Span, out: Span, *boxes: Any
) -> None:
    """Each pixel sums the values of the boxes that it won.

    Its own box lists those that it was in.
    """
    for place in _places(1, part, parts, out, *boxes):
        total = Cell(vector(0, values.kind))
        for box in place.pixels():
            total.set(
                total + where(place.load(winners, box) == place.pixel, place.load(values, box), 0)
            )
        place.store(out, total)
