"""The Mersenne Twister's words, and what PyTorch makes of them."""

import math
import threading
from typing import Any

import numpy as np

from . import buffers, jit
from .buffers import Array
from .threads import parts_for

MANY = 1 << 15  # fewer words than this come from NumPy; both ways give the same


class Twister:
    """MT19937, seeded as in the reference code, which is what NumPy's legacy generator does."""

    def __init__(self, seed: int) -> None:
        self._bits = np.random.MT19937(0)
        self._bits.state = np.random.RandomState(seed).get_state(legacy=False)  # type: ignore[assignment]

    def state(self) -> Array:
        """624 words, and how many of them are used up."""
        state: Any = self._bits.state["state"]
        return np.append(state["key"], state["pos"]).astype("<u4")

    def restore(self, state: Array) -> None:
        if state[-1] > 624:
            raise RuntimeError("this random state is damaged")
        self._bits.state = {
            "bit_generator": "MT19937",
            "state": {"key": state[:-1].tolist(), "pos": int(state[-1])},
        }

    def words(self, count: int) -> Array:
        """32-bit integers, from which all the rest is made."""
        with _drawing:
            if count < MANY:
                return self._bits.random_raw(count).astype(np.uint32)
            state = self.state()
            start = int(state[-1])
            last = (start + count - 1) // 624 * 624
            sequence = buffers.flat(last + 624, np.dtype(np.uint32))
            sequence[:624] = state[:-1]
            jit.twister.extend(1, sequence)
            self.restore(np.append(sequence[last:], start + count - last))
        words = sequence[start : start + count]
        jit.twister.temper(parts_for(count), words)
        return words

    def wide_words(self, count: int) -> Array:
        """64-bit integers from two words each, the high one first."""
        words = self.words(2 * count)
        return words[::2].astype(np.uint64) << np.uint64(32) | words[1::2]

    def uniform(self, count: int, dtype: Any = np.float64) -> Array:
        """In [0, 1): the low 24 bits of a word, or for float64 the low 53 of two."""
        if dtype == np.float32:
            return np.multiply(
                self.words(count).view(np.int32) & 0xFFFFFF, 2**-24, dtype=np.float32
            )
        return (self.wide_words(count).view(np.int64) & 2**53 - 1) * 2.0**-53

    def scaled_mask(self, count: int, keep: float, dtype: np.dtype[Any]) -> Array:
        """1 / keep at probability `keep`, and otherwise 0."""
        value = 1 / dtype.type(keep)
        if count < MANY // 2:
            return (self.uniform(count) < keep) * value
        out, pairs = buffers.flat(count, dtype), self.words(2 * count).view(np.int64)
        jit.twister.mask(parts_for(2 * count), out, pairs, math.ceil(keep * 2**53), float(value))
        return out

    def normal_blocks(self, count: int, dtype: np.dtype[Any]) -> Array:
        """Box-Muller over blocks of 16 uniforms: the first 8 give radii, and the last 8 angles."""
        if count >= MANY and dtype == np.float32:
            out = buffers.flat(count, dtype)
            jit.twister.box_muller(parts_for(4 * count), out, self.words(count).view(np.int32))
            return out
        first, last = np.ascontiguousarray(
            self.uniform(count, dtype).reshape(-1, 2, 8).swapaxes(0, 1)
        )
        radius, angle = np.sqrt(-2 * np.log(1 - first)), 2 * math.pi * last
        return np.concatenate([radius * np.cos(angle), radius * np.sin(angle)], 1).ravel()


_drawing = threading.Lock()
buffers.hold_across_fork(_drawing)
