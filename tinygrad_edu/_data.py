"""Turn what users pass into arrays: their data, and the sizes and options of a new tensor."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _dtypes
from ._errors import quietly
from .autograd import Array
from .autograd.tracked import Tracked
from .functions.calling import Shape, to_ints


class Size(tuple[int, ...]):
    """A tensor's shape."""

    __slots__ = ()

    def numel(self) -> int:
        return int(np.prod(self, dtype=np.int64))

    def __getitem__(self, index: Any) -> Any:
        item = super().__getitem__(index)
        return Size(item) if type(index) is slice else item

    def __add__(self, other: Any) -> "Size":
        return Size(super().__add__(other))

    def __repr__(self) -> str:
        return f"torch.Size({list(self)})"


def to_shape(sizes: Sequence[Any], keyword: Any = None) -> Shape:
    shape = to_ints(sizes, keyword)
    if min(shape, default=0) < 0:
        raise RuntimeError(f"a shape cannot have a negative size, but got {shape}")
    return shape


def _plain(data: Any, dtypes: set[np.dtype[Any]]) -> Any:
    """`data` with its tensors as numbers or arrays.

    Adds the dtype of everything met to `dtypes`.
    """
    if isinstance(data, Tracked):
        data = data._array.reshape(()) if data._array.size == 1 else data._array
    if isinstance(data, np.ndarray | np.generic):
        dtypes.add(data.dtype)
    elif isinstance(data, int | float):
        dtypes.add(_dtypes.of_number(data))
    elif isinstance(data, str | bytes | dict) or not (
        hasattr(data, "__len__") and hasattr(data, "__getitem__")
    ):
        raise TypeError(
            f"cannot make a tensor from {type(data).__name__}: expected numbers, or lists or "
            "arrays of them"
        )
    elif (kinds := set(map(type, data))) <= {bool, int, float}:
        dtypes.update(_dtypes.of_number(kind()) for kind in kinds)
    else:
        return [_plain(item, dtypes) for item in data]
    return data


def to_array(data: Any, dtype: _dtypes.dtype | None) -> Array:
    """A copy of `data`. Python floats take the default dtype; NumPy's numbers keep theirs."""
    if isinstance(data, Tracked):
        data = np.asarray(data._array, order="C" if data._disguised else "K")
    if (
        not isinstance(data, np.ndarray)
        and hasattr(data, "__array__")
        and not isinstance(data, np.generic)
    ):
        data = np.asarray(data)
    found: set[np.dtype[Any]] = set()
    data = _plain(data, found)
    if any(kind.kind not in "biuf" for kind in found):
        raise TypeError(
            f"cannot make a tensor from NumPy dtype {found.pop()}: convert it with "
            ".astype(np.float32)"
        )
    if found:
        inferred = np.result_type(*([kind for kind in found if kind.kind == "f"] or found))
    else:
        inferred = None
    target = _dtypes.from_numpy(_dtypes.to_numpy(dtype, inferred).newbyteorder("=")).numpy
    try:
        return quietly(np.array, data, target)
    except OverflowError as error:
        raise RuntimeError(
            f"a value cannot be converted to {target} without overflow: {error}"
        ) from None
    except ValueError as error:
        raise ValueError(
            f"cannot make a tensor: the rows must all have one length, and hold numbers ({error})"
        ) from None
