"""Compile a function for one signature, through Numba's cache on disk."""

import contextlib
import functools
import hashlib
import sys
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any

import numba

from .cpu import TARGET

# No reference counts (so no allocation) in kernels: threads would contend for the counters.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


@functools.cache
def _build_digest() -> str:
    """Numba misses edits outside a function's own file, and changed flags. This does not."""
    digest = hashlib.sha256(repr((TARGET, numba.config.BOUNDSCHECK)).encode())
    package = Path(__file__).parents[2]
    for folder in ("kernels", "ops", "optim"):  # fused formulas come from the last two
        for path in sorted((package / folder).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()


@functools.cache
def _announce() -> None:
    print("tinygrad_edu: compiling kernels for this machine (once)...", file=sys.stderr)


def compiled(function: Callable[..., Any], signature: Any, variant: str = "", **names: Any) -> Any:
    """Numba's compile result for `function`, with `names` added to its globals.

    `variant` must tell apart all that `names` changes. Every result gets a cache entry of its
    own, so processes that compile at the same time never rewrite each other's index.
    """
    key = hashlib.sha256(f"{_build_digest()}{signature}{variant}".encode()).hexdigest()[:20]
    copy = FunctionType(function.__code__, function.__globals__ | names)
    copy.__qualname__ = f"{function.__name__}_{key}"
    dispatcher = numba.njit(**_OPTIONS)(copy)
    # If no folder is writable, each process compiles for itself.
    with contextlib.suppress(RuntimeError):
        dispatcher.enable_caching()
    try:
        dispatcher.compile(signature)
    except OSError:  # a full disk loses the cache entry, not the kernel
        if not dispatcher.overloads:
            raise
    if dispatcher.stats.cache_misses:
        _announce()
    (result,) = dispatcher.overloads.values()
    return result
