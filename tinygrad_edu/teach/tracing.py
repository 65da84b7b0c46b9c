"""Run a backward pass that changes nothing, and note every step of it."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

import numpy as np

from .._tensor import Tensor
from ..autograd import Array, Value
from ..autograd.bundle import Gathering, Output
from ..autograd.engine import fit, propagate
from ..autograd.gradients import seed
from ..autograd.mode import Observer, Recording
from ..autograd.node import Leaf, Node
from ..autograd.recipe import OUTPUT
from ..nn import Module
from .recording import NAMES, NOTES

_PIECE = "y = a piece of x, so dx = dy in that piece's place."
SMALL = 8  # a tensor with more elements is shown as its shape and its norm


def brief(array: Any) -> str:
    array = np.asarray(array)
    if array.size > SMALL:
        return f"shape {array.shape}, norm {np.linalg.norm(array.astype(np.float64).ravel()):.4g}"
    return re.sub(
        r"\s+",
        " ",
        np.array2string(array, separator=", ", formatter={"float_kind": lambda x: f"{x + 0:.4g}"}),
    )


@dataclass(eq=False)
class Step:
    """One tensor of the graph, and what backward did at the op that made it."""

    node: Node
    name: str
    gradient: str = ""
    value: str | None = None
    saved: dict[str, str] = field(default_factory=dict)
    parts: list[tuple["Step", str]] = field(default_factory=list)  # the gradient from each consumer
    sent: list[tuple[str, "Step", str]] = field(default_factory=list)  # (its symbol, to whom, what)

    @property
    def op(self) -> str:
        op = self.node.recipe.op
        if isinstance(self.node, Leaf):
            return "leaf"
        if op:
            return op.title
        return re.sub(r"Backward\d*$", "", self.node.name())

    @property
    def formula(self) -> str:
        node = self.node.edges[0] if isinstance(self.node, Output) else self.node
        source = node and (node.recipe.op or getattr(node, "function", None))
        if source is None:
            return _PIECE if isinstance(node, Gathering) else ""
        return " ".join((source.__doc__ or "").split())


def _symbols(node: Node) -> list[str]:
    """The names of the arguments that get gradients. Those of a `*xs` are all x."""
    names = ["x" if name == "xs" else name for name in node.recipe.names]
    return [names[min(i, len(names) - 1)] for i, edge in enumerate(node.edges) if edge and names]


def _variables(frame: FrameType) -> dict[Node, Any]:
    """What the caller calls its tensors."""
    names: dict[Node, Any] = {}
    for name, value in (*frame.f_locals.items(), *frame.f_globals.items()):
        if name.startswith("_"):
            continue
        if issubclass(type(value), Tensor):
            names.setdefault(value._node, (name, value))
        elif issubclass(type(value), Module):
            for path, p in value.named_parameters():
                names.setdefault(p._node, (f"{name}.{path}", p))
    return names


class _Tracer(Observer):
    def __init__(self, frame: FrameType) -> None:
        self.variables: dict[Node, Any] = _variables(frame)
        self.steps: dict[Node, Step] = {}
        self.visited: list[Step] = []
        self.counts: defaultdict[str, int] = defaultdict(int)

    def step(self, node: Node) -> Step:
        if node not in self.steps:
            name, tensor = self.variables.get(
                node, (NAMES.get(node), getattr(node, "variable", None))
            )
            step = self.steps[node] = Step(node, name)
            if name is None:
                self.counts[step.op] += 1
                step.name = f"{step.op}_{self.counts[step.op]}"
            if node in NOTES:
                value = NOTES[node].value
            elif node.saved:
                value = node.saved[OUTPUT]
            else:
                value = None
            value = tensor._array if value is None and tensor is not None else value
            step.value = None if value is None else brief(value)
        return self.steps[node]

    def after_backward(self, node: Node, dy: Value, sent: list[tuple[Node, Value]]) -> None:
        if isinstance(node, Gathering):
            # Its outputs stand for it; the last of them shows what it sent.
            step = next(each for each in reversed(self.visited) if each.node.edges == [node])
            symbols = []
        else:
            step = self.step(node)
            step.gradient = brief(dy)
            symbols = _symbols(node)
            saved = [(place, node.checked()[place]) for place in node.recipe.values]
            step.saved = {
                "y" if place == OUTPUT else node.recipe.names[place]: brief(value)
                for place, value in saved
                if place == OUTPUT or (place in node.recipe.operands and value is not None)
            }
            self.visited.append(step)
        if not isinstance(node, Output):
            for i, (edge, grad) in enumerate(sent):
                target, text = self.step(edge), brief(fit(grad, edge, False))
                notes = ""
                if grad.size > math.prod(edge.shape):
                    notes += " (summed over the axes that were broadcast)"
                if isinstance(node, Gathering) and len(dy) > 1:
                    notes += " (from all the outputs of this call)"
                step.sent.append((symbols[i] if symbols else "x", target, text + notes))
                target.parts.append((step, text))


def trace(loss: Tensor, gradient: Tensor | None, frame: FrameType) -> list[Step]:
    """The steps in the order that backward takes them, the leaves last."""
    with Recording(False), _Tracer(frame) as tracer:
        found: dict[Node, Array] = propagate([seed(loss, gradient, False)], True, False)
    leaves = [tracer.step(node) for node in found if isinstance(node, Leaf)]
    for leaf in leaves:
        leaf.gradient = brief(found[leaf.node])
    steps = tracer.visited + leaves
    steps[0].value = brief(loss._array)
    return steps
