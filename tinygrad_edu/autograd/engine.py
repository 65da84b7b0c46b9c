"""Backpropagation: walk a graph from its outputs to its leaves, applying the chain rule."""

from collections.abc import Collection
from heapq import heappop, heappush
from typing import Any

import numpy as np

from .. import kernels
from .mode import mode
from .node import Leaf, Node
from .tracked import Value


def propagate(
    arrivals: list[tuple[Node, Value]],
    retain_graph: bool,
    create_graph: bool,
    targets: Collection[Node] | None = None,
) -> dict[Node, Value]:
    """From gradients arriving at some nodes, find those at `targets`, or wherever a .grad is kept.

    Gradients are arrays. With `create_graph` they are tensors, so the same derivatives record
    a graph of their own.
    """
    pending: dict[Any, Value] = {}  # for each node, the sum of what has reached it so far
    queue: list[tuple[int, Node]] = []
    found: dict[Node, Value] = {}
    useful = None if targets is None else _leading_to(targets, [node for node, _ in arrivals])
    dy, observers = None, mode.observers
    while True:
        for node, grad in arrivals:
            if create_graph or grad.shape != node.shape or grad.dtype is not node.dtype:
                grad = fit(grad, node, create_graph)
            if node in pending:
                # Paths that meet add up. Never in place, as others may hold the array.
                pending[node] = kernels.add(pending[node], grad)
            elif type(node) is Leaf:  # it passes nothing on, so it waits for the end
                pending[node] = grad if create_graph else _own(grad, dy)
            else:
                pending[node] = grad
                heappush(queue, (node.priority, node))
        if not queue:
            break

        # The newest node has no consumer left to wait for, so its gradient is complete.
        node = heappop(queue)[1]
        dy = pending.pop(node)
        if node.hooks:
            dy = _hooked(node, dy)
        if node.keeper if targets is None else node in targets:
            found[node] = dy if create_graph else np.array(dy, order="C")
        edges, arrivals = node.edges, []
        if useful is not None:
            edges = [edge if edge in useful else None for edge in edges]
            if not any(edges):
                continue
        arrivals = node.backward(dy, edges, create_graph)
        for observer in observers:
            observer.after_backward(node, dy, arrivals)
        if not retain_graph and (node.watched or node.recipe.holds_data):
            node.saved = None

    for leaf, total in pending.items():
        if leaf.keeper if targets is None else leaf in targets:
            if len(leaf.shape) > 1 and not (create_graph or leaf.strided):
                total = kernels.contiguous(total)
            found[leaf] = _hooked(leaf, total) if leaf.hooks else total
    return found


def _hooked(node: Any, dy: Value) -> Value:
    for hook in list(node.hooks.values()):
        dy = hook(dy)
    return dy


def fit(grad: Value, node: Node, create_graph: bool) -> Value:
    """Undo broadcasting and type promotion: an input that was used many times gets the sum."""
    if grad.shape != node.shape:
        shape = (1,) * (grad.ndim - len(node.shape)) + node.shape
        axes = tuple([axis for axis, size in enumerate(grad.shape) if size != shape[axis]])
        if axes:
            grad = grad.sum(axes, keepdim=True) if create_graph else kernels.total(grad, axes)
        grad = grad.reshape(node.shape)
    return grad._cast(node.dtype) if create_graph else grad.astype(node.dtype, copy=False)


def _own(grad: Any, dy: Any) -> Any:
    """An array without gaps that nothing else holds. Of what a node returns, only dy is shared."""
    if grad.size < kernels.LARGE or dy is None:
        return grad.copy()
    if not kernels.is_dense(grad):
        return kernels.contiguous(grad)
    return kernels.copy(grad) if np.may_share_memory(grad, dy) else grad


def _leading_to(targets: Collection[Node], roots: list[Node]) -> set[Node | None]:
    """The targets, and the nodes under `roots` whose gradients reach one."""
    reached, stack = set(roots), list(roots)
    while stack:
        for edge in stack.pop().edges:
            if edge is not None and edge not in reached:
                reached.add(edge)
                stack.append(edge)
    useful: set[Node | None] = set(targets)
    for node in sorted(reached, key=lambda node: -node.priority):
        if not useful.isdisjoint(node.edges):
            useful.add(node)
    return useful
