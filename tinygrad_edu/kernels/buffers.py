"""Reuse large arrays' memory from one training step to the next.

The system takes freed memory back, and a fresh page costs more to touch than to compute with.
The pool never holds more than 1.5 times the most that was in use at once, and what is idle is
cut to IDLE_LIMIT at the next request.
"""

import math
import os
import threading
import weakref
from collections import deque
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]

SMALLEST = 1 << 16  # bytes; malloc reuses smaller blocks by itself
IDLE_LIMIT = 1 << 30


class _Pool:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.idle: dict[int, list[memoryview]] = {}  # by size, least recently wanted first
        self.lent: dict[int, tuple[object, memoryview]] = {}
        self.returned: deque[object] = deque()  # arrays die on any thread, even under the lock
        self.idle_bytes = self.lent_bytes = self.peak_bytes = 0

    def lend(self, count: int, dtype: np.dtype[Any]) -> Array:
        size = count * dtype.itemsize
        size += -size % (1 << size.bit_length() - 4)  # eight sizes for each doubling
        with self.lock:
            self._collect()
            blocks = self.idle[size] = self.idle.pop(size, [])
            if blocks:
                block = blocks.pop()  # the latest is the likeliest to be in cache still
                self.idle_bytes -= size
            else:
                in_use = self.lent_bytes + size
                self._trim(3 * max(self.peak_bytes, in_use) // 2 - in_use)
                block = _aligned_block(size)
            # Every view of this array keeps it alive, so its death frees the block.
            array = np.frombuffer(block, dtype, count)
            watcher = weakref.ref(array, self.returned.append)
            self.lent[id(watcher)] = watcher, block
            self.lent_bytes += size
            if self.lent_bytes > self.peak_bytes:
                self.peak_bytes = self.lent_bytes
        return array

    def _collect(self) -> None:
        while self.returned:
            _, block = self.lent.pop(id(self.returned.popleft()))
            self.idle.setdefault(len(block), []).append(block)
            self.lent_bytes -= len(block)
            self.idle_bytes += len(block)
        if self.idle_bytes > IDLE_LIMIT:
            self._trim(IDLE_LIMIT)

    def _trim(self, limit: int) -> None:
        for size, blocks in self.idle.items():
            while blocks and self.idle_bytes > limit:
                blocks.pop()
                self.idle_bytes -= size


def _aligned_block(size: int) -> memoryview:
    """Memory that starts on a cache line, so that no vector straddles two."""
    raw = np.empty(size + 64, np.uint8)
    return raw[-raw.ctypes.data % 64 :][:size].data


_pool = _Pool()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.__init__)  # type: ignore[misc]


def flat(count: int, dtype: np.dtype[Any]) -> Array:
    """np.empty(count, dtype), from the pool if it is large."""
    return np.empty(count, dtype) if count * dtype.itemsize < SMALLEST else _pool.lend(count, dtype)


def empty(shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    return flat(math.prod(shape), dtype).reshape(shape)
