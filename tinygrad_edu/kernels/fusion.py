"""Elementwise formulas in one pass over memory.

NumPy evaluates dy * (1 - y * y) in three passes, with an array for each. On large float arrays a
`@fused` formula is instead compiled, from the very same lines, into one loop on all threads. So
the formula is its own plain version. It may use arithmetic, comparisons, np.where, np.sqrt,
np.exp, np.tanh, np.maximum, np.minimum and `erf`.
"""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from . import buffers, jit
from .buffers import Array
from .layout import LARGE, Shape, contiguous, dense_strides, memory_order
from .threads import parts_for

Formula = Callable[..., Any]

# Seen in memory order, the operands form a table. Each is one of these.
FULL, PER_COLUMN, PER_ROW, NUMBER = "fcrn"
_FLAT_WIDTH = 2048  # where the shapes do not fix the table's width


class _Table(NamedTuple):
    shape: Shape
    order: Shape  # the axes in memory; the table's rows are order[:split]
    split: int
    kinds: str
    ready: tuple[bool, ...]  # whether each operand already lies in that order
    width: int
    repeats: int  # short rows are joined, so many at a time, to fill vectors


@functools.lru_cache(2048)
def _table(layouts: tuple[tuple[Shape, Shape] | None, ...], itemsize: int, reduced: Shape | None) -> _Table | None:
    """How to run over operands of these (shape, strides), or None if only NumPy can."""
    arrays = [layout for layout in layouts if layout]
    shape = np.broadcast_shapes(*(sizes for sizes, _ in arrays))
    orders = [memory_order(*layout) for layout in arrays if layout[0] == shape and 0 not in layout[1]]
    if not any(sizes == shape for sizes, _ in arrays):
        return None
    plain = tuple(axis for axis, size in enumerate(shape) if size > 1)
    # Images stay channels-last if any operand is: the next kernel will want them so.
    order = next((order for order in orders if len(shape) == 4 and order[-1] == 1), orders[0] if orders else plain)

    def along(sizes: Shape) -> list[bool]:
        return [((1,) * (len(shape) - len(sizes)) + sizes)[axis] > 1 for axis in order]

    patterns = [along(layout[0]) if layout else [False] * len(order) for layout in layouts]
    bounds = patterns + ([[axis in reduced for axis in order]] if reduced else [])
    splits = {place for pattern in bounds for place in range(1, len(order)) if pattern[place - 1] != pattern[place]}
    if len(splits) > 1:
        return None
    split = splits.pop() if splits else 0
    kinds = "".join(
        FULL if all(pattern) else PER_ROW if pattern[0] else PER_COLUMN if pattern[-1] else NUMBER
        for pattern in patterns
    )
    ready = []
    for layout, pattern in zip(layouts, patterns, strict=True):
        sizes, strides = layout or ((), ())
        own = tuple(axis - len(shape) + len(sizes) for axis, used in zip(order, pattern, strict=True) if used)
        ready.append(all(strides[axis] == dense_strides(sizes, own, itemsize)[axis] for axis in own))
    width = math.prod(shape[axis] for axis in order[split:]) if split else _FLAT_WIDTH
    rows_matter = PER_ROW in kinds or (reduced is not None and order[-1] in reduced)
    repeats = 16 // math.gcd(width, 16) if width < 128 and not rows_matter else 1
    return _Table(shape, order, split, kinds, tuple(ready), width, repeats)


def _arrange(args: Sequence[Any], reduced: Shape | None = None) -> tuple[_Table, Array, tuple[Any, ...]] | None:
    """The table, one of its full operands, and all of them flat; None if NumPy must do the work."""
    dtype, layouts = None, []
    for arg in args:
        if type(arg) is np.ndarray:
            if arg.dtype != dtype and (dtype is not None or arg.dtype.char not in "fd"):
                return None
            dtype = arg.dtype
            layouts.append((arg.shape, arg.strides))
        elif isinstance(arg, float | int | np.floating):
            layouts.append(None)
        else:
            return None
    table = dtype and _table(tuple(layouts), dtype.itemsize, reduced)
    if not table or 0 in table.shape:
        return None
    operands = []
    for arg, kind, ready in zip(args, table.kinds, table.ready, strict=True):
        if kind == NUMBER:
            operands.append(arg.item() if type(arg) is np.ndarray else float(arg))
            continue
        if not ready:
            arg = arg.reshape((1,) * (len(table.shape) - arg.ndim) + arg.shape)
            arg = contiguous(arg.transpose(*table.order, *(axis for axis in range(arg.ndim) if axis not in table.order)))
        flat = arg.ravel("K")
        operands.append(np.tile(flat, table.repeats) if kind == PER_COLUMN and table.repeats > 1 else flat)
    return table, operands[table.kinds.index(FULL)], tuple(operands)


def _any_large(args: Sequence[Any]) -> bool:
    for arg in args:  # noqa: SIM110 (a generator would double the cost of a small op)
        if type(arg) is np.ndarray and arg.size >= LARGE:
            return True
    return False


def fused(formula: Formula) -> Formula:
    """Give `formula`, which returns one array, a one-pass kernel for large inputs."""

    @functools.wraps(formula)
    def run(*args: Any) -> Any:
        if not (_any_large(args) and (arranged := _arrange(args))):
            return formula(*args)
        table, lead, operands = arranged
        out = buffers.flat(lead.size, lead.dtype)
        kernel = jit.elementwise.kernel("store", formula, table.kinds, 1)
        kernel(parts_for(lead.size), lead, table.width * table.repeats, operands, (out,))
        return np.ndarray(table.shape, out.dtype, out, 0, dense_strides(table.shape, table.order, out.itemsize))

    return run


@fused
def add(a: Any, b: Any) -> Any:
    return a + b


@fused
def add_scaled(a: Array, b: Array, factor: float) -> Any:
    return a + factor * b


def update(formula: Formula, targets: Sequence[Array], *others: Any, compile: bool) -> None:
    """targets[...] = formula(*targets, *others), in one pass if `compile` is set."""
    arranged = compile and targets[0].size > 1 and _arrange((*targets, *others))
    if arranged and all(arranged[0].ready[: len(targets)]):
        table, lead, operands = arranged
        kernel = jit.elementwise.kernel("store", formula, table.kinds, len(targets))
        kernel(parts_for(lead.size * len(targets)), lead, table.width, operands, operands[: len(targets)])
        return
    for target, value in zip(targets, formula(*targets, *others), strict=True):
        target[...] = value


def _reduce(largest: bool, formula: Formula, count: int, args: Sequence[Any], axes: Shape) -> list[Array] | None:
    """`count` results of `formula` reduced over `axes` in float64, or None if no kernel fits."""
    if not (axes and _any_large(args) and (arranged := _arrange(args, axes))):
        return None
    table, lead, operands = arranged
    kept = tuple(axis for axis in table.order if axis not in axes)
    if kept == table.order or (largest and table.order[-1] in kept):
        return None
    parts, width = parts_for(lead.size), table.width * table.repeats
    if table.order[-1] in kept:
        totals = np.zeros((count, parts, width + 16 - width % 8))
        jit.elementwise.kernel("sum columns", formula, table.kinds, count)(parts, lead, width, operands, tuple(totals.reshape(count, -1)))
        totals = totals[:, :, :width].reshape(count, -1, table.width).sum(1)
    else:
        totals = np.empty((count, -(-lead.size // width)))
        job = "max rows" if largest else "sum rows"
        jit.elementwise.kernel(job, formula, table.kinds, count)(parts, lead, width, operands, tuple(totals))
        if not kept:
            totals = totals.max(1, keepdims=True) if largest else totals.sum(1, keepdims=True)
    shape = tuple(1 if axis in axes else size for axis, size in enumerate(table.shape))
    return [np.ndarray(shape, np.float64, total, 0, dense_strides(shape, kept, 8)) for total in totals]


def sums(formula: Formula, count: int, axes: Shape, *args: Any) -> list[Array]:
    """The float64 sums over `axes`, which stay as size 1, of the `count` results of `formula`."""
    totals = _reduce(False, formula, count, args, axes)
    if totals is None:
        return [np.add.reduce(term, axes, np.float64, keepdims=True) for term in formula(*args)]
    return totals


def _itself(x: Array) -> tuple[Array]:
    return (x,)


def total(x: Array, axes: Shape) -> Array:
    """x.sum(axes, keepdims=True)"""
    if x.size < 256 or x.dtype.kind != "f":
        return np.add.reduce(x, axes, keepdims=True)  # type: ignore[no-any-return]
    # Along a slow axis NumPy adds one term after another, which float32 is too short for.
    return sums(_itself, 1, axes, x)[0].astype(x.dtype)


def largest(x: Array, axes: Shape) -> Array:
    """x.max(axes, keepdims=True)"""
    found = _reduce(True, _itself, 1, (x,), axes)
    return np.maximum.reduce(x, axes, keepdims=True) if found is None else found[0].astype(x.dtype)
