"""Winograd's transforms: matrix @ patch @ matrix.T, on a vector of channels at a time."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from ..winograd import PATCH, matrix
from .staging import Span, either, loop, share, when
from .symbols import INT64, Cell, Symbol, fma, fold, least, vector, where, writer
from .team import Kernel


def _times(rows: Any, column: Sequence[Symbol]) -> list[Symbol]:
    """rows @ column without the zeros. The points come in +- pairs, whose terms are shared."""
    results = []
    for row in rows:
        terms = {i: float(factor) for i, factor in enumerate(row) if factor}
        pairs = [(terms.pop(i), terms.pop(i + 1), i) for i in (1, 3) if len(row) == PATCH and i in terms and abs(terms[i]) == abs(terms.get(i + 1, 0))]
        parts = [(a, column[i] + column[i + 1] if a == b else column[i] - column[i + 1]) for a, b, i in pairs]
        parts += [(factor, column[i]) for i, factor in terms.items()]
        (factor, total), *rest = sorted(parts, key=lambda part: part[0] != 1)
        total = total * factor
        for factor, value in rest:
            total = fma(value, factor, total)
        results.append(total)
    return results


def _sandwich(rows: Any, read: Callable[[Any, Any], Symbol], write: Callable[[Any, Any, Symbol], None], kind: Any) -> None:
    """write(i, j, (rows @ patch @ rows.T)[i, j]), for patch[i, j] = read(i, j)."""
    (tall, wide), lanes = rows.shape, writer.lanes
    half = Span.on_stack(kind, tall * wide * lanes)
    for j in range(wide):
        for i, value in enumerate(_times(rows, [read(i, j) for i in range(wide)])):
            half.store((i * wide + j) * lanes, value)
    for i in range(tall):
        for j, value in enumerate(_times(rows, [half.load((i * wide + j) * lanes) for j in range(wide)])):
            write(i, j, value)


def _transform(
    name: str, size: int, part: Symbol, parts: Symbol, images: Span, planes: Span, bias: Span, spoilt: Span,
    shape: list[Symbol], grid: list[Symbol], padding: list[Symbol], span: list[Symbol], stride: Symbol,
) -> None:  # fmt: skip
    rows, lanes = matrix(name, size), writer.lanes
    to_planes = len(rows) == PATCH
    side, step = rows.shape[to_planes], PATCH + 1 - size
    height, width, channels = shape
    # Pixels outside the image read from, or write to, this one vector in place of a branch.
    outside = Span.on_stack(images.kind, lanes)
    outside.store(0, 0)
    offsets = Span.on_stack(INT64, side * side)
    check = Cell(vector(0, images.kind))

    for row in loop(*share(span[1] - span[0], part, parts)):
        patch = span[0] + row
        image = patch // (grid[0] * grid[1])
        top, left = patch // grid[1] % grid[0] * step - padding[0], patch % grid[1] * step - padding[1]
        for i in loop(0, side):
            for j in range(side):
                y, x = top + i, left + j
                inside = (y >= 0) & (y < height) & (x >= 0) & (x < width)
                offsets[i * side + j] = where(inside, ((image * height + y) * width + x) * channels, -1)
        for start in loop(0, channels, lanes):
            channel = least(start, channels - lanes)  # a ragged last vector overlaps the one before
            points, pixels = planes.after(row * channels + channel), images.after(channel)

            def pixel(i: int, j: int) -> Span:
                at = offsets[i * side + j]
                return outside.instead_of(pixels.after(at), at < 0)

            def emit(i: int, j: int, value: Symbol) -> None:
                pixel(i, j).store(0, value + shift)
                check.set(fma(value, 0, check))  # stays 0 unless a value is inf or NaN

            if to_planes:
                _sandwich(rows, lambda i, j: pixel(i, j).load(0), lambda i, j, value: points.store((i * PATCH + j) * stride, value), images.kind)
            else:
                shift = bias.load(channel, where(bias.size > 0, lanes, 0))
                _sandwich(rows, lambda i, j: points.load((i * PATCH + j) * stride), emit, images.kind)
    with when(fold(Symbol.__add__, check) != 0):
        spoilt[0] = 1


@cache
def transform(name: str, size: int) -> Kernel:
    return Kernel(_transform, name, size)
