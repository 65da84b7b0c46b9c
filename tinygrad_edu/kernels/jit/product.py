"""The one matrix product behind matmul, convolution and their gradients.

    out[i, j] = bias[j] + (the sum over k of a[i, k] * b[k, j])

An index i or k may run over several axes of an array, each with its own stride. So a[i, k] is
a.flat[a_rows[i] + a_depth[k]], for two small tables of offsets, and the matrix of all image
patches that a convolution multiplies never has to be built.
"""

import functools
from collections.abc import Iterable, Iterator
from itertools import pairwise
from operator import and_
from typing import Any, NamedTuple

from ..product import AXES, BATCH, COLUMNS, CUTS, DEPTH, ORIGINS, OUT, ROWS, A, B
from .cpu import REGISTERS
from .staging import Count, Span, either, loop, repeat_while, share, vectors, when
from .symbols import INT64, Cell, Symbol, fma, fold, least, transposed, vector, where, writer
from .team import Kernel

# (rows, vectors) of the output that stay in registers, narrowest first. A multiply-add takes four
# cycles and two start each cycle, so fewer than eight sums would leave the CPU waiting.
TILES = [(8, 1), (6, 2)] if REGISTERS == 16 else [(8, 1), (8, 2), (6, 4)]
ROW_UNIT = 24  # a multiple of every tile's rows
ROW_BLOCK = 288  # these rows of a, DEPTH_BLOCK long, stay in the L2 cache
DEPTH_BLOCK = 288 if REGISTERS == 16 else 144  # a panel of b this deep stays in the L1 cache

Axes = list[list[Symbol]]  # each axis is (size, stride in a, stride in b, stride in out)


def _size(axes: Axes) -> Symbol:
    return axes[0][0] * axes[1][0] * axes[2][0]


def _offset(axes: Axes, index: Symbol, array: int) -> Symbol:
    outer, middle, inner = axes
    rest = index // inner[0]
    return (
        rest // middle[0] * outer[array]
        + rest % middle[0] * middle[array]
        + index % inner[0] * inner[array]
    )


def _tabulate(axes: Axes, start: Symbol, count: Symbol, tables: dict[int, Span]) -> None:
    """Write the offsets of indices start to start + count, a run along the inner axis at a time."""
    inner, done = axes[2], Cell(count * 0)
    for _ in repeat_while(lambda: done < count):
        run = least(inner[0] - (start + done) % inner[0], count - done)
        for array, table in tables.items():
            first = _offset(axes, start + done, array)
            for step in loop(0, run):
                table[done + step] = first + step * inner[array]
        done.set(done + run)


def _even_blocks(start: Symbol, stop: Symbol, most: Any, unit: int) -> Any:
    """Yield (first, count) for equal blocks of at most `most`: a short last block would be slow."""
    blocks = (stop - start + (most - 1)) // most
    for block in loop(0, blocks):
        low, high = share(stop - start, block, blocks, unit)
        yield start + low, high - low


def _pack(
    b: Span, offsets: Span, depth: Symbol, step: Symbol, width: Symbol, count: int, panel: Span
) -> None:
    """Copy `width` columns of b, `step` apart, into a dense panel that is `count` vectors wide."""
    lanes = writer.lanes
    for along_rows in either(step == 1):
        if along_rows:
            for whole in either(width == count * lanes):
                for k in loop(0, depth):
                    for v in range(count):
                        real = None if whole else width - v * lanes
                        panel.store((k * count + v) * lanes, b.load(offsets[k] + v * lanes, real))
            continue
        for j in loop(0, count * lanes, lanes):  # b is stored transposed
            starts = [offsets[0] + least(j + lane, width - 1) * step for lane in range(lanes)]
            for k, real in vectors(depth):
                for lane, row in enumerate(transposed([b.load(at + k, real) for at in starts])):
                    panel.store((k + lane) * (count * lanes) + j, row)


def tile(
    a_rows: list[Span],
    steps: Iterable[tuple[Symbol, Symbol]],
    panel: Span,
    starts: list[Symbol],
    lanewise: bool = False,
) -> list[list[Cell]]:
    """The sums of one tile, over `steps` of (a row of the panel, an offset in a's rows).

    Each number of a and each vector of b is loaded only once.
    """
    lanes, count = writer.lanes, len(starts)
    sums = [[Cell(start) for start in starts] for _ in a_rows]
    for k, at in steps:
        factors = [panel.load((k * count + v) * lanes) for v in range(count)]
        for a, row in zip(a_rows, sums, strict=True):
            for v, total in enumerate(row):
                total.set(fma(a.load(at + v * lanes) if lanewise else a[at], factors[v], total))
    return sums


def _store(sums: list[list[Cell]], out_rows: list[Span], width: Symbol, accumulate: Symbol) -> None:
    lanes = writer.lanes
    for whole in either(width == len(sums[0]) * lanes):
        places: list[tuple[Cell, int, int, Count]] = [
            (total, r, v * lanes, None if whole else width - v * lanes)
            for r, row in enumerate(sums)
            for v, total in enumerate(row)
        ]
        # All loads come before all stores, because a ragged tile repeats its last row.
        with when(accumulate):
            for total, r, at, real in places:
                total.set(total + out_rows[r].load(at, real))
        # Where the rows adjoin, each may spill into those that are stored after it.
        steps = (before.size - after.size == width for before, after in pairwise(out_rows))
        spill = where(functools.reduce(and_, steps), width, 0)
        for total, r, at, real in places:
            out_rows[r].store_over(at, total, real, width + spill * (len(sums) - 1 - r))


class _Block(NamedTuple):
    """Some rows of a and of out, as tables of offsets."""

    a: Span
    a_rows: Span
    a_depth: Span
    out: Span
    out_rows: Span
    height: Symbol
    depth: Symbol


def _tile_for(width: Symbol) -> Iterator[tuple[int, int]]:
    """Write the body for each shape of tile. The narrowest that covers `width` will run."""
    narrower = 0
    for tall, count in TILES:
        with when((width > narrower) & (width <= count * writer.lanes)):
            yield tall, count
        narrower = count * writer.lanes


def _tiles(
    block: _Block,
    tall: int,
    panel: Span,
    starts: list[Symbol],
    width: Symbol,
    accumulate: Symbol,
    lanewise: bool,
) -> None:
    """Multiply a block's rows by one panel, `tall` at a time."""
    for i in loop(0, block.height, tall):
        sources = [block.a.after(block.a_rows[i + r]) for r in range(tall)]
        steps = ((k, block.a_depth[k]) for k in loop(0, block.depth))
        sums = tile(sources, steps, panel, starts, lanewise)
        targets = [block.out.after(block.out_rows[i + r]) for r in range(tall)]
        _store(sums, targets, width, accumulate)


def _multiply(
    lanewise: bool, part: Symbol, parts: Symbol, a: Span, b: Span, out: Span, bias: Span, plan: Span
) -> None:
    def field(row: int) -> list[Symbol]:
        return [plan[4 * row + column] for column in range(4)]

    batch, rows, depth = ([field(first + i) for i in range(AXES)] for first in (BATCH, ROWS, DEPTH))
    columns, origins, lanes = field(COLUMNS), field(ORIGINS), writer.lanes
    widest = TILES[-1][1] * lanes

    bounds = []
    extents = [(_size(batch), 1), (_size(rows), 6), (columns[0], lanes), (_size(depth), 1)]
    for (size, unit), cuts in zip(extents, field(CUTS), strict=True):
        layer = part % cuts
        bounds.append(share(size, layer, cuts, unit))
        part = part // cuts
    out = out.after(layer * origins[0])  # each cut of the depth has its own copy of out

    a_rows, out_rows = (Span.on_stack(INT64, ROW_BLOCK + ROW_UNIT) for _ in range(2))
    a_depth, b_depth = (Span.on_stack(INT64, DEPTH_BLOCK) for _ in range(2))
    panel = Span.on_stack(a.kind, (DEPTH_BLOCK + lanes) * widest)
    # A shallow product is mostly stores, which run faster along a few rows than down many.
    row_block = where((_size(depth) < 32) & (columns[0] > 2 * widest), ROW_UNIT, ROW_BLOCK)
    for item in loop(*bounds[0]):
        a_item, b_item, out_item = (
            span.after(origins[array] + _offset(batch, item, array))
            for array, span in [(A, a), (B, b), (OUT, out)]
        )
        for first_row, height in _even_blocks(*bounds[1], row_block, ROW_UNIT):
            _tabulate(rows, first_row, height, {A: a_rows, OUT: out_rows})
            for i in loop(height, height + TILES[0][0]):
                a_rows[i], out_rows[i] = a_rows[height - 1], out_rows[height - 1]
            for first_k, deep in _even_blocks(*bounds[3], DEPTH_BLOCK, lanes):
                _tabulate(depth, first_k, deep, {A: a_depth, B: b_depth})
                for j in loop(*bounds[2], widest):
                    width = least(bounds[2][1] - j, widest)
                    biased = where((first_k == 0) & (bias.size > 0), width, 0)
                    block = _Block(
                        a_item.after(j * columns[A]),
                        a_rows,
                        a_depth,
                        out_item.after(j),
                        out_rows,
                        height,
                        deep,
                    )
                    for tall, count in _tile_for(width):
                        b_panel = b_item.after(j * columns[B])
                        _pack(b_panel, b_depth, deep, columns[B], width, count, panel)
                        shifts = bias.after(item * columns[0] + j)
                        starts = [shifts.load(v * lanes, biased - v * lanes) for v in range(count)]
                        later = first_k > bounds[3][0]
                        _tiles(block, tall, panel, starts, width, later, lanewise)


multiply = Kernel(_multiply, False)
# out[i, j] = the sum over k of a[i, k, j] * b[k, j]: a depthwise convolution.
multiply_lanewise = Kernel(_multiply, True)


def _dot_rows(part: Symbol, parts: Symbol, a: Span, b: Span, out: Span, depth: Symbol) -> None:
    height, width = a.size // depth, b.size // depth
    low, high = share(width, part, parts, 8)
    for j in loop(low, high, 8):
        columns = [least(j + step, high - 1) for step in range(8)]
        for i in loop(0, height):
            sums = [Cell(vector(0, a.kind)) for _ in columns]
            for k, real in vectors(depth):
                factor = a.load(i * depth + k, real)
                for column, total in zip(columns, sums, strict=True):
                    total.set(fma(factor, b.load(column * depth + k, real), total))
            for column, total in zip(columns, sums, strict=True):
                out[i * width + column] = fold(Symbol.__add__, total)


# out = a @ b.T for very few rows of a, where packing b would cost more than the product.
dot_rows = Kernel(_dot_rows)
