"""A die's throw."""

from functools import cached_property
from typing import Any

import numpy as np

from .._tensor import Tensor
from ..autograd import enable_grad
from .distribution import Distribution, Sizes, broadcast_all, one_of, uncertain


class Categorical(Distribution):
    """A class's number, drawn in proportion to `probs`, or to exp(logits)."""

    def __init__(
        self, probs: Any = None, logits: Any = None, validate_args: bool | None = None
    ) -> None:
        given = one_of(probs, logits)
        if not isinstance(given, Tensor) or not given.ndim:
            raise ValueError(f"{type(self).__name__} needs a tensor with a dimension of classes")
        super().__init__(given.shape[:-1], (), validate_args)
        self._classes = given.shape[-1]
        if probs is None:
            self.logits = given - given.logsumexp(-1, keepdim=True)
            self._require(~self.logits.isnan(), "logits must be real numbers")
        else:
            self.probs = given / given.sum(-1, keepdim=True)
            self._require(self.probs >= 0, "probs must not be negative or NaN (are they logits?)")

    @cached_property
    @enable_grad  # it is kept, so must not depend on the mode of its first use
    def probs(self) -> Tensor:
        return self.logits.softmax(-1)

    @cached_property
    @enable_grad
    def logits(self) -> Tensor:
        return uncertain(self.probs).log()

    def sample(self, sample_shape: Sizes = ()) -> Tensor:
        rows = self.probs.reshape(-1, self._classes)
        draws = rows.multinomial(int(np.prod(sample_shape)), replacement=True)
        return draws.T.reshape(self._extended_shape(sample_shape))

    def log_prob(self, value: Tensor) -> Tensor:
        is_class = (value % 1 == 0) & (value >= 0) & (value < self._classes)
        self._require(is_class, f"a value must be a class from 0 to {self._classes - 1}")
        classes, logits = broadcast_all(value.long().unsqueeze(-1), self.logits)
        return logits.gather(-1, classes[..., :1]).squeeze(-1)

    def entropy(self) -> Tensor:
        finite = self.logits.clamp_min(float(np.finfo(self.logits._array.dtype).min))
        return -(finite * self.probs).sum(-1)

    def __repr__(self) -> str:
        return self._described("probs", "logits")
