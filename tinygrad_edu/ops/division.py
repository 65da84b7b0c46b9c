"""Division with a remainder: a = b * quotient + remainder."""

from typing import Any

import numpy as np

from ..autograd import Array, Op, Value
from .choice import zeros_like
from .operands import not_bool


def _divisible(a: Any, b: Any, floor: bool) -> Any:
    a, b = not_bool(a, b)
    if a.dtype.kind != "f" and not np.all(b):
        raise RuntimeError("ZeroDivisionError: an integer was divided by zero")
    return a, b, floor


class Quotient(Op):
    """y = a / b, rounded down or toward zero. It is flat between jumps, so da = db = 0."""

    prepare = _divisible

    @staticmethod
    def forward(a: Array, b: Array, floor: bool) -> Value:
        if floor:
            return a // b
        return np.trunc(a / b) if a.dtype.kind == "f" else (a - np.fmod(a, b)) // b

    @staticmethod
    def backward_a(dy: Value) -> Value:
        return zeros_like(dy)

    @staticmethod
    def backward_b(dy: Value) -> Value:
        return zeros_like(dy)


class Remainder(Op):
    """y = a - b * quotient, so da = dy and db = -dy * quotient."""

    prepare = _divisible

    @staticmethod
    def forward(a: Array, b: Array, floor: bool) -> Value:
        return np.remainder(a, b) if floor else np.fmod(a, b)

    @staticmethod
    def backward_a(dy: Value) -> Value:
        return dy

    @staticmethod
    def backward_b(dy: Value, a: Value, b: Value, floor: bool) -> Value:
        return -dy * Quotient.apply(a, b, floor)
