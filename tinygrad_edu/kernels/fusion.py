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


def _run(job: str, formula: Formula, table: Table, args: Sequence[Any], outs: tuple[Array, ...], parts: int) -> None:
    operands = tuple(map(call, table.readers, args))
    jit.elementwise.kernel(job, formula, table.kinds, len(outs))(parts, operands[table.lead], table.width, operands, outs)


def fused(formula: Formula) -> Formula:
    """Give `formula`, which returns one array, a one-pass kernel for large inputs."""
    least = LARGE if formula.__code__.co_names else VERY_LARGE  # names mean calls, such as np.where

    @functools.wraps(formula)
    def run(*args: Any) -> Any:
        for x in args:
            if type(x) is ndarray and x.size >= least and (table := table_for(args)):
                out = buffers.empty(table.shape, x.dtype, table.strides)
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


def update(formula: Formula, targets: Sequence[Array], inputs: Sequence[Array], numbers: Sequence[float], compile: bool) -> None:
    """targets[...] = formula(*targets, *inputs, *numbers), in one pass if `compile` is set."""
    if compile:
        first, flats = targets[0], []
        for x in (*targets, *inputs):
            if not (x.flags.c_contiguous and x.dtype is first.dtype and x.shape == first.shape):
                break
            flats.append(x.ravel())
        else:
            kernel = jit.elementwise.kernel("store", formula, "f" * len(flats) + "n" * len(numbers), len(targets))
            return kernel(parts_for(2 * first.size * len(targets)), flats[0], 2048, (*flats, *numbers), tuple(flats[: len(targets)]))
    for i, value in enumerate(formula(*targets, *inputs, *numbers)):
        targets[i][...] = value


def _reduce(largest: bool, formula: Formula, count: int, args: Sequence[Any], axes: Shape) -> list[Array] | None:
    """`count` results of `formula` reduced over `axes` in float64, or None if no kernel fits."""
    if not (axes and (size := args[0].size) >= VERY_LARGE and (table := table_for(args, axes))):
        return None
    kept, shape, strides = _kept(table.shape, table.order, axes)
    if kept == table.order or (largest and table.order[-1] in kept):
        return None
    parts, width = parts_for(size), table.width
    if table.order[-1] in kept:
        totals = np.zeros((count, parts, width + 16 - width % 8))
        _run("sum columns", formula, table, args, tuple(totals.reshape(count, -1)), parts)
        totals = np.add.reduce(totals[:, :, :width].reshape(count, parts * table.repeats, -1), 1)
    else:
        totals = np.empty((count, -(-size // width)))
        _run("max rows" if largest else "sum rows", formula, table, args, tuple(totals), parts)
        if not kept:
            totals = totals.max(1, keepdims=True) if largest else totals.sum(1, keepdims=True)
    return [ndarray(shape, totals.dtype, totals[i], 0, strides) for i in range(count)]


@functools.lru_cache(1024)
def _kept(shape: Shape, order: Shape, axes: Shape) -> tuple[Shape, Shape, Shape]:
    """The axes that a reduction leaves, and the shape and strides of its float64 result."""
    kept = tuple(axis for axis in order if axis not in axes)
    sizes = tuple(1 if axis in axes else size for axis, size in enumerate(shape))
    return kept, sizes, dense_strides(sizes, kept, 8)


def sums(formula: Formula, count: int, axes: Shape, *args: Any) -> list[Array]:
    """The float64 sums over `axes`, which stay as size 1, of the `count` results of `formula`.

    The first argument has the full shape.
    """
    totals = _reduce(False, formula, count, args, axes)
    return totals or [np.add.reduce(term, axes, np.float64, None, True) for term in formula(*args)]


def _itself(x: Array) -> tuple[Array]:
    return (x,)


def total(x: Array, axes: Shape) -> Any:
    """x.sum(axes, keepdims=True)"""
    if x.dtype.kind != "f" or x.size < 256:
        return np.add.reduce(x, axes, None, None, True)
    if x.size < VERY_LARGE and x.ndim == 2 and len(axes) == 1:
        # BLAS is several times as quick as NumPy's loop over short rows.
        ones = _ones(x.shape[axes[0]], x.dtype)
        return x.dot(ones)[:, None] if axes[0] else ones.dot(x)[None]
    # Along a slow axis NumPy adds one term after another, which float32 is too short for.
    return sums(_itself, 1, axes, x)[0].astype(x.dtype)


_ones = functools.lru_cache(32)(np.ones)


def largest(x: Array, axes: Shape) -> Any:
    """x.max(axes, keepdims=True)"""
    if found := _reduce(True, _itself, 1, (x,), axes):
        return found[0].astype(x.dtype)
    if x.ndim == 2 and axes == (1,) and len(x) > x.shape[1]:  # NumPy is slow on short rows
        return np.maximum.reduce(x.T.copy())[:, None]
    return np.maximum.reduce(x, axes, None, None, True)
