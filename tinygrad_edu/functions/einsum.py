"""Einstein's notation, as a chain of matrix products."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import ops
from ..ops.operands import broadcast_shape
from .calling import api
from .products import bmm

if TYPE_CHECKING:
    from .._tensor import Tensor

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
        places = np.indices([sizes[label] for label in distinct], sparse=True)
        x = ops.Index.apply(x, tuple(places[distinct.index(label)] for label in labels))
    if unwanted := [axis for axis, label in enumerate(distinct) if label not in wanted]:
        x = x.sum(unwanted, dtype=x.dtype)
    return x, [label for label in distinct if label in wanted]


def _contract(left: Term, right: Term, wanted: set[str], sizes: dict[str, int]) -> Term:
    left = _simplified(left, wanted | set(right[1]))
    right = _simplified(right, wanted | set(left[1]))
    shared = [label for label in left[1] if label in right[1]]
    batch = [label for label in shared if label in wanted]
    inner = [label for label in shared if label not in wanted]
    rows, columns = ([label for label in term[1] if label not in shared] for term in (left, right))

    def matrices(term: Term, *groups: list[str]) -> Tensor:
        order = [label for group in groups for label in group]
        x = term[0].permute([term[1].index(label) for label in order])
        x = x.expand([sizes[label] for label in order])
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
