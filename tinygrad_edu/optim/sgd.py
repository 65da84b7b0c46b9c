"""Stochastic gradient descent."""

from typing import Any

from .._tensor import Tensor
from ..autograd import Array, Value
from .optimizer import Group, Params, Stepper, Update


def descend(p: Array, g: Array, lr: float) -> Value:
    return (p - lr * g,)


def roll(p: Array, velocity: Array, g: Array, lr: float, momentum: float, push: float) -> Value:
    velocity = momentum * velocity + push * g
    return p - lr * velocity, velocity


def look_ahead(
    p: Array, velocity: Array, g: Array, lr: float, momentum: float, push: float
) -> Value:
    """Nesterov's momentum steps by what the velocity is about to become."""
    velocity = momentum * velocity + push * g
    return p - lr * (g + momentum * velocity), velocity


class SGD(Stepper):
    """p -= lr * gradient. With momentum, the step is a velocity that the gradients build up."""

    def __init__(
        self,
        params: Params,
        lr: float = 1e-3,
        momentum: float = 0,
        dampening: float = 0,
        weight_decay: float = 0,
        nesterov: bool = False,
        *,
        maximize: bool = False,
        foreach: Any = None,
        differentiable: bool = False,
        fused: Any = None,
    ) -> None:
        if nesterov and (momentum <= 0 or dampening):
            raise ValueError("Nesterov momentum requires a momentum and zero dampening")
        super().__init__(
            params,
            lr=lr,
            momentum=momentum,
            dampening=dampening,
            weight_decay=weight_decay,
            nesterov=nesterov,
            maximize=maximize,
            foreach=foreach,
            differentiable=differentiable,
            fused=fused,
        )

    def _update(self, p: Tensor, group: Group) -> Update:
        if not group["momentum"]:
            return descend, [], (group["lr"],)
        first = self.state[p].get("momentum_buffer") is None  # the first step is not dampened
        push = 1 if first else 1 - group["dampening"]
        rule = look_ahead if group["nesterov"] else roll
        return rule, self._slots(p, "momentum_buffer"), (group["lr"], group["momentum"], push)
