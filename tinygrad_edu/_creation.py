"""Functions that make tensors. Each takes `dtype`, `requires_grad` and `device`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _dtypes
from ._data import to_array, to_shape
from ._errors import warn
from ._tensor import Tensor, created, filled
from .autograd import Array
from .autograd.tracked import wrap
from .functions.calling import api
from .functions.filling import in_memory_order
from .ops.operands import operand

Dtype = _dtypes.dtype | None


def is_tensor(obj: object) -> bool:
    return isinstance(obj, Tensor)


@api
def tensor(data: Any, *, dtype: Dtype = None, **options: Any) -> Tensor:
    """A tensor that holds a copy of `data`: a number, nested lists, or an array."""
    return created(to_array(data, dtype), **options)


@api
def from_numpy(array: Array) -> Tensor:
    """A tensor that shares the memory of a NumPy array."""
    if not isinstance(array, np.ndarray):
        raise TypeError(
            f"expected a NumPy array, but got {type(array).__name__}: use torch.tensor(...)"
        )
    if not array.dtype.isnative:
        raise ValueError(
            "the array's byte order is not this machine's: torch.tensor(array) converts it"
        )
    if any(
        step < 0 or step % array.itemsize
        for step, size in zip(array.strides, array.shape, strict=True)
        if size > 1
    ):
        raise ValueError(
            f"tensors cannot have strides such as {array.strides}, which are negative or uneven: "
            "pass array.copy()"
        )
    if not array.flags.writeable:
        warn("the NumPy array is not writable, so this tensor cannot be changed in place")
    result = wrap(array.view(_dtypes.from_numpy(array.dtype).numpy, np.ndarray))
    result._memory.shared = True
    return result


@api
def as_tensor(data: Any, dtype: Dtype = None, device: Any = None) -> Tensor:
    """As `tensor`, but sharing memory with an array or a tensor where it can."""
    if isinstance(data, np.ndarray):
        data = from_numpy(data)
    if isinstance(data, Tensor):
        return data.to(dtype=dtype, device=device)
    return tensor(data, dtype=dtype, device=device)


def _number(value: Any) -> Any:
    return value.item() if isinstance(value, Tensor) else operand(value)


@api
def full(size: Sequence[int], fill_value: Any, *, dtype: Dtype = None, **options: Any) -> Tensor:
    """A tensor with `fill_value` everywhere."""
    dtype = dtype or _dtypes.from_numpy(_dtypes.of_number(_number(fill_value)))
    return filled(to_shape((size,)), fill_value, dtype=dtype, **options)


@api
def zeros(*sizes: Any, size: Any = None, **options: Any) -> Tensor:
    """A tensor of zeros."""
    return filled(to_shape(sizes, size), 0, **options)


@api
def ones(*sizes: Any, size: Any = None, **options: Any) -> Tensor:
    """A tensor of ones."""
    return filled(to_shape(sizes, size), 1, **options)


@api
def full_like(
    input: Tensor,
    fill_value: Any,
    *,
    dtype: Dtype = None,
    memory_format: Any = None,
    **options: Any,
) -> Tensor:
    """A tensor of the same shape and dtype, with `fill_value` everywhere."""
    array = in_memory_order(
        filled((input.numel(),), fill_value, dtype=dtype or input.dtype)._array, input
    )
    return created(wrap(array).to(memory_format=memory_format)._array, **options)


@api
def zeros_like(input: Tensor, **options: Any) -> Tensor:
    """Zeros of the same shape and dtype."""
    return full_like(input, 0, **options)


@api
def ones_like(input: Tensor, **options: Any) -> Tensor:
    """Ones of the same shape and dtype."""
    return full_like(input, 1, **options)


# PyTorch leaves these unfilled. Zeros are one of its possible results, and the safest.
empty, empty_like = zeros, zeros_like


@api
def arange(
    start: Any = 0, end: Any = None, step: Any = 1, *, dtype: Dtype = None, **options: Any
) -> Tensor:
    """start, start + step, ... up to but not including `end`."""
    start, end, step = map(_number, (0, start, step) if end is None else (start, end, step))
    whole = all(isinstance(number, int) for number in (start, end, step))
    target = _dtypes.to_numpy(dtype, _dtypes.int64.numpy if whole else None)
    if not step or not math.isfinite(end - start) or (end - start) * step < 0:
        raise RuntimeError(f"a step of {step} does not lead from {start} to {end}")
    count = len(range(start, end, step)) if whole else math.ceil((end - start) / step)
    if target.kind != "f":
        start, step = int(start), int(step)
    return created((start + step * np.arange(count)).astype(target), **options)


def _spaced(start: Any, end: Any, steps: int) -> Array:
    return np.linspace(_number(start), _number(end), to_shape((steps,))[0])


@api
def linspace(start: Any, end: Any, steps: int, *, dtype: Dtype = None, **options: Any) -> Tensor:
    """`steps` evenly spaced numbers from `start` to `end`, both included."""
    target = _dtypes.to_numpy(dtype)
    if target != np.float32 or steps < 2:
        return created(_spaced(start, end, steps).astype(target), **options)
    # PyTorch rounds the step to float32, then counts inward from both ends.
    first, last, index = np.float32(_number(start)), np.float32(_number(end)), np.arange(steps)
    step = float((last - first) / np.float32(steps - 1))
    values = np.where(index < steps // 2, first + step * index, last - step * index[::-1])
    return created(values.astype(target), **options)


@api
def logspace(
    start: Any, end: Any, steps: int, base: float = 10.0, *, dtype: Dtype = None, **options: Any
) -> Tensor:
    """base ** linspace(start, end, steps)"""
    return created((base ** _spaced(start, end, steps)).astype(_dtypes.to_numpy(dtype)), **options)


@api
def eye(n: int, m: int | None = None, *, dtype: Dtype = None, **options: Any) -> Tensor:
    """A matrix with ones on its diagonal."""
    rows, columns = to_shape((n, n if m is None else m))
    return created(np.eye(rows, columns, dtype=_dtypes.to_numpy(dtype)), **options)
