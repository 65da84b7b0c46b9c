"""An op: a forward function, and beside it a derivative for each input."""

import inspect
import re
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from .._errors import BAD_INPUT, QUIET, name_the_call
from ..kernels import LARGE
from .layout import is_disguised
from .mode import mode
from .node import Node
from .recipe import recipe_for
from .tracked import Tracked, wrap


class Op:
    """Subclasses define these static methods. Only `forward` is required.

    prepare(*args)         checks and converts the arguments, and returns them
    forward(*args)         computes y from arrays
    backward(dy, ...)      the gradient of the first argument
    backward_b(dy, ...)    the gradient of the argument named b
    backward_all(dy, ...)  all the gradients at once, in the arguments' order; beside the two above,
                           it is a shortcut for when no higher derivative is wanted

    A backward asks for what it needs by name: any argument of `forward`, `y` for the output, or
    `x_shape` for only the shape of x. Nothing else is saved. It must run on arrays and on tensors
    alike: the engine passes arrays, unless the gradient is itself to be differentiated.
    """

    prepare: ClassVar[Callable[..., Any] | None] = None
    forward: ClassVar[Callable[..., Any]]
    extras: ClassVar[tuple[str, ...]] = ()  # names for constants that `forward` returns after y

    title: ClassVar[str]
    unfused: ClassVar[Callable[..., Any]]  # `forward` without @fused, quicker on small arrays

    def __init_subclass__(cls) -> None:
        cls.title = re.sub(r"(?<=.)([A-Z])", r"_\1", cls.__name__).lower()
        cls.unfused = inspect.unwrap(getattr(cls, "forward", cls))

    @classmethod
    def apply(cls: Any, *args: Any) -> Any:
        """Run the op, and record it if an input requires grad. Given no tensor, just run it."""
        values: Any = []
        edges = []
        forward = None
        needs = 0  # a bit for each argument: whether it needs a gradient
        for arg in args:
            node = None
            if isinstance(arg, Tracked):
                if arg._view is not None:
                    arg._view.refresh(arg)
                node, arg = arg._node, arg._array
                forward = cls.forward if arg.size >= LARGE else forward or cls.unfused
            values.append(arg)
            edges.append(node)
            needs += needs + (node is not None)
        if forward is None:
            return cls.forward(*args)

        if cls.prepare is not None:
            try:
                values = cls.prepare(*values)
            except BAD_INPUT as error:
                name_the_call(error, cls.title)
                raise
        y = QUIET.copy().run(forward, *values)
        if type(y) is not np.ndarray:
            y, *extras = y if cls.extras else (np.asarray(y),)  # NumPy makes 0-d results scalars
            values = (*values, *extras)

        result = wrap(y)
        if y.ndim > 1 and not y.flags.c_contiguous:
            result._disguised = is_disguised(y, args)
        if needs and mode.recording and y.dtype.kind == "f":
            result._node = Node(recipe_for(cls, needs, len(args)), edges, values, args, result)
        for observer in mode.observers:
            observer.after_forward(cls, args, result)
        return result
