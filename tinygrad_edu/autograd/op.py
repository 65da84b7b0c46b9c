"""An op: a forward function, and beside it a derivative for each input."""

import inspect
import re
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from .._errors import BAD_INPUT, QUIET, name_the_call
from .layout import is_disguised
from .mode import mode
from .node import Node
from .tracked import Tracked


class Derivative:
    """A backward function. After dy, its parameters name what the forward pass must save for it."""

    def __init__(self, function: Callable[..., Any], positions: dict[str, int]) -> None:
        self.function = function
        self.names = list(inspect.signature(function).parameters)[1:]
        self.values = [(name, positions[name]) for name in self.names if name in positions]
        self.shapes = [
            (name, positions[name.removesuffix("_shape")]) for name in self.names if name not in positions
        ]


class Op:
    """Subclasses define these static methods. Only `forward` is required.

    prepare(*args)        checks and converts the arguments, and returns them
    forward(*args)        computes y from arrays
    backward(dy, ...)     the gradient of the first argument
    backward_b(dy, ...)   the gradient of the argument named b
    backward_all(dy, ...) all gradients at once, in the arguments' order; beside the two above,
                          it is a shortcut for when no higher derivative is wanted

    A backward asks for what it needs by name: any argument of `forward`, `y` for the output, or
    `x_shape` for only the shape of x. It must run on arrays and on tensors alike.
    """

    prepare: ClassVar[Callable[..., Any] | None] = None
    forward: ClassVar[Callable[..., Any]]
    extras: ClassVar[tuple[str, ...]] = ()  # names for constants that `forward` returns after y

    title: ClassVar[str]
    names: ClassVar[list[str]]
    derivatives: ClassVar[list[Derivative | None]]
    joint: ClassVar[Derivative | None]
    operands: ClassVar[set[str]]

    def __init_subclass__(cls) -> None:
        if not hasattr(cls, "forward"):
            return
        cls.title = re.sub(r"(?<=.)([A-Z])", r"_\1", cls.__name__).lower()
        cls.names = list(inspect.signature(cls.forward).parameters)
        positions = {name: i for i, name in enumerate([*cls.names, *cls.extras])} | {"y": -1}

        def find(*methods: str) -> Derivative | None:
            found = [getattr(cls, method) for method in methods if hasattr(cls, method)]
            return Derivative(found[0], positions) if found else None

        cls.derivatives = [find(f"backward_{name}", "" if i else "backward") for i, name in enumerate(cls.names)]
        cls.operands = {name for name, found in zip(cls.names, cls.derivatives, strict=True) if found}
        cls.joint = find("backward_all")
        if not cls.operands:
            cls.derivatives = []

    @classmethod
    def apply(cls, *args: Any) -> Any:
        """Run the op, and record it if an input requires grad. Given no tensor, just run it."""
        values: Any = []
        edges, like = [], None
        for arg in args:
            if isinstance(arg, Tracked):
                if arg._view is not None:
                    arg._view.refresh(arg)
                like = arg
                values.append(arg._array)
                edges.append(arg._node)
            else:
                values.append(arg)
                edges.append(None)
        if like is None:
            return cls.forward(*args)

        if cls.prepare is not None:
            try:
                values = cls.prepare(*values)
            except BAD_INPUT as error:
                name_the_call(error, cls.title)
                raise
        y, extras = QUIET.copy().run(cls.forward, *values), ()
        if type(y) is not np.ndarray:
            y, *extras = y if cls.extras else (np.asarray(y),)  # NumPy turns 0-d results into scalars

        result = like._wrap(y)
        if not y.flags.c_contiguous:
            result._disguised = is_disguised(y, args)
        if any(edges) and mode.recording and y.dtype.kind == "f":
            result._node = node = Node(cls, edges, y)
            node.save((*values, *extras, y), (*args, *extras, result))
        return result
