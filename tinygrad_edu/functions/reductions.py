"""Functions that reduce over dimensions, or scan along one."""

from __future__ import annotations

import builtins
import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _dtypes, ops
from ..autograd.tracked import wrap
from ..ops.operands import floats
from .calling import Dims, Shape, api, labelled, to_axes, to_axis

if TYPE_CHECKING:
    from .._tensor import Tensor


def _for_summing(x: Tensor, dtype: _dtypes.dtype | None) -> Tensor:
    """Integers and bools add up as int64."""
    own = x._array.dtype
    return x._cast(_dtypes.to_numpy(dtype, own if own.kind == "f" else _dtypes.int64.numpy))


@api
def sum(
    input: Tensor, dim: Dims = None, keepdim: bool = False, *, dtype: _dtypes.dtype | None = None
) -> Tensor:
    """The sum over `dim`, or of everything."""
    x = _for_summing(input, dtype)
    result = ops.Sum.apply(x, to_axes(dim, x.ndim), keepdim)._cast(x._array.dtype)
    return result if dim is None else labelled(result, "SumBackward1")


@api
def mean(
    input: Tensor, dim: Dims = None, keepdim: bool = False, *, dtype: _dtypes.dtype | None = None
) -> Tensor:
    """The average over `dim`, or of everything."""
    x = input if dtype is None else input.to(dtype)
    floats(x._array)
    result = ops.Mean.apply(x, to_axes(dim, x.ndim), keepdim)
    return result if dim is None else labelled(result, "MeanBackward1")


def _deviations(
    x: Tensor, dim: Dims, unbiased: bool | None, correction: float | None
) -> tuple[Tensor, Shape, float]:
    """x - mean(x), the axes, and the degrees of freedom."""
    if isinstance(dim, bool):  # x.var(False)
        dim, unbiased = None, dim
    if correction is None:
        correction = 1 if unbiased is None else int(unbiased)
    axes = to_axes(dim, x.ndim)
    return (
        x - mean(x, axes, True),
        axes,
        builtins.max(math.prod(x.shape[axis] for axis in axes) - correction, 0),
    )


@api
def var(
    input: Tensor,
    dim: Dims = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> Tensor:
    """sum((x - mean(x))**2) / (n - correction), where the correction is 1 unless given."""
    deviations, axes, freedom = _deviations(input, dim, unbiased, correction)
    return labelled(sum(deviations * deviations, axes, keepdim) / freedom, "VarBackward0")


@api
def std(
    input: Tensor,
    dim: Dims = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> Tensor:
    """The square root of `var`."""
    return labelled(
        _root(var(input, dim, unbiased, keepdim, correction=correction), 2), "StdBackward0"
    )


@api
def var_mean(
    input: Tensor,
    dim: Dims = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> tuple[Tensor, Tensor]:
    """(var, mean)"""
    variance = var(input, dim, unbiased, keepdim, correction=correction)
    return variance, mean(input, None if isinstance(dim, bool) else dim, keepdim)


@api
def std_mean(input: Tensor, dim: Dims = None, *args: Any, **options: Any) -> tuple[Tensor, Tensor]:
    """(std, mean), with the arguments of `var_mean`."""
    variance, average = var_mean(input, dim, *args, **options)
    return _root(variance, 2), average


def _root(x: Tensor, degree: float) -> Tensor:
    """x ** (1 / degree), with a slope of 0 at 0 in place of an infinite one."""
    if not x.requires_grad:
        return x ** (1 / degree)
    zero = x == 0
    return ops.Where.apply(zero, 0.0, ops.Where.apply(zero, 1.0, x) ** (1 / degree))


@api
def norm(
    input: Tensor,
    p: float | str | None = "fro",
    dim: Dims = None,
    keepdim: bool = False,
    *,
    dtype: _dtypes.dtype | None = None,
) -> Tensor:
    """sum(|x|**p) ** (1 / p) over `dim`, or of everything. By default p = 2."""
    x = input if dtype is None else input.to(dtype)
    floats(x._array)
    if p == "fro" and isinstance(dim, Sequence) and len(dim) > 2:
        raise RuntimeError(f"the Frobenius norm is over at most 2 dimensions, not {dim}: pass p=2")
    if p in ("fro", None, 2):
        result = _root(sum(x * x, dim, keepdim), 2)
    elif isinstance(p, str) or p is None or (-math.inf < p < 0):
        raise NotImplementedError(f"tinygrad_edu does not have the norm p={p!r}")
    elif math.isinf(p):
        result = (amax if p > 0 else amin)(x.abs(), dim, keepdim)
    elif p == 0:
        result = sum(x != 0, dim, keepdim, dtype=x.dtype)
    else:
        result = _root(sum(_root(x.abs(), 1 / p), dim, keepdim), p)
    return labelled(result, "LinalgVectorNormBackward0")


def nonempty_axes(x: Tensor, dim: Dims) -> Shape:
    axes = to_axes(dim, x.ndim)
    if builtins.any(x.shape[axis] == 0 for axis in axes):
        kind = RuntimeError if dim is None else IndexError
        raise kind(
            f"there is no element to choose along an empty dimension of shape {tuple(x.shape)}"
        )
    return axes


@api
def amax(input: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
    """The largest over `dim`. Ties share the gradient."""
    return labelled(
        ops.Extreme.apply(input, nonempty_axes(input, dim), keepdim, True), "AmaxBackward0"
    )


@api
def amin(input: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
    """The smallest over `dim`. Ties share the gradient."""
    return labelled(
        ops.Extreme.apply(input, nonempty_axes(input, dim), keepdim, False), "AminBackward0"
    )


@api
def logsumexp(input: Tensor, dim: Dims, keepdim: bool = False) -> Tensor:
    """log(sum(exp(x))), without overflow."""
    x = input if input.is_floating_point() else input.to(_dtypes.get_default_dtype())
    return ops.Logsumexp.apply(x, to_axes(dim, x.ndim), keepdim)


def _plain(reduce: Callable[..., Any], x: Tensor, dim: Dims, keepdim: bool) -> Tensor:
    return wrap(np.array(reduce(x._array, to_axes(dim, x.ndim), keepdims=keepdim), order="C"))


def _truth(reduce: Callable[..., Any], x: Tensor, dim: Dims, keepdim: bool) -> Tensor:
    result = _plain(reduce, x, dim, keepdim)
    return result.byte() if x.dtype == _dtypes.uint8 else result


@api
def any(input: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
    """Whether some element is nonzero."""
    return _truth(np.any, input, dim, keepdim)


@api
def all(input: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
    """Whether every element is nonzero."""
    return _truth(np.all, input, dim, keepdim)


@api
def count_nonzero(input: Tensor, dim: Dims = None) -> Tensor:
    """How many elements are nonzero."""
    return sum(input != 0, dim)


@api
def cumsum(input: Tensor, dim: int, *, dtype: _dtypes.dtype | None = None) -> Tensor:
    """The running sums along `dim`."""
    x, axis = _for_summing(input, dtype), to_axis(dim, input.ndim)
    return ops.Cumsum.apply(x, axis) if x.ndim else x.clone()


@api
def cumprod(input: Tensor, dim: int, *, dtype: _dtypes.dtype | None = None) -> Tensor:
    """The running products along `dim`, by doubling spans: with no division, a zero is safe."""
    x = _for_summing(input, dtype)
    y = x.to(_dtypes.float64) if x.is_floating_point() else x
    length, span = x.shape[to_axis(dim, x.ndim)] if x.ndim else 1, 1
    while span < length:
        later = y.narrow(dim, span, length - span) * y.narrow(dim, 0, length - span)
        y = ops.Cat.apply(
            to_axis(dim, x.ndim), (span, length - span), y.narrow(dim, 0, span), later
        )
        span *= 2
    return y.to(x.dtype, copy=True)


@api
def prod(
    input: Tensor,
    dim: int | None = None,
    keepdim: bool = False,
    *,
    dtype: _dtypes.dtype | None = None,
) -> Tensor:
    """The product over `dim`, or of everything, half against half."""
    x = _for_summing(input, dtype)
    y = x.reshape(-1) if dim is None or not x.ndim else x.movedim(dim, 0)
    if not len(y):
        y = y.sum(0, True, dtype=x.dtype) + 1
    odd: Any = 1
    while len(y) > 1:
        half = len(y) // 2
        odd, y = y[-1] * odd if len(y) % 2 else odd, y[:half] * y[half : 2 * half]
    result = y[0] * odd
    return result.unsqueeze(dim) if keepdim and dim is not None and x.ndim else result


def _normalised(op: Any, x: Tensor, dim: int, dtype: _dtypes.dtype | None) -> Tensor:
    x = x if dtype is None else x.to(dtype)
    axes = to_axes((dim,), x.ndim)
    return op.apply(x, axes if x.numel() else ())


@api
def softmax(input: Tensor, dim: int, dtype: _dtypes.dtype | None = None) -> Tensor:
    """exp(x) / sum(exp(x)) along `dim`."""
    return _normalised(ops.Softmax, input, dim, dtype)


@api
def log_softmax(input: Tensor, dim: int, dtype: _dtypes.dtype | None = None) -> Tensor:
    """log(softmax(x)), without underflow."""
    return _normalised(ops.LogSoftmax, input, dim, dtype)
