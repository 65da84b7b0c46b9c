"""Bring an elementwise op's operands to one dtype, and check that their shapes broadcast."""

import functools
from typing import Any

import numpy as np
from numpy import ndarray

from .._dtypes import from_numpy, get_default_dtype, result_type
from .._errors import quietly

Shape = tuple[int, ...]

_FLOATS = {np.dtype(np.float32), np.dtype(np.float64)}


@functools.lru_cache(1024)
def broadcast_shape(*shapes: Shape) -> Shape:
    try:
        return np.broadcast_shapes(*shapes)
    except ValueError:
        raise RuntimeError(
            f"shapes {' and '.join(map(str, shapes))} do not broadcast: counted from the right, "
            "the size of each dimension must match or be 1. Use unsqueeze() or reshape() to line "
            "them up"
        ) from None


def operand(x: Any) -> Any:
    """An array of a supported dtype, or a Python number."""
    if isinstance(x, np.generic):
        x = x.item()  # a NumPy scalar must not widen the result
    if isinstance(x, np.ndarray):
        from_numpy(x.dtype)
    elif not isinstance(x, int | float):
        raise TypeError(
            f"expected a tensor or a number, but got {type(x).__name__}: wrap it in "
            "torch.tensor(...)"
        )
    return x


def _cast(operands: list[Any], dtype: np.dtype[Any]) -> list[Any]:
    return [np.asarray(x).astype(dtype, copy=False) for x in operands]


def promote(*operands: Any) -> Any:
    """The operands in the dtype of their result."""
    a, b = operands[0], operands[-1]
    # The usual cases, kept quick.
    if type(a) is ndarray and (dtype := a.dtype) in _FLOATS and len(operands) < 3:
        if type(b) is float or type(b) is int or b is a:
            return operands
        if type(b) is ndarray and b.dtype is dtype:
            if a.shape != b.shape:
                broadcast_shape(a.shape, b.shape)
            return operands
    elif (
        type(a) in (float, int) and type(b) is ndarray and b.dtype in _FLOATS and len(operands) < 3
    ):
        return quietly(np.array, a, b.dtype), b
    return _promote(operands, False)


def _promote(operands: tuple[Any, ...], at_least_float: bool) -> Any:
    values = [operand(x) for x in operands]
    broadcast_shape(*(x.shape for x in values if isinstance(x, np.ndarray)))
    dtype = result_type(*values)
    if at_least_float and dtype.kind != "f":
        dtype = get_default_dtype().numpy
    return quietly(_cast, values, dtype)


def to_float(*operands: Any) -> Any:
    """As `promote`, but integers become floats."""
    if type(operands[0]) is ndarray and operands[0].dtype.kind == "f":
        return operands if len(operands) == 1 else promote(*operands)
    if type(operands[-1]) is ndarray and operands[-1].dtype.kind == "f":
        return promote(*operands)
    return _promote(operands, True)


def not_bool(*operands: Any) -> Any:
    """As `promote`, for arithmetic that has no meaning on truth values."""
    for x in operands:
        if type(x) is bool or (type(x) is ndarray and x.dtype.kind == "b"):
            raise RuntimeError(
                "this is not defined for bools. Use ~ or ^ on a mask, or convert it with .float()"
            )
    return promote(*operands)


def floats(*args: Any) -> Any:
    """For layers and losses, which convert nothing: the arrays must be floats of one dtype."""
    dtype = args[0].dtype
    if dtype.kind != "f":
        raise RuntimeError(
            f"expected a floating-point tensor, but got {dtype}: convert it with .float()"
        )
    for x in args:
        if type(x) is ndarray and x.dtype != dtype:
            raise RuntimeError(
                f"the tensors must have the same dtype, but got {dtype} and {x.dtype}. Convert "
                "one with .float() or .double(); NumPy's arrays are float64 unless told otherwise"
            )
    return args
