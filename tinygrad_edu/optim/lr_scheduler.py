"""Schedules for the learning rate.

Call a scheduler's `step` after the optimizer's, usually once an epoch.
"""

import bisect
import math
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from .._errors import missing
from .optimizer import Optimizer

__getattr__ = missing("torch.optim.lr_scheduler")


class LRScheduler:
    """A subclass gives `get_lr`: the rate of each parameter group at epoch `last_epoch`."""

    def __init__(self, optimizer: Optimizer, last_epoch: int = -1) -> None:
        if not isinstance(optimizer, Optimizer):
            raise TypeError(f"{type(optimizer).__name__} is not an Optimizer")
        for group in optimizer.param_groups:
            if last_epoch != -1 and "initial_lr" not in group:
                raise KeyError(
                    "to resume with last_epoch, first load the optimizer's state, which holds "
                    "'initial_lr'"
                )
            group.setdefault("initial_lr", group["lr"])
        self.optimizer, self.last_epoch, self._step_count = optimizer, last_epoch, 0
        self.base_lrs = [group["initial_lr"] for group in optimizer.param_groups]
        self.step()

    def get_lr(self) -> list[float]:
        raise NotImplementedError

    def _scaled(self, factor: float) -> list[float]:
        """The present rates times `factor`, so that schedules, and edits by hand, combine."""
        return [group["lr"] * factor for group in self.optimizer.param_groups]

    def _set(self, rates: list[float]) -> None:
        for group, rate in zip(self.optimizer.param_groups, rates, strict=True):
            group["lr"] = rate
        self._last_lr = rates

    def step(self) -> None:
        self._step_count += 1
        self.last_epoch += 1
        self._set(list(self.get_lr()))

    def get_last_lr(self) -> list[float]:
        return self._last_lr

    def state_dict(self) -> dict[str, Any]:
        return {
            name: value
            for name, value in vars(self).items()
            if name not in ("optimizer", "lr_lambdas")
        }

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        vars(self).update(
            {name: value for name, value in state_dict.items() if name != "lr_lambdas"}
        )


_LRScheduler = LRScheduler


class StepLR(LRScheduler):
    """Multiply the rate by gamma every `step_size` epochs."""

    def __init__(
        self, optimizer: Optimizer, step_size: int, gamma: float = 0.1, last_epoch: int = -1
    ) -> None:
        self.step_size, self.gamma = step_size, gamma
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        return self._scaled(
            self.gamma if self.last_epoch and not self.last_epoch % self.step_size else 1
        )


class MultiStepLR(LRScheduler):
    """Multiply the rate by gamma at each of `milestones`."""

    def __init__(
        self,
        optimizer: Optimizer,
        milestones: Iterable[int],
        gamma: float = 0.1,
        last_epoch: int = -1,
    ) -> None:
        self.milestones, self.gamma = Counter(milestones), gamma
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        return self._scaled(self.gamma ** self.milestones[self.last_epoch])


class ExponentialLR(LRScheduler):
    """Multiply the rate by gamma every epoch."""

    def __init__(self, optimizer: Optimizer, gamma: float, last_epoch: int = -1) -> None:
        self.gamma = gamma
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        return self._scaled(self.gamma if self._step_count > 1 else 1)


class LambdaLR(LRScheduler):
    """The first rate times lr_lambda(epoch)."""

    def __init__(
        self,
        optimizer: Optimizer,
        lr_lambda: Callable[[int], float] | list[Any],
        last_epoch: int = -1,
    ) -> None:
        self.lr_lambdas = _for_each_group(lr_lambda, optimizer)
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        return [
            base * factor(self.last_epoch)
            for base, factor in zip(self.base_lrs, self.lr_lambdas, strict=True)
        ]


class LinearLR(LRScheduler):
    """The rate times a factor that goes evenly from start_factor to end_factor: a warm-up."""

    def __init__(
        self,
        optimizer: Optimizer,
        start_factor: float = 1 / 3,
        end_factor: float = 1.0,
        total_iters: int = 5,
        last_epoch: int = -1,
    ) -> None:
        if not (0 < start_factor <= 1 and 0 <= end_factor <= 1):
            raise ValueError("expected 0 < start_factor <= 1 and 0 <= end_factor <= 1")
        self.start_factor, self.end_factor, self.total_iters = start_factor, end_factor, total_iters
        super().__init__(optimizer, last_epoch)

    def _factor(self, epoch: int) -> float:
        return self.start_factor + (self.end_factor - self.start_factor) * epoch / self.total_iters

    def get_lr(self) -> list[float]:
        if self.last_epoch == 0:
            return self._scaled(self.start_factor)
        if self._step_count == 1 or self.last_epoch > self.total_iters:  # resumed, or done
            return self._scaled(1)
        return self._scaled(self._factor(self.last_epoch) / self._factor(self.last_epoch - 1))


class SequentialLR(LRScheduler):
    """One scheduler after another. At each milestone the next starts, from the first rate."""

    def __init__(
        self, optimizer: Optimizer, schedulers: list[LRScheduler], milestones: list[int]
    ) -> None:
        kinds = StepLR, MultiStepLR, ExponentialLR, LambdaLR, LinearLR, CosineAnnealingLR
        if not all(type(each) in (*kinds, CosineAnnealingWarmRestarts) for each in schedulers):
            raise NotImplementedError("tinygrad_edu's SequentialLR cannot restart these schedulers")
        if len(milestones) != len(schedulers) - 1 or any(
            each.optimizer is not optimizer for each in schedulers
        ):
            raise ValueError(
                "expected this optimizer's schedulers, and a milestone between each two"
            )
        self._schedulers, self._milestones = schedulers, milestones
        super().__init__(optimizer)

    def get_lr(self) -> list[float]:
        current = self._schedulers[bisect.bisect_right(self._milestones, self.last_epoch)]
        if self.last_epoch in (0, *self._milestones):
            self._set(current.base_lrs)
            current.last_epoch, current._step_count = -1, 0
        current.step()
        return current.get_last_lr()

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {"_schedulers": [s.state_dict() for s in self._schedulers]}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        for scheduler, state in zip(self._schedulers, state_dict["_schedulers"], strict=True):
            scheduler.load_state_dict(state)
        super().load_state_dict(state_dict | {"_schedulers": self._schedulers})


class CosineAnnealingWarmRestarts(LRScheduler):
    """Half a cosine wave of T_0 epochs, again and again, each time T_mult times as long."""

    def __init__(
        self, optimizer: Optimizer, T_0: int, T_mult: int = 1, eta_min: float = 0.0
    ) -> None:
        if not all(isinstance(count, int) and count > 0 for count in (T_0, T_mult)):
            raise ValueError(f"T_0={T_0} and T_mult={T_mult} must be positive integers")
        self.T_0, self.T_mult, self.eta_min = T_0, T_mult, eta_min
        super().__init__(optimizer)

    def get_lr(self) -> list[float]:
        epoch = self.last_epoch % self.T_0 if self.T_mult == 1 else self.last_epoch
        period = self.T_0
        while epoch >= period:
            epoch, period = epoch - period, period * self.T_mult
        height = (1 + math.cos(math.pi * epoch / period)) / 2
        return [self.eta_min + (base - self.eta_min) * height for base in self.base_lrs]


class CosineAnnealingLR(LRScheduler):
    """Half a cosine wave, from the first rate down to eta_min in T_max epochs."""

    def __init__(
        self, optimizer: Optimizer, T_max: int, eta_min: float = 0.0, last_epoch: int = -1
    ) -> None:
        self.T_max, self.eta_min = T_max, eta_min
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        before, now = (
            (1 + math.cos(math.pi * epoch / self.T_max)) / 2
            for epoch in (self.last_epoch - 1, self.last_epoch)
        )
        rates, floor = self._scaled(1), self.eta_min
        if self.last_epoch == 0:
            return rates
        if self._step_count == 1:  # resumed
            return [floor + (base - floor) * now for base in self.base_lrs]
        if before == 0:  # rising again from the bottom
            return [
                rate + (base - floor) * now for rate, base in zip(rates, self.base_lrs, strict=True)
            ]
        return [floor + (rate - floor) * now / before for rate in rates]


class OneCycleLR(LRScheduler):
    """Up to max_lr and far down again along cosines, with the momentum going the other way.

    Step it every batch.
    """

    def __init__(
        self,
        optimizer: Optimizer,
        max_lr: Any,
        total_steps: int | None = None,
        epochs: int = 0,
        steps_per_epoch: int = 0,
        pct_start: float = 0.3,
        *,
        cycle_momentum: bool = True,
        base_momentum: float = 0.85,
        max_momentum: float = 0.95,
        div_factor: float = 25.0,
        final_div_factor: float = 1e4,
    ) -> None:
        self.total_steps, self.pct_start = total_steps or epochs * steps_per_epoch, pct_start
        if self.total_steps < 1 or (
            cycle_momentum and not {"momentum", "betas"} & set(optimizer.defaults)
        ):
            raise ValueError(
                "OneCycleLR needs total_steps (or epochs and steps_per_epoch), and an optimizer "
                "with momentum unless cycle_momentum=False"
            )
        self.momenta = (max_momentum, base_momentum, max_momentum) if cycle_momentum else None
        for group, peak in zip(
            optimizer.param_groups, _for_each_group(max_lr, optimizer), strict=True
        ):
            group.update(
                initial_lr=peak / div_factor,
                max_lr=peak,
                min_lr=peak / div_factor / final_div_factor,
            )
        super().__init__(optimizer)

    def _along(self, first: float, middle: float, last: float) -> float:
        turn, step = self.pct_start * self.total_steps - 1, self.last_epoch
        if step <= turn:
            start, end, done = first, middle, step / turn
        else:
            start, end, done = middle, last, (step - turn) / (self.total_steps - 1 - turn)
        return end + (start - end) * (1 + math.cos(math.pi * done)) / 2

    def get_lr(self) -> list[float]:
        if self.last_epoch > self.total_steps:
            raise ValueError(
                f"OneCycleLR was stepped {self.last_epoch} times, but total_steps is "
                f"{self.total_steps}"
            )
        for group in self.optimizer.param_groups:
            if self.momenta and "betas" in group:
                group["betas"] = self._along(*self.momenta), group["betas"][1]
            elif self.momenta:
                group["momentum"] = self._along(*self.momenta)
        return [
            self._along(group["initial_lr"], group["max_lr"], group["min_lr"])
            for group in self.optimizer.param_groups
        ]


class ReduceLROnPlateau(LRScheduler):
    """Multiply the rate by `factor` once a metric has stalled for over `patience` epochs."""

    def __init__(
        self,
        optimizer: Optimizer,
        mode: str = "min",
        factor: float = 0.1,
        patience: int = 10,
        threshold: float = 1e-4,
        threshold_mode: str = "rel",
        cooldown: int = 0,
        min_lr: Any = 0,
        eps: float = 1e-8,
    ) -> None:
        if factor >= 1 or mode not in ("min", "max") or threshold_mode not in ("rel", "abs"):
            raise ValueError(
                "expected factor < 1, mode 'min' or 'max', and threshold_mode 'rel' or 'abs'"
            )
        self.optimizer, self.mode, self.factor, self.patience = optimizer, mode, factor, patience
        self.threshold, self.threshold_mode = threshold, threshold_mode
        self.cooldown, self.eps = cooldown, eps
        self.min_lrs = _for_each_group(min_lr, optimizer)
        self.best = math.inf if mode == "min" else -math.inf
        self.last_epoch = self.num_bad_epochs = self.cooldown_counter = 0
        self._last_lr = self._scaled(1)

    def step(self, metrics: Any) -> None:  # type: ignore[override]
        sign, value = -1 if self.mode == "min" else 1, float(metrics)
        margin = sign * self.threshold
        bar = self.best * (1 + margin) if self.threshold_mode == "rel" else self.best + margin
        if sign * value > sign * bar:
            self.best, self.num_bad_epochs = value, 0
        else:
            self.num_bad_epochs += 1
        self.last_epoch += 1
        if self.cooldown_counter:
            self.cooldown_counter, self.num_bad_epochs = self.cooldown_counter - 1, 0
        rates = self._scaled(1)
        if self.num_bad_epochs > self.patience:
            lower = map(max, self._scaled(self.factor), self.min_lrs)
            rates = [
                new if old - new > self.eps else old for old, new in zip(rates, lower, strict=True)
            ]
            self.cooldown_counter, self.num_bad_epochs = self.cooldown, 0
        self._set(rates)


def _for_each_group(value: Any, optimizer: Optimizer) -> list[Any]:
    if isinstance(value, list | tuple):
        values = list(value)
    else:
        values = [value] * len(optimizer.param_groups)
    if len(values) != len(optimizer.param_groups):
        raise ValueError(
            f"expected one value for each of {len(optimizer.param_groups)} parameter groups, but "
            f"got {len(values)}"
        )
    return values


__all__ = [
    "CosineAnnealingLR", "CosineAnnealingWarmRestarts", "ExponentialLR", "LRScheduler", "LambdaLR",
    "LinearLR", "MultiStepLR", "OneCycleLR", "ReduceLROnPlateau", "SequentialLR", "StepLR",
]  # fmt: skip
