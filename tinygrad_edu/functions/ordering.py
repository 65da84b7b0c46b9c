"""Functions that rank elements. Each finds indices with NumPy, then gathers the values."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..autograd import Array
from ..autograd.tracked import Tracked, wrap
from .calling import api, labelled, to_axis
from .reductions import amax, amin, nonempty_axes

if TYPE_CHECKING:
    from .._tensor import Tensor


class Picked(NamedTuple):
    """Elements, and where they were found."""

    values: Tensor
    indices: Tensor

    def __repr__(self) -> str:
        fields = f"values={self.values!r},\nindices={self.indices!r}"
        return f"torch.return_types.{type(self).__name__}(\n{fields})"


_KINDS = {name: type(name, (Picked,), {}) for name in ("max", "min", "median", "sort", "topk")}


def _picked(
    name: str, x: Tensor, dim: int, find: Callable[[Array, int], Array], keepdim: bool = True
) -> Picked:
    axis, squeeze = to_axis(dim, x.ndim), not (keepdim and x.ndim)
    x = x if x.ndim else x.reshape(1)
    indices = wrap(np.ascontiguousarray(find(x._array, axis), np.int64))
    values = x.gather(axis, indices)
    if squeeze:
        values, indices = values.squeeze(axis).clone(), indices.squeeze(axis)
    return _KINDS[name](labelled(values, f"{name.title()}Backward0"), indices)


def _place(find: Callable[..., Any], x: Tensor, dim: int | None, keepdim: bool) -> Tensor:
    axes = nonempty_axes(x, dim)
    if x._array.dtype.kind == "b":
        raise RuntimeError("this is not defined for bools: convert the tensor with .int()")
    return wrap(
        np.array(
            find(x._array, axes[0] if axes and dim is not None else None, keepdims=keepdim),
            np.int64,
            order="C",
        )
    )


@api
def argmax(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
    """The index of the first largest element along `dim`, or in the flattened tensor."""
    return _place(np.argmax, input, dim, keepdim)


@api
def argmin(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
    """The index of the first smallest element along `dim`, or in the flattened tensor."""
    return _place(np.argmin, input, dim, keepdim)


def _extreme(name: str, x: Tensor, dim: Any, keepdim: bool) -> Any:
    if dim is None:
        return labelled((amax if name == "max" else amin)(x), f"{name.title()}Backward1")
    if isinstance(dim, Tracked):
        return getattr(x, f"{name}imum")(dim)
    nonempty_axes(x, dim)
    return _picked(
        name, x, dim, lambda array, axis: getattr(array, f"arg{name}")(axis, keepdims=True), keepdim
    )


@api
def max(
    input: Tensor, dim: int | Tensor | None = None, keepdim: bool = False, *, other: Any = None
) -> Any:
    """The largest element; (values, indices) along `dim`; or, given a tensor, `maximum`."""
    return _extreme("max", input, dim if other is None else other, keepdim)


@api
def min(
    input: Tensor, dim: int | Tensor | None = None, keepdim: bool = False, *, other: Any = None
) -> Any:
    """The smallest element; (values, indices) along `dim`; or, given a tensor, `minimum`."""
    return _extreme("min", input, dim if other is None else other, keepdim)


def _order(x: Array, axis: int, descending: bool) -> Array:
    """A stable argsort, with NaN as the largest."""
    if not descending:
        return x.argsort(axis, kind="stable")
    return x.shape[axis] - 1 - np.flip(np.flip(x, axis).argsort(axis, kind="stable"), axis)


@api
def sort(input: Tensor, dim: int = -1, descending: bool = False, *, stable: bool = False) -> Picked:
    """(values, indices) in order along `dim`. Equal elements always keep their order."""
    return _picked("sort", input, dim, lambda x, axis: _order(x, axis, descending))


@api
def argsort(
    input: Tensor, dim: int = -1, descending: bool = False, *, stable: bool = False
) -> Tensor:
    """The indices of `sort`."""
    return sort(input.detach(), dim, descending).indices


@api
def topk(input: Tensor, k: int, dim: int = -1, largest: bool = True, sorted: bool = True) -> Picked:
    """(values, indices) of the k largest along `dim`, in order.

    Of equals, the first comes first.
    """
    length = input.shape[to_axis(dim, input.ndim)] if input.ndim else 1
    if not 0 <= k <= length:
        raise RuntimeError(
            f"selected index k out of range: k={k}, but dimension {dim} has {length} elements"
        )
    return _picked(
        "topk", input, dim, lambda x, axis: _order(x, axis, largest).take(range(k), axis)
    )


def _middle(x: Array, axis: int) -> Array:
    middle = _order(x, axis, False).take([(x.shape[axis] - 1) // 2], axis)
    return np.where(
        np.isnan(x).any(axis, keepdims=True), np.isnan(x).argmax(axis, keepdims=True), middle
    )


@api
def median(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Any:
    """The lower middle element; along `dim`, (values, indices)."""
    nonempty_axes(input, dim)
    if dim is not None:
        return _picked("median", input, dim, _middle, keepdim)
    value = _picked("median", input.detach().reshape(-1), 0, _middle, False).values
    return amax(input[(input == value) | (input != input)])  # equal elements share the gradient


@api
def unique(
    input: Tensor,
    sorted: bool = True,
    return_inverse: bool = False,
    return_counts: bool = False,
    dim: int | None = None,
) -> Any:
    """The distinct elements, or slices along `dim`, in order; if asked, places and counts."""
    if input.requires_grad:
        raise RuntimeError("this has no gradient: detach() the tensor first")
    values, inverse, counts = np.unique(input._array, False, True, True, dim, equal_nan=False)
    results = [
        values,
        *[inverse.reshape(input.shape if dim is None else -1)] * return_inverse,
        *[counts] * return_counts,
    ]
    tensors = tuple(wrap(np.array(array, order="C")) for array in results)
    return tensors if len(tensors) > 1 else tensors[0]


@api
def bincount(input: Tensor, weights: Tensor | None = None, minlength: int = 0) -> Tensor:
    """How often each of 0, 1, 2, ... occurs, or the sum of its `weights`."""
    if input.ndim != 1 or input._array.dtype.kind not in "iu" or (input._array < 0).any():
        raise RuntimeError("only a 1-d tensor of integers from 0 up can be counted")
    counts = wrap(np.bincount(input._array, minlength=minlength).astype(np.int64))
    if weights is None:
        return counts
    weights = weights if weights.is_floating_point() else weights.double()
    return weights.new_zeros(len(counts)).index_add(0, input.long(), weights)
