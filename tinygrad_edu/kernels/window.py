"""The geometry of a window that slides over an image."""

import functools
from typing import NamedTuple

Pair = tuple[int, int]


class Window(NamedTuple):
    """Tap t of output o reads input o * stride - padding + t * dilation, on each of two axes."""

    size: Pair
    stride: Pair
    padding: Pair
    dilation: Pair = (1, 1)
    ceil_mode: bool = False

    @functools.lru_cache(512)  # noqa: B019 (a window is a small value)
    def output_size(self, image: tuple[int, ...]) -> Pair:
        return self._outputs(0, image[-2]), self._outputs(1, image[-1])

    def _outputs(self, axis: int, length: int) -> int:
        stride, padding = self.stride[axis], self.padding[axis]
        room = length + 2 * padding - (self.size[axis] - 1) * self.dilation[axis] - 1
        if not self.ceil_mode:
            return room // stride + 1
        # A last window may hang over the edge, but must not start in the padding.
        count = -(-room // stride) + 1
        return count - ((count - 1) * stride >= length + padding)
