"""Ops that choose among their inputs. The gradient goes to whichever was chosen."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .. import kernels
from ..autograd import Array, Op, Value
from ..kernels import fused
from .operands import broadcast_shape, not_bool, promote


class Where(Op):
    """y = a if condition else b, so da = dy where the condition holds and db = dy elsewhere."""

    @staticmethod
    def prepare(condition: Any, a: Any, b: Any) -> Any:
        if getattr(condition, "dtype", None) != np.bool_:
            raise RuntimeError("the condition must be a bool tensor, such as x > 0")
        a, b = promote(a, b)
        broadcast_shape(condition.shape, np.shape(a), np.shape(b))
        return condition, a, b

    @staticmethod
    @fused
    def forward(condition: Array, a: Array, b: Array) -> Value:
        return np.where(condition, a, b)

    @staticmethod
    def backward_a(dy: Value, condition: Value) -> Value:
        return Where.apply(condition, dy, 0.0)

    @staticmethod
    def backward_b(dy: Value, condition: Value) -> Value:
        return Where.apply(condition, 0.0, dy)


def zeros_like(dy: Value) -> Value:
    """A gradient of zero. dy * 0 would not do: it is NaN where dy is infinite."""
    return Where.apply(np.False_, dy, 0.0)


def _if_chosen(dy: Value, loses: Value, ties: Value) -> Value:
    return Where.apply(loses, 0.0, Where.apply(ties, dy / 2, dy))


class Maximum(Op):
    """y = max(a, b), so the larger gets dy, and in a tie each gets half."""

    prepare = promote

    @staticmethod
    def forward(a: Array, b: Array) -> Value:
        return np.maximum(a, b)

    @staticmethod
    def backward_a(dy: Value, a: Value, b: Value) -> Value:
        return _if_chosen(dy, a < b, a == b)

    @staticmethod
    def backward_b(dy: Value, a: Value, b: Value) -> Value:
        return _if_chosen(dy, b < a, a == b)


class Minimum(Op):
    """y = min(a, b), so the smaller gets dy, and in a tie each gets half."""

    prepare = promote

    @staticmethod
    def forward(a: Array, b: Array) -> Value:
        return np.minimum(a, b)

    @staticmethod
    def backward_a(dy: Value, a: Value, b: Value) -> Value:
        return _if_chosen(dy, a > b, a == b)

    @staticmethod
    def backward_b(dy: Value, a: Value, b: Value) -> Value:
        return _if_chosen(dy, b > a, a == b)


class Clamp(Op):
    """y = min(max(x, low), high), so dx = dy where low <= x <= high; elsewhere a bound gets dy."""

    prepare = promote

    @staticmethod
    def forward(x: Array, low: Array, high: Array) -> Value:
        return np.minimum(np.maximum(x, low), high)

    @staticmethod
    def backward_x(dy: Value, x: Value, low: Value, high: Value) -> Value:
        return Where.apply((x >= low) & (x <= high), dy, 0.0)

    @staticmethod
    def backward_low(dy: Value, x: Value, low: Value, high: Value) -> Value:
        return Where.apply((x < low) & (low < high), dy, 0.0)

    @staticmethod
    def backward_high(dy: Value, x: Value, low: Value, high: Value) -> Value:
        return Where.apply((x > high) | (high < low), dy, 0.0)


class Abs(Op):
    """y = |x|, so dx = dy * sign(x)."""

    prepare = not_bool

    @staticmethod
    def forward(x: Array) -> Value:
        return abs(x)

    @staticmethod
    def backward(dy: Value, x: Value) -> Value:
        return dy * Step.apply(x, sign)


class Step(Op):
    """y = f(x) for an f that is flat between its jumps, such as floor or sign, so dx = 0."""

    @staticmethod
    def forward(x: Array, f: Callable[[Array], Array]) -> Value:
        return f(x)

    @staticmethod
    def backward(dy: Value) -> Value:
        return zeros_like(dy)


def sign(x: Array) -> Array:
    """As np.sign, but 0 for a NaN."""
    return np.subtract(x > 0, x < 0, dtype=np.int8).astype(x.dtype)


class Compare(Op):
    """y = f(a, b) for a comparison or a bitwise f. Truth values have no gradient."""

    @staticmethod
    def prepare(a: Any, b: Any, f: np.ufunc) -> Any:
        return *promote(a, b), f

    @staticmethod
    def forward(a: Array, b: Array, f: np.ufunc) -> Value:
        return f(a, b)


class Clone(Op):
    """y = a copy of x in `dtype`, so dx = dy."""

    @staticmethod
    def forward(x: Array, dtype: np.dtype[Any], contiguous: bool) -> Value:
        y = kernels.contiguous(x) if contiguous else x
        return y.astype(dtype) if dtype != x.dtype else kernels.copy(x) if y is x else y

    @staticmethod
    def backward(dy: Value) -> Value:
        return dy
