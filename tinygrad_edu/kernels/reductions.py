"""Sums and maxima of a formula's results, in one pass over memory."""

import functools
import math
from collections.abc import Callable, Sequence
from operator import call
from typing import Any

import numpy as np

from . import jit
from .buffers import Array
from .fusion import Formula
from .layout import LARGE, VERY_LARGE, Shape, dense_strides
from .tables import layouts_of, table_for
from .threads import parts_for, planned


def _reduce(
    combine: np.ufunc, formula: Formula, count: int, args: Sequence[Any], axes: Shape
) -> Array | None:
    """`count` results of `formula` reduced over `axes` in float64, or None if no kernel fits."""
    least = LARGE if args[0].ndim > 2 else VERY_LARGE  # NumPy is slow over several axes
    if not axes or args[0].size < least:
        return None
    run = _plan(combine, formula, count, axes, *layouts_of(args))
    return run(args) if run else None


@planned
def _plan(
    combine: np.ufunc, formula: Formula, count: int, axes: Shape, *layouts: Any
) -> Callable[[Sequence[Any]], Array] | None:
    """A kernel reduces each row of the table, or each column. NumPy finishes what is left."""
    if (table := table_for(axes, *layouts)) is None:
        return None
    rows, columns = table.order[: table.split], table.order[table.split :]
    size, width = math.prod(table.shape), table.width
    parts = parts_for(size)
    if by_rows := set(columns) <= set(axes):
        job, kept, length = "sum rows" if combine is np.add else "max rows", rows, -(-size // width)
    elif rows and set(rows) <= set(axes) and combine is np.add:
        job, kept, length = "sum columns", columns, parts * (width + 16 - width % 8)
    else:
        return None
    kernel = jit.elementwise.kernel(job, formula, table.kinds, count)
    shape = tuple(side if axis in kept else 1 for axis, side in enumerate(table.shape))
    strides = (8 * math.prod(shape), *dense_strides(shape, kept, 8))
    rest = tuple(axis + 1 for axis in kept if axis in axes)

    def run(args: Sequence[Any]) -> Array:
        totals, operands = np.zeros((count, length)), tuple(map(call, table.readers, args))
        kernel(
            parts,
            operands[table.lead],
            width,
            operands,
            tuple(map(totals.__getitem__, range(count))),
        )
        if not by_rows:
            shares = totals.reshape(count, parts, -1)[:, :, :width]
            totals = np.add.reduce(shares.reshape(count, parts * table.repeats, -1), 1)
        elif not rows:
            totals = combine.reduce(totals, 1)
        results = np.ndarray((count, *shape), totals.dtype, totals, 0, strides)
        return combine.reduce(results, rest, keepdims=True) if rest else results

    return run


def sums(formula: Formula, count: int, axes: Shape, *args: Any) -> Array:
    """The `count` results of `formula`, each summed over `axes` in float64, stacked.

    The first argument has the full shape.
    """
    totals = _reduce(np.add, formula, count, args, axes)
    if totals is not None:
        return totals
    # Along a slow axis NumPy adds one term after another, which for many float32 is too rough.
    precision = np.float64 if args[0].size >= LARGE else None
    return np.array(
        [np.add.reduce(term, axes, precision, keepdims=True) for term in formula(*args)], np.float64
    )


def _itself(x: Array) -> tuple[Array]:
    return (x,)


def total(x: Array, axes: Shape) -> Any:
    """x.sum(axes, keepdims=True)"""
    if x.dtype.kind != "f":
        return np.add.reduce(x, axes, keepdims=True)
    if x.ndim == 2 and len(axes) == 1 and 1 < x.size < 2**17 and (n := x.shape[axes[0]]) <= 1024:
        # BLAS, on one thread at this size, is several times as quick as NumPy's loop over rows.
        return x.dot(_ones((n, 1), x.dtype)) if axes[0] else _ones((1, n), x.dtype).dot(x)
    if x.size < LARGE:
        return np.add.reduce(x, axes, keepdims=True)
    return sums(_itself, 1, axes, x)[0].astype(x.dtype)


_ones = functools.lru_cache(32)(np.ones)


def _squared_gap(a: Array, b: Array) -> tuple[Array]:
    return ((a - b) * (a - b),)


def squared_distance(a: Array, b: Array) -> Any:
    """((a - b) ** 2).sum()"""
    if a.size < LARGE:
        return (gap := (a - b).ravel()).dot(gap)
    return a.dtype.type(sums(_squared_gap, 1, tuple(range(a.ndim)), a, b)[0].item())


def largest(x: Array, axes: Shape) -> Any:
    """x.max(axes, keepdims=True)"""
    if (found := _reduce(np.maximum, _itself, 1, (x,), axes)) is not None:
        return found[0].astype(x.dtype)
    if x.ndim == 2 and axes == (1,) and len(x) > x.shape[1]:  # NumPy is slow on short rows
        return np.maximum.reduce(x.T.copy())[:, None]
    return np.maximum.reduce(x, axes, keepdims=True)
