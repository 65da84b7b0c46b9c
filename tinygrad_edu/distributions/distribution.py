"""What all distributions share: shapes, and checks on parameters and values."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._creation import tensor
from .._data import Size
from .._dtypes import get_default_dtype
from .._tensor import Tensor
from ..functions.shapes import broadcast_tensors

Sizes = Sequence[int]


class Distribution:
    """A batch of distributions of one kind. A sample has shape batch_shape + event_shape."""

    def __init__(
        self, batch_shape: Sizes = (), event_shape: Sizes = (), validate_args: bool | None = None
    ) -> None:
        self.batch_shape, self.event_shape = Size(batch_shape), Size(event_shape)
        self._validating = validate_args is not False

    def sample(self, sample_shape: Sizes = ()) -> Tensor:
        """Random values, outside any graph."""
        return self.rsample(sample_shape).detach()

    def rsample(self, sample_shape: Sizes = ()) -> Tensor:
        """Random values, as a differentiable function of the parameters."""
        raise NotImplementedError(f"{type(self).__name__} has no rsample: use sample")

    def _extended_shape(self, sample_shape: Sizes) -> Size:
        return Size((*sample_shape, *self.batch_shape, *self.event_shape))

    def _require(self, holds: Tensor, rule: str) -> None:
        if self._validating and not holds.all():
            raise ValueError(f"{type(self).__name__}: {rule}, but found invalid values")

    def _described(self, *names: str) -> str:
        values = {name: vars(self)[name] for name in names if name in vars(self)}
        shown = [f"{name}: {x if x.numel() == 1 else x.shape}" for name, x in values.items()]
        return f"{type(self).__name__}({', '.join(shown)})"


def broadcast_all(*values: Any) -> tuple[Tensor, ...]:
    """Numbers and tensors, as tensors of one shape."""
    dtype = next((x.dtype for x in values if isinstance(x, Tensor)), get_default_dtype())
    return broadcast_tensors(
        *(x if isinstance(x, Tensor) else tensor(x, dtype=dtype) for x in values)
    )


def one_of(probs: Any, logits: Any) -> Any:
    if (probs is None) == (logits is None):
        raise ValueError("Either `probs` or `logits` must be specified, but not both")
    return logits if probs is None else probs


def uncertain(probs: Tensor) -> Tensor:
    """Probabilities kept just off 0 and 1, so that their logarithms are finite."""
    eps = float(np.finfo(probs._array.dtype).eps)
    return probs.clamp(eps, 1 - eps)
