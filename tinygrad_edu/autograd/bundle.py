"""Ops with several outputs. Each output has a node that passes its gradient on to a shared one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .node import NO_OP, Node
from .tracked import Tracked, Value, wrap


class Bundle(dict[int, Value]):
    """The gradients of the outputs, by position. The engine takes it for one 0-d value."""

    shape, dtype = (), np.dtype(object)

    def __add__(self, other: Bundle) -> Bundle:
        for position, grad in other.items():
            self[position] = self[position] + grad if position in self else grad
        return self

    def _cast(self, dtype: Any) -> Bundle:
        return self


class Gathering(Node):
    """Receives a `Bundle`, once every output's gradient is in."""

    __slots__ = ()

    def __init__(self, edges: Sequence[Node | None], label: str) -> None:
        super().__init__(NO_OP, edges, (), (), wrap(np.empty((), Bundle.dtype)))
        self.label = label


class Output(Node):
    """The grad_fn of one output."""

    __slots__ = ("position",)

    def __init__(self, gathering: Gathering, position: int, output: Tracked) -> None:
        super().__init__(NO_OP, [gathering], (), (), output)
        self.position, self.label = position, gathering.label

    def backward(
        self, dy: Value, edges: Sequence[Node | None], create_graph: bool
    ) -> list[tuple[Any, Value]]:
        return [(edges[0], Bundle({self.position: dy}))]

    @property
    def next_functions(self) -> tuple[tuple[Node | None, int], ...]:
        return tuple((edge, 0) for gathering in self.edges if gathering for edge in gathering.edges)


class Rejoining(Gathering):
    """x was cut into pieces, so dx = the pieces' gradients joined again.

    As separate slices, each would fill a whole dx with zeros: T pieces would cost T**2.
    """

    __slots__ = ("blanks", "join")

    def __init__(
        self, whole: Node, pieces: Sequence[Tracked], join: Callable[..., Value], label: str
    ) -> None:
        super().__init__([whole], label)
        self.join, self.blanks = join, [(piece._array.shape, whole.dtype) for piece in pieces]
        for position, piece in enumerate(pieces):
            piece._node = Output(self, position, piece)

    def backward(
        self, dy: Value, edges: Sequence[Node | None], create_graph: bool
    ) -> list[tuple[Any, Value]]:
        pieces = [dy[i] if i in dy else np.zeros(*blank) for i, blank in enumerate(self.blanks)]
        return [(edges[0], self.join(*pieces))]
