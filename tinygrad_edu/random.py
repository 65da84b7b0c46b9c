"""Random tensors. With the same seed, they hold the numbers that PyTorch's do."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _dtypes, ops
from ._creation import zeros, zeros_like
from ._data import to_shape
from ._device import check_device
from ._errors import missing
from ._generator import Generator, default_generator
from ._tensor import Tensor, created
from .functions.calling import api
from .ops.operands import broadcast_shape

__getattr__ = missing("torch.random")


def manual_seed(seed: int) -> Generator:
    """Restart the random numbers, so that a run can be repeated."""
    return default_generator.manual_seed(int(seed))


seed, initial_seed = default_generator.seed, default_generator.initial_seed
get_rng_state, set_rng_state = default_generator.get_state, default_generator.set_state


def _drawn(
    draw: Callable[[int, Any], Any], sizes: Any, size: Any = None, dtype: Any = None, **options: Any
) -> Tensor:
    shape, kind = to_shape(sizes, size), _dtypes.to_numpy(dtype)
    if kind.kind != "f":
        raise RuntimeError(f"this draws floats, not {dtype}: see randint")
    check_device(options.get("device"))
    return created(draw(math.prod(shape), kind).astype(kind, copy=False).reshape(shape), **options)


@api
def rand(*sizes: Any, generator: Generator | None = None, **options: Any) -> Tensor:
    """Numbers drawn evenly from [0, 1)."""
    return _drawn((generator or default_generator).twister.uniform, sizes, **options)


@api
def randn(*sizes: Any, generator: Generator | None = None, **options: Any) -> Tensor:
    """Numbers drawn from the standard normal distribution."""
    return _drawn((generator or default_generator).normal, sizes, **options)


@api
def rand_like(
    input: Tensor,
    *,
    generator: Generator | None = None,
    requires_grad: bool = False,
    **options: Any,
) -> Tensor:
    """`rand`, in the same shape and dtype."""
    return zeros_like(input, **options).uniform_(generator=generator).requires_grad_(requires_grad)


@api
def randn_like(
    input: Tensor,
    *,
    generator: Generator | None = None,
    requires_grad: bool = False,
    **options: Any,
) -> Tensor:
    """`randn`, in the same shape and dtype."""
    return zeros_like(input, **options).normal_(generator=generator).requires_grad_(requires_grad)


@api
def randint(
    low: Any = None,
    high: Any = None,
    size: Any = None,
    *,
    generator: Generator | None = None,
    dtype: Any = None,
    requires_grad: bool = False,
    **options: Any,
) -> Tensor:
    """Integers from range(low, high), as randint(high, size) or randint(low, high, size)."""
    given = [arg for arg in (low, high, size) if arg is not None]
    if len(given) < 2 or not isinstance(given[-1], tuple | list):
        raise TypeError("expected (high, size) or (low, high, size), with the size as a tuple")
    result = zeros(given[-1], dtype=dtype or _dtypes.int64, **options)
    return result.random_(*given[:-1], generator=generator).requires_grad_(requires_grad)


@api
def randint_like(
    input: Tensor,
    low: int = 0,
    high: int | None = None,
    *,
    generator: Generator | None = None,
    requires_grad: bool = False,
    **options: Any,
) -> Tensor:
    """`randint`, in the same shape and dtype."""
    result = zeros_like(input, **options).random_(low, high, generator=generator)
    return result.requires_grad_(requires_grad)


@api
def randperm(
    n: int, *, generator: Generator | None = None, dtype: Any = None, **options: Any
) -> Tensor:
    """range(n) in a random order."""
    order = (generator or default_generator).permutation(*to_shape((n,)))
    return created(order.astype(_dtypes.to_numpy(dtype, order.dtype)), **options)


@api
def normal(
    mean: Any = 0.0,
    std: Any = 1.0,
    size: Any = None,
    *,
    generator: Generator | None = None,
    requires_grad: bool = False,
    **options: Any,
) -> Tensor:
    """Normal numbers, of a `size`, or each with its own mean or std. No gradient reaches those."""
    tensors = [x for x in (mean, std) if isinstance(x, Tensor)]
    if not tensors:
        if size is None:
            raise TypeError("with numbers for mean and std, `size` must be given")
        result = zeros(size, **options).normal_(mean, std, generator=generator)
        return result.requires_grad_(requires_grad)
    if isinstance(std, Tensor) and (std < 0).any():
        raise RuntimeError("expected every std to be >= 0")
    noise = tensors[0].new_zeros(broadcast_shape(*(x._array.shape for x in tensors)))
    if isinstance(std, Tensor):
        noise = noise.normal_(generator=generator) * std
    else:
        noise = noise.normal_(0, std, generator=generator)
    return ops.Step.apply(noise + mean, np.array)
