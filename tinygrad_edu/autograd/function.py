"""`Function`: an op written by a user, with PyTorch's `ctx` protocol."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import numpy as np

from .._errors import BAD_INPUT
from .bundle import Gathering, Output
from .gradients import as_tuple
from .mode import Recording, mode
from .node import Node
from .tracked import Tracked, Value, wrap
from .views import node_of


class FunctionCtx:
    """Carries what `forward` wants to tell `backward`. Any attribute may be set on it."""

    def __init__(self, needs_input_grad: tuple[bool, ...]) -> None:
        self.needs_input_grad = needs_input_grad
        self.saved_tensors: tuple[Any, ...] = ()
        self._constants: tuple[Any, ...] = ()
        self._materialize = True

    def save_for_backward(self, *tensors: Any) -> None:
        if not all(tensor is None or isinstance(tensor, Tracked) for tensor in tensors):
            raise TypeError(
                "save_for_backward takes only tensors: keep other values as attributes of ctx"
            )
        self.saved_tensors = tensors

    def mark_non_differentiable(self, *outputs: Any) -> None:
        self._constants = outputs

    def set_materialize_grads(self, value: bool) -> None:
        self._materialize = value

    def mark_dirty(self, *tensors: Any) -> None:
        raise NotImplementedError(
            "tinygrad_edu has no mark_dirty: return a new tensor from forward"
        )


class _Call(Gathering):
    """One call of a Function, which gathers the gradients of all its outputs."""

    __slots__ = ("blanks", "ctx", "function", "origins")

    def __init__(
        self,
        function: type[Function],
        ctx: FunctionCtx,
        edges: list[Node | None],
        outputs: tuple[Any, ...],
    ) -> None:
        super().__init__(edges, f"{function.__name__}Backward")
        self.function, self.ctx = function, ctx
        self.blanks = [
            (y._array.shape, y._array.dtype) if isinstance(y, Tracked) else None for y in outputs
        ]
        # A saved output is kept as an array and a position: a tensor would hold this node.
        self.origins: list[Node | int | None] = []
        self.saved = [None if tensor is None else tensor._array for tensor in ctx.saved_tensors]
        for i, tensor in enumerate(ctx.saved_tensors):
            node = None if tensor is None else node_of(tensor)
            self.origins.append(
                node or next((at for at, y in enumerate(outputs) if y is tensor), None)
            )
            if tensor is not None:
                self.watched += ((i, tensor._memory, tensor._memory.version),)
        ctx.saved_tensors = ctx._constants = ()

    def _unpack(self) -> tuple[Any, ...]:
        saved = self.checked().copy()
        for place, memory, _ in self.watched:
            saved[place] = tensor = wrap(saved[place])
            tensor._memory, origin = memory, self.origins[place]
            if not isinstance(origin, int):
                tensor._node = origin
            elif tensor.is_floating_point():
                tensor._node = Output(self, origin, tensor)
        return tuple(saved)

    def backward(
        self, dy: Value, edges: Sequence[Node | None], create_graph: bool
    ) -> list[tuple[Node, Value]]:
        given = [self._incoming(dy, i, create_graph) for i in range(len(self.blanks))]
        self.ctx.saved_tensors = self._unpack()
        try:
            grads = as_tuple(self.function.backward(self.ctx, *given))
        finally:
            self.ctx.saved_tensors = ()
        if len(grads) < len(edges) or any(extra is not None for extra in grads[len(edges) :]):
            raise RuntimeError(
                f"{self.label} returned {len(grads)} gradients for {len(edges)} arguments of "
                "forward: return one for each, with None for those that need none"
            )
        pairs = zip(edges, grads, strict=False)
        return [
            (edge, self._accept(grad, edge, create_graph))
            for edge, grad in pairs
            if edge and grad is not None
        ]

    def _incoming(self, dy: Value, position: int, create_graph: bool) -> Any:
        """The gradient of one output, as the user's backward gets it."""
        if position in dy:
            return dy[position] if create_graph else wrap(np.array(dy[position], order="C"))
        blank = self.blanks[position]
        return wrap(np.zeros(*blank)) if blank and self.ctx._materialize else None

    def _accept(self, grad: Any, edge: Node, create_graph: bool) -> Value:
        try:
            fits = (
                isinstance(grad, Tracked)
                and np.broadcast_shapes(grad._array.shape, edge.shape) == grad._array.shape
            )
        except BAD_INPUT:
            fits = False
        if not fits:
            got = f"shape {grad._array.shape}" if isinstance(grad, Tracked) else type(grad).__name__
            raise RuntimeError(
                f"{self.label} must return a tensor of its input's shape {edge.shape}, but gave "
                f"{got}"
            )
        return grad if create_graph else np.array(grad._array)


class Function:
    """Subclass this with static `forward(ctx, *args)` and `backward(ctx, *grads)`.

    With a static `setup_context(ctx, inputs, output)`, `forward` takes no ctx.
    """

    forward: ClassVar[Callable[..., Any]]
    backward: ClassVar[Callable[..., Any]]

    @classmethod
    def apply(cls, *args: Any) -> Any:
        edges = [node_of(x) if isinstance(x, Tracked) else None for x in args]
        ctx = FunctionCtx(tuple(edge is not None for edge in edges))
        with Recording(False):
            if hasattr(cls, "setup_context"):
                returned = cls.forward(*args)
                cls.setup_context(ctx, args, returned)
            else:
                returned = cls.forward(ctx, *args)
        outputs = returned if isinstance(returned, tuple) else (returned,)
        if not (mode.recording and any(edges) and any(isinstance(y, Tracked) for y in outputs)):
            return returned
        constants, call = ctx._constants, _Call(cls, ctx, edges, outputs)

        def record(position: int, y: Any) -> Any:
            if not isinstance(y, Tracked):
                return y
            # An output that shares memory is copied, since a write to it could not be tracked.
            aliased = y._memory.shared or any(y is x for x in args)
            result = wrap(np.array(y._array) if aliased else y._array)
            result._disguised = y._disguised
            if not aliased:
                result._memory, y._memory.shared = y._memory, True
            if y._array.dtype.kind == "f" and not any(y is constant for constant in constants):
                result._node = Output(call, position, result)
            return result

        results = tuple(record(*pair) for pair in enumerate(outputs))
        return results if isinstance(returned, tuple) else results[0]


def once_differentiable(backward: Callable[..., Any]) -> Callable[..., Any]:
    """Mark a `backward` that cannot itself be differentiated."""

    @functools.wraps(backward)
    def guarded(*args: Any) -> Any:
        if mode.recording:
            raise RuntimeError(
                f"{backward.__qualname__} is once_differentiable, so create_graph=True cannot "
                "pass through it"
            )
        return backward(*args)

    return guarded
