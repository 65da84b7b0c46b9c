"""PyTorch's dtypes, and its rules for the dtype of a result."""

from typing import Any

import numpy as np

NumpyDtype = np.dtype[Any]


class dtype:
    """The type of a tensor's elements."""

    def __init__(self, name: str, legacy_name: str) -> None:
        self.numpy = np.dtype(name)
        self.itemsize = self.numpy.itemsize
        self.is_floating_point = self.numpy.kind == "f"
        self.is_complex = False
        self.tensor_name = f"torch.{legacy_name}Tensor"
        BY_NUMPY[self.numpy] = self

    def __repr__(self) -> str:
        return f"torch.{self.numpy.name}"

    def __reduce__(self) -> tuple[Any, ...]:
        return from_numpy, (self.numpy.name,)


BY_NUMPY: dict[NumpyDtype, dtype] = {}

float32, float64 = dtype("float32", "Float"), dtype("float64", "Double")
int8, int16, uint8 = dtype("int8", "Char"), dtype("int16", "Short"), dtype("uint8", "Byte")
int32, int64 = dtype("int32", "Int"), dtype("int64", "Long")
bool_ = dtype("bool", "Bool")

_default = float32


def get_default_dtype() -> dtype:
    """The dtype that Python floats become."""
    return _default


def set_default_dtype(d: dtype) -> None:
    """Make Python floats, and new layers, float32 or float64."""
    global _default
    if d not in (float32, float64):
        raise TypeError(f"set_default_dtype takes torch.float32 or torch.float64, not {d!r}")
    _default = d


def from_numpy(kind: Any) -> dtype:
    if (found := BY_NUMPY.get(np.dtype(kind))) is None:
        raise TypeError(
            f"cannot make a tensor of NumPy dtype {kind}. The supported ones are "
            f"{', '.join(map(str, BY_NUMPY))}: convert the data with .astype(...) first"
        )
    return found


def to_numpy(kind: dtype | type | None, otherwise: NumpyDtype | None = None) -> NumpyDtype:
    """The NumPy dtype for a `dtype=` argument. None means `otherwise`, or the default dtype."""
    if kind is None:
        return _default.numpy if otherwise is None else otherwise
    found = {float: float64, int: int64, bool: bool_}.get(kind) if isinstance(kind, type) else kind
    if not isinstance(found, dtype):
        raise TypeError(f"dtype must be one of tinygrad_edu's, such as torch.float32, not {kind!r}")
    return found.numpy


def category(kind: NumpyDtype) -> int:
    """0 for bool, 1 for integers, 2 for floats."""
    return {"b": 0, "f": 2}.get(kind.kind, 1)


def of_number(number: Any) -> NumpyDtype:
    if isinstance(number, bool | int):
        return bool_.numpy if isinstance(number, bool) else int64.numpy
    return _default.numpy


def result_type(*operands: Any) -> NumpyDtype:
    """The highest category wins.

    Within it, arrays count before 0-d arrays, and those before numbers.
    """
    ranked = [
        (x.dtype, 2 if x.ndim else 1) if isinstance(x, np.ndarray) else (of_number(x), 0)
        for x in operands
    ]
    best = max((category(kind), rank) for kind, rank in ranked)
    return np.result_type(*(kind for kind, rank in ranked if (category(kind), rank) == best))
