"""One time step of an LSTM, forward and backward, in one pass each."""

from collections.abc import Iterator

from .special import exp, tanh
from .staging import Count, Span, loop, share, vectors
from .symbols import Symbol
from .team import Kernel


def _units(
    part: Symbol, parts: Symbol, state: Span, width: Symbol
) -> Iterator[tuple[Symbol, list[Symbol], Count]]:
    """Yield a vector's place in the (batch, width) states, and its four places in the gates."""
    for row in loop(*share(state.size // width, part, parts)):
        for j, real in vectors(width):
            yield row * width + j, [(4 * row + gate) * width + j for gate in range(4)], real


@Kernel
def step(
    part: Symbol,
    parts: Symbol,
    z: Span,
    recurrent: Span,
    c: Span,
    gates: Span,
    next_c: Span,
    next_h: Span,
    width: Symbol,
) -> None:
    for at, places, real in _units(part, parts, c, width):
        sums = [z.load(place, real) + recurrent.load(place, real) for place in places]
        i, f, g, o = values = [
            tanh(x) if gate == 2 else 1 / (1 + exp(-x)) for gate, x in enumerate(sums)
        ]
        for place, value in zip(places, values, strict=True):
            gates.store(place, value, real)
        cell = f * c.load(at, real) + i * g
        next_c.store(at, cell, real)
        next_h.store(at, o * tanh(cell), real)


@Kernel
def step_back(
    part: Symbol,
    parts: Symbol,
    dy: Span,
    dh: Span,
    dc: Span,
    gates: Span,
    c: Span,
    next_c: Span,
    dz: Span,
    width: Symbol,
) -> None:
    """Turns dc from the gradient of next_c into that of c."""
    for at, places, real in _units(part, parts, c, width):
        i, f, g, o = (gates.load(place, real) for place in places)
        total, t = dy.load(at, real) + dh.load(at, real), tanh(next_c.load(at, real))
        dcell = dc.load(at, real) + total * o * (1 - t * t)
        slopes = (
            dcell * g * i * (1 - i),
            dcell * c.load(at, real) * f * (1 - f),
            dcell * i * (1 - g * g),
            total * t * o * (1 - o),
        )
        for place, slope in zip(places, slopes, strict=True):
            dz.store(place, slope, real)
        dc.store(at, dcell * f, real)
