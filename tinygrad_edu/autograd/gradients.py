"""The two ways to ask for gradients: `backward` adds them into .grad, and `grad` returns them."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from .._errors import IGNORED, NUMPY_ERRORS, quietly
from .engine import propagate
from .mode import Recording, mode
from .node import Node
from .tracked import STEPPED_AND_ADDED_TO, Tracked, Value, wrap
from .views import node_of


def as_tuple(tensors: Any) -> tuple[Any, ...]:
    is_one = isinstance(tensors, Tracked) or not hasattr(tensors, "__iter__")
    return (tensors,) if is_one else tuple(tensors)


def _node(tensor: Any, role: str) -> Node:
    if not isinstance(tensor, Tracked):
        raise TypeError(f"{role} must be a tensor, not {type(tensor).__name__}")
    if (node := node_of(tensor)) is None:
        raise RuntimeError(
            f"{role} does not require grad and does not have a grad_fn. Set requires_grad=True on "
            "the inputs, and look for a no_grad(), detach() or argmax() on the way"
        )
    return node


@functools.cache
def _one(dtype: np.dtype[Any]) -> Value:
    return dtype.type(1)


def seed(output: Any, gradient: Any, create_graph: bool) -> tuple[Node, Value]:
    """Where the chain rule starts: d(output)/d(output) = 1, unless a gradient is given."""
    node = _node(output, "the tensor to differentiate")
    if gradient is None:
        if output._array.size != 1:
            raise RuntimeError(
                "grad can be implicitly created only for scalar outputs, and this has shape "
                f"{node.shape}. Call .sum() or .mean() on it first, or pass a gradient of its shape"
            )
        if create_graph:
            return node, wrap(np.ones(node.shape, node.dtype))
        return node, np.ones(node.shape, node.dtype) if node.shape else _one(node.dtype)
    if not isinstance(gradient, Tracked):
        raise TypeError(f"a gradient must be a tensor, not {type(gradient).__name__}")
    if gradient._array.shape != node.shape:
        raise RuntimeError(
            f"a gradient of shape {gradient._array.shape} does not fit an output of shape "
            f"{node.shape}"
        )
    return node, gradient if create_graph else gradient._array


def _seeds(outputs: Any, gradients: Any, create_graph: bool) -> list[tuple[Node, Value]]:
    if isinstance(outputs, Tracked) and gradients is None:
        return [seed(outputs, None, create_graph)]
    outputs = as_tuple(outputs)
    gradients = (None,) * len(outputs) if gradients is None else as_tuple(gradients)
    if len(gradients) != len(outputs):
        raise RuntimeError(f"got {len(gradients)} gradients for {len(outputs)} outputs")
    return [seed(*pair, create_graph) for pair in zip(outputs, gradients, strict=True)]


def _run(
    outputs: Any, gradients: Any, retain_graph: bool | None, create_graph: bool, targets: Any
) -> dict[Node, Value]:
    seeds = _seeds(outputs, gradients, create_graph)
    retain_graph = create_graph if retain_graph is None else retain_graph
    # Not `quietly`, whose own context would hide the user's context variables from their hooks.
    outer, errors = mode.recording, NUMPY_ERRORS.set(IGNORED)
    try:
        mode.recording = create_graph
        return propagate(seeds, retain_graph, create_graph, targets)
    finally:
        mode.recording = outer
        NUMPY_ERRORS.reset(errors)


def backward(
    tensors: Any,
    grad_tensors: Any = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    *,
    inputs: Any = None,
) -> None:
    """Add the gradient of `tensors` into the .grad of every leaf, or only of `inputs`."""
    targets = None if inputs is None else {_node(x, "one of `inputs`"): x for x in as_tuple(inputs)}
    # No .grad changes until the whole pass has succeeded.
    for node, gradient in _run(tensors, grad_tensors, retain_graph, create_graph, targets).items():
        tensor: Any = targets[node] if targets else node.keeper and node.keeper()
        if tensor is None or tensor._node is None:  # gone, or frozen since the forward pass
            continue
        if create_graph:
            with Recording(True):
                tensor._grad = gradient.clone() if tensor._grad is None else tensor._grad + gradient
        elif tensor._grad is None:
            tensor._grad = wrap(np.asarray(gradient))
        else:
            total, memory = tensor._grad._array, tensor._grad._memory
            if memory.stepped:
                memory.stepped = STEPPED_AND_ADDED_TO * bool(total.any())
            quietly(np.add, total, gradient, total)
            memory.version += 1
    while mode.after_backward:
        mode.after_backward.pop(next(iter(mode.after_backward)))()


def grad(
    outputs: Any,
    inputs: Any,
    grad_outputs: Any = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    only_inputs: bool = True,
    allow_unused: bool | None = None,
    *,
    materialize_grads: bool = False,
) -> tuple[Any, ...]:
    """Return the gradient of `outputs` for each of `inputs`, and leave every .grad alone."""
    inputs = as_tuple(inputs)
    nodes = [_node(x, "one of `inputs`") for x in inputs]
    found = _run(outputs, grad_outputs, retain_graph, create_graph, set(nodes))
    results = []
    for i, (x, node) in enumerate(zip(inputs, nodes, strict=True)):
        if node in found:
            results.append(found[node] if create_graph else wrap(np.asarray(found[node])))
        elif materialize_grads:
            results.append(x.new_zeros(x.shape, requires_grad=create_graph))
        elif allow_unused:
            results.append(None)
        else:
            raise RuntimeError(
                f"the outputs do not depend on input {i}: it appears not to have been used in the "
                "graph. Pass allow_unused=True if that is intended"
            )
    return tuple(results)


class RemovableHandle:
    """Keeps a hook in `hooks` until `remove` is called or its `with` block ends."""

    def __init__(self, hooks: dict[Any, Any], hook: Callable[..., Any]) -> None:
        self._hooks, self._key = hooks, object()
        hooks[self._key] = hook

    def remove(self) -> None:
        self._hooks.pop(self._key, None)

    def __enter__(self) -> "RemovableHandle":
        return self

    def __exit__(self, *exception: object) -> None:
        self.remove()


def _suits(gradient: Value, node: Node) -> bool:
    return gradient.shape == node.shape and gradient.dtype == node.dtype


def register_hook(tensor: Tracked, hook: Callable[[Any], Any]) -> RemovableHandle:
    """Call hook(gradient) when this tensor's gradient is known. What it returns replaces that."""
    node = _node(tensor, "a tensor that gets a hook")

    def call(dy: Value) -> Value:
        given: Any = dy if isinstance(dy, Tracked) else wrap(np.array(dy, order="C"))
        returned = hook(given)
        if returned is None:
            returned = given
        elif not (isinstance(returned, Tracked) and _suits(returned._array, node)):
            raise RuntimeError(
                f"a hook must return None or a {node.dtype} tensor of shape {node.shape}"
            )
        return returned if given is dy else np.array(returned._array, order="C")

    node.hooks = {} if node.hooks is None else node.hooks
    return RemovableHandle(node.hooks, call)
