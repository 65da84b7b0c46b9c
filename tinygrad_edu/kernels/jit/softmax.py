"""Softmax of each row, while that row is in cache."""

import math

from .special import exp
from .staging import Span, loop, mask, share, vectors
from .symbols import FLOAT64, Cell, Symbol, fold, maximum, vector, where
from .team import Kernel


@Kernel
def softmax(part: Symbol, parts: Symbol, x: Span, out: Span, tops: Span, totals: Span) -> None:
    """Also gives each row's largest number, and the sum of exp(row - that)."""
    width = x.size // tops.size
    low, high = share(tops.size, part, parts)
    # Three loops over a few rows each, so that the CPU can overlap one short row with the next.
    for first, stop in (
        (first, where(first + 8 < high, first + 8, high)) for first in loop(low, high, 8)
    ):
        for row in loop(first, stop):
            top = Cell(vector(-math.inf, x.kind))
            for j, real in vectors(width):
                value = x.load(row * width + j, real)
                top.set(maximum(top, value if real is None else where(mask(real), value, top)))
            tops[row] = fold(maximum, top)
        for row in loop(first, stop):
            total = Cell(vector(0, FLOAT64))
            for j, real in vectors(width):
                value = exp(x.load(row * width + j, real) - tops[row])
                out.store(row * width + j, value, real)
                total.set(total + (value if real is None else where(mask(real), value, 0)))
            totals[row] = fold(Symbol.__add__, total)
        for row in loop(first, stop):
            scale = 1 / totals[row]
            for j, real in vectors(width):
                out.store(row * width + j, out.load(row * width + j, real) * scale, real)
