"""Adam's forerunners, which also give each weight a step size of its own."""

from typing import Any

import numpy as np

from .._tensor import Tensor
from ..autograd import Array, Value
from .optimizer import Group, Params, Stepper, Update


def adagrad(p: Array, total: Array, g: Array, lr: float, eps: float) -> Value:
    total = total + g * g
    return p - lr * g / (np.sqrt(total) + eps), total


class Adagrad(Stepper):
    """p -= lr * gradient / sqrt(the sum of all squared gradients so far)."""

    def __init__(
        self,
        params: Params,
        lr: float = 1e-2,
        lr_decay: float = 0,
        weight_decay: float = 0,
        initial_accumulator_value: float = 0,
        eps: float = 1e-10,
        foreach: Any = None,
        *,
        maximize: bool = False,
        differentiable: bool = False,
        fused: Any = None,
    ) -> None:
        super().__init__(
            params,
            lr=lr,
            lr_decay=lr_decay,
            eps=eps,
            weight_decay=weight_decay,
            initial_accumulator_value=initial_accumulator_value,
            foreach=foreach,
            maximize=maximize,
            differentiable=differentiable,
            fused=fused,
        )

    def _update(self, p: Tensor, group: Group) -> Update:
        lr = group["lr"] / (1 + (self._count_step(p) - 1) * group["lr_decay"])
        slots = self._slots(p, "sum", start=self.defaults["initial_accumulator_value"])
        return adagrad, slots, (lr, group["eps"])


def rmsprop(
    p: Array,
    square: Array,
    velocity: Array,
    mean: Array,
    g: Array,
    lr: float,
    rate: float,
    mean_rate: float,
    momentum: float,
    eps: float,
) -> Value:
    """Unless centred, mean_rate is 0 and the mean stays 0."""
    square, mean = square + rate * (g * g - square), mean + mean_rate * (g - mean)
    velocity = momentum * velocity + g / (np.sqrt(square - mean * mean) + eps)
    return p - lr * velocity, square, velocity, mean


class RMSprop(Stepper):
    """p -= lr * gradient / sqrt(a running mean of gradient**2), or of its variance if centered."""

    def __init__(
        self,
        params: Params,
        lr: float = 1e-2,
        alpha: float = 0.99,
        eps: float = 1e-8,
        weight_decay: float = 0,
        momentum: float = 0,
        centered: bool = False,
        capturable: bool = False,
        foreach: Any = None,
        maximize: bool = False,
        differentiable: bool = False,
    ) -> None:
        super().__init__(
            params,
            lr=lr,
            momentum=momentum,
            alpha=alpha,
            eps=eps,
            centered=centered,
            weight_decay=weight_decay,
            capturable=capturable,
            foreach=foreach,
            maximize=maximize,
            differentiable=differentiable,
        )

    def _update(self, p: Tensor, group: Group) -> Update:
        self._count_step(p)
        slots = self._slots(p, "square_avg")
        for name, used in (("momentum_buffer", group["momentum"]), ("grad_avg", group["centered"])):
            slots += self._slots(p, name) if used else [np.zeros_like(slots[0])]
        rate = 1 - group["alpha"]
        mean_rate = rate if group["centered"] else 0
        return rmsprop, slots, (group["lr"], rate, mean_rate, group["momentum"], group["eps"])


def adadelta(
    p: Array, square: Array, step_square: Array, g: Array, lr: float, rate: float, eps: float
) -> Value:
    square = square + rate * (g * g - square)
    step = np.sqrt(step_square + eps) / np.sqrt(square + eps) * g
    return p - lr * step, square, step_square + rate * (step * step - step_square)


class Adadelta(Stepper):
    """RMSprop whose step is also scaled by the running size of its earlier steps."""

    def __init__(
        self,
        params: Params,
        lr: float = 1.0,
        rho: float = 0.9,
        eps: float = 1e-6,
        weight_decay: float = 0,
        foreach: Any = None,
        *,
        capturable: bool = False,
        maximize: bool = False,
        differentiable: bool = False,
    ) -> None:
        if rho > 1:
            raise ValueError(f"Invalid rho: {rho}. It must be between 0 and 1")
        super().__init__(
            params,
            lr=lr,
            rho=rho,
            eps=eps,
            weight_decay=weight_decay,
            maximize=maximize,
            capturable=capturable,
            foreach=foreach,
            differentiable=differentiable,
        )

    def _update(self, p: Tensor, group: Group) -> Update:
        self._count_step(p)
        slots = self._slots(p, "square_avg", "acc_delta")
        return adadelta, slots, (group["lr"], 1 - group["rho"], group["eps"])
