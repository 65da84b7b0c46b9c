"""What every public function shares: checked arguments, named errors, `out=` and in-place forms."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, cast

from .._errors import BAD_INPUT, name_the_call
from ..autograd.mode import mode
from ..autograd.tracked import Memory, Tracked
from ..autograd.views import is_recorded, node_of, overwrite

if TYPE_CHECKING:
    from .._tensor import Tensor

Function = TypeVar("Function", bound=Callable[..., Any])
Dims = int | Sequence[int] | None
Shape = tuple[int, ...]

_NUMPY_KEYWORDS = {"axis": "dim", "keepdims": "keepdim"}


def api(function: Function) -> Function:
    """Check tensor arguments, accept `axis=`, `keepdims=` and `out=`, and name errors."""
    code, kinds = function.__code__, function.__annotations__
    names = code.co_varnames[: code.co_argcount]
    tensors = [
        (i, name, kinds[name] != "Tensor")
        for i, name in enumerate(names)
        if kinds[name] in ("Tensor", "Tensor | None")
    ]

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            for i, name, optional in tensors:
                x = args[i] if i < len(args) else kwargs.get(name)
                if not isinstance(x, Tracked) and not (optional and x is None):
                    raise TypeError(
                        f"`{name}` must be a tensor, not {type(x).__name__}: wrap it in "
                        "torch.tensor(...)"
                    )
            return _with_keywords(function, args, kwargs) if kwargs else function(*args)
        except BAD_INPUT as error:
            name_the_call(error, call.__name__)
            raise

    return cast(Function, call)


def _with_keywords(function: Callable[..., Any], args: Any, kwargs: dict[str, Any]) -> Any:
    from_numpy, out = "axis" in kwargs and "out" in kwargs, kwargs.pop("out", None)
    if "axis" in kwargs or "keepdims" in kwargs:
        kwargs = {_NUMPY_KEYWORDS.get(key, key): value for key, value in kwargs.items()}
    result = function(*args, **kwargs)
    if from_numpy and out is None and isinstance(result, tuple):
        raise TypeError("NumPy expects no indices back: use tensor.amax(dim) or .amin(dim)")
    return result if out is None else _deliver(result, out)


def _deliver(result: Any, out: Any) -> Any:
    if isinstance(result, tuple):
        return tuple(_deliver(*pair) for pair in zip(result, out, strict=True))
    if not isinstance(out, Tracked):
        raise TypeError(f"`out` must be a tensor, not {type(out).__name__}")
    if mode.recording and (node_of(result) or node_of(out)):
        raise RuntimeError(
            "functions with out=... do not support automatic differentiation, but an argument "
            "requires grad"
        )
    if out._array.size == 0:
        out._array, out._memory = result._array.astype(out._array.dtype), Memory()
        return out
    return overwrite(out, result.clone())


def renamed(name: str, function: Function, doc: str | None = None) -> Function:
    """`function`, made by a factory, as a public function."""
    function.__name__ = function.__qualname__ = name
    function.__doc__ = doc or function.__doc__
    return api(function)


def in_place(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """The form of `function` that writes its result into its first argument."""

    def write(input: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        is_recorded(input, *args)  # refuses a write that is not allowed, before any work is done
        return overwrite(input, function(input, *args, **kwargs))

    return renamed(f"{function.__name__}_", write, f"`{function.__name__}`, in place.")


def labelled(result: Tensor, label: str) -> Tensor:
    """Give a fresh result's grad_fn the name that it has in PyTorch."""
    if result._node is not None:
        result._node.label = label
    return result


def to_axis(dim: int, ndim: int) -> int:
    """`dim`, which may count from the end, as an axis. A 0-d tensor answers to 0 and -1."""
    rank = max(ndim, 1)
    if not -rank <= operator.index(dim) < rank:
        raise IndexError(
            f"Dimension out of range (expected to be in range of [{-rank}, {rank - 1}], but got "
            f"{dim})"
        )
    return operator.index(dim) % rank


def to_axes(dim: Dims, ndim: int) -> Shape:
    """One or several dims as sorted axes. None, or none, means all."""
    dims = () if dim is None else dim if isinstance(dim, Sequence) else (dim,)
    if not dims or not ndim:
        for each in dims:
            to_axis(each, ndim)
        return tuple(range(ndim))
    axes = sorted(to_axis(each, ndim) for each in dims)
    if len(set(axes)) < len(axes):
        raise RuntimeError(f"dim={dim} names a dimension twice")
    return tuple(axes)


def to_ints(sizes: Sequence[Any], keyword: Any = None) -> Shape:
    """(2, 3) from f(2, 3), f((2, 3)) or f(size=(2, 3))."""
    if keyword is not None:
        sizes = keyword
    elif len(sizes) == 1 and isinstance(sizes[0], Sequence):
        sizes = sizes[0]
    try:
        return tuple(map(operator.index, sizes))
    except TypeError:
        raise TypeError(
            f"expected integers, but got {sizes}: divide with // or convert with int()"
        ) from None
