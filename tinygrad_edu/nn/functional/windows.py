"""Argument handling that convolution and pooling share."""

import functools
import operator
from collections.abc import Sequence
from typing import Any

from ..._tensor import Tensor
from ...kernels import Window
from ...ops.operands import floats

Sizes = int | Sequence[int]


def per_axis(value: Any, rank: int, name: str) -> tuple[int, ...]:
    """One integer for each of `rank` axes, from one for all or one for each."""
    values = tuple(value) if isinstance(value, tuple | list) else (value,)
    if len(values) not in (1, rank) or not all(hasattr(each, "__index__") for each in values):
        raise TypeError(f"`{name}` must be an integer or {rank} of them, but got {value!r}")
    return tuple(map(operator.index, values)) * (rank // len(values))


def to_window(
    rank: int, size: Sizes, stride: Sizes, padding: Sizes, dilation: Sizes, ceil_mode: bool = False
) -> Window:
    """A 2-d window. A 1-d one slides along an image of height 1."""
    try:
        return _window(rank, size, stride, padding, dilation, ceil_mode)
    except TypeError:  # a list cannot be a key of the cache
        return _window.__wrapped__(rank, size, stride, padding, dilation, ceil_mode)


@functools.lru_cache(256, typed=True)
def _window(rank: int, *args: Any) -> Window:
    pairs: list[Any] = []
    for name, value, least in zip(
        ("kernel_size", "stride", "padding", "dilation"), args, (1, 1, 0, 1), strict=False
    ):
        pairs.append((least,) * (2 - rank) + per_axis(value, rank, name))
        if min(pairs[-1]) < least:
            raise RuntimeError(f"`{name}` must be at least {least}, but got {value}")
    return Window(*pairs, ceil_mode=bool(args[-1]))  # type: ignore[misc]


def check_fits(window: Window, image: tuple[int, ...]) -> None:
    if min(window.output_size(image)) < 1:
        raise RuntimeError(
            f"a window of size {window.size} and dilation {window.dilation} does not fit an input "
            f"of size {tuple(image[-2:])} with padding {window.padding}. Use a smaller kernel, "
            "more padding or fewer poolings"
        )


def as_images(x: Tensor, rank: int) -> Tensor:
    """A 1-d or 2-d input, with or without a batch, as (N, C, H, W)."""
    floats(x._array)
    shape = x._array.shape
    if len(shape) not in (rank + 1, rank + 2) or 0 in shape[-rank - 1 :]:
        layout = "channels, height, width" if rank == 2 else "channels, length"
        raise RuntimeError(
            f"expected an input of shape (batch, {layout}) or ({layout}), with only the batch "
            f"allowed to be empty, but got {shape}. For a single channel, use unsqueeze(1)"
        )
    if len(shape) == 4:
        return x
    batch, channels = shape[: -rank - 1] or (1,), shape[-rank - 1]
    return x.reshape(*batch, channels, *(1,) * (2 - rank), *shape[-rank:])


def as_input(y: Tensor, input: Tensor, rank: int) -> Tensor:
    """Undo `as_images`: y with only the dimensions that `input` came with."""
    if input._array.ndim == 4:
        return y
    return y.reshape(*input.shape[: -rank - 1], y.shape[1], *y.shape[-rank:])
