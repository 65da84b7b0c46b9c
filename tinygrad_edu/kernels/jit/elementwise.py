"""Run a formula over a table of numbers in one pass, storing its results or reducing them."""

import math
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np

from ..tables import FULL, NUMBER, PER_COLUMN, PER_ROW
from . import special  # noqa: F401 (teaches symbols exp, tanh and erf)
from .staging import Count, Span, loop, mask, share, vectors
from .symbols import FLOAT64, Cell, Symbol, fold, least, vector, where
from .team import Kernel

Formula = Callable[..., Any]
_ROWS_AT_ONCE = 16  # so many terms are summed in the data's precision, and those sums in float64


def _evaluate(
    formula: Formula,
    kinds: str,
    operands: list[Any],
    kind: Any,
    row: Symbol,
    start: Symbol,
    column: Symbol,
    real: Count,
) -> list[Symbol]:
    """The formula's results for one vector: `column` onward in the row that begins at `start`."""
    read = {
        FULL: lambda operand: operand.load(start + column, real),
        PER_COLUMN: lambda operand: operand.load(column, real),
        PER_ROW: lambda operand: vector(operand[row], kind),
        NUMBER: lambda operand: vector(operand, kind),
    }
    values = [read[how.lower()](operand) for how, operand in zip(kinds, operands, strict=True)]
    results = formula(
        *(value != 0 if how.isupper() else value for how, value in zip(kinds, values, strict=True))
    )
    return list(results) if isinstance(results, tuple) else [results]


def _rows(
    part: Symbol, parts: Symbol, size: Symbol, width: Symbol
) -> Iterator[tuple[Symbol, Symbol, Symbol]]:
    """Yield this part's (row, start, length). The table's last row may be short."""
    for row in loop(*share((size + width - 1) // width, part, parts)):
        yield row, row * width, least(width, size - row * width)


def _store(
    formula: Formula,
    kinds: str,
    part: Symbol,
    parts: Symbol,
    lead: Span,
    width: Symbol,
    operands: list[Any],
    outs: list[Span],
) -> None:
    for row, start, length in _rows(part, parts, lead.size, width):
        for column, real in vectors(length):
            results = _evaluate(formula, kinds, operands, lead.kind, row, start, column, real)
            for out, result in zip(outs, results, strict=True):
                out.store(start + column, result, real)


def _reduce_rows(
    combine: Formula,
    neutral: float,
    formula: Formula,
    kinds: str,
    part: Symbol,
    parts: Symbol,
    lead: Span,
    width: Symbol,
    operands: list[Any],
    outs: list[Span],
) -> None:
    for row, start, length in _rows(part, parts, lead.size, width):
        totals = [Cell(vector(neutral, FLOAT64)) for _ in outs]
        for first in loop(0, length, 128):
            subtotals = [Cell(vector(neutral, lead.kind)) for _ in outs]
            for column, real in vectors(least(length - first, 128)):
                results = _evaluate(
                    formula, kinds, operands, lead.kind, row, start, first + column, real
                )
                for subtotal, result in zip(subtotals, results, strict=True):
                    subtotal.set(
                        combine(
                            subtotal, result if real is None else where(mask(real), result, neutral)
                        )
                    )
            for total, subtotal in zip(totals, subtotals, strict=True):
                total.set(combine(total, subtotal))
        for out, total in zip(outs, totals, strict=True):
            out[row] = fold(combine, total)


def _sum_rows(*args: Any) -> None:
    _reduce_rows(Symbol.__add__, 0.0, *args)


def _max_rows(*args: Any) -> None:
    _reduce_rows(np.maximum, -math.inf, *args)


def _sum_columns(
    formula: Formula,
    kinds: str,
    part: Symbol,
    parts: Symbol,
    lead: Span,
    width: Symbol,
    operands: list[Any],
    outs: list[Span],
) -> None:
    """Each part adds into its own row of `outs`, which is padded to whole vectors."""
    outs = [out.after(out.size // parts * part) for out in outs]

    def add_rows(first: Symbol, stop: Symbol, length: Symbol) -> None:
        for column, real in vectors(length):
            subtotals = [Cell(vector(0, lead.kind)) for _ in outs]
            for row in loop(first, stop):
                results = _evaluate(
                    formula, kinds, operands, lead.kind, row, row * width, column, real
                )
                for subtotal, result in zip(subtotals, results, strict=True):
                    subtotal.set(subtotal + result)
            for out, subtotal in zip(outs, subtotals, strict=True):
                out.store(
                    column,
                    out.load(column)
                    + (subtotal if real is None else where(mask(real), subtotal, 0)),
                )

    low, high = share(lead.size // width, part, parts)
    for first in loop(low, high, _ROWS_AT_ONCE):
        add_rows(first, least(first + _ROWS_AT_ONCE, high), width)
    add_rows(high, high + 1, where(part == parts - 1, lead.size % width, 0))


_JOBS = {"store": _store, "sum rows": _sum_rows, "max rows": _max_rows, "sum columns": _sum_columns}


@cache
def kernel(job: str, formula: Formula, kinds: str, outputs: int) -> Kernel:
    return Kernel(_JOBS[job], formula, kinds)  # `outputs` only tells signatures apart
