"""Attention."""

from __future__ import annotations

import math

import numpy as np

from ..._tensor import Tensor
from ...autograd.tracked import wrap
from ...functions.calling import api
from .activation import dropout


def additive_mask(mask: Tensor, like: Tensor) -> Tensor:
    """A mask to add to scores: a bool one becomes -inf where it is true."""
    if mask._array.dtype.kind == "b":
        return like.new_zeros(mask.shape).masked_fill(mask, -math.inf)
    if not mask.is_floating_point():
        raise RuntimeError(f"a mask must be bool or floating point, but got {mask.dtype}")
    return mask.to(like.dtype)


def attention_weights(
    query: Tensor, key: Tensor, mask: Tensor | None, scale: float | None, spare_hidden_rows: bool
) -> Tensor:
    """softmax(query @ key.T * scale + mask). A row that is masked whole is NaN, or if spared 0."""
    scores = (query * (query.size(-1) ** -0.5 if scale is None else scale)) @ key.mT
    if mask is None:
        return scores.softmax(-1)
    mask.expand(scores.shape)  # raises unless it fits
    hidden = (mask == -math.inf).all(-1, keepdim=True)
    if spare_hidden_rows and hidden.any():
        return (scores + mask.masked_fill(hidden, 0)).softmax(-1).masked_fill(hidden, 0)
    return (scores + mask).softmax(-1)


@api
def scaled_dot_product_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
) -> Tensor:
    """softmax(query @ key.T / sqrt(features) + mask) @ value.

    A bool mask is true where attention is allowed.
    """
    if is_causal:
        if attn_mask is not None:
            raise RuntimeError("give either attn_mask or is_causal=True, not both")
        attn_mask = wrap(np.tri(query.size(-2), key.size(-2), dtype=bool))
    if attn_mask is not None:
        attn_mask = additive_mask(
            ~attn_mask if attn_mask._array.dtype.kind == "b" else attn_mask, query
        )
    return dropout(attention_weights(query, key, attn_mask, scale, True), dropout_p) @ value
