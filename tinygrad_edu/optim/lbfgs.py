"""L-BFGS, which estimates the loss's curvature from how its gradient has been changing."""

from collections.abc import Callable
from typing import Any

from .._creation import zeros_like
from .._tensor import Tensor
from ..autograd import enable_grad, no_grad
from ..functions.joining import cat
from .optimizer import Optimizer, Params, State


def _direction(gradient: Tensor, state: State) -> Tensor:
    """-inverse(Hessian) @ gradient, by Nocedal's two loops over the remembered steps."""
    history = list(zip(state["old_stps"], state["old_dirs"], state["ro"], strict=True))
    direction, shares = -gradient, []
    for step, change, rho in reversed(history):
        shares.append(step.dot(direction) * rho)
        direction = direction - shares[-1] * change
    direction = direction * state["H_diag"]
    for step, change, rho in history:
        direction = direction + (shares.pop() - change.dot(direction) * rho) * step
    return direction


def _remember(step: Tensor, change: Tensor, state: State, most: int) -> None:
    """Note how the gradient changed over a step, if the loss curved upward along it."""
    if (curvature := change.dot(step)) > 1e-10:
        for name, value in ("old_stps", step), ("old_dirs", change), ("ro", 1 / curvature):
            state[name] = [*state[name], value][-most:]
        state["H_diag"] = curvature / change.dot(change)


class LBFGS(Optimizer):
    """A quasi-Newton method for small, smooth problems. One `step` makes up to max_iter moves."""

    def __init__(
        self,
        params: Params,
        lr: float = 1,
        max_iter: int = 20,
        max_eval: int | None = None,
        tolerance_grad: float = 1e-7,
        tolerance_change: float = 1e-9,
        history_size: int = 100,
        line_search_fn: str | None = None,
    ) -> None:
        if not lr >= 0 or history_size < 1:
            raise ValueError("LBFGS needs lr >= 0 and history_size >= 1")
        options = {
            "lr": lr,
            "max_iter": max_iter,
            "max_eval": max_iter * 5 // 4 if max_eval is None else max_eval,
            "tolerance_grad": tolerance_grad,
            "tolerance_change": tolerance_change,
            "history_size": history_size,
            "line_search_fn": line_search_fn,
        }
        super().__init__(params, options)

    def _gradient(self) -> Tensor:
        grads = (zeros_like(p) if p.grad is None else p.grad for p in self._parameters())
        return cat([grad.reshape(-1) for grad in grads])

    def _move(self, step: Tensor) -> None:
        params = self._parameters()
        for p, part in zip(params, step.split([p.numel() for p in params]), strict=True):
            p.add_(part.view_as(p))

    @no_grad
    def step(self, closure: Callable[[], Any]) -> Any:
        """`closure` must zero the gradients, call backward on a new loss, and return that."""
        group, *others = self.param_groups
        if others:
            raise ValueError("LBFGS takes only one parameter group")
        if group["line_search_fn"] is not None:
            raise NotImplementedError("tinygrad_edu's LBFGS has no line search")
        state, tolerance = self.state[group["params"][0]], group["tolerance_change"]
        for name, start in {"func_evals": 0, "n_iter": 0, "H_diag": 1}.items():
            state.setdefault(name, start)
        for name in "old_dirs", "old_stps", "ro":
            state.setdefault(name, [])

        def evaluate() -> tuple[Any, Tensor, bool]:
            state["func_evals"] += 1
            loss, gradient = enable_grad(closure)(), self._gradient()
            return loss, gradient, bool(gradient.abs().max() <= group["tolerance_grad"])

        first, gradient, level = evaluate()
        loss = float(first)
        for turn in range(1, 1 if level else group["max_iter"] + 1):
            size = group["lr"]
            if state["n_iter"]:
                change = gradient - state["prev_flat_grad"]
                _remember(state["d"] * state["t"], change, state, group["history_size"])
            else:  # nothing is known of the curvature yet, so go carefully
                size *= min(1.0, 1 / float(gradient.abs().sum()))
            direction = _direction(gradient, state)
            state.update(d=direction, t=size, prev_flat_grad=gradient, prev_loss=loss)
            state["n_iter"] += 1
            if gradient.dot(direction) > -tolerance:
                break
            self._move(step := direction * size)
            if turn == group["max_iter"]:
                break
            value, gradient, level = evaluate()
            loss = float(value)
            stalled = step.abs().max() <= tolerance or abs(loss - state["prev_loss"]) < tolerance
            if level or stalled or turn + 1 >= group["max_eval"]:
                break
        return first
