"""Reuse large arrays' memory from one training step to the next.

The system takes freed memory back, and a fresh page costs more to touch than to compute with.
The pool never holds more than twice the most that was in use at once, and whenever it needs
a new block it cuts what is idle to IDLE_LIMIT.
"""

import ctypes
import functools
import math
import os
import threading
import weakref
from typing import Any

import numpy as np
from numpy import ndarray

Array = np.ndarray[Any, Any]

SMALLEST = 1 << 16  # bytes; malloc reuses smaller blocks by itself
IDLE_LIMIT = 1 << 30
_PAGE = 4096


class _Loan(weakref.ref[Array]):
    """Watches an array. Every view keeps that array alive, so its death frees the block."""

    __slots__ = ("block",)
    block: Any


class _Shelf:
    """The blocks of one size. Arrays die on any thread, so only atomic list operations are used."""

    def __init__(self) -> None:
        self.loans: dict[int, _Loan] = {}  # each block's latest
        self.idle: list[_Loan] = []


_shelves: dict[int, _Shelf] = {}
_peak = 0
_growing = threading.Lock()


def hold_across_fork(lock: Any) -> None:
    """Keep a child process from inheriting `lock` from a thread that it does not have."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(
            before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
        )


hold_across_fork(_growing)


def held_bytes() -> tuple[int, int]:
    """(in use, idle)"""
    idle = sum(size * len(shelf.idle) for size, shelf in _shelves.items())
    return sum(size * len(shelf.loans) for size, shelf in _shelves.items()) - idle, idle


def _new_block(size: int) -> tuple[_Shelf, Any]:
    global _peak
    with _growing:
        in_use, idle = held_bytes()
        excess = idle - min(2 * max(_peak, in_use + size) - in_use - size, IDLE_LIMIT)
        for other, shelf in _shelves.items():  # the sizes that grew longest ago go first
            while excess > 0 and (block := _take(shelf)) is not None:
                del shelf.loans[id(block)]
                excess -= other
        # All blocks start on a page. At nearly equal places in their pages, a CPU would take one
        # array's stores for another's loads, and wait for them.
        raw = np.empty(size + _PAGE, np.uint8)
        block = (ctypes.c_char * size).from_buffer(raw.data, -raw.ctypes.data % _PAGE)
        _peak = max(_peak, in_use + size)
        shelf = _shelves[size] = _shelves.pop(size, _Shelf())
        _fitting.cache_clear()
    return shelf, block


@functools.cache
def _fitting(size: int) -> list[_Shelf]:
    """The shelves that can serve `size`, the tightest first.

    A step goes through many sizes in turn. With blocks of its own for each, it would pass the
    pool's bound, and so drop and make blocks for ever.
    """
    return [shelf for other, shelf in sorted(_shelves.items()) if size <= other <= 2 * size]


def _take(shelf: _Shelf) -> Any:
    try:
        return shelf.idle.pop().block  # the latest is the likeliest to be in cache still
    except IndexError:
        return None


def empty(
    shape: tuple[int, ...], dtype: np.dtype[Any], strides: tuple[int, ...] | None = None
) -> Array:
    """np.empty, from the pool if it is large. `strides` must leave no gaps."""
    size = math.prod(shape) * dtype.itemsize
    if size < SMALLEST:
        return ndarray(shape, dtype, None, 0, strides)
    size += -size % (1 << size.bit_length() - 4)  # eight sizes for each doubling
    for shelf in _fitting(size):
        if shelf.idle and (block := _take(shelf)) is not None:
            break
    else:
        shelf, block = _new_block(size)
    array = ndarray(shape, dtype, block, 0, strides)
    shelf.loans[id(block)] = loan = _Loan(array, shelf.idle.append)
    loan.block = block
    return array


def flat(count: int, dtype: np.dtype[Any]) -> Array:
    return np.empty(count, dtype) if count * dtype.itemsize < SMALLEST else empty((count,), dtype)
