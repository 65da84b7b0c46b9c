"""Helpers that act on many parameters at once."""

from collections.abc import Iterable

from ..._creation import tensor
from ..._errors import missing
from ..._tensor import Tensor
from ...autograd import no_grad
from ...autograd.gradients import as_tuple
from ...functions.joining import cat, stack
from . import rnn

__getattr__ = missing("torch.nn.utils")

Parameters = Tensor | Iterable[Tensor]


def _gradients(parameters: Parameters) -> list[Tensor]:
    return [p._grad for p in as_tuple(parameters) if p._grad is not None]


@no_grad
def clip_grad_norm_(
    parameters: Parameters,
    max_norm: float,
    norm_type: float = 2.0,
    error_if_nonfinite: bool = False,
    foreach: bool | None = None,
) -> Tensor:
    """Scale the gradients down so that together their norm is at most `max_norm`.

    Returns what it was.
    """
    gradients, order = _gradients(parameters), float(norm_type)
    if not gradients:
        return tensor(0.0)
    total = stack([gradient.norm(order) for gradient in gradients]).norm(order)
    if error_if_nonfinite and not total.isfinite():
        raise RuntimeError(
            "the total norm of the gradients is non-finite, so they cannot be clipped"
        )
    factor = (max_norm / (total + 1e-6)).item()
    if not factor >= 1:
        for gradient in gradients:
            gradient.mul_(factor)
    return total


@no_grad
def clip_grad_value_(
    parameters: Parameters, clip_value: float, foreach: bool | None = None
) -> None:
    """Clamp each element of the gradients to within `clip_value` of 0."""
    for gradient in _gradients(parameters):
        gradient.clamp_(-clip_value, clip_value)


def parameters_to_vector(parameters: Iterable[Tensor]) -> Tensor:
    """All the parameters, end to end."""
    return cat([p.reshape(-1) for p in parameters])


__all__ = ["clip_grad_norm_", "clip_grad_value_", "parameters_to_vector", "rnn"]
