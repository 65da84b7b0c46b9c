"""Elementwise formulas in one pass over memory.

NumPy evaluates dy * (1 - y * y) in three passes, with an array for each. On large float arrays a
`@fused` formula is instead compiled, from the very same lines, into one loop on all threads. So
the formula is its own plain version. It may use arithmetic, comparisons, np.where, np.sqrt,
np.exp, np.tanh, np.maximum, np.minimum and `erf`.
"""

import functools
import math
from collections.abc import Callable, Sequence
from operator import call
from typing import Any

from numpy import ndarray

from . import buffers, jit
from .buffers import Array
from .layout import LARGE, VERY_LARGE
from .tables import FULL, NUMBER, layouts_of, table_for
from .threads import parts_for, planned

Formula = Callable[..., Any]


def fused(formula: Formula) -> Formula:
    """Give `formula`, which returns one array, a one-pass kernel for large inputs."""
    least = LARGE if formula.__code__.co_names else VERY_LARGE  # names mean calls, such as np.where

    @functools.wraps(formula)
    def run(*args: Any) -> Any:
        for x in args:
            if type(x) is ndarray and x.size >= least:
                return _plan(formula, *layouts_of(args))(*args)
        return formula(*args)

    return run


@planned
def _plan(formula: Formula, *layouts: Any) -> Formula:
    """The quickest way to compute `formula` on operands that lie so in memory."""
    if (table := table_for(None, *layouts)) is None:
        return formula
    kernel = jit.elementwise.kernel("store", formula, table.kinds, 1)
    parts = parts_for(math.prod(table.shape))

    def run(*args: Any) -> Array:
        out = buffers.empty(table.shape, table.dtype, table.strides)
        operands = tuple(map(call, table.readers, args))
        kernel(parts, operands[table.lead], table.width, operands, (out.ravel("K"),))
        return out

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
        flats, shape, dtype = [], x.shape, x.dtype
        for each in (*targets, x):
            if each.flags.carray and each.dtype is dtype and each.shape == shape:
                flats.append(each.ravel())
        if len(flats) > len(targets):
            kernel, parts = _updating(formula, len(targets), len(numbers), x.size)
            return kernel(parts, flats[0], 2048, (*flats, *map(float, numbers)), (*flats[:-1],))
    for i, value in enumerate(formula(*targets, x, *map(float, numbers))):
        targets[i][...] = value


@planned
def _updating(formula: Formula, targets: int, numbers: int, size: int) -> tuple[Any, int]:
    kinds = FULL * (targets + 1) + NUMBER * numbers
    return jit.elementwise.kernel("store", formula, kinds, targets), parts_for(2 * size * targets)
