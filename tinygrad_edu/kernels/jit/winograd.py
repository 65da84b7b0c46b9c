"""Winograd's transforms and products, a block of patches at a time, while that is in cache.

Transformed numbers lie in planes, one for each point. A plane is a matrix with a column for
each channel, stored as panels one tile wide, so that the products need not pack anything.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from ..winograd import STEP, matrices, patch_side
from .cpu import REGISTERS, VECTOR_BYTES
from .product import TILES, tile
from .staging import Count, Span, loop, share, when
from .symbols import FLOAT32, INT64, Cell, Symbol, fma, fold, least, vector, where
from .team import Kernel

LANES = VECTOR_BYTES // 4
TALL, VECTORS = TILES[1]
PANEL = VECTORS * LANES
# Transforming back magnifies rounding errors, so sums in the planes are kept short: this many terms
# in a register, and this many blocks of a weight gradient before it is transformed back.
_RUN, _BLOCKS = 96, 32


def _panel_size(rows: Any) -> Any:
    return (rows + 7) // 8 * 8 * PANEL


def plane_size(rows: Any, channels: Any) -> Any:
    """An odd number of cache lines, so that the planes do not compete for one cache set."""
    return (channels + (PANEL - 1)) // PANEL * _panel_size(rows) // 32 * 32 + 48


class _Planes:
    def __init__(
        self, memory: Span, size: int, rows: Symbol, channels: Symbol, copy: Any = 0
    ) -> None:
        self.side = patch_side(size)
        self.stride, self.panel = plane_size(rows, channels), _panel_size(rows)
        self.memory = memory.after(copy * self.side**2 * self.stride)

    def at(self, point: Any, row: Any, channel: Symbol) -> Span:
        return self.memory.after(
            point * self.stride + channel // PANEL * self.panel + row * PANEL + channel % PANEL
        )


def _times(matrix: Any, column: Sequence[Symbol]) -> list[Symbol]:
    """matrix @ column, without the zeros.

    Rows for opposite points share their even and odd terms.
    """

    def combine(terms: list[tuple[float, Symbol]]) -> Symbol:
        (factor, total), *rest = sorted(terms, key=lambda term: term[0] != 1)
        total = total * factor
        for factor, value in rest:
            total = fma(value, factor, total)
        return total

    results: list[Symbol] = []
    for i, row in enumerate(matrix):
        terms = [(j, float(factor)) for j, factor in enumerate(row) if factor]
        if len(results) > i:
            continue
        twin = matrix[min(i + 1, len(matrix) - 1)]
        if np.allclose(abs(row), abs(twin)) and (row * twin).min() < 0 < (row * twin).max():
            same, opposite = (
                [(factor, column[j]) for j, factor in terms if (twin[j] * factor > 0) == side]
                for side in (True, False)
            )
            results += [combine(same) + combine(opposite), combine(same) - combine(opposite)]
        else:
            results.append(combine([(factor, column[j]) for j, factor in terms]))
    return results


def _sandwich(
    matrix: Any, read: Callable[[Any, Any], Symbol], write: Callable[[Any, Any, Symbol], None]
) -> None:
    """write(i, j, (matrix @ patch @ matrix.T)[i, j]), for patch[i, j] = read(i, j)."""
    tall, wide = matrix.shape
    half = Span.on_stack(FLOAT32, tall * wide * LANES)
    for j in loop(0, wide):
        for i, value in enumerate(_times(matrix, [read(i, j) for i in range(wide)])):
            half.store((i * wide + j) * LANES, value)
    for row in loop(0, tall):
        for column, value in enumerate(
            _times(matrix, [half.load((row * wide + j) * LANES) for j in range(wide)])
        ):
            write(row, column, value)


class _Images:
    """Channels-last images, cut into a grid of patches that are STEP apart.

    With a `stride`, a patch takes only every so many pixels. It is taken once for each of
    `phases` x `phases` neighbouring starts, and those count as further channels.
    """

    def __init__(
        self,
        memory: Span,
        shape: Sequence[Any],
        ragged: bool,
        grid: Sequence[Any] = (1, 1),
        padding: Sequence[Any] = (0, 0),
        stride: Any = 1,
        phases: Any = 1,
    ) -> None:
        self.memory, self.shape, self.ragged = memory, shape, ragged
        self.grid, self.padding, self.stride, self.phases = grid, padding, stride, phases

    def _vectors(
        self, patch: Symbol, side: int
    ) -> Iterator[tuple[Symbol, Count, Callable[[Any, Any], Span]]]:
        """Yield (channel, count, pixel) for each vector of channels, with pixel(i, j) its place."""
        (_, height, width, channels), (down, across) = self.shape, self.grid
        image = patch // (down * across)
        top, left = patch // across % down * STEP, patch % across * STEP
        offsets = Span.on_stack(INT64, side * side)
        # Pixels outside the image read from, or write to, this one vector, in place of a branch.
        outside = Span.on_stack(FLOAT32, LANES)
        outside.store(0, 0)
        for phase in loop(0, self.phases * self.phases):
            shifts = phase // self.phases - self.padding[0], phase % self.phases - self.padding[1]
            for i in loop(0, side):
                for j in range(side):
                    y, x = (top + i) * self.stride + shifts[0], (left + j) * self.stride + shifts[1]
                    inside = (y >= 0) & (y < height) & (x >= 0) & (x < width)
                    offsets[i * side + j] = where(
                        inside, ((image * height + y) * width + x) * channels, -1
                    )
            for channel in loop(0, channels, LANES):

                def pixel(i: Any, j: Any, channel: Symbol = channel) -> Span:
                    at = offsets[i * side + j]
                    return outside.instead_of(self.memory.after(at + channel), at < 0)

                yield phase * channels + channel, channels - channel if self.ragged else None, pixel

    def to_planes(self, matrix: Any, patch: Symbol, planes: _Planes, row: Symbol) -> None:
        for channel, real, pixel in self._vectors(patch, matrix.shape[1]):
            points = planes.at(0, row, channel)
            _sandwich(
                matrix,
                lambda i, j: pixel(i, j).load(0, real),
                lambda i, j, value: points.store((i * planes.side + j) * planes.stride, value),
            )

    def from_planes(
        self,
        matrix: Any,
        patch: Symbol,
        planes: _Planes,
        row: Symbol,
        bias: Span | None,
        spoilt: Span,
    ) -> None:
        """Store the result plus `bias`; or with no bias at all, add it to what is there."""
        check = Cell(vector(0, FLOAT32))
        for channel, real, pixel in self._vectors(patch, len(matrix)):
            points = planes.at(0, row, channel)
            shift = bias and bias.load(channel, where(bias.size > 0, bias.size - channel, 0))

            def write(i: Any, j: Any, value: Symbol) -> None:
                base = pixel(i, j).load(0, real) if shift is None else shift
                pixel(i, j).store(0, value + base, real)
                check.set(check + value * 0)  # stays 0 unless a value is inf or NaN

            _sandwich(
                matrix, lambda i, j: points.load((i * planes.side + j) * planes.stride), write
            )
        with when(fold(Symbol.__add__, check) != 0):
            spoilt[0] = 1


def _multiply(
    a: _Planes,
    b: _Planes,
    out: _Planes,
    rows: Symbol,
    depth: Symbol,
    width: Symbol,
    transposed: bool,
    accumulate: Any,
) -> None:
    """In each plane, a @ b or a.T @ b, stored in out or added to it.

    A ragged tile computes on spare rows and columns, which nothing reads.
    """
    tall = REGISTERS // 4 if transposed else TALL  # rows of a.T must not straddle panels
    for point in loop(0, a.side**2):
        for j in loop(0, width, PANEL):
            for first in loop(0, depth, _RUN):
                stop = least(first + _RUN, depth)
                for i in loop(0, rows, tall):
                    if transposed:
                        sources = [a.at(point, 0, i).after(r) for r in range(tall)]
                        steps = ((k, k * PANEL) for k in loop(first, stop))
                    else:
                        sources = [a.at(point, i, i * 0).after(r * PANEL) for r in range(tall)]
                        steps = (
                            (start + k, start // PANEL * a.panel + k)
                            for start in loop(first, stop, PANEL)
                            for k in loop(0, least(stop - start, PANEL))
                        )
                    sums = tile(sources, steps, b.at(point, 0, j), [vector(0, FLOAT32)] * VECTORS)
                    target, totals = out.at(point, i, j), [total for row in sums for total in row]
                    with when((first > 0) | accumulate):
                        for place, total in enumerate(totals):
                            total.set(total + target.load(place * LANES))
                    for place, total in enumerate(totals):
                        target.store(place * LANES, total)


def _filters(
    job: str,
    size: int,
    ragged: bool,
    part: Symbol,
    parts: Symbol,
    filters: Span,
    points: Span,
    shape: list[Symbol],
) -> None:
    matrix = matrices(size)[1][:, :: -1 if job == "flipped filters" else 1]
    for channel in loop(*share(shape[0], part, parts)):
        planes = _Planes(points, size, shape[0], shape[3])
        _Images(filters, shape, ragged).to_planes(matrix, channel, planes, channel)


def _slide(
    job: str,
    size: int,
    ragged: bool,
    part: Symbol,
    parts: Symbol,
    x: Span,
    y: Span,
    points: Span,
    extra: Span,
    x_planes: Span,
    y_planes: Span,
    spoilt: Span,
    x_shape: list[Symbol],
    y_shape: list[Symbol],
    grid: list[Symbol],
    x_place: list[Symbol],
    y_place: list[Symbol],
    block: Symbol,
) -> None:
    """Compute y from the filters' `points` and the bias `extra`; or, from y's gradient, the
    filters' into `extra`.
    """
    into, filtering, out_of = matrices(size)
    channels = x_shape[3] * x_place[2] * x_place[2]
    width = y_shape[3]
    inputs = _Images(x, x_shape, ragged, grid, x_place[:2], x_place[2], x_place[2])
    outputs = _Images(y, y_shape, ragged, grid, y_place[:2], y_place[2])
    v = _Planes(x_planes, size, block, channels, part)
    m = _Planes(y_planes, size, block, width, part)
    u = _Planes(points, size, channels, width, 0 if job == "correlate" else part)
    low, high = share(x_shape[0] * grid[0] * grid[1], part, parts)
    for start in loop(low, high, _BLOCKS * block):
        for first in loop(start, least(start + _BLOCKS * block, high), block):
            count = least(block, high - first)
            for row in loop(0, count):
                inputs.to_planes(into, first + row, v, row)
            if job == "correlate":
                _multiply(v, u, m, count, channels, width, False, False)
                for row in loop(0, count):
                    outputs.from_planes(out_of, first + row, m, row, extra, spoilt)
            else:  # the gradient of a linear map is its transpose
                for row in loop(0, count):
                    outputs.to_planes(out_of.T, first + row, m, row)
                _multiply(v, m, u, channels, count, width, True, first > start)
        if job != "correlate":
            result = _Images(
                extra.after(extra.size // parts * part), (channels, size, size, width), ragged
            )
            for channel in loop(0, channels):
                result.from_planes(filtering.T, channel, u, channel, None, spoilt)


def kernel(job: str, size: int, *channels: int) -> Kernel:
    return _kernel(job, size, any(count % LANES for count in channels))


@cache
def _kernel(job: str, size: int, ragged: bool) -> Kernel:
    return Kernel(_filters if job.endswith("filters") else _slide, job, size, ragged)
