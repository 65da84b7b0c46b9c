"""Read an op's derivatives from its class: which to run, and what the forward pass must save."""

import functools
import inspect
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any

OUTPUT = -1  # a node has a place for each argument, then one for the shape of each, then one for y


class Derivative:
    """A backward function, and where among the saved values its parameters after dy are."""

    def __init__(self, function: Callable[..., Any], names: list[str]) -> None:
        self.function, self.unfused = function, inspect.unwrap(function)
        self.values: set[int] = set()
        self.shapes: set[int] = set()
        places = []
        for name in list(inspect.signature(function).parameters)[1:]:
            if name == "y" or name in names:
                self.values.add(place := OUTPUT if name == "y" else names.index(name))
            else:
                self.shapes.add(place := len(names) + names.index(name.removesuffix("_shape")))
            places.append(place)
        # Given one place, itemgetter would return a value and not a sequence of them.
        self.pick: Callable[[list[Any]], Sequence[Any]] = (
            itemgetter(*places)
            if len(places) > 1
            else itemgetter(slice(places[0], places[0] + 1 or None) if places else slice(0))
        )


class Recipe:
    """What a node of `op` saves and runs, when the arguments at `needed` need gradients."""

    def __init__(self, op: Any = None, needed: Sequence[int] = ()) -> None:
        self.op = op
        # How far up the stack, from `user_line`, the user's code is at the least. Every frame
        # that is looked at costs time, and our own ops are always called from our own functions.
        self.depth = 4 if op and op.__module__.startswith("tinygrad_edu.") else 3
        self.names = names = [*inspect.signature(op.forward).parameters, *op.extras] if op else []

        def find(*methods: str) -> Derivative | None:
            found = [getattr(op, method) for method in methods if hasattr(op, method)]
            return Derivative(found[0], names) if found else None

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
        self.values = sorted({place for derivative in used for place in derivative.values})
        self.shapes = sorted({place for derivative in used for place in derivative.shapes})
        # A node that keeps only shapes and options has nothing to free, and can run again.
        self.holds_data = not {OUTPUT, *each}.isdisjoint(self.values)


@functools.lru_cache(2048)
def recipe_for(op: Any, needs: int, count: int) -> Recipe:
    """`needs` has a bit for each of `count` arguments, the first argument's highest."""
    return Recipe(op, [i for i in range(count) if needs >> (count - 1 - i) & 1])
