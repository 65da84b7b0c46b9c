"""The graph: one node for each op that ran, pointing at the nodes of its inputs."""

from __future__ import annotations

import itertools
import weakref
from collections.abc import Callable, Sequence
from typing import Any

from .tracked import Array, Memory, Tracked, Value

_countdown = itertools.count(0, -1)


class Node:
    """A tensor's `grad_fn`: it turns the gradient of an op's output into those of its inputs.

    A node never holds its output tensor, so a graph has no cycles and dies with its last tensor.
    """

    __slots__ = ("dtype", "edges", "hooks", "keeper", "label", "op", "priority", "saved", "shape", "watched")

    def __init__(self, op: Any, edges: Sequence[Node | None], output: Array) -> None:
        self.op = op
        self.edges = edges  # for each argument, its node; None if it needs no gradient
        self.shape, self.dtype = output.shape, output.dtype
        self.priority = next(_countdown)  # a node is made after its inputs', so it runs before them
        self.saved: dict[str, Any] | None = {}  # what the derivatives read; None once freed
        self.watched: dict[str, tuple[int, Memory, int]] = {}  # name: (argument, memory, version)
        self.hooks: dict[object, Callable[[Value], Value]] | None = None
        self.keeper: weakref.ref[Any] | None = None  # the tensor whose .grad wants this gradient
        self.label: str | None = None

    def save(self, values: Sequence[Any], tensors: Sequence[Any]) -> None:
        """Keep, of the op's arguments and output, only what the needed derivatives name."""
        saved, op = self.saved, self.op
        assert saved is not None
        needed = [op.joint] if op.joint else []
        for position, derivative in enumerate(op.derivatives):
            if self.edges[position] is not None:
                if derivative is None:
                    raise RuntimeError(f"{op.title} has no gradient for `{op.names[position]}`: detach() it")
                needed.append(derivative)
        for derivative in needed:
            for name, position in derivative.values:
                saved[name] = values[position]
                if isinstance(tensor := tensors[position], Tracked):
                    self.watched[name] = position, tensor._memory, tensor._memory.version
            for name, position in derivative.shapes:
                saved[name] = values[position].shape

    def backward(self, dy: Value, edges: Sequence[Node | None], create_graph: bool) -> Sequence[Value]:
        """The gradient for each of `edges` that is not None."""
        saved, op = self.checked(), self.op
        if create_graph:
            saved = saved | {name: self._rewrap(name, saved[name]) for name in self.watched}
        if op.joint and not (create_graph and op.derivatives):
            return op.joint.function(dy, *map(saved.get, op.joint.names))  # type: ignore[no-any-return]
        return [
            edge and derivative.function(dy, *map(saved.get, derivative.names))
            for edge, derivative in zip(edges, op.derivatives)  # noqa: B905
        ]

    def checked(self) -> dict[str, Any]:
        """The saved values, if they are still what the forward pass saw."""
        if self.saved is None:
            raise RuntimeError(
                f"{self.name()}: trying to backward through the graph a second time, but the first "
                "pass freed its saved values. Recompute the output, detach() what is carried over "
                "from the last step, or pass retain_graph=True to the first backward()"
            )
        for name, (_, memory, version) in self.watched.items():
            if memory.version != version:
                raise RuntimeError(
                    f"{self.name()}: a tensor of shape {self.saved[name].shape} that the gradient "
                    "needs has been modified by an inplace operation. Write `x = x + ...` in place "
                    "of `x += ...`, clone() it first, or call backward() before optimizer.step()"
                )
        return self.saved

    def _rewrap(self, name: str, value: Any) -> Tracked:
        """A saved array as a tensor on its own edge again, so that a derivative can be differentiated."""
        position, memory, _ = self.watched[name]
        tensor: Tracked = Tracked._wrap(value)
        tensor._memory, tensor._node = memory, self if position == -1 else self.edges[position]
        return tensor

    def free(self) -> None:
        """Let go of saved values. A node that kept only shapes and options can run again."""
        if self.watched or (self.saved and not self.op.operands.isdisjoint(self.saved)):
            self.saved = None

    def name(self) -> str:
        return self.label or f"{self.op.__name__}Backward0"

    @property
    def next_functions(self) -> tuple[tuple[Node | None, int], ...]:
        """(node, 0) for each input that could have a gradient, as PyTorch lists them."""
        derivatives = self.op.derivatives or self.edges
        return tuple((edge, 0) for edge, used in zip(self.edges, derivatives, strict=False) if used)

    def __repr__(self) -> str:
        return f"<{self.name()} object at {id(self):#x}>"


class Leaf(Node):
    """Where a graph starts: a tensor that the user made with requires_grad=True."""

    __slots__ = ()
    next_functions = ()

    def __init__(self, tensor: Tracked) -> None:
        super().__init__(None, (), tensor._array)
        self.keeper, self.label = weakref.ref(tensor), "AccumulateGrad"

    @property
    def variable(self) -> Any:
        return self.keeper and self.keeper()
