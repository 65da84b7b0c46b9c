"""The graph: one node for each op that ran, pointing at the nodes of its inputs."""

from __future__ import annotations

import functools
import itertools
import weakref
from collections.abc import Callable, Sequence
from typing import Any

from .._errors import user_line
from ..kernels import LARGE
from .recipe import OUTPUT, Recipe
from .tracked import Memory, Tracked, Value, wrap

NO_OP = Recipe()

_countdown = itertools.count(0, -1)


class Node:
    """A tensor's `grad_fn`: it turns the gradient of an op's output into those of its inputs.

    A node never holds its output tensor, so a graph has no cycles and dies with its last tensor.
    """

    __slots__ = (
        "__weakref__",
        "dtype",
        "edges",
        "hooks",
        "keeper",
        "label",
        "line",
        "priority",
        "recipe",
        "saved",
        "shape",
        "watched",
    )

    hooks: dict[object, Callable[[Value], Value]] | None
    keeper: weakref.ref[Any] | None  # the tensor whose .grad wants this node's gradient
    label: str | None

    def __init__(
        self,
        recipe: Recipe,
        edges: Sequence[Node | None],
        values: Sequence[Any],
        args: Sequence[Any],
        result: Tracked,
    ) -> None:
        self.recipe = recipe
        self.edges = edges  # for each argument, its node; None if it needs no gradient
        y = result._array
        self.shape, self.dtype = y.shape, y.dtype
        self.priority = next(_countdown)  # a node is made after its inputs', so it runs before them
        self.line = user_line(recipe.depth)
        self.hooks = self.keeper = self.label = None

        saved: list[Any] = [*recipe.blank]
        self.saved: list[Any] | None = saved  # None once freed
        self.watched: tuple[tuple[int, Memory, int], ...] = ()  # each saved tensor's version
        for place in recipe.arguments:
            saved[place] = values[place]
            if isinstance(arg := args[place], Tracked):
                self.watched += ((place, arg._memory, arg._memory.version),)
        if recipe.saves_output:
            saved[OUTPUT] = y
            self.watched += ((OUTPUT, result._memory, result._memory.version),)
        for place, source, shape_only in recipe.constants:
            saved[place] = values[source].shape if shape_only else values[source]

    def backward(
        self, dy: Value, edges: Sequence[Node | None], create_graph: bool
    ) -> list[tuple[Node, Value]]:
        """(edge, gradient) for each of `edges` that is not None."""
        saved, recipe = self.checked(), self.recipe
        if create_graph:
            saved = self._as_tensors(saved)
        known = [dy, *saved]
        if recipe.joint and not (create_graph and recipe.steps):
            grads = recipe.joint.function(*recipe.joint.pick(known))
            return [(edge, grad) for edge, grad in zip(edges, grads, strict=False) if edge]
        found, small = [], create_graph or dy.size < LARGE
        for place, (function, unfused, pick) in recipe.steps:
            if (edge := edges[place]) is not None:
                found.append((edge, (unfused if small else function)(*pick(known))))
        return found

    def checked(self) -> list[Any]:
        """The saved values, if they are still what the forward pass saw."""
        if self.saved is None:
            raise RuntimeError(
                f"{self.name()}: trying to backward through the graph a second time, but the first "
                "pass freed its saved values. Recompute the output, detach() what is carried over "
                "from the last step, or pass retain_graph=True to the first backward()"
            )
        for place, memory, version in self.watched:
            if memory.version != version:
                raise RuntimeError(
                    f"{self.name()}: a tensor of shape {self.saved[place].shape} that the gradient "
                    "needs has been modified by an inplace operation. Write `x = x + ...` in place "
                    "of `x += ...`, clone() it first, or call backward() before optimizer.step()"
                )
        return self.saved

    def _as_tensors(self, saved: list[Any]) -> list[Any]:
        """Put each saved array on its edge again, so that a derivative can be differentiated."""
        saved = saved.copy()
        for place, memory, _ in self.watched:
            saved[place] = tensor = wrap(saved[place])
            tensor._memory, tensor._node = memory, self if place == OUTPUT else self.edges[place]
        return saved

    def name(self) -> str:
        return self.label or f"{self.recipe.op.__name__}Backward0"

    def presented(self) -> Node:
        """This node, with a class of its own name: scripts that draw graphs read that."""
        if type(self) is Node:
            self.__class__ = _named(self.name())
        return self

    @property
    def next_functions(self) -> tuple[tuple[Node | None, int], ...]:
        """(node, 0) for each input that could have a gradient, as PyTorch lists them."""
        edges = [self.edges[place] for place in self.recipe.operands] or filter(None, self.edges)
        return tuple((edge and edge.presented(), 0) for edge in edges)

    def __repr__(self) -> str:
        return f"<{self.name()} object at {id(self):#x}>"


@functools.cache
def _named(name: str) -> type[Node]:
    return type(name, (Node,), {"__slots__": ()})


class Leaf(Node):
    """Where a graph starts: a tensor that the user made with requires_grad=True."""

    __slots__ = ("strided",)

    def __init__(self, tensor: Tracked) -> None:
        super().__init__(NO_OP, (), (), (), tensor)
        self.strided = not (tensor._disguised or tensor._array.flags.c_contiguous)
        self.keeper, self.label = weakref.ref(tensor), "AccumulateGrad"

    @property
    def variable(self) -> Any:
        return self.keeper and self.keeper()
