"""x[index] and x[index] = value, by PyTorch's rules."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import ops
from .._errors import quietly
from ..autograd import Array
from ..autograd.tracked import Tracked
from ..autograd.views import is_recorded, overwrite
from ..ops.index import Key, has_arrays
from ..ops.operands import operand
from .calling import Shape, labelled, renamed

if TYPE_CHECKING:
    from .._tensor import Tensor

_ALL = slice(None)


def _part(part: Any) -> Any:
    """One entry of an index as None, ..., an int, a slice of ints, or an array of its own."""
    if part is None or part is ... or type(part) is int:
        return part
    if isinstance(part, slice):
        start, stop, step = (
            end if end is None else operator.index(end)
            for end in (part.start, part.stop, part.step)
        )
        if step is not None and step <= 0:
            raise ValueError("step must be greater than zero: reverse a tensor with .flip(dim)")
        return slice(start, stop, step)
    array = np.array(part._array if isinstance(part, Tracked) else part)
    if array.size == 0 and isinstance(part, Sequence):
        return array.astype(np.int64)
    if array.dtype.kind not in "biu":
        raise IndexError(
            f"an index must hold integers or bools, not {array.dtype}: convert it with .long()"
        )
    if array.dtype.kind == "b" or (array.dtype == np.uint8 and not isinstance(part, np.generic)):
        return array.astype(bool)
    return array if array.ndim else int(array)


def _width(part: Any) -> int:
    """How many dimensions of the tensor an entry stands for."""
    if part is None or part is ...:
        return 0
    return part.ndim if isinstance(part, np.ndarray) and part.dtype.kind == "b" else 1


def _keys(index: Any, shape: Shape) -> tuple[Key, Key | None]:
    """Two NumPy keys to apply in turn: one of integers and slices, then any one with arrays.

    In one key, NumPy would take the integers for arrays too, and order the result otherwise.
    """
    if (
        isinstance(index, list)
        and len(index) < 32
        and any(
            part is None or part is ... or isinstance(part, Sequence | slice | Tracked | np.ndarray)
            for part in index
        )
    ):
        index = tuple(index)
    parts = [_part(part) for part in (index if isinstance(index, tuple) else (index,))]
    spare = len(shape) - sum(map(_width, parts))
    if spare < 0:
        raise IndexError(
            f"too many indices for a tensor of shape {shape}" + ": use .item()" * (not shape)
        )
    dots = [i for i, part in enumerate(parts) if part is ...]
    if len(dots) > 1:
        raise IndexError("an index can have only one ...")
    if dots:
        parts[dots[0] : dots[0] + 1] = [_ALL] * spare
    if not has_arrays(tuple(parts)):
        return (*parts, ...), None  # the dots make even a single element a view
    basic = [
        each
        for part in parts
        for each in ([_ALL] * _width(part) if isinstance(part, np.ndarray) else [part])
    ]
    kept = (part for part in parts if type(part) is not int)
    return (*basic, ...), tuple(part if isinstance(part, np.ndarray) else _ALL for part in kept)


def _narrowed(x: Tensor, basic: Key) -> Tensor:
    return x if all(part is ... or part == _ALL for part in basic) else ops.Slice.apply(x, basic)


def _getitem(input: Tensor, index: Any) -> Tensor:
    if type(index) is int and input._array.ndim:
        return labelled(ops.Slice.apply(input, (index, ...)), "SelectBackward0")
    basic, advanced = _keys(index, input._array.shape)
    if advanced is not None:
        return ops.Index.apply(_narrowed(input, basic), advanced)
    last = next((part for part in reversed(basic) if part is not ... and part != _ALL), _ALL)
    name = "Select" if type(last) is int else "Unsqueeze" if last is None else "Slice"
    return labelled(ops.Slice.apply(input, basic), f"{name}Backward0")


def _setitem(input: Tensor, index: Any, value: Any) -> None:
    basic, advanced = _keys(index, input._array.shape)
    if isinstance(value, Tracked):
        if advanced and value._array.dtype != input._array.dtype and value._array.size != 1:
            raise RuntimeError(
                f"the source and destination dtypes must match, but got {value._array.dtype} for "
                f"{input._array.dtype}"
            )
        while value.shape[:1] == (1,):  # type: ignore[attr-defined]
            value = value.squeeze(0)  # type: ignore[attr-defined]
    elif isinstance(value := operand(value), np.ndarray):
        raise TypeError("cannot assign a NumPy array to a tensor: wrap it in torch.from_numpy(...)")
    assign(_narrowed(input, basic), advanced or (...,), value)


def assign(target: Tensor, key: Key, value: Any) -> Tensor:
    """target[key] = value, for a NumPy key."""
    recorded = is_recorded(target, value)
    source = value._array if isinstance(value, Tracked) else number_as(value, target._array.dtype)
    if key[0] is not ...:
        places = np.broadcast_to(False, target._array.shape)[key].shape
    else:
        places = target._array.shape
    if source.ndim > len(places) or any(
        size not in (1, place)
        for size, place in zip(source.shape[::-1], places[::-1], strict=False)
    ):
        raise RuntimeError(
            f"a value of shape {source.shape} does not broadcast to the {places} places that it "
            "is to fill"
        )
    if recorded:
        return overwrite(target, labelled(ops.Assign.apply(target, value, key), "CopySlices"))
    quietly(target._array.__setitem__, key, source)
    target._memory.version += 1
    return target


def number_as(number: Any, dtype: np.dtype[Any]) -> Array:
    """A 0-d array. A number that an integer dtype cannot hold is refused."""
    number = operand(number)
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        if not (limits.min or -limits.max) <= number <= limits.max:
            raise RuntimeError(f"{number} cannot be converted to {dtype} without overflow")
    return quietly(np.asarray(number).astype, dtype)


getitem = renamed("index", _getitem, "x[index]")
setitem = renamed("index assignment", _setitem, "x[index] = value")
