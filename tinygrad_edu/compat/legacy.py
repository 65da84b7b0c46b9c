"""Older spellings, and small corners of PyTorch's API."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any

import numpy as np

from .. import _dtypes
from .._device import check_device
from .._tensor import Tensor, legacy_array
from ..autograd.tracked import wrap
from ..functions.calling import Dims, api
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


FloatTensor, DoubleTensor, BoolTensor = (
    _typed(_dtypes.float32),
    _typed(_dtypes.float64),
    _typed(_dtypes.bool_),
)
LongTensor, IntTensor, ByteTensor = (
    _typed(_dtypes.int64),
    _typed(_dtypes.int32),
    _typed(_dtypes.uint8),
)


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


@api
def vector_norm(x: Tensor, ord: float = 2, dim: Dims = None, keepdim: bool = False) -> Tensor:
    """As `torch.norm`."""
    return x.norm(ord, dim, keepdim)


@api
def norm(input: Tensor, ord: Any = None, dim: Dims = None, keepdim: bool = False) -> Tensor:
    """A vector's norm, or a matrix's Frobenius norm."""
    if ord not in (None, "fro") and (input.ndim if dim is None else np.size(dim)) != 1:
        raise NotImplementedError(f"tinygrad_edu does not have the matrix norm ord={ord!r}")
    return input.norm(ord, dim, keepdim)


linalg = namespace("linalg", norm=norm, vector_norm=vector_norm, matmul=Tensor.matmul)
