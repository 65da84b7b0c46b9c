"""Multi-head attention."""

from __future__ import annotations

from typing import Any

from ..._creation import zeros
from ..._tensor import Tensor
from .. import functional as F
from .. import init
from ..functional.attention import additive_mask, attention_weights
from ..parameter import Parameter
from .linear import Linear
from .module import Module


class NonDynamicallyQuantizableLinear(Linear):
    """A `Linear`, under the name that PyTorch prints for attention's output layer."""


class MultiheadAttention(Module):
    """Project queries, keys and values, attend in each head, and join the results."""

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout: float = 0.0,
        bias: bool = True,
        *,
        kdim: int | None = None,
        vdim: int | None = None,
        batch_first: bool = False,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        if num_heads < 1 or embed_dim % num_heads:
            raise ValueError(f"embed_dim={embed_dim} must be divisible by num_heads={num_heads}")
        self.embed_dim, self.num_heads, self.head_dim = embed_dim, num_heads, embed_dim // num_heads
        self.kdim = kdim or embed_dim
        self.vdim = vdim or embed_dim
        self.dropout, self.batch_first = dropout, batch_first
        packed = self.kdim == self.vdim == embed_dim
        shapes = {
            "in_proj_weight": packed and (3 * embed_dim, embed_dim),
            **{
                f"{name}_proj_weight": not packed and (embed_dim, size)
                for name, size in zip("qkv", (embed_dim, self.kdim, self.vdim), strict=True)
            },
            "in_proj_bias": bias and (3 * embed_dim,),
        }
        for name, shape in shapes.items():
            self.register_parameter(
                name, Parameter(zeros(shape, device=device, dtype=dtype)) if shape else None
            )
        self.out_proj = NonDynamicallyQuantizableLinear(embed_dim, embed_dim, bias, dtype=dtype)
        self._reset_parameters()

    def _reset_parameters(self) -> None:
        for parameter in (*self.parameters(recurse=False), self.out_proj.bias):
            if parameter is not None:
                init.xavier_uniform_(parameter) if parameter.ndim == 2 else init.zeros_(parameter)

    def _mask(
        self,
        shape: tuple[int, int, int],
        attn_mask: Tensor | None,
        padding: Tensor | None,
        like: Tensor,
    ) -> Tensor | None:
        """Both masks as one, to add to scores of shape (batch, heads, queries, keys)."""
        (batch, queries, keys), total = shape, None
        if attn_mask is not None:
            allowed = (queries, keys), (batch * self.num_heads, queries, keys)
            if attn_mask.shape not in allowed:
                raise RuntimeError(
                    f"MultiheadAttention: attn_mask must have shape {allowed[0]} or {allowed[1]}, "
                    f"but has {tuple(attn_mask.shape)}"
                )
            total = additive_mask(
                attn_mask if attn_mask.ndim == 2 else attn_mask.unflatten(0, (batch, -1)), like
            )
        if padding is not None:
            if padding.shape != (batch, keys):
                raise RuntimeError(
                    f"MultiheadAttention: key_padding_mask must have shape {(batch, keys)}, but "
                    f"has {tuple(padding.shape)}"
                )
            padding = additive_mask(padding, like).reshape(batch, 1, 1, keys)
            total = padding if total is None else total + padding
        return total

    def forward(
        self,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        key_padding_mask: Tensor | None = None,
        need_weights: bool = True,
        attn_mask: Tensor | None = None,
        average_attn_weights: bool = True,
        is_causal: bool = False,
    ) -> tuple[Tensor, Tensor | None]:
        """(output, attention weights). A bool mask is true where attention is not allowed."""
        if is_causal and attn_mask is None:
            raise RuntimeError(
                "MultiheadAttention: is_causal only describes attn_mask, which must be given too"
            )
        shapes, batched = [tuple(x.shape) for x in (query, key, value)], query.ndim == 3
        time = int(self.batch_first or not batched)
        inputs = [x if batched else x.unsqueeze(0) for x in (query, key, value)]
        if (
            any(x.ndim != 3 or x.shape[1 - time] != inputs[0].shape[1 - time] for x in inputs)
            or key.shape[:-1] != value.shape[:-1]
        ):
            raise RuntimeError(
                f"MultiheadAttention: query, key and value of shapes {shapes} do not share a "
                f"batch, with batch_first={self.batch_first}"
            )
        if not batched and key_padding_mask is not None:
            key_padding_mask = key_padding_mask.unsqueeze(0)

        if self.in_proj_weight is None:
            weights = [getattr(self, f"{name}_proj_weight") for name in "qkv"]
        else:
            weights = self.in_proj_weight.chunk(3)
        biases = [None] * 3 if self.in_proj_bias is None else self.in_proj_bias.chunk(3)
        q, k, v = (  # each (batch, heads, time, features)
            F.linear(*arguments).unflatten(2, (self.num_heads, -1)).permute(1 - time, 2, time, 3)
            for arguments in zip(inputs, weights, biases, strict=True)
        )
        mask = self._mask((len(q), q.shape[2], k.shape[2]), attn_mask, key_padding_mask, q)
        attention = F.dropout(
            attention_weights(q, k, mask, None, not need_weights), self.dropout, self.training
        )
        # Time comes first in memory, as in PyTorch, whose next dropout draws its mask in that
        # order.
        output = self.out_proj((attention @ v).permute(2, 0, 1, 3).flatten(2))
        if not batched:
            output = output.squeeze(1)
        elif self.batch_first:
            output = output.transpose(0, 1)
        if not need_weights:
            return output, None
        attention = attention.mean(1) if average_attn_weights else attention
        return output, attention if batched else attention.squeeze(0)
