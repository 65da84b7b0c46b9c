"""How errors are worded, and how NumPy's warnings are kept out."""

import contextvars
import functools
import importlib
import linecache
import os
import sys
import warnings
from collections.abc import Callable
from types import CodeType
from typing import Any

import numpy as np

Line = tuple[CodeType, int]

PACKAGE = os.path.dirname(__file__) + os.sep
BAD_INPUT = (RuntimeError, ValueError, TypeError, IndexError)

# NumPy keeps its error state in a context variable. Entering a copy of this context, or setting
# the variable, takes a tenth of the time that np.errstate does.
QUIET = contextvars.Context()
QUIET.run(np.seterr, all="ignore")
((NUMPY_ERRORS, IGNORED),) = QUIET.items()


def quietly(function: Callable[..., Any], *args: Any) -> Any:
    """Call `function` with NumPy as silent as PyTorch is about overflow and log(0)."""
    return QUIET.copy().run(function, *args)


def name_the_call(error: Exception, name: str) -> None:
    """Put `name` before the message. The outermost call, which is the user's, has the last word."""
    message = error.__dict__.setdefault("cause", str(error))
    error.args = (f"{name}: {message}",)


@functools.lru_cache(1024)
def _is_ours(filename: str) -> bool:
    return filename.startswith(PACKAGE)


def user_line(depth: int = 1) -> Line:
    """Where the nearest code outside this package stands, in a form that is cheap to note."""
    try:
        frame: Any = sys._getframe(depth)
    except ValueError:  # the stack is not that deep
        frame = sys._getframe()
    while _is_ours((code := frame.f_code).co_filename) and (caller := frame.f_back):
        frame = caller
    return code, frame.f_lasti


def describe_line(line: Line) -> str:
    code, instruction = line
    number = next(
        number or 0 for start, stop, number in code.co_lines() if start <= instruction < stop
    )
    source = linecache.getline(code.co_filename, number).strip()
    return f"{os.path.basename(code.co_filename)}:{number}" + f": {source}" * bool(source)


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the nearest line that is not in this package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and _is_ours(frame.f_code.co_filename):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, level)


def missing(owner: str) -> Callable[[str], Any]:
    """A module's __getattr__, for the names that PyTorch has and this package lacks."""

    def refuse(name: str) -> Any:
        raise AttributeError(f"tinygrad_edu does not have {owner}.{name}")

    return refuse


def optional(module: str, extra: str) -> Any:
    """Import a module that only one of this package's extras installs."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        command = f'pip install ".[{extra}]"'
        raise ImportError(
            f"this needs {module}: run `{command}` in your clone of tinygrad_edu"
        ) from error
