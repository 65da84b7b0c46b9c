"""Bring an elementwise op's operands to one dtype, and check that their shapes broadcast."""

import functools
from typing import Any

import numpy as np

from .._dtypes import from_numpy, get_default_dtype, result_type
from .._errors import quietly

Shape = tuple[int, ...]


@functools.lru_cache(1024)
def broadcast_shape(*shapes: Shape) -> Shape:
    try:
        return np.broadcast_shapes(*shapes)
    except ValueError:
        raise RuntimeError(
            f"shapes {' and '.join(map(str, shapes))} do not broadcast: counted from the right, the "
            "size of each dimension must match or be 1. Use unsqueeze() or reshape() to line them up"
        ) from None


def operand(x: Any) -> Any:
    """An array of a supported dtype, or a Python number."""
    if isinstance(x, np.generic):
        x = x.item()  # a NumPy scalar must not widen the result
    if isinstance(x, np.ndarray):
        from_numpy(x.dtype)
    elif not isinstance(x, int | float):
        raise TypeError(f"expected a tensor or a number, but got {type(x).__name__}: wrap it in torch.tensor(...)")
    return x


def _cast(operands: list[Any], dtype: np.dtype[Any]) -> list[Any]:
    return [np.asarray(x).astype(dtype, copy=False) for x in operands]


def promote(*operands: Any, at_least_float: bool = False) -> Any:
    """The operands in the dtype of their result."""
    first = operands[0]
    if type(first) is np.ndarray and first.dtype.kind == "f":  # the usual case, kept quick
        for x in operands:
            if type(x) is np.ndarray and x.dtype is first.dtype:
                if x.shape != first.shape:
                    broadcast_shape(first.shape, x.shape)
            elif type(x) is not float and type(x) is not int:
                break
        else:
            if len(operands) < 3:
                return operands
    values = [operand(x) for x in operands]
    broadcast_shape(*(x.shape for x in values if isinstance(x, np.ndarray)))
    dtype = result_type(*values)
    if at_least_float and dtype.kind != "f":
        dtype = get_default_dtype().numpy
    return quietly(_cast, values, dtype)


def to_float(*operands: Any) -> Any:
    """As `promote`, but integers become floats."""
    return promote(*operands, at_least_float=True)


def not_bool(*operands: Any) -> Any:
    """As `promote`, for arithmetic that has no meaning on truth values."""
    for x in operands:
        if type(x) is bool or (type(x) is np.ndarray and x.dtype.kind == "b"):
            raise RuntimeError("this is not defined for bools. Use ~ or ^ on a mask, or convert it with .float()")
    return promote(*operands)


def floats(*args: Any) -> Any:
    """For layers and losses, which convert nothing: the arrays must be floats of one dtype."""
    dtype = args[0].dtype
    if dtype.kind != "f":
        raise RuntimeError(f"expected a floating-point tensor, but got {dtype}: convert it with .float()")
    for x in args:
        if type(x) is np.ndarray and x.dtype != dtype:
            raise RuntimeError(
                f"the tensors must have the same dtype, but got {dtype} and {x.dtype}. Convert one with "
                ".float() or .double(); NumPy's arrays are float64 unless told otherwise"
            )
    return args
