"""One time step of an LSTM or a GRU, forward and backward, in one pass each."""

from collections.abc import Iterator

from .special import exp, tanh
from .staging import Count, Span, loop, share, vectors
from .symbols import Symbol
from .team import Kernel


def _units(
    part: Symbol, parts: Symbol, state: Span, width: Symbol, count: int
) -> Iterator[tuple[Symbol, list[Symbol], Count]]:
    """Yield a vector's place in the (batch, width) states, and its places in `count` gates."""
    for row in loop(*share(state.size // width, part, parts)):
        for j, real in vectors(width):
            yield row * width + j, [(count * row + gate) * width + j for gate in range(count)], real


def _sigmoid(x: Symbol) -> Symbol:
    return 1 / (1 + exp(-x))


@Kernel
def lstm_step(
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
    for at, places, real in _units(part, parts, c, width, 4):
        sums = [z.load(place, real) + recurrent.load(place, real) for place in places]
        i, f, g, o = values = [tanh(x) if gate == 2 else _sigmoid(x) for gate, x in enumerate(sums)]
        for place, value in zip(places, values, strict=True):
            gates.store(place, value, real)
        cell = f * c.load(at, real) + i * g
        next_c.store(at, cell, real)
        next_h.store(at, o * tanh(cell), real)


@Kernel
def lstm_step_back(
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
    for at, places, real in _units(part, parts, c, width, 4):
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


@Kernel
def gru_step(
    part: Symbol,
    parts: Symbol,
    z: Span,
    recurrent: Span,
    h: Span,
    gates: Span,
    h_share: Span,
    next_h: Span,
    width: Symbol,
) -> None:
    """`h_share` keeps h's share of the new gate, from before the reset."""
    for at, places, real in _units(part, parts, h, width, 3):
        reset, update = (_sigmoid(z.load(p, real) + recurrent.load(p, real)) for p in places[:2])
        h_new = recurrent.load(places[2], real)
        new = tanh(z.load(places[2], real) + reset * h_new)
        for place, value in zip(places, (reset, update, new), strict=True):
            gates.store(place, value, real)
        h_share.store(at, h_new, real)
        next_h.store(at, new + update * (h.load(at, real) - new), real)


@Kernel
def gru_step_back(
    part: Symbol,
    parts: Symbol,
    dy: Span,
    dh: Span,
    direct: Span,
    gates: Span,
    h_share: Span,
    h: Span,
    dz: Span,
    drecurrent: Span,
    width: Symbol,
) -> None:
    """An h's gradient is `dh`, through the weight, plus `direct`, which this takes a step back."""
    for at, places, real in _units(part, parts, h, width, 3):
        reset, update, new = (gates.load(place, real) for place in places)
        total = dy.load(at, real) + dh.load(at, real) + direct.load(at, real)
        dnew = total * (1 - update) * (1 - new * new)
        dreset = dnew * h_share.load(at, real) * reset * (1 - reset)
        dupdate = total * (h.load(at, real) - new) * update * (1 - update)
        for out, last in (dz, dnew), (drecurrent, dnew * reset):
            for place, slope in zip(places, (dreset, dupdate, last), strict=True):
                out.store(place, slope, real)
        direct.store(at, total * update, real)
