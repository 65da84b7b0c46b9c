"""PyTorch's CPU random numbers, drawn from the same Mersenne Twister in the same way."""

from __future__ import annotations

import math
import operator
import os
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
        self.twister = kernels.Twister(self._seed % 2**32)
        self._spare_normal: float | None = None  # Box-Muller makes two at a time
        return self

    def seed(self) -> int:
        """Restart the stream from an unpredictable seed, and return that."""
        return self.manual_seed(int.from_bytes(os.urandom(8))).initial_seed()

    def initial_seed(self) -> int:
        return self._seed

    def get_state(self) -> Any:
        """A tensor of bytes that `set_state` takes."""
        spare = math.nan if self._spare_normal is None else self._spare_normal
        fields = self.twister.state(), np.array([self._seed], "<u8"), np.array([spare], "<f8")
        return wrap(np.concatenate([field.view(np.uint8) for field in fields]))

    def set_state(self, new_state: Any) -> Generator:
        state = new_state._array.copy()
        if state.dtype != np.uint8 or state.shape != self.get_state().shape:
            raise RuntimeError(
                "this is not a random state that tinygrad_edu saved; PyTorch's own are not "
                "supported"
            )
        self.twister.restore(state[:-16].view("<u4"))
        self._seed, spare = int(state[-16:-8].view("<u8")[0]), float(state[-8:].view("<f8")[0])
        self._spare_normal = None if math.isnan(spare) else spare
        return self

    def between(self, count: int, a: float, b: float, dtype: np.dtype[Any]) -> Array:
        """Evenly in [a, b)."""
        values, low, high = self.twister.uniform(count, dtype), dtype.type(a), dtype.type(b)
        if (a, b) == (0, 1):
            return values
        # Rounded once, as by PyTorch's FMA.
        values = (values * np.float64(high - low) + low).astype(dtype)
        return np.where(values == high, low, values)

    def integers(self, count: int, span: int) -> Array:
        """In range(span), as uint64."""
        if span < 2**28:
            words = self.twister.words(count).astype(np.uint64)
        else:
            words = self.twister.wide_words(count)
        return words % np.uint64(span)

    def normal(self, count: int, dtype: Any, in_blocks: bool = True) -> Array:
        """Box-Muller: a radius and an angle, from two uniforms, give a cosine and a sine."""
        if count < 16 or not in_blocks:
            return np.array([self._one_normal() for _ in range(count)])
        values = self.twister.normal_blocks(count - count % 16, dtype)
        if count % 16:  # a ragged end is drawn again, as a whole block
            self.twister.words(count % 16 * dtype.itemsize // 4)
            values = np.concatenate([values[: count - 16], self.twister.normal_blocks(16, dtype)])
        return values

    def _one_normal(self) -> float:
        value, self._spare_normal = self._spare_normal, None
        if value is None:
            turn, u = self.twister.uniform(2).tolist()
            radius = math.sqrt(-2 * math.log1p(-u))
            value = radius * math.cos(2 * math.pi * turn)
            self._spare_normal = radius * math.sin(2 * math.pi * turn)
        return value

    def permutation(self, count: int) -> Array:
        """Fisher and Yates's shuffle."""
        order = list(range(count))
        steps = self.twister.words(max(count - 1, 0)) % np.arange(count, 1, -1)
        for i, step in enumerate(steps.tolist()):
            order[i], order[i + step] = order[i + step], order[i]
        return np.array(order, np.int64)


default_generator = Generator()
default_generator.seed()
