"""How many threads the kernels use."""

import functools
import os
from collections.abc import Callable
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def usable_cores() -> set[int]:
    if hasattr(os, "sched_getaffinity"):
        return os.sched_getaffinity(0)
    return set(range(os.cpu_count() or 1))


def _default_count() -> int:
    cores = len(usable_cores())
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return min(int(asked), cores) if asked.isdecimal() and int(asked) > 0 else cores


_count = _default_count()
_on_change: list[Callable[[], None]] = []
on_change = _on_change.append


def planned(function: Function) -> Function:
    """Remember a function's recent results, until the number of threads changes."""
    cached = functools.lru_cache(2048)(function)
    on_change(cached.cache_clear)
    return cast(Function, cached)


def get_num_threads() -> int:
    """The number of threads that share a large computation."""
    return _count


def set_num_threads(count: int) -> None:
    """Use `count` threads. The default is OMP_NUM_THREADS, or the cores this process may use."""
    global _count
    if not isinstance(count, int) or count < 1:
        raise RuntimeError(f"set_num_threads expects a positive integer, but got {count!r}")
    _count = count
    for react in _on_change:
        react()


@planned
def parts_for(elements: float) -> int:
    """Into how many parts to cut work that takes as long as copying `elements` numbers.

    A part takes a few microseconds at least, or handing it over would cost more than it saves.
    Long jobs get several parts a thread, so that a thread which falls behind is made up for.
    """
    if _count == 1:
        return 1
    if elements < _count * 2**19:
        return max(1, min(_count, int(elements) >> 14))
    return _count * min(4, int(elements / _count) >> 18)
