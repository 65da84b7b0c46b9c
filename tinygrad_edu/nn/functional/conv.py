"""Convolutions."""

from __future__ import annotations

from collections.abc import Callable

from ... import ops
from ..._tensor import Tensor
from ...functions.calling import labelled, renamed
from ...functions.products import same_dtype
from .resize import pad
from .windows import Sizes, check_fits, on_images, per_axis, to_window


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
        def run(x: Tensor) -> Tensor:
            filters = _filters(x, weight, bias, groups, rank, False)
            window = to_window(
                rank,
                weight._array.shape[2:],
                stride,
                0 if isinstance(padding, str) else padding,
                dilation,
            )
            if isinstance(padding, str):
                left, right, top, bottom = padding_for(
                    padding, window.size, window.stride, window.dilation
                )
                window = window._replace(padding=(top, left))
                x = (
                    x
                    if (top, left) == (bottom, right)
                    else pad(x, (0, right - left, 0, bottom - top))
                )
            check_fits(window, x._array.shape)
            return ops.Convolution.apply(x, filters, bias, window, groups)

        return labelled(on_images(input, rank, run), "ConvolutionBackward0")

    return renamed(
        f"conv{rank}d",
        conv,
        "Slide each filter of `weight` over the input, summing the products under it.",
    )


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
        def run(x: Tensor) -> Tensor:
            filters = _filters(x, weight, bias, groups, rank, True)
            window = to_window(rank, weight._array.shape[2:], stride, padding, dilation)
            extra = (0,) * (2 - rank) + per_axis(output_padding, rank, "output_padding")
            image = tuple(
                (length - 1) * step - 2 * margin + gap * (taps - 1) + 1 + more
                for length, more, taps, step, margin, gap in zip(
                    x.shape[2:], extra, *window[:4], strict=True
                )
            )
            if (
                min(*image, *(more + 1 for more in extra)) < 1
                or window.output_size(image) != x.shape[2:]
            ):
                raise RuntimeError(
                    f"the output size {image} must be positive, and "
                    f"output_padding={output_padding} smaller than stride={stride}"
                )
            y = ops.ConvTranspose.apply(x, filters, window, groups, image)
            return y if bias is None else y + bias.view(-1, 1, 1)

        return labelled(on_images(input, rank, run), "ConvolutionBackward0")

    return renamed(
        f"conv_transpose{rank}d",
        conv_transpose,
        "The gradient of a convolution for its input: each pixel stamps the filters onto a "
        "larger image.",
    )


conv1d, conv2d = _conv(1), _conv(2)
conv_transpose1d, conv_transpose2d = _conv_transpose(1), _conv_transpose(2)
