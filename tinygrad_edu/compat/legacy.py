"""Older spellings, and small corners of PyTorch's API."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any

import numpy as np

from .. import _dtypes
from .._device import check_device
from .._tensor import Tensor, legacy_array
from ..autograd.tracked import wrap
from ..functions import linalg as matrices
from .hardware import namespace


class _TensorType(type):
    """torch.FloatTensor and its kin: a constructor, and a type for isinstance and `Tensor.type`."""

    dtype: _dtypes.dtype

    def __call__(cls, *args: Any, device: Any = None) -> Any:
        check_device(device)
        return wrap(legacy_array(args, cls.dtype))

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, Tensor) and instance.dtype is cls.dtype


def _typed(dtype: _dtypes.dtype) -> Any:
    return _TensorType(
        dtype.tensor_name.removeprefix("torch."), (), {"dtype": dtype, "__module__": "torch"}
    )


FloatTensor = _typed(_dtypes.float32)
DoubleTensor = _typed(_dtypes.float64)
BoolTensor = _typed(_dtypes.bool_)
LongTensor = _typed(_dtypes.int64)
IntTensor = _typed(_dtypes.int32)
ByteTensor = _typed(_dtypes.uint8)


def finfo(type: _dtypes.dtype | None = None) -> Any:
    """The limits of a floating-point dtype."""
    info = np.finfo(_dtypes.to_numpy(type))
    return SimpleNamespace(
        bits=info.bits,
        **{name: float(getattr(info, name)) for name in ("eps", "max", "min", "tiny")},
    )


def iinfo(type: _dtypes.dtype) -> Any:
    """The limits of an integer dtype."""
    return np.iinfo(_dtypes.to_numpy(type))


linalg = namespace(
    "linalg",
    det=matrices.det,
    inv=matrices.inverse,
    matmul=Tensor.matmul,
    norm=matrices.norm,
    solve=matrices.solve,
    vector_norm=matrices.vector_norm,
)


def _assert_close(
    actual: Any, expected: Any, *, rtol: Any = None, atol: Any = None, equal_nan: bool = False
) -> None:
    """Raise unless two tensors agree in shape and dtype, and in value up to rounding."""
    if not (isinstance(actual, Tensor) and isinstance(expected, Tensor)):
        raise TypeError("tinygrad_edu's assert_close compares only two tensors")
    if (rtol is None) != (atol is None):
        raise ValueError("rtol and atol must both be given, or neither")
    a, b = actual.numpy(force=True), expected.numpy(force=True)
    if rtol is None:
        rtol, atol = {"float32": (1.3e-6, 1e-5), "float64": (1e-7, 1e-7)}.get(a.dtype.name, (0, 0))
    np.testing.assert_allclose(a, b, rtol, atol, equal_nan, strict=True)


testing = namespace("testing", assert_close=_assert_close)
