"""The Mersenne Twister on vectors, and the two uses of it that training spends time on."""

import numpy as np

from .special import cos_sin_of_turns, log
from .staging import Span, loop, share, vectors
from .symbols import FLOAT32, Symbol, vector, where, writer
from .team import Kernel


def _down(x: Symbol, places: int) -> Symbol:
    """>> for unsigned words."""
    return (x >> places) & (2 ** (32 - places) - 1)


@Kernel
def extend(part: Symbol, parts: Symbol, state: Span) -> None:
    """Continue the first 624 words.

    Each depends on none of the 226 before it, so vectors are safe.
    """
    for i, real in vectors(state.size - 624):
        joined = state.load(i, real) & 0x80000000 | state.load(i + 1, real) & 0x7FFFFFFF
        state.store(
            i + 624, state.load(i + 397, real) ^ _down(joined, 1) ^ (joined & 1) * 0x9908B0DF, real
        )


def _tempered(x: Symbol) -> Symbol:
    x = x ^ _down(x, 11)
    x = x ^ (x << 7) & 0x9D2C5680
    x = x ^ (x << 15) & 0xEFC60000
    return x ^ _down(x, 18)


@Kernel
def temper(part: Symbol, parts: Symbol, words: Span) -> None:
    low, high = share(words.size, part, parts, 16)
    for i, real in vectors(high - low):
        words.store(low + i, _tempered(words.load(low + i, real)), real)


@Kernel
def box_muller(part: Symbol, parts: Symbol, out: Span, words: Span) -> None:
    writer.lanes = 8  # the stream itself comes in blocks of 8 radii and 8 angles
    for i in loop(*share(out.size, part, parts, 16), 16):
        u, turns = (vector(words.load(i + half) & 0xFFFFFF, FLOAT32) * 2**-24 for half in (0, 8))
        radius = np.sqrt(-2 * log(1 - u))
        for half, wave in zip((0, 8), cos_sin_of_turns(turns), strict=True):
            out.store(i + half, radius * wave)


@Kernel
def mask(
    part: Symbol, parts: Symbol, out: Span, pairs: Span, threshold: Symbol, value: Symbol
) -> None:
    """Each of `pairs` is two words. The first, in the low half, is the more significant."""
    low, high = share(out.size, part, parts, 16)
    for i, real in vectors(high - low):
        pair = pairs.load(low + i, real)
        number = (pair & 0x1FFFFF) << 32 | (pair >> 32) & 0xFFFFFFFF
        out.store(low + i, where(number < threshold, vector(value, out.kind), 0), real)
