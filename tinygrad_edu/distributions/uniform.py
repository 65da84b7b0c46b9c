"""Every number in a range, equally."""

from typing import Any

from .._tensor import Tensor
from .distribution import Distribution, Sizes, broadcast_all


class Uniform(Distribution):
    """Evenly over [low, high)."""

    def __init__(self, low: Any, high: Any, validate_args: bool | None = None) -> None:
        self.low, self.high = broadcast_all(low, high)
        super().__init__(self.low.shape, (), validate_args)
        self._require(self.low < self.high, "low must be less than high")

    def rsample(self, sample_shape: Sizes = ()) -> Tensor:
        noise = self.low.new_empty(self._extended_shape(sample_shape)).uniform_()
        return self.low + noise * (self.high - self.low)

    def log_prob(self, value: Tensor) -> Tensor:
        self._require((self.low <= value) & (value <= self.high), "a value must be in the range")
        inside = (self.low <= value) & (value < self.high)
        return inside.type_as(self.low).log() - self.entropy()

    def entropy(self) -> Tensor:
        return (self.high - self.low).log()

    def __repr__(self) -> str:
        return self._described("low", "high")
