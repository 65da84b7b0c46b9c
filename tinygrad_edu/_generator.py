"""PyTorch's CPU random numbers, drawn from the same Mersenne Twister in the same way."""

from __future__ import annotations

import math
import operator
import secrets
from typing import Any

import numpy as np

from . import kernels
from ._device import check_device
from .autograd.tracked import wrap

Array = np.ndarray[Any, Any]


class Generator:
    """A stream of random numbers. The same seed gives the numbers that PyTorch's gives."""

    def __init__(self, device: Any = None) -> None:
        self.device = check_device(device)
        self.manual_seed(67280421310721)  # PyTorch's default

    def manual_seed(self, seed: int) -> Generator:
        """Restart the stream."""
        if not -(2**63) <= operator.index(seed) < 2**64:
            raise ValueError(f"a seed must fit in 64 bits, but got {seed}")
        self._seed = operator.index(seed) % 2**64
        self._twister = kernels.Twister(self._seed % 2**32)
        self._spare_normal: float | None = None  # Box-Muller makes two at a time
        return self

    def seed(self) -> int:
        """Restart the stream from an unpredictable seed, and return that."""
        return self.manual_seed(secrets.randbits(64)).initial_seed()

    def initial_seed(self) -> int:
        return self._seed

    def get_state(self) -> Any:
        """A tensor of bytes that `set_state` takes."""
        spare = math.nan if self._spare_normal is None else self._spare_normal
        fields = self._twister.state(), np.array([self._seed], "<u8"), np.array([spare], "<f8")
        return wrap(np.concatenate([field.view(np.uint8) for field in fields]))

    def set_state(self, new_state: Any) -> Generator:
        state = new_state._array.copy()
        if state.dtype != np.uint8 or state.shape != self.get_state().shape:
            raise RuntimeError("this is not a random state that tinygrad_edu saved; PyTorch's own are not supported")
        self._twister.restore(state[:-16].view("<u4"))
        self._seed, spare = int(state[-16:-8].view("<u8")[0]), float(state[-8:].view("<f8")[0])
        self._spare_normal = None if math.isnan(spare) else spare
        return self

    def words(self, count: int) -> Array:
        """32-bit integers, from which all the rest is made."""
        return self._twister.words(count)

    def wide_words(self, count: int) -> Array:
        """64-bit integers from two words each, the high one first."""
        words = self.words(2 * count)
        return words[::2].astype(np.uint64) << np.uint64(32) | words[1::2]

    def uniform(self, count: int, dtype: Any = np.float64) -> Array:
        """In [0, 1): the low 24 bits of a word, or for float64 the low 53 of two."""
        if dtype == np.float32:
            return (self.words(count) & 0xFFFFFF).view(np.int32).astype(np.float32) * np.float32(2**-24)
        return (self.wide_words(count) & np.uint64(2**53 - 1)).view(np.int64) * 2.0**-53

    def scaled_mask(self, count: int, keep: float, dtype: np.dtype[Any]) -> Array:
        """1 / keep at probability `keep`, and otherwise 0."""
        return (self.uniform(count) < keep) * (1 / dtype.type(keep))  # type: ignore[no-any-return]

    def integers(self, count: int, span: int) -> Array:
        """In range(span), as uint64."""
        words = self.words(count).astype(np.uint64) if span < 2**28 else self.wide_words(count)
        return words % np.uint64(span)

    def normal(self, count: int, dtype: Any, in_blocks: bool = True) -> Array:
        """Box-Muller: a radius and an angle, from two uniforms, give a cosine and a sine."""
        if count < 16 or not in_blocks:
            return np.array([self._one_normal() for _ in range(count)])
        values = self.uniform(count, dtype)
        whole = count - count % 16
        values[:whole] = _box_muller(values[:whole])
        if whole < count:  # a ragged end is drawn again, as a whole block
            values[-16:] = _box_muller(self.uniform(16, dtype))
        return values

    def _one_normal(self) -> float:
        value, self._spare_normal = self._spare_normal, None
        if value is None:
            turn, u = self.uniform(2)
            radius = math.sqrt(-2 * math.log1p(-u))
            value, self._spare_normal = radius * math.cos(2 * math.pi * turn), radius * math.sin(2 * math.pi * turn)
        return value

    def permutation(self, count: int) -> Array:
        """Fisher and Yates's shuffle."""
        order = list(range(count))
        steps = self.words(max(count - 1, 0)) % np.arange(count, 1, -1)
        for i, step in enumerate(steps.tolist()):
            order[i], order[i + step] = order[i + step], order[i]
        return np.array(order, np.int64)


def _box_muller(uniforms: Array) -> Array:
    """In each block of 16, the first 8 give the radii and the last 8 the angles."""
    first, last = np.ascontiguousarray(uniforms.reshape(-1, 2, 8).swapaxes(0, 1))
    radius, angle = np.sqrt(-2 * np.log(1 - first)), 2 * math.pi * last
    return np.stack([radius * np.cos(angle), radius * np.sin(angle)], 1).ravel()


default_generator = Generator()
default_generator.seed()
