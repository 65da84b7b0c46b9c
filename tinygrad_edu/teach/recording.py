"""`record`: keep, for `explain` and `draw`, what training does not."""

import sys
import weakref
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..autograd import Array
from ..autograd.mode import Observer
from ..autograd.node import Node
from ..autograd.tracked import Tracked
from ..nn import Module


class Note(NamedTuple):
    value: Array
    modules: tuple[tuple[str, str], ...]  # (path, class) of those running, the outermost first


NOTES: weakref.WeakKeyDictionary[Node, Note] = weakref.WeakKeyDictionary()
NAMES: weakref.WeakKeyDictionary[Node, str] = weakref.WeakKeyDictionary()  # of the parameters


class record(Observer):
    """In this `with` block, each node keeps its value and the module that made it."""

    def __init__(self) -> None:
        self._paths: dict[Module, dict[Module, str]] = {}

    def after_forward(self, op: Any, args: Sequence[Any], result: Tracked) -> None:
        if result._node is None:
            return
        running: list[Module] = []
        frame: Any = sys._getframe()
        while frame := frame.f_back:
            if frame.f_code is Module.__call__.__code__:
                running.insert(0, frame.f_locals["self"])
        if running and running[0] not in self._paths:
            self._paths[running[0]] = {module: path for path, module in running[0].named_modules()}
            NAMES.update({p._node: name for name, p in running[0].named_parameters() if p._node})
        modules = tuple(
            (self._paths[running[0]].get(module, ""), type(module).__name__) for module in running
        )
        NOTES[result._node] = Note(result._array.copy(), modules)
