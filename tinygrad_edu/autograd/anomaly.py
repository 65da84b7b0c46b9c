"""`detect_anomaly`: stop at the op that makes the first NaN, or an inf out of finite numbers."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np

from .._errors import describe_line, user_line
from .mode import Observer, mode
from .node import Node
from .tracked import Tracked, Value


def _arrays(values: Iterable[Any]) -> list[Any]:
    found = [x._array if isinstance(x, Tracked) else x for x in values]
    return [
        x
        for x in found
        if isinstance(x, float) or (isinstance(x, np.ndarray | np.generic) and x.dtype.kind == "f")
    ]


def _fault(inputs: Iterable[Any], outputs: Iterable[Any]) -> str | None:
    """What is in the outputs that was not in the inputs."""
    inputs, outputs = _arrays(inputs), _arrays(outputs)
    if any(np.isnan(y).any() for y in outputs) and not any(np.isnan(x).any() for x in inputs):
        return "nan"
    if any(np.isinf(y).any() for y in outputs) and all(np.isfinite(x).all() for x in inputs):
        return "inf"
    return None


def _ranges(inputs: Iterable[Any]) -> str:
    return "; ".join(f"{np.min(x):g} to {np.max(x):g}" for x in _arrays(inputs) if np.size(x))


class detect_anomaly(Observer):
    """In this `with` block, raise at the first op, forward or backward, that makes a NaN or an inf.

    An inf that an op is given, such as an attention mask's, may pass on. The checks are slow.
    """

    def after_forward(self, op: Any, args: Sequence[Any], result: Tracked) -> None:
        where = f"at {describe_line(user_line())}"
        if fault := _fault(args, [result]):
            raise RuntimeError(
                f"{op.title} returned {fault} values in the forward pass, {where}. Its inputs ran "
                f"from {_ranges(args)}"
            )
        if result._node is not None and np.isnan(result._array).any():
            raise RuntimeError(
                f"{op.title} was given nan values, {where}. They were in the data or the weights "
                "already"
            )

    def after_backward(self, node: Node, dy: Value, sent: list[tuple[Node, Value]]) -> None:
        incoming = [*dy.values()] if isinstance(dy, dict) else [dy]
        if fault := _fault([*incoming, *(node.saved or ())], [grad for _, grad in sent]):
            op = node.recipe.op
            formula = f" Its derivative: {op.__doc__.splitlines()[0]}" if op and op.__doc__ else ""
            raise RuntimeError(
                f"{node.name()} returned {fault} values in the backward pass. The op ran at "
                f"{describe_line(node.line)}.{formula}"
            )


class set_detect_anomaly(detect_anomaly):
    """Turn `detect_anomaly` on or off from now on, or for a `with` block."""

    def __init__(self, enabled: bool) -> None:
        self.outer = mode.observers
        others = [each for each in self.outer if not isinstance(each, detect_anomaly)]
        mode.observers = [*others, self] if enabled else others

    def __enter__(self) -> Self:
        return self
