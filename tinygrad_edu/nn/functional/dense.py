"""Dense layers, lookups, and distances between vectors."""

from __future__ import annotations

import math

import numpy as np

from ... import ops
from ..._tensor import Tensor
from ...autograd.tracked import wrap
from ...functions.calling import api, labelled, to_axis
from ...functions.gathering import checked_indices
from ...functions.products import same_dtype
from ...functions.shapes import broadcast_tensors


@api
def linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """input @ weight.T + bias"""
    x, w = input._array.shape, weight._array.shape
    same_dtype(input, weight, bias)
    if len(w) != 2 or (bias is not None and bias._array.shape != w[:1]):
        product = input @ weight.t()
        return product if bias is None else product + bias.expand(product.shape)
    if x[-1:] != w[1:]:
        fits = f"in_features={x[-1]} would fit" if x else "it needs at least one dimension"
        if len(x) > 2:
            fits += f", or in_features={math.prod(x[1:])} after a flatten"
        raise RuntimeError(
            f"shapes cannot be multiplied: the layer takes {w[1]} features, but the input has "
            f"shape {x}. For this input, {fits}"
        )
    if len(x) == 2:
        return labelled(
            ops.Linear.apply(input, weight, bias),
            "MmBackward0" if bias is None else "AddmmBackward0",
        )
    rows = ops.Linear.apply(input.reshape(math.prod(x[:-1]), x[-1]), weight, bias)
    return labelled(
        rows.reshape(*x[:-1], w[0]), "UnsafeViewBackward0" if bias is None else "ViewBackward0"
    )


@api
def embedding(input: Tensor, weight: Tensor, padding_idx: int | None = None) -> Tensor:
    """The rows of `weight` that `input` lists. The row `padding_idx` gets no gradient."""
    if weight.ndim != 2:
        raise RuntimeError(f"`weight` must be a matrix, but has shape {tuple(weight.shape)}")
    index = checked_indices(input, len(weight))
    rows = ops.Index.apply(weight, (index, slice(None)))
    if padding_idx is not None:
        rows = ops.Where.apply(
            np.asarray(index == to_axis(padding_idx, len(weight)))[..., None], rows.detach(), rows
        )
    return labelled(rows, "EmbeddingBackward0")


@api
def embedding_bag(
    input: Tensor, weight: Tensor, offsets: Tensor | None = None, *, mode: str = "mean"
) -> Tensor:
    """The mean or the sum of each bag's embeddings. A bag is a row, or starts at an offset."""
    if mode not in ("mean", "sum"):
        raise NotImplementedError(f"tinygrad_edu's bags have mode 'mean' or 'sum', not {mode!r}")
    if input.ndim != (2 if offsets is None else 1):
        raise ValueError("expected a 2-d input, or a 1-d one with offsets")
    starts = np.arange(len(input)) * input.shape[1] if offsets is None else offsets._array
    sizes = np.diff(starts, append=input.numel())
    if starts.ndim != 1 or starts[:1].any() or (sizes < 0).any():
        raise RuntimeError(f"offsets must rise from 0 to at most {input.numel()}, but are {starts}")
    rows, bags = embedding(input.flatten(), weight), np.arange(len(sizes)).repeat(sizes)
    totals = ops.IndexAdd.apply(rows, (bags, slice(None)), (len(sizes), weight.shape[1]))
    if mode == "mean":
        totals = totals / np.maximum(sizes, 1).astype(weight._array.dtype)[:, None]
    return labelled(totals, "EmbeddingBagBackward0")


@api
def one_hot(tensor: Tensor, num_classes: int = -1) -> Tensor:
    """A new last dimension with a 1 at each class.

    By default, as many classes as the largest needs.
    """
    count = int(tensor.max()) + 1 if num_classes == -1 else num_classes
    matches = checked_indices(tensor, count, RuntimeError)[..., None] == np.arange(count)
    return wrap(matches.astype(np.int64))


@api
def normalize(input: Tensor, p: float = 2.0, dim: int = 1, eps: float = 1e-12) -> Tensor:
    """Vectors along `dim` scaled to length 1."""
    return input / input.norm(p, dim, True).clamp_min(eps)


@api
def cosine_similarity(x1: Tensor, x2: Tensor, dim: int = 1, eps: float = 1e-8) -> Tensor:
    """The cosine of the angle between vectors along `dim`."""
    a, b = (normalize(x, 2, dim, eps) for x in broadcast_tensors(x1, x2))
    return (a * b).sum(dim)


@api
def pairwise_distance(
    x1: Tensor, x2: Tensor, p: float = 2.0, eps: float = 1e-6, keepdim: bool = False
) -> Tensor:
    """The norm of x1 - x2 + eps along the last dimension."""
    return (x1 - x2 + eps).norm(p, -1, keepdim)
