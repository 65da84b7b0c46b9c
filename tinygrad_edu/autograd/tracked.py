"""What the engine knows of a tensor."""

from typing import Any, ClassVar

import numpy as np

Array = np.ndarray[Any, Any]
Value = Any  # what a derivative computes with: an Array, or under create_graph=True a Tensor


STEPPED, STEPPED_AND_ADDED_TO = 1, 2


class Memory:
    """One for all the tensors that look at the same numbers."""

    version = 0  # counts in-place writes, so that backward can tell when a saved value has changed
    shared = False  # whether a view, or a NumPy array, has ever been given out
    frozen_leaf: Any = None  # keeps a weight's hooks while its requires_grad is off
    stepped = 0  # for a .grad, whether an optimizer has used it: how a forgotten zero_grad shows


class Tracked:
    """An array and its place in a graph. `Tensor` adds the methods."""

    __slots__ = ("__weakref__", "_array", "_disguised", "_grad", "_memory", "_node", "_view")

    _array: Array
    _node: Any  # the Node that receives this tensor's gradient; None if it needs none
    _grad: Any
    _memory: Memory
    _view: Any  # for a view, how it was made from its base (see views.py)
    _disguised: bool  # whether a kernel chose an order in memory that users must not notice

    _tensor_class: ClassVar[Any]  # `Tensor` puts itself here, so that nothing below need import it

    def _become(self, other: "Tracked") -> None:
        self._array, self._memory, self._disguised = other._array, other._memory, other._disguised
        self._node, self._view, self._grad = other._node, other._view, None

    def _is_writable(self) -> bool:
        """False for a read-only NumPy array, and where `expand` made elements share memory."""
        flags = self._array.flags
        if flags.forc or not flags.writeable:
            return flags.writeable
        return all(
            step or size == 1
            for size, step in zip(self._array.shape, self._array.strides, strict=True)
        )


def wrap(array: Array) -> Any:
    """A new tensor that holds `array`."""
    tensor = _new(Tracked._tensor_class)
    tensor._array, tensor._memory, tensor._disguised = array, Memory(), False
    tensor._node = tensor._view = tensor._grad = None
    return tensor


_new = object.__new__
