"""Adam, and Adam with its weight decay kept out of the averages."""

from typing import Any

import numpy as np

from .._tensor import Tensor
from ..autograd import Array, Value
from .optimizer import Group, Params, Stepper, Update


def adam(
    p: Array, mean: Array, square: Array, g: Array, rate1: float, rate2: float, *step: float
) -> Value:
    """Keep running averages of the gradient and of its square."""
    mean, square = mean + rate1 * (g - mean), square + rate2 * (g * g - square)
    return _moved(p, mean, square, *step), mean, square


def amsgrad(
    p: Array,
    mean: Array,
    square: Array,
    peak: Array,
    g: Array,
    rate1: float,
    rate2: float,
    *step: float,
) -> Value:
    """As `adam`, but dividing by the largest average square so far."""
    _, mean, square = adam(p, mean, square, g, rate1, rate2, *step)
    peak = np.maximum(peak, square)
    return _moved(p, mean, peak, *step), mean, square, peak


def _moved(
    p: Array, mean: Array, square: Array, shrink: float, size: float, correction: float, eps: float
) -> Value:
    return p * shrink - size * mean / (np.sqrt(square) * correction + eps)


class Adam(Stepper):
    """p -= lr * mean(gradient) / sqrt(mean(gradient**2)), with running means."""

    def __init__(
        self,
        params: Params,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        amsgrad: bool = False,
        *,
        foreach: Any = None,
        maximize: bool = False,
        capturable: bool = False,
        differentiable: bool = False,
        fused: Any = None,
        decoupled_weight_decay: bool = False,
    ) -> None:
        if len(betas) != 2 or not all(0 <= beta < 1 for beta in betas):
            raise ValueError(
                f"Invalid betas: {betas}. They must be two numbers from 0 up to but not including 1"
            )
        super().__init__(
            params,
            lr=lr,
            betas=tuple(betas),
            eps=eps,
            weight_decay=weight_decay,
            amsgrad=amsgrad,
            maximize=maximize,
            foreach=foreach,
            capturable=capturable,
            differentiable=differentiable,
            fused=fused,
            decoupled_weight_decay=decoupled_weight_decay,
        )

    def _update(self, p: Tensor, group: Group) -> Update:
        lr, (beta1, beta2), step = group["lr"], group["betas"], self._count_step(p)
        shrink = 1 - lr * group["weight_decay"] * group["decoupled_weight_decay"]
        # Both averages start at 0, so early on they are too small by a factor of 1 - beta**step.
        size, correction = lr / (1 - beta1**step), (1 - beta2**step) ** -0.5
        numbers = 1 - beta1, 1 - beta2, shrink, size, correction, group["eps"]
        if group["amsgrad"]:
            return amsgrad, self._slots(p, "exp_avg", "exp_avg_sq", "max_exp_avg_sq"), numbers
        return adam, self._slots(p, "exp_avg", "exp_avg_sq"), numbers


class AdamW(Adam):
    """Adam that shrinks the weights directly, in place of adding a penalty to the gradient."""

    def __init__(
        self,
        params: Params,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 1e-2,
        amsgrad: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(
            params, lr, betas, eps, weight_decay, amsgrad, decoupled_weight_decay=True, **options
        )
