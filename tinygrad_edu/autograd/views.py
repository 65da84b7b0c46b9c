"""Views and in-place writes. A first reader can skip this file.

An in-place op is the ordinary op, after which the tensor takes over the result's numbers and
node. A view remembers its base and the ops that made it: a write through it gives the base a new
node, and a view that finds its memory changed replays those ops on the base to get its own.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from .. import kernels
from .._dtypes import category
from .._errors import quietly
from .layout import expose
from .mode import Recording, mode
from .node import Leaf, Node
from .op import Op
from .recipe import OUTPUT
from .tracked import Memory, Tracked, wrap


class Path:
    """How a view was made from its base: `op`, after the steps in `before`."""

    __slots__ = ("array", "base", "before", "op", "options", "recorded", "version")

    def __init__(self, source: Tracked, op: type[View], options: tuple[Any, ...]) -> None:
        self.before: Path | None = source._view
        self.base: Any = self.before.base if self.before else source
        self.array = self.base._array
        self.recorded: bool = mode.recording and (self.before is None or self.before.recorded)
        self.op, self.options, self.version = op, options, source._memory.version

    def replay(self, base: Any) -> Any:
        steps: list[Path] = [self]
        while steps[-1].before:
            steps.append(steps[-1].before)
        for step in reversed(steps):
            base = step.op.apply(base, *step.options)
        return base

    def refresh(self, view: Tracked) -> None:
        if self.base._view is not None:  # the base changed shape in place, becoming a view too
            self.base = self.base._view.base
        if self.base._array is not self.array:  # the base was given other data
            view._view = None
        elif self.version != view._memory.version and self.recorded:
            self.version = view._memory.version
            with Recording(True):
                _rebind(view, self.replay(self.base)._node)


class View(Op):
    """An op whose result may share its input's memory."""

    @classmethod
    def apply(cls, x: Any, *options: Any) -> Any:
        if not isinstance(x, Tracked):
            return cls.forward(x, *options)
        array = expose(x)
        result = super().apply(x, *options)
        if result._array.size == 0 or np.may_share_memory(result._array, array):
            result._memory = x._memory
            result._view = Path(x, cls, options)
            result._disguised = False
            if x._node is not None and result._node is None:
                # Under no_grad, PyTorch's views still say that they require grad, but pass none on.
                result._node = Leaf(result)
                result._node.keeper = None
        return result


def node_of(tensor: Tracked) -> Node | None:
    if tensor._view is not None:
        tensor._view.refresh(tensor)
    return tensor._node


def _rebind(tensor: Tracked, node: Node | None) -> None:
    if tensor._node is not None and node is not None:
        node.keeper, tensor._node.keeper = tensor._node.keeper, None  # retain_grad() moves along
    tensor._node = node


def is_recorded(target: Tracked, *sources: Any) -> bool:
    """Whether writing `sources` into `target` belongs in the graph.

    Refuses a write that cannot be.
    """
    if not target._is_writable():
        raise RuntimeError(
            "this tensor is expanded, so that its elements share memory, or wraps a read-only "
            "array: clone() it first"
        )
    if not mode.recording or target._array.dtype.kind != "f":
        return False
    nodes = [node_of(x) for x in (target, *sources) if isinstance(x, Tracked)]
    base = target._view.base if target._view else target
    if not (any(nodes) or base._node):
        return False
    if type(base._node) is Leaf:
        raise RuntimeError(
            f"{'a view of ' * (base is not target)}a leaf Variable that requires grad is being "
            "used in an in-place operation. To update a weight, do it under `with "
            "torch.no_grad():`"
        )
    if target._view and not target._view.recorded:
        raise RuntimeError(
            "this view was made under no_grad(), so a write through it cannot be recorded: "
            "clone() it first"
        )
    return True


def _is_plain(tensor: Tracked) -> bool:
    return tensor._disguised or tensor._array.flags.c_contiguous


def overwrite(target: Any, result: Any) -> Any:
    """Make `target` become `result`, an op's fresh output."""
    old, new, memory = target._array, result._array, target._memory
    recorded = is_recorded(target, result)
    if new.shape != old.shape:
        raise RuntimeError(
            f"a result of shape {new.shape} cannot be written into a tensor of shape {old.shape}"
        )
    if category(new.dtype) > category(old.dtype):
        raise RuntimeError(
            f"a {new.dtype} result cannot be written into a {old.dtype} tensor: use the "
            "out-of-place form, or convert it first"
        )

    # Where nothing else can see the old array, taking the new one saves a copy.
    swap = not memory.shared and new.dtype == old.dtype and _is_plain(target) and _is_plain(result)
    node = result._node
    if node is not None:
        watched = []
        for place, source, version in node.watched:
            if source is memory:  # the derivative needs the numbers from before the write
                node.saved[place] = node.saved[place] if swap else kernels.copy(node.saved[place])
                source, version = Memory(), 0
            elif place == OUTPUT:
                node.saved[place] = new if swap or new.dtype != old.dtype else old
                source, version = memory, memory.version + 1
            watched.append((place, source, version))
        node.watched = tuple(watched)
    if recorded and target._view:
        base = target._view.base
        places = target._view.replay(np.arange(base._array.size).reshape(base._array.shape))
        _rebind(base, base.put(wrap(places), result._cast(old.dtype))._node)
        base._node.label = "CopySlices"
    elif recorded:
        _rebind(target, node)
    if swap:
        target._array, target._disguised = new, result._disguised
    else:
        quietly(np.copyto, old, new, "unsafe")
    memory.version += 1
    return target
