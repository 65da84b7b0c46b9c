"""The error function, which NumPy lacks."""

import math
from typing import Any

import numpy as np


def erf(x: Any) -> Any:
    """erf(x) = 2 / sqrt(pi) * (the integral of exp(-t**2) from 0 to x)."""
    if not isinstance(x, np.ndarray | np.generic):
        return x.__array_function__(erf, (), (x,), {})  # a fused formula is being compiled
    return np.fromiter(map(math.erf, x.flat), x.dtype, x.size).reshape(x.shape)
