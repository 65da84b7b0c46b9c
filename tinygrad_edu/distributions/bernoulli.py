"""A coin's toss."""

from functools import cached_property
from typing import Any

from .._tensor import Tensor
from ..autograd import enable_grad
from ..nn.functional import binary_cross_entropy_with_logits
from .distribution import Distribution, Sizes, broadcast_all, one_of, uncertain


class Bernoulli(Distribution):
    """1 at probability `probs`, which is sigmoid(logits), and otherwise 0."""

    def __init__(
        self, probs: Any = None, logits: Any = None, validate_args: bool | None = None
    ) -> None:
        (given,) = broadcast_all(one_of(probs, logits))
        super().__init__(given.shape, (), validate_args)
        if probs is None:
            self.logits = given
            self._require(~given.isnan(), "logits must be real numbers")
        else:
            self.probs = given
            self._require((given >= 0) & (given <= 1), "probs must be between 0 and 1")

    @cached_property
    @enable_grad  # it is kept, so must not depend on the mode of its first use
    def probs(self) -> Tensor:
        return self.logits.sigmoid()

    @cached_property
    @enable_grad
    def logits(self) -> Tensor:
        return (p := uncertain(self.probs)).log() - (-p).log1p()

    def sample(self, sample_shape: Sizes = ()) -> Tensor:
        return self.probs.detach().expand(self._extended_shape(sample_shape)).bernoulli()

    def log_prob(self, value: Tensor) -> Tensor:
        self._require((value == 0) | (value == 1), "a value must be 0 or 1")
        logits, value = broadcast_all(self.logits, value)
        return -binary_cross_entropy_with_logits(logits, value, reduction="none")

    def entropy(self) -> Tensor:
        return binary_cross_entropy_with_logits(self.logits, self.probs, reduction="none")

    def __repr__(self) -> str:
        return self._described("probs", "logits")
