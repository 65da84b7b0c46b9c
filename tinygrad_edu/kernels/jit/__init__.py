"""The loops that Numba compiles. Each module, and Numba with it, is imported on first use."""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from ..._interrupts import uninterrupted

if TYPE_CHECKING:
    from . import copy, cpu, elementwise, pool, product, recurrent, softmax, team, twister, winograd

__all__ = [
    "copy",
    "cpu",
    "elementwise",
    "recurrent",
    "pool",
    "product",
    "softmax",
    "team",
    "twister",
    "winograd",
]


@uninterrupted()  # half an import of Numba cannot be resumed
def __getattr__(name: str) -> ModuleType:
    if name not in __all__:
        raise AttributeError(name)
    return importlib.import_module(f"{__name__}.{name}")
