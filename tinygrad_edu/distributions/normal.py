"""The bell curve."""

import math
from typing import Any

from .._tensor import Tensor
from .distribution import Distribution, Sizes, broadcast_all


class Normal(Distribution):
    """With mean `loc` and standard deviation `scale`."""

    def __init__(self, loc: Any, scale: Any, validate_args: bool | None = None) -> None:
        self.loc, self.scale = self.mean, self.stddev = broadcast_all(loc, scale)
        super().__init__(self.loc.shape, (), validate_args)
        self._require(~self.loc.isnan() & (self.scale > 0), "loc must be real and scale positive")

    @property
    def variance(self) -> Tensor:
        return self.scale**2

    def rsample(self, sample_shape: Sizes = ()) -> Tensor:
        """The reparameterisation trick: loc + scale * noise."""
        return (
            self.loc + self.loc.new_empty(self._extended_shape(sample_shape)).normal_() * self.scale
        )

    def log_prob(self, value: Tensor) -> Tensor:
        self._require(~value.isnan(), "a value must be a real number")
        log_norm = self.scale.log() + math.log(2 * math.pi) / 2
        return -((value - self.loc) ** 2) / (2 * self.variance) - log_norm

    def cdf(self, value: Tensor) -> Tensor:
        return (1 + ((value - self.loc) / (self.scale * math.sqrt(2))).erf()) / 2

    def entropy(self) -> Tensor:
        return self.scale.log() + (1 + math.log(2 * math.pi)) / 2

    def __repr__(self) -> str:
        return self._described("loc", "scale")
