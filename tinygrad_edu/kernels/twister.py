"""The Mersenne Twister's 32-bit words."""

import numpy as np

from .buffers import Array


class Twister:
    """MT19937, seeded as in the reference code, which is what NumPy's legacy generator does."""

    def __init__(self, seed: int) -> None:
        self._source = np.random.RandomState(seed)

    def words(self, count: int) -> Array:
        return self._source.randint(0, 2**32, count, np.uint32)

    def state(self) -> Array:
        """624 words, and how many of them are used up."""
        state = self._source.get_state(legacy=False)["state"]
        return np.append(state["key"], state["pos"]).astype("<u4")

    def restore(self, state: Array) -> None:
        if state[-1] > 624:
            raise RuntimeError("this random state is damaged")
        self._source.set_state(("MT19937", state[:-1], int(state[-1])))
