"""Read an op's derivatives from its class: which to run, and what the forward pass must save."""

import inspect
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

OUTPUT = -1  # a node has a place for each argument, then one for the shape of each, then one for y


class Derivative(NamedTuple):
    function: Callable[..., Any]
    unfused: Callable[..., Any]  # `function` without @fused, quicker on small arrays
    pick: Callable[[list[Any]], Sequence[Any]]  # its arguments, out of [dy, *the saved values]


def _places(function: Callable[..., Any], names: list[str]) -> list[int]:
    """Where among the saved values the parameters after dy are."""
    known = {f"{name}_shape": len(names) + i for i, name in enumerate(names)}
    known |= {name: i for i, name in enumerate(names)} | {"y": OUTPUT}
    return [known[name] for name in list(inspect.signature(function).parameters)[1:]]


def _derivative(function: Callable[..., Any], names: list[str]) -> Derivative:
    places = [place if place == OUTPUT else place + 1 for place in _places(function, names)]
    # Given one place, itemgetter would return a value and not a sequence of them.
    pick = itemgetter(0, *places) if places else itemgetter(slice(1))
    return Derivative(function, inspect.unwrap(function), pick)


class Recipe:
    """What a node of `op` saves and runs, given a bit for each argument that needs a gradient."""

    def __init__(self, op: Any = None, needs: int = 0) -> None:
        needed = [place for place in range(needs.bit_length()) if needs >> place & 1]
        self.op = op
        # How far up the stack, from `user_line`, the user's code is at the least. Every frame
        # that is looked at costs time, and our own ops are always called from our own functions.
        self.depth = 4 if op and op.__module__.startswith("tinygrad_edu.") else 3
        self.names = names = [*inspect.signature(op.forward).parameters, *op.extras] if op else []

        def find(*methods: str) -> Derivative | None:
            found = [getattr(op, method) for method in methods if hasattr(op, method)]
            return _derivative(found[0], names) if found else None

        each = {
            i: found
            for i, name in enumerate(names)
            if (found := find(f"backward_{name}", "" if i else "backward"))
        }
        self.operands = list(each)
        self.joint = find("backward_all")
        if not set(needed) <= set(each) and (each or not self.joint):
            name = names[min(set(needed) - set(each))]
            raise RuntimeError(f"{op.title} has no gradient for its argument `{name}`: detach() it")
        self.steps = [(i, each[i]) for i in needed if each]
        used = [derivative for _, derivative in self.steps] + ([self.joint] if self.joint else [])
        places = sorted({place for each in used for place in _places(each.function, names)})
        self.values = [place for place in places if place < len(names)]
        count = len(names) - len(op.extras) if op else 0
        self.saves_output = OUTPUT in places
        self.arguments = [place for place in places if 0 <= place < count]
        # What no write can change: (its place, its source's, whether it is only a shape).
        self.constants = [(at, at % len(names), at >= len(names)) for at in places if at >= count]
        self.blank = [None] * (2 * len(names) + 1)
        # A node that keeps only shapes and options has nothing to free, and can run again.
        self.holds_data = not {OUTPUT, *each}.isdisjoint(self.values)
