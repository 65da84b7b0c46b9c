"""Functions that rearrange a tensor. Most return views."""

from __future__ import annotations

import functools
import itertools
import math
import operator
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from .. import ops
from ..autograd.bundle import Rejoining
from ..autograd.layout import settle
from ..autograd.mode import mode
from ..autograd.tracked import wrap
from ..ops.operands import broadcast_shape
from .calling import Dims, Shape, api, labelled, renamed, to_axes, to_axis, to_ints

if TYPE_CHECKING:
    from .._tensor import Tensor


@functools.lru_cache(1024)
def _resolve(shape: Shape, old: Shape) -> Shape:
    """`shape` with its -1 worked out."""
    count, known = math.prod(old), math.prod(size for size in shape if size != -1)
    if shape.count(-1) == 1 and known > 0:
        resolved = tuple(count // known if size == -1 else size for size in shape)
    else:
        resolved = shape
    if min(resolved, default=0) < 0 or math.prod(resolved) != count:
        raise RuntimeError(
            f"shape '{list(shape)}' is invalid for input of size {count} and shape {old}: the "
            "sizes must multiply to that, and one of them may be -1 to have it worked out"
        )
    return resolved


def _reshaped(x: Tensor, shape: Shape, label: str = "ViewBackward0") -> Tensor:
    return labelled(ops.Reshape.apply(x, shape), label)


@api
def reshape(input: Tensor, *sizes: Any, shape: Sequence[int] | None = None) -> Tensor:
    """The same elements in a new shape: a view if the strides allow one, and otherwise a copy."""
    return _reshaped(input, _resolve(to_ints(sizes, shape), input._array.shape))


@api
def view(input: Tensor, *sizes: Any, size: Sequence[int] | None = None) -> Tensor:
    """As `reshape`, but always a view."""
    shape = _resolve(to_ints(sizes, size), input._array.shape)
    try:
        settle(input).reshape(shape, copy=False)
    except ValueError:
        raise RuntimeError(
            "view size is not compatible with input tensor's size and stride "
            f"({input._array.shape} to {shape}), as after a transpose. Use .reshape(...) instead"
        ) from None
    return _reshaped(input, shape)


@api
def flatten(input: Tensor, start_dim: int = 0, end_dim: int = -1) -> Tensor:
    """Merge the dimensions from start_dim to end_dim into one."""
    shape = input._array.shape
    start = to_axis(start_dim, input.ndim)
    end = to_axis(end_dim, input.ndim)
    if start > end:
        raise RuntimeError(f"start_dim={start_dim} cannot come after end_dim={end_dim}")
    if start == end and shape:
        return input
    return _reshaped(input, (*shape[:start], math.prod(shape[start : end + 1]), *shape[end + 1 :]))


@api
def unflatten(input: Tensor, dim: int, sizes: Sequence[int]) -> Tensor:
    """Split one dimension into several."""
    shape, axis = input._array.shape, to_axis(dim, input.ndim)
    return _reshaped(
        input,
        (*shape[:axis], *_resolve(to_ints(sizes), shape[axis : axis + 1]), *shape[axis + 1 :]),
    )


@api
def squeeze(input: Tensor, dim: Dims = None, *more: int) -> Tensor:
    """Drop the dimensions of size 1, or only those among `dim`."""
    axes = () if dim in ((), []) else to_axes(to_ints((dim, *more)) if more else dim, input.ndim)
    shape = tuple(size for axis, size in enumerate(input.shape) if size != 1 or axis not in axes)
    return _reshaped(input, shape, f"SqueezeBackward{int(dim is not None)}")


@api
def unsqueeze(input: Tensor, dim: int) -> Tensor:
    """Insert a dimension of size 1."""
    shape, axis = input._array.shape, to_axis(dim, input.ndim + 1)
    return _reshaped(input, (*shape[:axis], 1, *shape[axis:]), "UnsqueezeBackward0")


@api
def permute(input: Tensor, *order: Any, dims: Sequence[int] | None = None) -> Tensor:
    """Put the dimensions in a new order."""
    axes = tuple(to_axis(dim, input.ndim) for dim in to_ints(order, dims))
    if sorted(axes) != list(range(input.ndim)):
        raise RuntimeError(f"{axes} must name each dimension of shape {input._array.shape} once")
    return ops.Permute.apply(input, axes)


@api
def transpose(input: Tensor, dim0: int, dim1: int) -> Tensor:
    """Swap two dimensions."""
    a, b = to_axis(dim0, input.ndim), to_axis(dim1, input.ndim)
    order = tuple({a: b, b: a}.get(axis, axis) for axis in range(input.ndim))
    return labelled(ops.Permute.apply(input, order), "TransposeBackward0")


@api
def t(input: Tensor) -> Tensor:
    """The transpose of a matrix."""
    if input.ndim > 2:
        raise RuntimeError(
            f"expected at most 2 dimensions, but got shape {input._array.shape}: use transpose(a, "
            "b)"
        )
    return labelled(transpose(input, 0, -1), "TBackward0")


@api
def movedim(input: Tensor, source: Any, destination: Any) -> Tensor:
    """Move dimensions to new places, keeping the others in order."""
    sources, places = (
        [to_axis(dim, input.ndim) for dim in to_ints((dims,))] for dims in (source, destination)
    )
    order = [axis for axis in range(input.ndim) if axis not in sources]
    for place, axis in sorted(zip(places, sources, strict=True)):
        order.insert(place, axis)
    return permute(input, order[: input.ndim] if not input.ndim else order)


@api
def expand(input: Tensor, *sizes: Any, size: Sequence[int] | None = None) -> Tensor:
    """Repeat dimensions of size 1, and add new ones in front, without copying. -1 keeps a size."""
    asked, old = to_ints(sizes, size), input._array.shape
    extra = len(asked) - len(old)
    shape = tuple(
        old[i - extra] if new == -1 and i >= extra >= 0 else new for i, new in enumerate(asked)
    )
    if (
        extra < 0
        or min(shape, default=0) < 0
        or any(was not in (1, new) for was, new in zip(old, shape[extra:], strict=True))
    ):
        raise RuntimeError(
            f"shape {old} cannot become {asked}: only dimensions of size 1 expand. See repeat()"
        )
    return ops.Expand.apply(input, shape)


def broadcast_tensors(*tensors: Tensor) -> tuple[Tensor, ...]:
    """The tensors, expanded to one shape."""
    shape = broadcast_shape(*(x._array.shape for x in tensors))
    return tuple(expand(x, shape) for x in tensors)


def meshgrid(*tensors: Any, indexing: str | None = None) -> tuple[Tensor, ...]:
    """Coordinate grids from vectors; indexing="xy" swaps the first two axes, as NumPy does."""
    vectors = tensors[0] if isinstance(tensors[0], Sequence) else tensors
    if indexing not in (None, "ij", "xy") or any(x.ndim > 1 for x in vectors):
        raise RuntimeError("meshgrid: expected 1-d tensors, and indexing='ij' or 'xy'")
    grids = broadcast_tensors(
        *(x.reshape(-1, *[1] * (len(vectors) - 1 - i)) for i, x in enumerate(vectors))
    )
    if indexing == "xy" and len(grids) > 1:
        return tuple(transpose(grid, 0, 1) for grid in grids)
    return grids


@api
def repeat(input: Tensor, *sizes: Any, repeats: Sequence[int] | None = None) -> Tensor:
    """Copies of the tensor, so many along each dimension."""
    counts = to_ints(sizes, repeats)
    if len(counts) < input.ndim:
        raise RuntimeError(
            f"{counts} must have a count for each dimension of shape {input._array.shape}"
        )
    pairs = list(zip(counts, (1,) * (len(counts) - input.ndim) + input._array.shape, strict=True))
    spaced = _reshaped(input, tuple(size for _, old in pairs for size in (1, old)))
    tiled = expand(spaced, tuple(itertools.chain(*pairs)))
    result = _reshaped(tiled, tuple(count * old for count, old in pairs))
    return labelled(ops.Clone.apply(result, input._array.dtype, True), "RepeatBackward0")


@api
def tile(input: Tensor, *dims: Any) -> Tensor:
    """As `repeat`, with missing leading counts taken as 1."""
    counts = to_ints(dims)
    return repeat(input, (1,) * (input.ndim - len(counts)) + counts)


@api
def flip(input: Tensor, *axes: Any, dims: Sequence[int] | None = None) -> Tensor:
    """A copy, reversed along `dims`."""
    chosen = to_ints(axes, dims)
    return ops.Flip.apply(input, to_axes(chosen, input.ndim) if chosen else ())


def along(x: Tensor, dim: int) -> tuple[tuple[slice, ...], int]:
    """The slices that skip to `dim` in an index, and that dimension's size."""
    if not x.ndim:
        raise RuntimeError("a 0-d tensor has no dimension to index: use .item() or .reshape(1)")
    axis = to_axis(dim, x.ndim)
    return (slice(None),) * axis, x._array.shape[axis]


@api
def narrow(input: Tensor, dim: int, start: int, length: int) -> Tensor:
    """A view of `length` places along `dim`, from `start`."""
    before, size = along(input, dim)
    first = operator.index(start) + size * (start < 0)
    if not 0 <= first <= first + length <= size:
        raise RuntimeError(
            f"start={start} and length={length} do not fit in a dimension of size {size}"
        )
    return ops.Slice.apply(input, (*before, slice(first, first + operator.index(length))))


@api
def diagonal(input: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Tensor:
    """A view of the elements whose place along dim2 is that along dim1 plus `offset`."""
    if to_axis(dim1, input.ndim) == to_axis(dim2, input.ndim):
        raise RuntimeError(f"dim1={dim1} and dim2={dim2} must be different dimensions")
    x = movedim(input, (dim1, dim2), (-2, -1))[..., max(-offset, 0) :, max(offset, 0) :]
    side = min(x.shape[-2:])
    return ops.Diagonal.apply(x[..., :side, :side])


@api
def select(input: Tensor, dim: int, index: int) -> Tensor:
    """A view of one place along `dim`."""
    return input[(*along(input, dim)[0], operator.index(index))]


@api
def split(
    tensor: Tensor, split_size_or_sections: int | Sequence[int], dim: int = 0
) -> tuple[Tensor, ...]:
    """Views along `dim`, of one size (the last may be short) or of the given sizes."""
    (before, total), sizes = along(tensor, dim), split_size_or_sections
    if not isinstance(sizes, Sequence):
        if sizes <= 0 and total:
            raise RuntimeError(f"the size of a piece must be positive, but got {sizes}")
        sizes = [min(sizes, total - start) for start in range(0, total, sizes)] if total else [0]
    if sum(sizes := to_ints(sizes)) != total or min(sizes, default=0) < 0:
        raise RuntimeError(
            f"sizes {list(sizes)} must add up to {total}, the size of dimension {dim}"
        )
    ends = itertools.pairwise(itertools.accumulate(sizes, initial=0))
    return _pieces(
        tensor,
        [(*before, slice(*pair)) for pair in ends],
        functools.partial(ops.Cat.apply, len(before), sizes),
        "SplitBackward0",
    )


@api
def chunk(input: Tensor, chunks: int, dim: int = 0) -> tuple[Tensor, ...]:
    """`split` into at most `chunks` equal pieces."""
    if chunks <= 0:
        raise RuntimeError(f"`chunks` must be positive, but got {chunks}")
    total = along(input, dim)[1]
    return split(input, -(-total // chunks) if total else [0] * chunks, dim)


@api
def unbind(input: Tensor, dim: int = 0) -> tuple[Tensor, ...]:
    """A view of each place along `dim`."""
    before, total = along(input, dim)
    return _pieces(
        input,
        [(*before, i, ...) for i in range(total)],
        functools.partial(ops.Stack.apply, len(before)),
        "UnbindBackward0",
    )


def _pieces(
    x: Tensor, keys: list[tuple[Any, ...]], join: Callable[..., Any], label: str
) -> tuple[Tensor, ...]:
    pieces = tuple(ops.Slice.apply(x, key) for key in keys)
    if pieces and x._node is not None and mode.recording:
        Rejoining(x._node, pieces, join, label)
    return pieces


@api
def resize(input: Tensor, *sizes: Any) -> Tensor:
    """`view`, for a contiguous tensor. PyTorch's could also grow it, or cut it short."""
    if not input.is_contiguous() or math.prod(shape := to_ints(sizes)) != input.numel():
        raise NotImplementedError(
            f"tinygrad_edu resizes only a contiguous tensor, to as many elements as it has, which "
            f"is {input.numel()}"
        )
    return view(input, shape)


def in_place_view(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """The form of a view, such as `unsqueeze_`, in which the tensor itself takes the new shape."""

    def change(input: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        if input.requires_grad and (input.is_leaf or not mode.recording):
            raise RuntimeError(
                "this tensor requires grad and cannot change shape in place: use "
                f"{function.__name__}()"
            )
        old = wrap(settle(input))
        old._become(input)
        input._become(function(old, *args, **kwargs))
        return input

    return renamed(f"{function.__name__}_", change, f"`{function.__name__}`, in place.")
