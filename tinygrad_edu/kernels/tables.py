"""See the operands of an elementwise formula as one table, so that a single loop can run it."""

import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from .buffers import Array
from .layout import Shape, contiguous, dense_strides, memory_order

# Each operand has a number for every cell, for every column, for every row, or just one.
FULL, PER_COLUMN, PER_ROW, NUMBER = "fcrn"
_FLAT_WIDTH = 2048  # where the shapes do not fix the table's width

_in_place = operator.methodcaller("ravel", "K")


class Table(NamedTuple):
    shape: Shape
    strides: Shape  # of a result
    order: Shape  # the axes, from the slowest in memory to the fastest
    kinds: str
    readers: tuple[Callable[[Any], Any], ...]  # make each operand a flat array or a float
    lead: int  # the position of a full operand
    width: int
    repeats: int  # short rows are joined, so many at a time, to fill vectors


def table_for(args: Sequence[Any], reduced: Shape | None = None) -> Table | None:
    """How to run over `args`, perhaps reducing some axes. None if only NumPy can."""
    return _table(reduced, *[(x.shape, x.strides, x.dtype) if type(x) is np.ndarray else type(x) for x in args])


@functools.lru_cache(2048)
def _table(reduced: Shape | None, *operands: Any) -> Table | None:
    arrays = [operand for operand in operands if isinstance(operand, tuple)]
    numbers = [operand for operand in operands if not isinstance(operand, tuple)]
    dtypes = {dtype for _, _, dtype in arrays}
    if dtypes not in ({np.dtype("f")}, {np.dtype("d")}) or not all(issubclass(kind, float | int | np.floating) for kind in numbers):
        return None
    shape, itemsize = np.broadcast_shapes(*(sizes for sizes, _, _ in arrays)), dtypes.pop().itemsize
    full = [strides for sizes, strides, _ in arrays if sizes == shape]
    if not full or math.prod(shape) < 2:
        return None
    orders = [memory_order(shape, strides) for strides in full if 0 not in strides]
    # Images stay channels-last if any operand is: the next kernel will want them so.
    orders.sort(key=lambda order: not (len(shape) == 4 and order[-1] == 1))
    order = orders[0] if orders else tuple(axis for axis, size in enumerate(shape) if size > 1)

    layouts = [_aligned(operand, len(shape)) for operand in operands]
    patterns = [[sizes[axis] > 1 for axis in order] for sizes, _ in layouts]
    borders = {
        place
        for pattern in [*patterns, [axis in (reduced or ()) for axis in order]]
        for place in range(1, len(order))
        if pattern[place - 1] != pattern[place]
    }
    if len(borders) > 1:
        return None
    kinds = "".join(
        FULL if all(pattern) else PER_ROW if pattern[0] else PER_COLUMN if pattern[-1] else NUMBER for pattern in patterns
    )
    width = math.prod(shape[axis] for axis in order[borders.pop() :]) if borders else _FLAT_WIDTH
    rows_matter = PER_ROW in kinds or order[-1] in (reduced or ())
    repeats = 16 // math.gcd(width, 16) if width < 128 and not rows_matter else 1
    readers = tuple(
        _reader(*layout, order, itemsize, repeats if kind == PER_COLUMN else 1) if isinstance(operand, tuple) else float
        for operand, layout, kind in zip(operands, layouts, kinds, strict=True)
    )
    return Table(shape, dense_strides(shape, order, itemsize), order, kinds, readers, kinds.index(FULL), width * repeats, repeats)


def _aligned(operand: Any, ndim: int) -> tuple[Shape, Shape]:
    sizes, strides, _ = operand if isinstance(operand, tuple) else ((), (), None)
    return (1,) * (ndim - len(sizes)) + sizes, (0,) * (ndim - len(sizes)) + strides


def _reader(sizes: Shape, strides: Shape, order: Shape, itemsize: int, repeats: int) -> Callable[[Array], Any]:
    own = tuple(axis for axis in order if sizes[axis] > 1)
    if not own:
        return np.ndarray.item
    if repeats == 1 and all(strides[axis] == dense_strides(sizes, own, itemsize)[axis] for axis in own):
        return _in_place
    axes = (*own, *(axis for axis in range(len(sizes)) if axis not in own))

    def rearranged(x: Array) -> Array:
        flat = contiguous(x.reshape(sizes).transpose(axes)).ravel()
        return flat if repeats == 1 else flat[None].repeat(repeats, 0).ravel()

    return rearranged
