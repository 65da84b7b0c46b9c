"""The draws behind random transforms, each as torchvision makes it."""

from typing import Any

import numpy as np

from ..._generator import default_generator


def between(low: float, high: float) -> float:
    return float(default_generator.between(1, low, high, np.dtype(np.float32))[0])


def up_to(most: int) -> int:
    return int(default_generator.integers(1, most + 1)[0])


def happens(probability: float) -> bool:
    return bool(between(0, 1) < np.float32(probability))


def either_way(limits: Any) -> list[float]:
    """A range, from its ends or from one number that bounds it on both sides of 0."""
    return [float(limit) for limit in (limits if np.ndim(limits) else (-limits, limits))]
