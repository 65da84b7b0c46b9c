"""Convolutions."""

from __future__ import annotations

from collections.abc import Callable

from ... import ops
from ..._tensor import Tensor
from ...functions.calling import Shape, labelled, renamed
from ...functions.products import same_dtype
from ...kernels import Window
from .resize import pad
from .windows import Sizes, as_images, as_input, check_fits, per_axis, to_window


def _filters(
    x: Tensor, weight: Tensor, bias: Tensor | None, groups: int, rank: int, transposed: bool
) -> Tensor:
    """`weight` with two window axes, once everything is known to fit together."""
    same_dtype(x, weight, bias)
    shape = weight._array.shape
    if len(shape) != rank + 2 or groups < 1 or shape[0] % groups or 0 in shape:
        raise RuntimeError(
            f"expected a non-empty {rank + 2}-d weight whose first size is a multiple of "
            f"groups={groups}, but got shape {shape}"
        )
    inputs, outputs = (shape[0], shape[1] * groups) if transposed else (shape[1] * groups, shape[0])
    if x._array.shape[1] != inputs:
        raise RuntimeError(
            f"a weight of shape {shape} with groups={groups} expects {inputs} input channels, but "
            f"the input {x._array.shape} has {x._array.shape[1]}. Set in_channels to match; if "
            "the channels come last, permute them to dim 1"
        )
    if bias is not None and bias._array.shape != (outputs,):
        raise RuntimeError(f"`bias` must have shape ({outputs},), but has {bias._array.shape}")
    return weight if rank == 2 else weight.unsqueeze(2)


def padding_for(
    name: str, size: tuple[int, ...], stride: tuple[int, ...], dilation: tuple[int, ...]
) -> list[int]:
    """What "valid" or "same" means, as `pad` takes it. An odd one out goes at the end."""
    if name not in ("valid", "same") or (name == "same" and set(stride) != {1}):
        raise ValueError(
            f"padding must be numbers, 'valid', or (with stride 1) 'same', but got {name!r} with "
            f"stride {stride}"
        )
    totals = [
        step * (taps - 1) * (name == "same") for taps, step in zip(size, dilation, strict=True)
    ]
    return [side for total in reversed(totals) for side in (total // 2, total - total // 2)]


def _padded_by_name(x: Tensor, window: Window, name: str) -> tuple[Tensor, Window]:
    """A window pads both sides alike, so an odd one out is added to x itself."""
    left, right, top, bottom = padding_for(name, window.size, window.stride, window.dilation)
    if (top, left) != (bottom, right):
        x = pad(x, (0, right - left, 0, bottom - top))
    return x, window._replace(padding=(top, left))


def _conv(rank: int) -> Callable[..., Tensor]:
    def conv(
        input: Tensor,
        weight: Tensor,
        bias: Tensor | None = None,
        stride: Sizes = 1,
        padding: Sizes | str = 0,
        dilation: Sizes = 1,
        groups: int = 1,
    ) -> Tensor:
        """Slide each filter of `weight` over the input, summing the products under it."""
        x, size = as_images(input, rank), weight._array.shape[2:]
        filters = _filters(x, weight, bias, groups, rank, False)
        if isinstance(padding, str):
            x, window = _padded_by_name(x, to_window(rank, size, stride, 0, dilation), padding)
        else:
            window = to_window(rank, size, stride, padding, dilation)
        check_fits(window, x._array.shape)
        y = ops.Convolution.apply(x, filters, bias, window, groups)
        return labelled(as_input(y, input, rank), "ConvolutionBackward0")

    return renamed(f"conv{rank}d", conv)


def _transposed_size(image: Shape, window: Window, output_padding: Shape) -> Shape:
    """The size of the image that `window` takes to `image`."""
    sides = zip(image, output_padding, *window[:4], strict=True)
    result = tuple(
        (length - 1) * step - 2 * margin + gap * (taps - 1) + 1 + extra
        for length, extra, taps, step, margin, gap in sides
    )
    if min(result) < 1 or min(output_padding) < 0 or window.output_size(result) != image:
        raise RuntimeError(
            f"the output size {result} must be positive, and output_padding={output_padding} "
            f"smaller than stride={window.stride}"
        )
    return result


def _conv_transpose(rank: int) -> Callable[..., Tensor]:
    def conv_transpose(
        input: Tensor,
        weight: Tensor,
        bias: Tensor | None = None,
        stride: Sizes = 1,
        padding: Sizes = 0,
        output_padding: Sizes = 0,
        groups: int = 1,
        dilation: Sizes = 1,
    ) -> Tensor:
        """Convolution's input gradient: each pixel stamps the filters onto a larger image."""
        x = as_images(input, rank)
        filters = _filters(x, weight, bias, groups, rank, True)
        window = to_window(rank, weight._array.shape[2:], stride, padding, dilation)
        extra = (0,) * (2 - rank) + per_axis(output_padding, rank, "output_padding")
        image = _transposed_size(x._array.shape[2:], window, extra)
        y = ops.ConvTranspose.apply(x, filters, window, groups, image)
        if bias is not None:
            y = y + bias.view(-1, 1, 1)
        return labelled(as_input(y, input, rank), "ConvolutionBackward0")

    return renamed(f"conv_transpose{rank}d", conv_transpose)


conv1d, conv2d = _conv(1), _conv(2)
conv_transpose1d, conv_transpose2d = _conv_transpose(1), _conv_transpose(2)
