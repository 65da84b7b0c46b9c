"""How errors are worded, and how NumPy's warnings are kept out."""

import contextvars
import os
import sys
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

BAD_INPUT = (RuntimeError, ValueError, TypeError, IndexError)

with np.errstate(all="ignore"):
    # NumPy keeps its error state in a context variable, and entering a copy of this context
    # takes a tenth of the time that np.errstate does.
    QUIET = contextvars.copy_context()


def quietly(function: Callable[..., Any], *args: Any) -> Any:
    """Call `function` with NumPy as silent as PyTorch is about overflow and log(0)."""
    return QUIET.copy().run(function, *args)


def name_the_call(error: Exception, name: str) -> None:
    """Put `name` before the message. The outermost call, which is the user's, has the last word."""
    message = error.__dict__.setdefault("cause", str(error))
    error.args = (f"{name}: {message}",)


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the nearest line that is not in this package."""
    frame, level, package = sys._getframe(), 1, os.path.dirname(__file__) + os.sep
    while frame.f_back and frame.f_code.co_filename.startswith(package):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, level)


def missing(owner: str) -> Callable[[str], Any]:
    """A module's __getattr__, for the names that PyTorch has and this package lacks."""

    def refuse(name: str) -> Any:
        raise AttributeError(f"tinygrad_edu does not have {owner}.{name}")

    return refuse
