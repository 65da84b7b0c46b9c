"""`Tensor` without its mathematics: what it holds, and its ties to autograd and NumPy."""

from __future__ import annotations

import copy
import weakref
from collections.abc import Callable, Iterator
from types import NoneType
from typing import Any, Self

import numpy as np

from . import _dtypes, kernels, ops
from ._data import Size
from ._device import CPU, check_device, memory_format
from ._mistakes import point_out
from .autograd import Array, gradients
from .autograd.layout import expose, settle
from .autograd.mode import mode
from .autograd.node import Leaf, Node
from .autograd.tracked import Tracked, wrap
from .autograd.views import node_of
from .functions.calling import labelled, to_axis


class TensorBase(Tracked):
    __slots__ = ()
    __array_priority__ = 1000  # so that `array * tensor` is ours to compute

    device = CPU
    is_cpu = True
    is_cuda = is_mps = is_xpu = is_meta = is_sparse = is_quantized = False

    # What it holds

    @property
    def shape(self) -> Size:
        return Size(self._array.shape)

    @property
    def ndim(self) -> int:
        return self._array.ndim

    @property
    def dtype(self) -> _dtypes.dtype:
        return _dtypes.BY_NUMPY[self._array.dtype]

    def size(self, dim: int | None = None) -> Any:
        """The shape, or the size of one dimension."""
        return self.shape if dim is None else self._array.shape[to_axis(dim, self.ndim)]

    def dim(self) -> int:
        return self._array.ndim

    def numel(self) -> int:
        return self._array.size

    ndimension, nelement = dim, numel

    @property
    def itemsize(self) -> int:
        return self._array.itemsize

    @property
    def nbytes(self) -> int:
        return self._array.nbytes

    def element_size(self) -> int:
        return self._array.itemsize

    def is_floating_point(self) -> bool:
        return self._array.dtype.kind == "f"

    def stride(self, dim: int | None = None) -> Any:
        """How many elements apart in memory the neighbours along each dimension are."""
        steps = tuple(step // self._array.itemsize for step in settle(self).strides)
        return steps if dim is None else steps[dim]

    def data_ptr(self) -> int:
        return expose(self).ctypes.data

    def is_contiguous(self, memory_format: memory_format = memory_format.contiguous_format) -> bool:
        if memory_format.name == "channels_last":
            return self.ndim == 4 and settle(self).transpose(0, 2, 3, 1).flags.c_contiguous
        return self._disguised or self._array.flags.c_contiguous

    # Autograd

    @property
    def requires_grad(self) -> bool:
        return node_of(self) is not None

    @requires_grad.setter
    def requires_grad(self, wanted: bool) -> None:
        if not self.is_leaf:
            raise RuntimeError(
                "requires_grad can be changed only on a leaf, and this tensor was computed from "
                "others: use detach()"
            )
        self.requires_grad_(wanted)

    def requires_grad_(self, requires_grad: bool = True) -> Self:
        """Ask for this tensor's gradient from now on, or stop asking."""
        if not requires_grad:
            if not self.is_leaf:
                self.requires_grad = False  # raises
            if self._node is not None and self._node.hooks:
                self._memory.frozen_leaf = self._node
            self._node = None
        elif node_of(self) is None or (self.is_leaf and self._node.keeper is None):
            if not self.is_floating_point():
                raise RuntimeError(
                    "only floating-point tensors can require gradients, but this is "
                    f"{self.dtype}: write 1.0 for 1, or use .float()"
                )
            self._node, self._view = Leaf(self), None
            if (frozen := self._memory.frozen_leaf) is not None and frozen.variable is self:
                self._node.hooks = frozen.hooks
        return self

    @property
    def grad_fn(self) -> Node | None:
        """The node that computes this tensor's part of the chain rule; None for a leaf."""
        node = node_of(self)
        return None if node is None or type(node) is Leaf else node.presented()

    @property
    def is_leaf(self) -> bool:
        return type(node_of(self)) in (Leaf, NoneType)

    @property
    def grad(self) -> Any:
        """The sum of the gradients that `backward` has left here, or None."""
        if (
            self._grad is None
            and self._node is not None
            and self._node.keeper is None
            and not self.is_leaf
        ):
            point_out(
                "this tensor was computed from others, so it is not a leaf, and backward() "
                "leaves its .grad None. Call .retain_grad() on it first, or read the .grad of "
                "the tensor that you created"
            )
        return self._grad

    @grad.setter
    def grad(self, value: Any) -> None:
        if value is not None:
            if not isinstance(value, TensorBase):
                raise TypeError(f".grad must be a tensor or None, not {type(value).__name__}")
            if (value.shape, value.dtype) != (self.shape, self.dtype):
                raise RuntimeError(
                    f".grad must be {self.dtype} of shape {self._array.shape}, but got "
                    f"{value.dtype} of shape {value._array.shape}"
                )
        self._grad = value

    def _forget_grad(self, set_to_none: bool) -> None:
        if set_to_none or self._grad is None:
            self._grad = None
        else:
            self._grad.detach_().zero_()

    def backward(
        self,
        gradient: Any = None,
        retain_graph: bool | None = None,
        create_graph: bool = False,
        inputs: Any = None,
    ) -> None:
        """Add this tensor's gradient into the .grad of every leaf that it was computed from."""
        gradients.backward(self, gradient, retain_graph, create_graph, inputs=inputs)

    def retain_grad(self) -> None:
        """Keep this tensor's gradient in .grad, even though it is not a leaf."""
        if (node := node_of(self)) is None:
            raise RuntimeError("cannot retain_grad on a tensor that has requires_grad=False")
        node.keeper = weakref.ref(self)

    @property
    def retains_grad(self) -> bool:
        return not self.is_leaf and self._node.keeper is not None

    def register_hook(self, hook: Callable[[Any], Any]) -> gradients.RemovableHandle:
        """Call hook(gradient) during backward.

        If it returns a tensor, that replaces the gradient.
        """
        return gradients.register_hook(self, hook)

    def detach(self) -> Self:
        """The same memory, outside any graph."""
        result: Self = self.data
        result._memory = self._memory
        return result

    def detach_(self) -> Self:
        if self._view is not None:
            raise RuntimeError("cannot detach a view in place: use detach()")
        self._node = None
        return self

    @property
    def data(self) -> Any:
        """As `detach`, but backward does not notice writes through it."""
        result = wrap(expose(self))
        result._memory.shared = True
        return result

    @data.setter
    def data(self, value: Any) -> None:
        if not isinstance(value, TensorBase):
            raise TypeError(f".data must be a tensor, not {type(value).__name__}")
        if self.requires_grad and not value.is_floating_point():
            raise RuntimeError("the data of a tensor that requires grad must be floating point")
        array = expose(value)
        if array is self._array:  # as after `p.data -= step`
            return
        self._array, self._disguised, self._view = array, False, None
        self._memory = copy.copy(self._memory)
        self._memory.shared = True
        if (old := self._node) is not None and (old.shape, old.dtype) != (array.shape, array.dtype):
            self._node = Leaf(self)
            self._node.hooks = old.hooks

    # Conversions

    def _cast(self, dtype: np.dtype[Any]) -> Self:
        if self._array.dtype == dtype:
            return self
        return labelled(ops.Clone.apply(self, dtype, False), "ToCopyBackward0")  # type: ignore[return-value]

    def clone(self, *, memory_format: memory_format | None = None) -> Self:
        """A copy, which stays in the graph."""
        copied: Self = ops.Clone.apply(self, self._array.dtype, False)
        return copied.contiguous(memory_format) if memory_format else copied

    def contiguous(self, memory_format: memory_format = memory_format.contiguous_format) -> Self:
        """This tensor if its memory is in row-major order, and otherwise a copy that is."""
        if memory_format.name == "preserve_format" or self.is_contiguous(memory_format):
            return self
        if memory_format.name == "channels_last":
            return self.permute(0, 2, 3, 1).contiguous().permute(0, 3, 1, 2)  # type: ignore[attr-defined]
        return ops.Clone.apply(self, self._array.dtype, True)

    def to(
        self,
        *args: Any,
        dtype: Any = None,
        device: Any = None,
        non_blocking: bool = False,
        copy: bool = False,
        memory_format: memory_format | None = None,
    ) -> Self:
        """This tensor with another dtype, or another tensor's. The only device is the CPU."""
        for arg in args:
            if isinstance(arg, TensorBase | _dtypes.dtype | type):
                dtype = arg.dtype if isinstance(arg, TensorBase) else arg
            elif not isinstance(arg, bool):
                device = arg
        check_device(device)
        result = self._cast(_dtypes.to_numpy(dtype, self._array.dtype))
        result = result.clone() if copy and result is self else result
        return result.contiguous(memory_format) if memory_format else result

    def type(self, dtype: Any = None) -> Any:
        """The name of this tensor's type, or the tensor converted to a type."""
        if dtype is None:
            return self.dtype.tensor_name
        by_name = {each.tensor_name: each for each in _dtypes.BY_NUMPY.values()}
        return self.to(dtype=by_name.get(dtype) or getattr(dtype, "dtype", dtype))

    def numpy(self, *, force: bool = False) -> Array:
        """A NumPy array that shares this tensor's memory."""
        if self.requires_grad and not force and mode.recording:
            raise RuntimeError(
                "Can't call numpy() on Tensor that requires grad. Use tensor.detach().numpy() "
                "instead."
            )
        return expose(self).view()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.numpy(), dtype, copy=copy)

    def __array_wrap__(self, array: Array, context: Any = None, return_scalar: bool = False) -> Any:
        if array.dtype not in _dtypes.BY_NUMPY:
            return array
        result = wrap(array.astype(np.uint8) if array.dtype == bool else array)
        result._memory.shared = True
        return result

    def item(self) -> Any:
        """The Python number in a tensor of one element."""
        if self._array.size != 1:
            raise RuntimeError(
                f"a tensor of shape {self._array.shape} cannot be converted to one number: reduce "
                "it first, or use tolist()"
            )
        return self._array.item()

    def tolist(self) -> Any:
        return self._array.tolist()

    def __bool__(self) -> bool:
        if self._array.size != 1:
            raise RuntimeError(
                f"the truth value of a tensor of shape {self._array.shape} is ambiguous: use "
                ".any() or .all()"
            )
        return bool(self._array.item())

    def _number(self) -> Any:
        if self._array.size != 1:
            raise ValueError("only one element tensors can be converted to Python scalars")
        return self._array.item()

    def __float__(self) -> float:
        return float(self._number())

    def __int__(self) -> int:
        return int(self._number())

    def __index__(self) -> int:
        if self._array.size != 1 or self.is_floating_point():
            raise TypeError("only integer tensors of a single element can be converted to an index")
        return int(self._array.item())

    def __format__(self, spec: str) -> str:
        return format(self._array.item(), spec) if self.ndim == 0 else object.__format__(self, spec)

    def __len__(self) -> int:
        if not self._array.ndim:
            raise TypeError("len() of a 0-d tensor: use .item()")
        return len(self._array)

    def __iter__(self) -> Iterator[Self]:
        if not self._array.ndim:
            raise TypeError("iteration over a 0-d tensor: use .item()")
        return iter(self.unbind()) if self.requires_grad else (self[i] for i in range(len(self)))  # type: ignore[attr-defined,index]

    # Copying and pickling

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return _rebuild, (type(self), expose(self), self.requires_grad), self.__dict__ or None

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        if not self.is_leaf:
            raise RuntimeError("only leaf tensors can be deep-copied: use .detach().clone()")
        result: Self = _rebuild(type(self), kernels.copy(settle(self)), self.requires_grad)
        memo[id(self)] = result
        result._grad = self._copied_grad(memo)
        result.__dict__.update(copy.deepcopy(self.__dict__, memo))
        return result

    def _copied_grad(self, memo: dict[int, Any]) -> Any:
        return copy.deepcopy(self._grad, memo)


def _rebuild(kind: Any, array: Array, requires_grad: bool) -> Any:
    tensor = object.__new__(kind)
    tensor._become(wrap(array))
    tensor._memory.shared = True  # copy.copy() shares the array
    return tensor.requires_grad_(requires_grad)
