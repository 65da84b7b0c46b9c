"""Dense layers and lookups."""

from __future__ import annotations

import math
from typing import Any

from ..._creation import empty
from ..._tensor import Tensor
from .. import functional as F
from .. import init
from ..parameter import Parameter
from .module import Module, Registered, listed, options


class Affine(Module):
    """A layer with a `weight` and, if asked, a `bias`."""

    weight: Any = Registered()
    bias: Any = Registered()

    def __init__(self, shape: tuple[int, ...], biases: int | None, device: Any, dtype: Any) -> None:
        super().__init__()
        self.weight = Parameter(empty(shape, device=device, dtype=dtype))
        self.register_parameter(
            "bias", None if biases is None else Parameter(empty(biases, dtype=dtype))
        )
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """Draw everything evenly from within 1 / sqrt(the number of inputs to one output)."""
        if inputs := math.prod(self.weight.shape[1:]):
            for parameter in (self.weight, self.bias):
                if parameter is not None:
                    init.uniform_(parameter, -(inputs**-0.5), inputs**-0.5)


class Linear(Affine):
    """y = x @ weight.T + bias"""

    def __init__(
        self,
        in_features: int,
        out_features: int,
        bias: bool = True,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        self.in_features, self.out_features = in_features, out_features
        super().__init__((out_features, in_features), out_features if bias else None, device, dtype)

    def forward(self, input: Tensor) -> Tensor:
        return F.linear(input, self.weight, self.bias)

    def extra_repr(self) -> str:
        return options(self, "in_features", "out_features", "bias")


class Embedding(Module):
    """A table with a learnt vector for each index. The row `padding_idx` stays at zero."""

    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        padding_idx: int | None = None,
        *,
        _weight: Tensor | None = None,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        self.num_embeddings, self.embedding_dim = num_embeddings, embedding_dim
        self.padding_idx = None if padding_idx is None else range(num_embeddings)[padding_idx]
        if _weight is None:
            self.weight = Parameter(
                empty(num_embeddings, embedding_dim, device=device, dtype=dtype)
            )
            self.reset_parameters()
        else:
            self.weight = Parameter(_weight)

    def reset_parameters(self) -> None:
        init.normal_(self.weight)
        if self.padding_idx is not None:
            self.weight.data[self.padding_idx] = 0

    @classmethod
    def from_pretrained(
        cls, embeddings: Tensor, freeze: bool = True, padding_idx: int | None = None
    ) -> Embedding:
        """A table that starts as `embeddings`, and unless freeze=False stays so."""
        rows, columns = embeddings.shape
        return cls(rows, columns, padding_idx, _weight=embeddings).requires_grad_(not freeze)

    def forward(self, input: Tensor) -> Tensor:
        return F.embedding(input, self.weight, self.padding_idx)

    def extra_repr(self) -> str:
        return listed(self.num_embeddings, self.embedding_dim, options(self, padding_idx=None))


class EmbeddingBag(Module):
    """An `Embedding` followed by a mean or a sum over each bag of indices."""

    def __init__(
        self, num_embeddings: int, embedding_dim: int, *, mode: str = "mean", sparse: bool = False
    ) -> None:
        super().__init__()
        if sparse:
            raise NotImplementedError("tinygrad_edu has no sparse gradients: pass sparse=False")
        self.num_embeddings, self.embedding_dim, self.mode = num_embeddings, embedding_dim, mode
        self.weight = Parameter(empty(num_embeddings, embedding_dim))
        self.reset_parameters()

    def reset_parameters(self) -> None:
        init.normal_(self.weight)

    def forward(self, input: Tensor, offsets: Tensor | None = None) -> Tensor:
        return F.embedding_bag(input, self.weight, offsets, mode=self.mode)

    def extra_repr(self) -> str:
        return listed(self.num_embeddings, self.embedding_dim, f"mode={self.mode!r}")
