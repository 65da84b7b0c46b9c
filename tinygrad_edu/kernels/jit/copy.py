"""Copies that rearrange: transposing, padding and overlapping."""

from .staging import Span, either, loop, share, vectors, when
from .symbols import Symbol, least, transposed, where, writer
from .team import Kernel

_BLOCK = 64  # squares this wide are read and written within the L1 cache


@Kernel
def transpose(
    part: Symbol, parts: Symbol, x: Span, out: Span, height: Symbol, width: Symbol
) -> None:
    """out[n, j, i] = x[n, i, j]"""
    lanes = writer.lanes
    down, across = (height + (_BLOCK - 1)) // _BLOCK, (width + (_BLOCK - 1)) // _BLOCK
    for block in loop(*share(x.size // (height * width) * down * across, part, parts)):
        plane = block // (down * across) * (height * width)
        top, left = block // across % down * _BLOCK, block % across * _BLOCK
        for j in loop(left, least(left + _BLOCK, width), lanes):
            for i in loop(top, least(top + _BLOCK, height), lanes):
                for whole in either((i + lanes <= height) & (j + lanes <= width)):
                    if whole:
                        rows = [x.load(plane + (i + r) * width + j) for r in range(lanes)]
                        for r, column in enumerate(transposed(rows)):
                            out.store(plane + (j + r) * height + i, column)
                        continue
                    for q in loop(j, least(j + lanes, width)):
                        for p in loop(i, least(i + lanes, height)):
                            out[plane + q * height + p] = x[plane + p * width + q]


@Kernel
def pad(
    part: Symbol,
    parts: Symbol,
    x: Span,
    out: Span,
    inner: list[Symbol],
    outer: list[Symbol],
    corner: list[Symbol],
) -> None:
    """Put each `inner`-shaped plane of x at `corner` in an `outer`-shaped plane of zeros."""
    (height, width), (tall, wide), (top, left) = inner, outer, corner
    for row in loop(*share(x.size // (height * width) * tall, part, parts)):
        y, target = row % tall - top, out.after(row * wide)
        inside = (y >= 0) & (y < height)
        for start, count in [
            (0, where(inside, left, wide)),
            (left + width, where(inside, wide - left - width, 0)),
        ]:
            for j, real in vectors(count):
                target.store(start + j, 0, real)
        with when(inside):
            source = x.after((row // tall * height + y) * width)
            for j, real in vectors(width):
                target.store(left + j, source.load(j, real), real)


@Kernel
def overlap(
    part: Symbol,
    parts: Symbol,
    x: Span,
    out: Span,
    shape: list[Symbol],
    width: Symbol,
    step: Symbol,
    margin: Symbol,
) -> None:
    """out = zeros, then out[row, i * step - margin + j] += x[row, i, j] wherever that is inside."""
    count, length = shape
    low, high = share(out.size // width, part, parts)
    for first in loop(low, high, 8):
        stop = least(first + 8, high)
        for j, real in vectors((stop - first) * width):
            out.store(first * width + j, 0, real)
        for i in loop(0, count):
            at = i * step - margin
            start, end = where(at < 0, -at, 0), least(length, width - at)
            # Rows take turns, because a load that overlaps a recent store has to wait for it.
            for row in loop(first, where(start < end, stop, first)):
                source = x.after((row * count + i) * length + start)
                target = out.after(row * width + at + start)
                for j, real in vectors(end - start):
                    target.store(j, target.load(j, real) + source.load(j, real), real)
