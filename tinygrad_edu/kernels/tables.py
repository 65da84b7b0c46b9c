"""See the operands of an elementwise formula as one table, so that a single loop can run it."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray

from .buffers import Array
from .layout import Shape, contiguous, dense_strides, memory_order

# Each operand has a number for every cell, for every column, for every row, or just one.
FULL, PER_COLUMN, PER_ROW, NUMBER = "fcrn"
_FLAT_WIDTH = 2048  # where the shapes do not fix the table's width

_in_place = operator.methodcaller("ravel", "K")


class Table(NamedTuple):
    shape: Shape
    dtype: np.dtype[Any]
    strides: Shape  # of a result
    order: Shape  # the axes, from the slowest in memory to the fastest
    split: int  # order[:split] make the rows; 0 if the rows are arbitrary
    kinds: str  # in capitals for a mask
    readers: tuple[Callable[[Any], Any], ...]  # make each operand a flat array or a float
    lead: int  # the position of a full operand
    width: int
    repeats: int  # short rows are joined, so many at a time, to fill vectors


def layouts_of(args: Sequence[Any]) -> list[Any]:
    """All that a table depends on, in a form that can be a cache's key."""
    return [(x.shape, x.strides, x.dtype) if type(x) is ndarray else type(x) for x in args]


def table_for(reduced: Shape | None, *operands: Any) -> Table | None:
    """How to run over operands that lie so, perhaps reducing some axes. None if only NumPy can."""
    arrays = [operand for operand in operands if isinstance(operand, tuple)]
    numbers = [operand for operand in operands if not isinstance(operand, tuple)]
    dtypes = {dtype for _, _, dtype in arrays if dtype.kind != "b"}
    if dtypes not in ({np.dtype("f")}, {np.dtype("d")}) or not all(
        issubclass(kind, float | int | np.floating) for kind in numbers
    ):
        return None
    shape, dtype = np.broadcast_shapes(*(sizes for sizes, _, _ in arrays)), dtypes.pop()
    full = [strides for sizes, strides, kind in arrays if sizes == shape and kind == dtype]
    if not full or math.prod(shape) < 2:
        return None
    orders = [memory_order(shape, strides) for strides in full if 0 not in strides]
    # Images stay channels-last if any operand is: the next kernel will want them so.
    orders.sort(key=lambda order: not (len(shape) == 4 and order[-1] == 1))
    order = orders[0] if orders else tuple(axis for axis, size in enumerate(shape) if size > 1)

    layouts = [_aligned(operand, len(shape)) for operand in operands]
    patterns = [[sizes[axis] > 1 for axis in order] for sizes, _, _ in layouts]
    # The columns are the last axes along which every operand, and the reduction, acts alike.
    marks = [*patterns, [axis in (reduced or ()) for axis in order]]
    changes = [at for mark in marks for at in range(1, len(order)) if mark[at - 1] != mark[at]]
    split = max(changes, default=0)
    kinds = [_kind(uses) for uses in patterns]
    if any(
        kind == PER_COLUMN and any(uses[:split]) for kind, uses in zip(kinds, patterns, strict=True)
    ):
        return None
    width = math.prod(shape[axis] for axis in order[split:]) if split else _FLAT_WIDTH
    rows_matter = PER_ROW in kinds or order[-1] in (reduced or ())
    if width < 8 and rows_matter:
        return None
    repeats = 16 // math.gcd(width, 16) if width < 128 and not rows_matter else 1
    spans = {FULL: order, PER_ROW: order[:split], PER_COLUMN: order[split:], NUMBER: ()}
    readers = tuple(
        _reader(*layout, shape, spans[kind], repeats if kind == PER_COLUMN else 1)
        for layout, kind in zip(layouts, kinds, strict=True)
    )
    marked = "".join(
        kind.upper() if layout[2] == np.bool_ else kind
        for layout, kind in zip(layouts, kinds, strict=True)
    )
    if NUMBER.upper() in marked:
        return None
    return Table(
        shape,
        dtype,
        dense_strides(shape, order, dtype.itemsize),
        order,
        split,
        marked,
        readers,
        marked.index(FULL),
        width * repeats,
        repeats,
    )


def _kind(uses: list[bool]) -> str:
    """An operand's kind, from whether it varies along each axis."""
    if all(uses):
        return FULL
    if not any(uses):
        return NUMBER
    return PER_COLUMN if uses[-1] else PER_ROW


def _aligned(operand: Any, ndim: int) -> tuple[Shape, Shape, Any]:
    sizes, strides, dtype = operand if isinstance(operand, tuple) else ((), (), None)
    return (1,) * (ndim - len(sizes)) + sizes, (0,) * (ndim - len(sizes)) + strides, dtype


def _reader(
    sizes: Shape, strides: Shape, dtype: Any, shape: Shape, span: Shape, repeats: int
) -> Callable[[Array], Any]:
    """A function that lays an operand out flat along the axes in `span`."""
    if not span:
        return float if dtype is None else np.ndarray.item
    wanted = tuple(size if axis in span else 1 for axis, size in enumerate(shape))
    dense = dense_strides(wanted, span, dtype.itemsize)
    in_place = sizes == wanted and all(strides[axis] == dense[axis] for axis in span)
    axes = (*span, *(axis for axis in range(len(shape)) if axis not in span))

    def rearranged(x: Array) -> Array:
        if sizes != wanted:
            x, source = np.empty(wanted, dtype), x
            x[...] = source
            if span == tuple(sorted(span)) and repeats == 1:
                return x.ravel()
        flat = x.ravel("K") if in_place else contiguous(x.reshape(wanted).transpose(axes)).ravel()
        return flat if repeats == 1 else flat[None].repeat(repeats, 0).ravel()

    return _in_place if in_place and repeats == 1 else rearranged
