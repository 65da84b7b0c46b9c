"""Matrix products, and einsum as a chain of them."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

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
    same_dtype(input, mat1)
    product = mm(mat1, mat2) * alpha
    return labelled(
        product.add(input.expand(product.shape), alpha=beta) if beta else product, "AddmmBackward0"
    )


Term = tuple["Tensor", list[str]]  # a tensor, and a label for each of its dimensions


def _labels(subscripts: str, ndim: int | None, dots: int = 0) -> list[str]:
    """Letters, with "..." as digits that count from the right, so that they broadcast."""
    if not re.fullmatch(r"[a-zA-Z]*(\.\.\.)?[a-zA-Z]*", subscripts):
        raise RuntimeError(f"invalid subscripts {subscripts!r}")
    before, ellipsis, after = subscripts.partition("...")
    dots = dots if ndim is None else ndim - len(before + after)
    labels = [*before, *map(str, range(dots * bool(ellipsis), 0, -1)), *after]
    if ndim is not None and len(labels) != ndim:
        raise RuntimeError(f"subscripts {subscripts!r} do not fit a tensor of {ndim} dimensions")
    return labels


def _simplified(term: Term, wanted: set[str]) -> Term:
    """Take the diagonal where a label repeats, and sum over the labels that nothing else wants."""
    x, labels = term
    distinct = list(dict.fromkeys(labels))
    if len(distinct) < len(labels):
        sizes = dict(zip(labels, x.shape, strict=True))
        if tuple(map(sizes.get, labels)) != x.shape:
            raise RuntimeError(
                f"a repeated subscript must have one size, but got shape {tuple(x.shape)}"
            )
        grids = dict(
            zip(
                distinct, np.indices([sizes[label] for label in distinct], sparse=True), strict=True
            )
        )
        x = ops.Index.apply(x, tuple(map(grids.get, labels)))
    unwanted = [axis for axis, label in enumerate(distinct) if label not in wanted]
    return x.sum(unwanted, dtype=x.dtype) if unwanted else x, [
        label for label in distinct if label in wanted
    ]


def _contract(left: Term, right: Term, wanted: set[str], sizes: dict[str, int]) -> Term:
    left, right = (
        _simplified(left, wanted | set(right[1])),
        _simplified(right, wanted | set(left[1])),
    )
    shared = [label for label in left[1] if label in right[1]]
    batch, inner = (
        [label for label in shared if (label in wanted) == kept] for kept in (True, False)
    )
    rows, columns = ([label for label in term[1] if label not in shared] for term in (left, right))

    def matrices(term: Term, *groups: list[str]) -> Tensor:
        order = [label for group in groups for label in group]
        x = (
            term[0]
            .permute([term[1].index(label) for label in order])
            .expand([sizes[label] for label in order])
        )
        return x.reshape([math.prod(sizes[label] for label in group) for group in groups])

    labels = batch + rows + columns
    product = bmm(matrices(left, batch, rows, inner), matrices(right, batch, inner, columns))
    return product.reshape([sizes[label] for label in labels]), labels


@api
def einsum(equation: str, *operands: Any) -> Tensor:
    """Sums of products in Einstein's notation: "ij,jk->ik" is a matrix product."""
    tensors = operands[0] if len(operands) == 1 and isinstance(operands[0], Sequence) else operands
    inputs, arrow, output = equation.replace(" ", "").partition("->")
    if len(inputs.split(",")) != len(tensors):
        raise RuntimeError(f"{equation!r} does not describe {len(tensors)} tensors")
    terms = [(x, _labels(part, x.ndim)) for x, part in zip(tensors, inputs.split(","), strict=True)]
    sizes: dict[str, int] = {}
    for x, labels in terms:
        for label, size in zip(labels, x.shape, strict=True):
            (sizes[label],) = broadcast_shape((sizes.get(label, 1),), (size,))
    if not arrow:
        output = "..." + "".join(
            sorted(label for label in sizes if label.isalpha() and inputs.count(label) == 1)
        )
    result = _labels(output, None, sum(label.isdigit() for label in sizes))
    if len(set(result)) < len(result) or not set(result) <= set(sizes):
        raise RuntimeError(
            f"each output subscript of {equation!r} must appear once, and in some input"
        )
    term = terms[0]
    for i in range(1, len(terms)):
        term = _contract(
            term, terms[i], set(result).union(*(labels for _, labels in terms[i + 1 :])), sizes
        )
    x, labels = _simplified(term, set(result))
    return x.permute([labels.index(label) for label in result])
