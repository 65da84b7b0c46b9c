"""Describe a matrix product by its strides, cut it up among threads, and run it."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from . import buffers, jit
from .buffers import Array
from .threads import get_num_threads, parts_for

# A plan's table has four columns, and these rows.
AXES = 3
BATCH, ROWS, DEPTH, COLUMNS, ORIGINS, CUTS = 0, AXES, 2 * AXES, 3 * AXES, 3 * AXES + 1, 3 * AXES + 2
A, B, OUT = 1, 2, 3

SLACK = 64  # a lanewise product may read, and discard, this many numbers past the end of a


class Axis(NamedTuple):
    """A loop of the product: its length, and the step that it takes in each flat array."""

    size: int
    a: int = 0
    b: int = 0
    out: int = 0


def merged(axes: Sequence[Axis]) -> list[Axis]:
    """The same loops in the fewest axes."""
    result: list[Axis] = []
    for axis in (axis for axis in axes if axis.size != 1):
        if result and all(
            outer == inner * axis.size
            for outer, inner in zip(result[-1][1:], axis[1:], strict=True)
        ):
            axis = axis._replace(size=result.pop().size * axis.size)
        result.append(axis)
    return result


def _factorings(number: int, count: int) -> Iterator[tuple[int, ...]]:
    if count == 1:
        yield (number,)
        return
    for factor in range(number, 0, -1):
        if number % factor == 0:
            yield from ((factor, *rest) for rest in _factorings(number // factor, count - 1))


def _cycles(sizes: tuple[int, ...], cuts: tuple[int, ...]) -> float:
    """Roughly how long the product takes when (batch, rows, columns, depth) are cut so."""
    batch, rows, columns, depth = (
        math.ceil(size / cut / unit) * unit
        for size, cut, unit in zip(sizes, cuts, (1, 6, 8, 1), strict=True)
    )
    multiplying, reading = rows * columns / 16, rows / 4
    packing = math.ceil(rows / 288) * columns / 3
    joining = 0 if cuts[3] == 1 else 10_000 + cuts[3] * math.prod(sizes[:3]) / 2
    turns = math.prod(cuts) / get_num_threads()
    # With several parts each, threads make up for one that falls behind, which is worth a little.
    return (
        turns * batch * depth * (multiplying + packing + reading) * (1 - 0.02 * (turns > 1))
        + joining
    )


def _best_cuts(sizes: tuple[int, int, int, int], most_layers: int) -> tuple[int, ...]:
    items, height, width, depth = sizes
    most = parts_for(items * (height + 4) * max(width, 8) * depth / 4)
    counts = most, min(most, get_num_threads())
    options = (cuts for count in counts for cuts in _factorings(count, 4) if cuts[3] <= most_layers)
    return min(options, key=lambda cuts: _cycles(sizes, cuts))


class Product:
    """out[batch, rows, columns] = a[batch, rows, depth] @ b[batch, depth, columns].

    Columns are adjacent in out; in b, either they or the depth's steps are. If columns have a step
    in a too, the product is lanewise. `origins` are the offsets of the first element in a, b and
    out.
    """

    def __init__(
        self,
        batch: Sequence[Axis],
        rows: Sequence[Axis],
        depth: Sequence[Axis],
        columns: Axis,
        origins: tuple[int, int, int] = (0, 0, 0),
        fills_out: bool = True,
    ) -> None:
        groups = [merged(axes) for axes in (batch, rows, depth)]
        items, height, length = (math.prod(axis.size for axis in axes) for axes in groups)
        sizes = items, height, columns.size, length
        # Cutting the depth sums whole copies of out, so this product must then be all of out.
        cuts = _best_cuts(sizes, length if fills_out else 1)
        self.parts, self.copies = math.prod(cuts), cuts[3]
        self.lanewise = columns.a != 0
        self.kernel = jit.product.multiply_lanewise if self.lanewise else jit.product.multiply
        padded = [axis for axes in groups for axis in [Axis(1)] * (AXES - len(axes)) + axes]
        columns = columns._replace(b=1) if columns.size == 1 else columns
        self.table = np.array(
            [*padded, columns, (math.prod(sizes[:3]), *origins), cuts], np.int64
        ).ravel()

    def __call__(self, a: Array, b: Array, out: Array, bias: Array | None = None) -> None:
        """Run on flat arrays."""
        bias = out[:0] if bias is None else bias.ravel()
        if self.copies == 1:
            self.kernel(self.parts, a, b, out, bias, self.table)
            return
        copies = buffers.flat(self.copies * out.size, out.dtype)
        self.kernel(self.parts, a, b, copies, bias, self.table)
        copies.reshape(self.copies, -1).sum(0, out=out)
