"""The tally of many throws of a die."""

from typing import Any

from .._tensor import Tensor
from .categorical import Categorical
from .distribution import Distribution, Sizes


class Multinomial(Distribution):
    """How often each class comes up in total_count draws from a `Categorical`."""

    def __init__(
        self,
        total_count: int = 1,
        probs: Any = None,
        logits: Any = None,
        validate_args: bool | None = None,
    ) -> None:
        self.total_count, self._die = total_count, Categorical(probs, logits, validate_args)
        self.probs = self._die.probs
        super().__init__(self._die.batch_shape, self.probs.shape[-1:], validate_args)

    def sample(self, sample_shape: Sizes = ()) -> Tensor:
        throws = self._die.sample((self.total_count, *sample_shape)).movedim(0, -1)
        counts = throws.new_zeros(self._extended_shape(sample_shape))
        return counts.scatter_add(-1, throws, throws.new_ones(throws.shape)).type_as(self.probs)
