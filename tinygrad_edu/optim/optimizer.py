"""What all optimizers share: parameter groups, a state for each parameter, and the loop."""

from __future__ import annotations

import copy
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from .. import kernels
from .._errors import QUIET
from .._mistakes import point_out
from .._tensor import Tensor
from ..autograd import Array, enable_grad
from ..autograd.layout import settle
from ..autograd.tracked import STEPPED, STEPPED_AND_ADDED_TO, wrap

Group = dict[str, Any]
State = dict[str, Any]
Params = Iterable[Tensor] | Iterable[Group]
Update = tuple[Callable[..., Any], list[Array], tuple[float, ...]]

_WORTH_COMPILING = 2 * kernels.LARGE
_TELLTALE_OPTIONS = ("betas", "momentum", "alpha", "rho", "lr_decay", "history_size")


class Optimizer:
    """Holds the parameters to train. A subclass gives `step`."""

    def __init__(self, params: Params, defaults: dict[str, Any]) -> None:
        if isinstance(params, Tensor) or callable(params):
            raise TypeError(
                f"an optimizer takes an iterable of tensors, not {type(params).__name__}: pass "
                "model.parameters(), or [tensor]"
            )
        groups: list[Any] = list(params)
        if not groups:
            raise ValueError(
                "optimizer got an empty parameter list. Layers in a plain list are not found: "
                "use nn.ModuleList"
            )
        self.defaults = defaults
        self.state: defaultdict[Tensor, State] = defaultdict(dict)
        self.param_groups: list[Group] = []
        for group in groups if isinstance(groups[0], dict) else [{"params": groups}]:
            self.add_param_group(group)

    def add_param_group(self, param_group: Group) -> None:
        """Train more parameters, with options of their own."""
        given = param_group["params"]
        if isinstance(given, set):
            raise TypeError("parameters must come in a fixed order, but got a set: use a list")
        listed = [given] if isinstance(given, Tensor) else given
        params = [p[1] if isinstance(p, tuple) else p for p in listed]  # from named_parameters()
        for p in params:
            if not isinstance(p, Tensor):
                raise TypeError(f"optimizer can only optimize tensors, but got {type(p).__name__}")
            if not (p.is_leaf or p.retains_grad):
                raise ValueError(
                    "can't optimize a non-leaf tensor: compute its starting value first, then "
                    "call requires_grad_()"
                )
        if not set(params).isdisjoint(self._parameters()):
            raise ValueError("some parameters appear in more than one parameter group")
        param_group["params"] = params
        for name, default in self.defaults.items():
            param_group.setdefault(name, default)
        self.param_groups.append(param_group)

    def _parameters(self) -> list[Tensor]:
        return [p for group in self.param_groups for p in group["params"]]

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Forget the gradients. Without this, each backward adds to the last one's."""
        for group in self.param_groups:
            for p in group["params"]:
                p._forget_grad(set_to_none)

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Move the parameters."""
        raise NotImplementedError

    def state_dict(self) -> dict[str, Any]:
        """The options and the state, with each parameter as its number."""
        numbers = {p: i for i, p in enumerate(self._parameters())}
        return {
            "state": {numbers[p]: state for p, state in self.state.items()},
            "param_groups": [
                {name: value for name, value in group.items() if name != "params"}
                | {"params": [numbers[p] for p in group["params"]]}
                for group in self.param_groups
            ],
        }

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Go on from what `state_dict` returned. If it does not fit, nothing is changed."""
        saved = copy.deepcopy(state_dict)
        self._check_groups(saved["param_groups"])
        numbers = [i for group in saved["param_groups"] for i in group["params"]]
        params = dict(zip(numbers, self._parameters(), strict=True))
        states = {params[i]: self._fitted(state, params[i]) for i, state in saved["state"].items()}
        self.state = defaultdict(dict, states)
        self.param_groups = [
            self.defaults | loaded | {"params": own["params"]}
            for loaded, own in zip(saved["param_groups"], self.param_groups, strict=True)
        ]

    def _check_groups(self, groups: list[Group]) -> None:
        loaded, own = ([len(g["params"]) for g in each] for each in (groups, self.param_groups))
        if loaded != own:
            raise ValueError(
                f"the loaded state has parameter groups of sizes {loaded}, but this optimizer's "
                f"are {own}"
            )
        for name in _TELLTALE_OPTIONS:
            if name in self.defaults and name not in groups[0]:
                raise ValueError(
                    f"the loaded state has no {name}, so it comes from another kind of optimizer "
                    f"than {type(self).__name__}"
                )

    def _fitted(self, state: State, p: Tensor) -> State:
        return {
            name: value.to(p.dtype) if isinstance(value, Tensor) and name != "step" else value
            for name, value in state.items()
        }

    def __repr__(self) -> str:
        groups = [
            f"Parameter Group {i}\n"
            + "".join(f"    {name}: {group[name]}\n" for name in sorted(group) if name != "params")
            for i, group in enumerate(self.param_groups)
        ]
        return f"{type(self).__name__} (\n" + "\n".join(groups) + ")"


_STALE = (
    "optimizer.step() is using gradients that still contain the last step's, because backward() "
    "adds to .grad. Call optimizer.zero_grad() before each backward()"
)
_IDLE = (
    "optimizer.step() did nothing, because none of its parameters has a gradient. Call "
    "zero_grad(), backward() and step() in that order, and check that the optimizer was given "
    "this model's parameters"
)


class Stepper(Optimizer):
    """An optimizer that moves each parameter on its own. A subclass gives `_update`."""

    _compiled = False
    _told: tuple[str, ...] = ()

    def __init__(self, params: Params, **defaults: Any) -> None:
        for name, value in defaults.items():
            if name in ("differentiable", "capturable") and value:
                raise NotImplementedError(f"tinygrad_edu's optimizers do not have {name}=True")
            if isinstance(value, int | float) and not value >= 0 and name != "dampening":
                raise ValueError(f"Invalid {name}: {value}. It must not be negative")
        super().__init__(params, defaults)

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Move each parameter that has a gradient. `closure`, if given, computes the loss first."""
        loss = closure and enable_grad(closure)()
        QUIET.copy().run(self._update_all)
        return loss

    def _update_all(self) -> None:
        moved = stale = False
        for group in self.param_groups:
            for p in group["params"]:
                if p._grad is None:
                    continue
                gradient, memory = p._grad._array, p._grad._memory
                moved, stale = True, stale or memory.stepped == STEPPED_AND_ADDED_TO
                memory.stepped = STEPPED
                if group["maximize"]:
                    gradient = -gradient
                if group["weight_decay"] and not group.get("decoupled_weight_decay"):
                    # The gradient of a penalty of weight_decay * p**2 / 2.
                    gradient = kernels.add_scaled(gradient, p._array, float(group["weight_decay"]))
                if gradient.size >= _WORTH_COMPILING:
                    # From then on it is quicker for small ones too, with equal bits.
                    self._compiled = True
                rule, slots, numbers = self._update(p, group)
                kernels.update(rule, (p._array, *slots), gradient, numbers, self._compiled)
                p._memory.version += 1
        if stale or not moved:
            self._point_out(_STALE if stale else _IDLE)

    def _point_out(self, mistake: str) -> None:
        if mistake not in self._told:
            self._told += (mistake,)
            point_out(mistake)

    def _update(self, p: Tensor, group: Group) -> Update:
        """(rule, slots, numbers), to do: p, *slots = rule(p, *slots, gradient, *numbers)."""
        raise NotImplementedError

    def _count_step(self, p: Tensor) -> float:
        state = self.state[p]
        if not isinstance(counter := state.get("step", 0), Tensor):
            counter = state["step"] = wrap(np.array(counter, np.float32))
        counter._array[()] = step = counter._array.item() + 1
        return step

    def _slots(self, p: Tensor, *names: str, start: float = 0) -> list[Array]:
        """The arrays of p's state that have these names, made on first use."""
        state, arrays = self.state[p], []
        for name in names:
            if (slot := state.get(name)) is None:
                slot = state[name] = wrap(np.full_like(settle(p), start))
            arrays.append(slot._array)
        return arrays

    def _fitted(self, state: State, p: Tensor) -> State:
        for name, value in state.items():
            if isinstance(value, Tensor) and name != "step" and value.shape != p.shape:
                raise ValueError(
                    f"the loaded {name} has shape {tuple(value.shape)}, but its parameter has "
                    f"{tuple(p.shape)}"
                )
        return super()._fitted(state, p)
