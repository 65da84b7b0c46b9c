"""Elementwise formulas in one pass over memory.

NumPy evaluates dy * (1 - y * y) in three passes, with an array for each. On large float arrays a
`@fused` formula is instead compiled, from the very same lines, into one loop on all threads. So
the formula is its own plain version. It may use arithmetic, comparisons, np.where, np.sqrt,
np.exp, np.tanh, np.maximum, np.minimum and `erf`.
"""

import functools
from collections.abc import Callable, Sequence
from operator import call
from typing import Any

import numpy as np
from numpy import ndarray

from . import buffers, jit
from .buffers import Array
from .layout import LARGE, VERY_LARGE, Shape, dense_strides
from .tables import Table, table_for
from .threads import parts_for

Formula = Callable[..., Any]


def _run(
    job: str,
    formula: Formula,
    table: Table,
    args: Sequence[Any],
    outs: tuple[Array, ...],
    parts: int,
) -> None:
    operands = tuple(map(call, table.readers, args))
    jit.elementwise.kernel(job, formula, table.kinds, len(outs))(
        parts, operands[table.lead], table.width, operands, outs
    )


def fused(formula: Formula) -> Formula:
    """Give `formula`, which returns one array, a one-pass kernel for large inputs."""
    least = LARGE if formula.__code__.co_names else VERY_LARGE  # names mean calls, such as np.where

    @functools.wraps(formula)
    def run(*args: Any) -> Any:
        for x in args:
            if type(x) is ndarray and x.size >= least and (table := table_for(args)):
                out = buffers.empty(table.shape, table.dtype, table.strides)
                _run("store", formula, table, args, (out.ravel("K"),), parts_for(out.size))
                return out
        return formula(*args)

    return run


@fused
def add(a: Any, b: Any) -> Any:
    return a + b


@fused
def add_scaled(a: Array, b: Array, factor: float) -> Any:
    return a + factor * b


@fused
def _times(a: Array, b: Array) -> Any:
    return a * b


def power(x: Any, exponent: Any) -> Any:
    """x ** exponent. NumPy is some 20 times slower at small whole powers than multiplying is."""
    if type(exponent) is not ndarray and exponent in (2, 3, 4):
        square = _times(x, x)
        return square if exponent == 2 else _times(square, x if exponent == 3 else square)
    return x**exponent


def update(
    formula: Formula, targets: Sequence[Array], x: Array, numbers: Sequence[Any], compile: bool
) -> None:
    """targets[...] = formula(*targets, x, *numbers), in one pass if `compile` is set."""
    if compile:
        flats = [
            each.ravel()
            for each in (*targets, x)
            if each.flags.c_contiguous and each.dtype is x.dtype and each.shape == x.shape
        ]
        if len(flats) > len(targets):
            kernel = jit.elementwise.kernel(
                "store", formula, "f" * len(flats) + "n" * len(numbers), len(targets)
            )
            return kernel(
                parts_for(2 * x.size * len(targets)),
                flats[0],
                2048,
                (*flats, *map(float, numbers)),
                (*flats[:-1],),
            )
    for i, value in enumerate(formula(*targets, x, *map(float, numbers))):
        targets[i][...] = value


def _reduce(
    largest: bool, formula: Formula, count: int, args: Sequence[Any], axes: Shape
) -> Array | None:
    """`count` results of `formula` reduced over `axes` in float64, or None if no kernel fits."""
    least = LARGE if args[0].ndim > 2 else VERY_LARGE  # NumPy is slow over several axes
    if not (axes and (size := args[0].size) >= least and (table := table_for(args, axes))):
        return None
    by_rows, shape, strides, rest = _partial(table.shape, table.order, table.split, axes)
    if by_rows is None or (largest and not by_rows):
        return None
    parts, width = parts_for(size), table.width
    if by_rows:
        totals = np.empty((count, -(-size // width)))
        _run("max rows" if largest else "sum rows", formula, table, args, tuple(totals), parts)
        if not table.split:
            totals = totals.max(1) if largest else totals.sum(1)
    else:
        totals = np.zeros((count, parts, width + 16 - width % 8))
        _run("sum columns", formula, table, args, tuple(totals.reshape(count, -1)), parts)
        totals = np.add.reduce(totals[:, :, :width].reshape(count, parts * table.repeats, -1), 1)
    results = ndarray((count, *shape), totals.dtype, totals, 0, (totals.strides[0], *strides))
    return (
        (np.maximum if largest else np.add).reduce(results, rest, keepdims=True)
        if rest
        else results
    )


@functools.lru_cache(1024)
def _partial(
    shape: Shape, order: Shape, split: int, axes: Shape
) -> tuple[bool | None, Shape, Shape, Shape]:
    """Whether the kernel reduces each row or each column, if either; the shape and strides of its
    float64 result; and the axes of that which are still to reduce, counted from the end."""
    by_rows = (
        True
        if set(order[split:]) <= set(axes)
        else False
        if split and set(order[:split]) <= set(axes)
        else None
    )
    kept = order[:split] if by_rows else order[split:]
    sizes = tuple(size if axis in kept else 1 for axis, size in enumerate(shape))
    return (
        by_rows,
        sizes,
        dense_strides(sizes, kept, 8),
        tuple(axis - len(shape) for axis in kept if axis in axes),
    )


def sums(formula: Formula, count: int, axes: Shape, *args: Any) -> Array:
    """The `count` results of `formula`, each summed over `axes` in float64, stacked.

    The first argument has the full shape.
    """
    totals = _reduce(False, formula, count, args, axes)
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
    if x.ndim == 2 and len(axes) == 1 and 1 < x.size < 2**17 and x.shape[axes[0]] <= 1024:
        # BLAS, on one thread at this size, is several times as quick as NumPy's loop over rows.
        ones = _ones(x.shape[axes[0]], x.dtype)
        return x.dot(ones)[:, None] if axes[0] else ones.dot(x)[None]
    if x.size < LARGE:
        return np.add.reduce(x, axes, keepdims=True)
    return sums(_itself, 1, axes, x)[0].astype(x.dtype)


_ones = functools.lru_cache(32)(np.ones)


def _squared_gap(a: Array, b: Array) -> tuple[Array]:
    return ((a - b) * (a - b),)


def squared_distance(a: Array, b: Array) -> Any:
    """((a - b) ** 2).sum()"""
    if a.size < LARGE:
        return np.vdot(gap := a - b, gap)
    return a.dtype.type(sums(_squared_gap, 1, tuple(range(a.ndim)), a, b)[0].item())


def largest(x: Array, axes: Shape) -> Any:
    """x.max(axes, keepdims=True)"""
    if (found := _reduce(True, _itself, 1, (x,), axes)) is not None:
        return found[0].astype(x.dtype)
    if x.ndim == 2 and axes == (1,) and len(x) > x.shape[1]:  # NumPy is slow on short rows
        return np.maximum.reduce(x.T.copy())[:, None]
    return np.maximum.reduce(x, axes, keepdims=True)
