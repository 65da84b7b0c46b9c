"""Overwrite a tensor: with a number, with another tensor, or with random numbers."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from .._errors import quietly
from .._generator import Generator, default_generator
from ..autograd import Array
from ..autograd.tracked import Tracked, wrap
from ..autograd.views import is_recorded
from ..ops.operands import floats
from .calling import api
from .indexing import assign

if TYPE_CHECKING:
    from .._tensor import Tensor


@api
def copy_(input: Tensor, other: Tensor | float, non_blocking: bool = False) -> Tensor:
    """Overwrite with `other`, broadcast and cast to fit."""
    return assign(input, (...,), other)


@api
def fill_(input: Tensor, value: Tensor | float) -> Tensor:
    """Overwrite every element with one number."""
    if isinstance(value, Tracked) and value.ndim:
        raise RuntimeError(
            f"`value` must be one number, but has shape {tuple(value.shape)}: use copy_()"
        )
    return assign(input, (...,), value)


@api
def zero_(input: Tensor) -> Tensor:
    """Overwrite with zeros."""
    return assign(input, (...,), 0)


def in_memory_order(values: Array, like: Tensor) -> Array:
    """Flat `values` in the shape of `like`, laid out as PyTorch would meet its elements."""
    array = like._array
    if like._disguised or array.flags.c_contiguous:
        return values.reshape(array.shape)
    order = sorted(range(array.ndim), key=lambda axis: -(array.strides[axis] or math.inf))
    return values.reshape([array.shape[axis] for axis in order]).transpose(np.argsort(order))


def _draw(
    x: Tensor, generator: Generator | None, draw: Callable[[Generator, int], Array]
) -> Tensor:
    is_recorded(x)  # a refused write must not use up random numbers
    values = quietly(draw, generator or default_generator, x._array.size)
    return assign(x, (...,), wrap(in_memory_order(values, x)))


@api
def uniform_(
    input: Tensor, a: float = 0.0, b: float = 1.0, *, generator: Generator | None = None
) -> Tensor:
    """Overwrite with numbers drawn evenly from [a, b)."""
    dtype = floats(input._array)[0].dtype
    if not a <= b:
        raise RuntimeError(f"expected a range with from <= to, but got {a} and {b}")
    return _draw(input, generator, lambda source, count: source.between(count, a, b, dtype))


@api
def normal_(
    input: Tensor, mean: float = 0.0, std: float = 1.0, *, generator: Generator | None = None
) -> Tensor:
    """Overwrite with numbers drawn from a normal distribution."""
    dtype = floats(input._array)[0].dtype
    if not std >= 0:
        raise RuntimeError(f"expected std >= 0, but got {std}")

    def draw(source: Generator, count: int) -> Array:
        values = source.normal(count, dtype, input.is_contiguous())
        return values if (mean, std) == (0, 1) else values * float(std) + float(mean)

    return _draw(input, generator, draw)


@api
def bernoulli_(
    input: Tensor, p: Tensor | float = 0.5, *, generator: Generator | None = None
) -> Tensor:
    """Overwrite with 1 at probability p, and otherwise 0."""
    chances = floats(p._array)[0] if isinstance(p, Tracked) else np.float64(p)
    if not np.all((chances >= 0) & (chances <= 1)):
        raise RuntimeError("probabilities must be between 0 and 1")
    chances = np.broadcast_to(chances, input.shape)
    is_recorded(input)
    draws = (generator or default_generator).twister.uniform(input.numel(), chances.dtype)
    return assign(input, (...,), wrap(np.asarray(in_memory_order(draws, input) < chances)))


@api
def exponential_(
    input: Tensor, lambd: float = 1.0, *, generator: Generator | None = None
) -> Tensor:
    """Overwrite with waiting times at rate `lambd`."""
    floats(input._array)
    if not lambd > 0:
        raise RuntimeError(f"expected lambd > 0, but got {lambd}")
    return _draw(
        input, generator, lambda source, count: -np.log1p(-source.twister.uniform(count)) / lambd
    )


@api
def random_(
    input: Tensor,
    start: int | None = None,
    to: int | None = None,
    *,
    generator: Generator | None = None,
) -> Tensor:
    """Overwrite with integers from range(start, to), range(start), or all that fit."""
    dtype: Any = input._array.dtype
    if dtype.kind == "f":
        most = 2 ** (np.finfo(dtype).nmant + 1)
    elif dtype.kind == "b":
        most = 1
    else:
        most = int(np.iinfo(dtype).max)
    if start is None and to is None:
        low, high = 0, most + 1
    elif to is None:
        low, high = 0, start or 0
    else:
        low, high = start or 0, to
    if low >= high or (
        dtype.kind != "f" and (high > most + 1 or low < (-most - 1) * (dtype.kind == "i"))
    ):
        raise RuntimeError(
            f"expected a range with from < to that {dtype} can hold, but got {low} and {high}"
        )

    def draw(source: Generator, count: int) -> Array:
        if start is None and to is None and dtype.itemsize < 8:
            return source.twister.words(count).astype(np.int64) % high
        return source.integers(count, int(high - low)).view(np.int64) + int(low)

    return _draw(input, generator, draw)


@api
def bernoulli(
    input: Tensor, p: float | None = None, *, generator: Generator | None = None
) -> Tensor:
    """1 at each element's probability (or at p), and otherwise 0."""
    return bernoulli_(
        input.new_empty(input.shape), input.detach() if p is None else p, generator=generator
    )


@api
def multinomial(
    input: Tensor,
    num_samples: int,
    replacement: bool = False,
    *,
    generator: Generator | None = None,
) -> Tensor:
    """For each row of weights, indices drawn in proportion to them."""
    weights = floats(input._array)[0]
    if (
        weights.ndim not in (1, 2)
        or num_samples < 1
        or (num_samples > weights.shape[-1] and not replacement)
    ):
        raise RuntimeError(
            f"cannot draw {num_samples} samples from weights of shape {weights.shape}, with "
            f"replacement={replacement}"
        )
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any(-1).all()):
        raise RuntimeError(
            "the weights contain inf, nan or an element < 0, or add up to 0. For logits, apply "
            "softmax first"
        )
    if num_samples == 1 or not replacement:  # a race of exponential clocks
        speeds = input.detach() / exponential_(input.detach().clone(), generator=generator)
        return speeds.argmax(-1, True) if num_samples == 1 else speeds.topk(num_samples).indices
    totals = weights.reshape(-1, weights.shape[-1]).cumsum(1)
    source = generator or default_generator
    picks = [(row / row[-1]).searchsorted(source.twister.uniform(num_samples)) for row in totals]
    return wrap(np.array(picks, np.int64).reshape(*weights.shape[:-1], num_samples))


@api
def fill_diagonal_(input: Tensor, fill_value: float) -> Tensor:
    """Overwrite a matrix's diagonal with one number."""
    if input.ndim != 2:
        raise RuntimeError(f"expected a matrix, but got shape {tuple(input.shape)}")
    fill_(input.diagonal(), fill_value)
    return input
