"""Functions that read or write at computed places. Each builds a key for the index ops."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import ops
from ..autograd import Array
from ..autograd.tracked import Tracked, wrap
from ..ops.index import Key
from .calling import api, labelled, to_axis
from .shapes import along, broadcast_tensors

if TYPE_CHECKING:
    from .._tensor import Tensor


def checked_indices(index: Tensor, size: int, error: type[Exception] = IndexError) -> Array:
    """A copy of `index`, which must hold integers in range(size)."""
    array = index._array
    if array.dtype not in (np.int64, np.int32) and array.size:
        raise RuntimeError(
            f"indices must be int64, but got {array.dtype}: convert them with .long()"
        )
    if array.size and (array.min() < 0 or array.max() >= size):
        bad = array.min() if array.min() < 0 else array.max()
        raise error(f"index {bad} is out of range: it must be from 0 to {size - 1}")
    return array.astype(np.int64)


def _key(x: Tensor, dim: int, index: Tensor) -> Key:
    """The key that reads x at each element's own position, except along `dim`."""
    axis = to_axis(dim, x.ndim)
    if x.ndim == 1 and not index.ndim:
        return checked_indices(index, len(x), RuntimeError), ...
    if (
        x.ndim != index.ndim
        or not x.ndim
        or any(index.shape[i] > x.shape[i] for i in range(x.ndim) if i != axis)
    ):
        raise RuntimeError(
            f"an index of shape {tuple(index.shape)} must have as many dimensions as the input of "
            f"shape {tuple(x.shape)}, and be no larger except in dimension {dim}. See unsqueeze()"
        )
    key = list(np.indices(index.shape, sparse=True))
    key[axis] = checked_indices(index, x.shape[axis], RuntimeError)
    return tuple(key)


@api
def gather(input: Tensor, dim: int, index: Tensor) -> Tensor:
    """For dim=1, y[i, j] = input[i, index[i, j]]."""
    return labelled(ops.Index.apply(input, _key(input, dim, index)), "GatherBackward0")


def _source(x: Tensor, index: Tensor, src: Any) -> Any:
    if not isinstance(src, Tracked):
        return x.new_full((), src)
    if src._array.dtype != x._array.dtype:
        raise RuntimeError(
            f"`src` must have the input's dtype {x._array.dtype}, but has {src._array.dtype}"
        )
    if src._array.ndim != index.ndim or any(np.less(src._array.shape, index.shape)):
        raise RuntimeError(
            f"`src` of shape {src._array.shape} must be as large as the index of shape "
            f"{tuple(index.shape)}"
        )
    return ops.Slice.apply(src, (*map(slice, index.shape), ...))


@api
def scatter(
    input: Tensor, dim: int, index: Tensor, src: Any = None, *, value: Any = None
) -> Tensor:
    """A copy of input in which, for dim=1, y[i, index[i, j]] = src[i, j]."""
    key = _key(input, dim, index)
    return labelled(
        ops.Assign.apply(input, _source(input, index, value if src is None else src), key),
        "ScatterBackward0",
    )


@api
def scatter_add(input: Tensor, dim: int, index: Tensor, src: Tensor) -> Tensor:
    """As `scatter`, but adding."""
    key = _key(input, dim, index)
    return input + ops.IndexAdd.apply(_source(input, index, src), key, input._array.shape)


def _slices_key(x: Tensor, dim: int, index: Tensor) -> Key:
    if index.ndim > 1:
        raise IndexError(f"the index must be a vector, but has shape {tuple(index.shape)}")
    before, size = along(x, dim)
    return *before, checked_indices(index, size).reshape(-1)


@api
def index_select(input: Tensor, dim: int, index: Tensor) -> Tensor:
    """The slices along `dim` that `index` lists."""
    return labelled(ops.Index.apply(input, _slices_key(input, dim, index)), "IndexSelectBackward0")


@api
def index_add(
    input: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: float = 1
) -> Tensor:
    """A copy of input with the slices of `source` added at the places that `index` lists."""
    key, shape = _slices_key(input, dim, index), list(input.shape)
    shape[dim] = index.numel()
    if list(source.shape) != shape or source.dtype != input.dtype:
        raise RuntimeError(
            f"`source` must be {input.dtype} of shape {tuple(shape)}, but is {source.dtype} of "
            f"shape {tuple(source.shape)}"
        )
    return input.add(ops.IndexAdd.apply(source, key, input._array.shape), alpha=alpha)


@api
def put(input: Tensor, index: Tensor, source: Tensor) -> Tensor:
    """A copy of input with `source` at the places `index` of its flattened form."""
    key = (checked_indices(index, input.numel()),)
    flat = ops.Reshape.apply(input.clone(), (input.numel(),))
    return ops.Assign.apply(flat, source.reshape(index.shape), key).reshape(input.shape).clone()


@api
def masked_select(input: Tensor, mask: Tensor) -> Tensor:
    """The elements where `mask` is true, as a vector."""
    if mask._array.dtype.kind != "b":
        raise RuntimeError(f"the mask must be a bool tensor, but is {mask.dtype}")
    x, mask = broadcast_tensors(input, mask)
    return x[mask]


@api
def nonzero(input: Tensor, *, as_tuple: bool = False) -> Any:
    """The index of each nonzero element: as the rows of a matrix, or as one vector a dimension."""
    places = wrap(
        np.array(
            np.argwhere(np.atleast_1d(input._array) if as_tuple else input._array),
            np.int64,
            order="C",
        )
    )
    return places.unbind(1) if as_tuple else places


@api
def repeat_interleave(input: Tensor, repeats: int | Tensor, dim: int | None = None) -> Tensor:
    """Repeat each slice along `dim`, or each element, before going on to the next."""
    x, dim = (input.reshape(-1), 0) if dim is None else (input, dim)
    counts = repeats._array if isinstance(repeats, Tracked) else repeats
    return index_select(x, dim, wrap(np.arange(x.size(dim), dtype=np.int64).repeat(counts)))


def _triangle(keep: Callable[[Array, int], Array], x: Tensor, diagonal: int) -> Tensor:
    if x.ndim < 2:
        raise RuntimeError(f"expected at least 2 dimensions, but got shape {tuple(x.shape)}")
    return ops.Where.apply(keep(np.ones(x.shape[-2:], bool), diagonal), x, x.new_zeros(()))


@api
def tril(input: Tensor, diagonal: int = 0) -> Tensor:
    """The lower triangle, with zeros above it."""
    return labelled(_triangle(np.tril, input, diagonal), "TrilBackward0")


@api
def triu(input: Tensor, diagonal: int = 0) -> Tensor:
    """The upper triangle, with zeros below it."""
    return labelled(_triangle(np.triu, input, diagonal), "TriuBackward0")


@api
def diag(input: Tensor, diagonal: int = 0) -> Tensor:
    """A matrix's diagonal, or the matrix that has a vector on its diagonal."""
    if input.ndim not in (1, 2):
        raise RuntimeError(f"expected a vector or a matrix, but got shape {tuple(input.shape)}")
    shape = input._array.shape if input.ndim == 2 else (len(input) + abs(diagonal),) * 2
    steps = np.arange(min(shape[0] + min(diagonal, 0), shape[1] - max(diagonal, 0)))
    key = steps - min(diagonal, 0), steps + max(diagonal, 0)
    return ops.Index.apply(input, key) if input.ndim == 2 else ops.IndexAdd.apply(input, key, shape)


@api
def trace(input: Tensor) -> Tensor:
    """The sum of a matrix's diagonal."""
    if input.ndim != 2:
        raise RuntimeError(f"expected a matrix, but got shape {tuple(input.shape)}")
    return diag(input).sum()


@api
def argwhere(input: Tensor) -> Tensor:
    """As `nonzero`."""
    return nonzero(input)


@api
def diff(input: Tensor, n: int = 1, dim: int = -1) -> Tensor:
    """Each element minus the one before it along `dim`, n times over."""
    before, _ = along(input, dim)
    if n < 0:
        raise RuntimeError(f"the order must not be negative, but got {n}")
    for _ in range(n):
        input = input[(*before, slice(1, None))] - input[(*before, slice(-1))]
    return input if n else input.clone()
