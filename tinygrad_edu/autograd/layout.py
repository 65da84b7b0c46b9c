"""Keep the kernels' order in memory a secret. A first reader can skip this file.

A convolution's result is channels-last in memory, where PyTorch's is row-major. Ops pass such a
disguised tensor on as it is. Before anything can share its memory, and so notice, it is moved.
"""

from collections.abc import Sequence
from typing import Any

from ..kernels import contiguous, memory_order
from .tracked import Array, Tracked


def is_disguised(y: Array, args: Sequence[Any]) -> bool:
    """Whether PyTorch's result is contiguous. It is, unless it follows an input that is not."""
    for arg in args:
        if not isinstance(arg, Tracked) or arg._disguised or (x := arg._array).flags.c_contiguous:
            continue
        if x.ndim == y.ndim and memory_order(x.shape, x.strides) == memory_order(
            y.shape, y.strides
        ):
            return False
    return True


def settle(tensor: Tracked) -> Array:
    """The tensor's array, with PyTorch's strides."""
    if tensor._disguised:
        tensor._array, tensor._disguised = contiguous(tensor._array), False
    return tensor._array


def expose(tensor: Tracked) -> Array:
    """The tensor's array, for something that will share it from now on."""
    tensor._memory.shared = True
    return settle(tensor)
