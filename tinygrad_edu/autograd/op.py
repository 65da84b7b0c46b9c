"""An op: a forward function, and beside it a derivative for each input."""

import functools
import inspect
import re
from collections.abc import Callable
from typing import Any, ClassVar

from numpy import asarray, ndarray

from .._errors import BAD_INPUT, QUIET, name_the_call
from ..kernels import LARGE
from .layout import is_disguised
from .mode import mode
from .node import Node
from .recipe import Recipe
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
    recipe_for: ClassVar[Callable[[int], Recipe]]

    def __init_subclass__(cls) -> None:
        cls.title = re.sub(r"(?<=.)([A-Z])", r"_\1", cls.__name__).lower()
        cls.unfused = inspect.unwrap(getattr(cls, "forward", cls))
        cls.recipe_for = functools.lru_cache(64)(functools.partial(Recipe, cls))

    @classmethod
    def apply(cls: Any, *args: Any) -> Any:
        """Run the op, and record it if an input requires grad. Given no tensor, just run it."""
        for arg in args:
            if isinstance(arg, Tracked):
                break
        else:
            return cls.forward(*args)

        values: Any = []
        edges = []
        forward = cls.unfused
        needs, bit = 0, 1  # a bit for each argument: whether it needs a gradient
        for arg in args:
            node = None
            if isinstance(arg, Tracked):
                if arg._view is not None:
                    arg._view.refresh(arg)
                node, arg = arg._node, arg._array
                if arg.size >= LARGE:
                    forward = cls.forward
                if node is not None:
                    needs += bit
            values.append(arg)
            edges.append(node)
            bit += bit

        if cls.prepare is not None:
            try:
                values = cls.prepare(*values)
            except BAD_INPUT as error:
                name_the_call(error, cls.title)
                raise
        y = QUIET.copy().run(forward, *values)
        if cls.extras:
            y, *extras = y
            values = (*values, *extras)
        if type(y) is not ndarray:  # NumPy makes 0-d results scalars
            y = asarray(y)

        result = wrap(y)
        if y.ndim > 1 and not y.flags.c_contiguous:
            result._disguised = is_disguised(y, args)
        if needs and mode.recording and y.dtype.kind == "f":
            result._node = Node(cls.recipe_for(needs), edges, values, args, result)
        for observer in mode.observers:
            observer.after_forward(cls, args, result)
        return result
