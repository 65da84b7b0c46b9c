"""Functions that join tensors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import ops
from ..autograd.tracked import Tracked
from .calling import api, labelled, to_axis, to_ints

if TYPE_CHECKING:
    from .._tensor import Tensor


def _checked(tensors: Any) -> list[Tensor]:
    """The tensors, in their common dtype."""
    if not isinstance(tensors, list | tuple) or not all(isinstance(x, Tracked) for x in tensors):
        raise TypeError("expected a list or a tuple of tensors, as in torch.cat([a, b])")
    if not tensors:
        raise ValueError("expected a non-empty list of tensors")
    dtypes = {x._array.dtype for x in tensors}
    if len(dtypes) == 1:
        return list(tensors)
    dtype = np.result_type(*([each for each in dtypes if each.kind == "f"] or dtypes))
    return [x._cast(dtype) for x in tensors]


@api
def cat(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    """Join tensors along a dimension that they already have."""
    xs = _checked(tensors)
    if not all(x.ndim for x in xs):
        raise RuntimeError("a zero-dimensional tensor cannot be concatenated: use torch.stack")
    model = next((x._array.shape for x in xs if x._array.shape != (0,)), (0,))
    axis = 0 if model == (0,) else to_axis(dim, len(model))
    # tensor([]) fits anything, so that a result can be grown from it.
    xs = [
        x.reshape(*model[:axis], 0, *model[axis + 1 :]) if x._array.shape == (0,) else x for x in xs
    ]
    shapes = [x._array.shape for x in xs]
    for i, shape in enumerate(shapes):
        if (
            len(shape) != len(shapes[0])
            or shape[:axis] + shape[axis + 1 :] != shapes[0][:axis] + shapes[0][axis + 1 :]
        ):
            raise RuntimeError(
                f"Sizes of tensors must match except in dimension {axis}, but the first has shape "
                f"{shapes[0]} and number {i} has {shape}"
            )
    return ops.Cat.apply(axis, tuple(shape[axis] for shape in shapes), *xs)


@api
def stack(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    """Join tensors of one shape along a new dimension."""
    xs = _checked(tensors)
    shape, axis = xs[0]._array.shape, to_axis(dim, xs[0].ndim + 1)
    for i, x in enumerate(xs):
        if x._array.shape != shape:
            raise RuntimeError(
                f"each tensor must be of equal size, but the first has shape {shape} and number "
                f"{i} has {x._array.shape}"
            )
    return ops.Stack.apply(axis, *xs)


@api
def vstack(tensors: Sequence[Tensor]) -> Tensor:
    """Join tensors as rows."""
    return cat([x if x.ndim > 1 else x.reshape(1, -1) for x in _checked(tensors)])


@api
def hstack(tensors: Sequence[Tensor]) -> Tensor:
    """Join vectors end to end, and other tensors side by side."""
    xs = [x if x.ndim else x.reshape(1) for x in _checked(tensors)]
    return cat(xs, int(xs[0].ndim > 1))


@api
def column_stack(tensors: Sequence[Tensor]) -> Tensor:
    """Join tensors as columns."""
    return cat([x if x.ndim > 1 else x.reshape(-1, 1) for x in _checked(tensors)], 1)


@api
def roll(input: Tensor, shifts: Any, dims: Any = None) -> Tensor:
    """Shift along `dims`, with what falls off one end coming back at the other."""
    if dims is None:
        return roll(input.reshape(-1), shifts, 0).reshape(input.shape)
    for shift, dim in zip(to_ints((shifts,)), to_ints((dims,)), strict=True):
        size = input.size(dim)
        cut = -shift % size if size else 0
        input = cat([input.narrow(dim, cut, size - cut), input.narrow(dim, 0, cut)], dim)
    return labelled(input, "RollBackward0")
