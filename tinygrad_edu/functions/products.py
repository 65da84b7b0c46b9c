"""Matrix products."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from .. import ops
from ..ops.operands import broadcast_shape
from .calling import api, labelled

if TYPE_CHECKING:
    from .._tensor import Tensor


def same_dtype(*tensors: Tensor | None) -> None:
    dtype = tensors[0]._array.dtype  # type: ignore[union-attr]
    for x in tensors:
        if x is not None and x._array.dtype != dtype:
            raise RuntimeError(
                f"the tensors must have the same dtype, but got {dtype} and {x._array.dtype}. "
                "Convert one with .float() or .double(); NumPy's arrays are float64 unless told "
                "otherwise"
            )


@api
def matmul(input: Tensor, other: Tensor) -> Tensor:
    """input @ other.

    Leading dimensions broadcast; a vector acts as a row, or on the right a column.
    """
    a, b = input._array.shape, other._array.shape
    same_dtype(input, other)
    if not a or not b or input._array.dtype.kind == "b":
        raise RuntimeError(
            f"both arguments must be at least 1-d, and not bool, but got {input.dtype} of shapes "
            f"{a} and {b}: use * to scale"
        )
    if a[-1] != b[-2 if len(b) > 1 else 0]:
        raise RuntimeError(
            f"shapes {a} and {b} cannot be multiplied: the first has {a[-1]} columns and the "
            f"second {b[-2 if len(b) > 1 else 0]} rows. Is a transpose (.T) missing?"
        )
    if len(a) == len(b) == 2:
        return labelled(ops.MatMul.apply(input, other), "MmBackward0")
    shape = broadcast_shape(a[:-2], b[:-2]) + a[-2:-1] + (b[-1:] if len(b) > 1 else ())
    if len(b) > 2 and len(a) > 1:
        return labelled(ops.MatMul.apply(input, other), "UnsafeViewBackward0")
    # One tall matrix in place of a batch, so that the gradient of `other` is one product too.
    rows = input if len(a) == 2 else input.reshape(math.prod(a[:-1]), a[-1])
    columns = other if len(b) > 1 else other.unsqueeze(1)
    label = {(1, 1): "Dot", (2, 1): "Mv"}.get((len(a), len(b)), "UnsafeView")
    return labelled(ops.MatMul.apply(rows, columns).reshape(shape), f"{label}Backward0")


def _ranked(a: Tensor, b: Tensor, ranks: tuple[int, int]) -> Tensor:
    if (a.ndim, b.ndim) != ranks or a.shape[:-2] != b.shape[:-2]:
        raise RuntimeError(
            f"expected {ranks[0]}-d and {ranks[1]}-d tensors with no broadcasting, but got shapes "
            f"{tuple(a.shape)} and {tuple(b.shape)}: matmul takes any"
        )
    return matmul(a, b)


@api
def mm(input: Tensor, mat2: Tensor) -> Tensor:
    """matrix @ matrix"""
    return _ranked(input, mat2, (2, 2))


@api
def bmm(input: Tensor, mat2: Tensor) -> Tensor:
    """matrix @ matrix, for each of a batch."""
    return labelled(_ranked(input, mat2, (3, 3)), "BmmBackward0")


@api
def mv(input: Tensor, vec: Tensor) -> Tensor:
    """matrix @ vector"""
    return _ranked(input, vec, (2, 1))


@api
def dot(input: Tensor, tensor: Tensor) -> Tensor:
    """vector @ vector"""
    return _ranked(input, tensor, (1, 1))


@api
def outer(input: Tensor, vec2: Tensor) -> Tensor:
    """y[i, j] = input[i] * vec2[j]"""
    if input.ndim != 1 or vec2.ndim != 1:
        raise RuntimeError(
            f"expected two vectors, but got shapes {tuple(input.shape)} and {tuple(vec2.shape)}"
        )
    return input.unsqueeze(1) * vec2


@api
def addmm(
    input: Tensor, mat1: Tensor, mat2: Tensor, *, beta: float = 1, alpha: float = 1
) -> Tensor:
    """beta * input + alpha * (mat1 @ mat2)"""
    return labelled(_blend(input, mm(mat1, mat2), beta, alpha), "AddmmBackward0")


@api
def baddbmm(
    input: Tensor, batch1: Tensor, batch2: Tensor, *, beta: float = 1, alpha: float = 1
) -> Tensor:
    """`addmm`, for each of a batch."""
    return labelled(_blend(input, bmm(batch1, batch2), beta, alpha), "BaddbmmBackward0")


def _blend(x: Tensor, product: Tensor, beta: float, alpha: float) -> Tensor:
    same_dtype(x, product)
    scaled = product * alpha
    return scaled.add(x.expand(product.shape), alpha=beta) if beta else scaled


@api
def tensordot(a: Tensor, b: Tensor, dims: Any = 2) -> Tensor:
    """Sum the products over a's last and b's first `dims` dimensions, or over two lists of them."""
    left, right = (range(-dims, 0), range(dims)) if isinstance(dims, int) else dims
    a = a.movedim(list(left), list(range(-len(left), 0)))
    b = b.movedim(list(right), list(range(len(right))))
    rows, inner = a.shape[: a.ndim - len(left)], a.shape[a.ndim - len(left) :]
    if inner != b.shape[: len(right)]:
        raise RuntimeError(f"the summed sizes differ: {inner} and {b.shape[: len(right)]}")
    columns = b.shape[len(right) :]
    product = mm(a.reshape(rows.numel(), inner.numel()), b.reshape(inner.numel(), columns.numel()))
    return product.reshape(*rows, *columns)
