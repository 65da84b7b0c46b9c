"""Convolution layers."""

from collections.abc import Callable
from typing import Any, ClassVar

from ..._tensor import Tensor
from .. import functional as F
from ..functional.conv import padding_for
from ..functional.windows import Sizes, per_axis
from .linear import Affine
from .module import listed, options


class _ConvNd(Affine):
    rank: ClassVar[int]
    function: ClassVar[Callable[..., Tensor]]
    transposed = False

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Sizes | str = 0,
        dilation: Sizes = 1,
        groups: int = 1,
        bias: bool = True,
        padding_mode: str = "zeros",
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        if groups < 1 or in_channels % groups or out_channels % groups:
            raise ValueError(
                f"in_channels={in_channels} and out_channels={out_channels} must be divisible by "
                f"groups={groups}"
            )
        modes = ("zeros",) if self.transposed else ("zeros", "reflect", "replicate", "circular")
        if padding_mode not in modes:
            raise ValueError(f"padding_mode must be one of {modes}, but got {padding_mode!r}")
        self.in_channels, self.out_channels = in_channels, out_channels
        self.groups, self.padding_mode = groups, padding_mode
        self.kernel_size = per_axis(kernel_size, self.rank, "kernel_size")
        self.stride = per_axis(stride, self.rank, "stride")
        self.dilation = per_axis(dilation, self.rank, "dilation")
        if isinstance(padding, str):
            self.padding: Any = padding
        else:
            self.padding = per_axis(padding, self.rank, "padding")
        self.output_padding = (0,) * self.rank
        self._margins()
        if self.transposed:
            first, second = in_channels, out_channels
        else:
            first, second = out_channels, in_channels
        super().__init__(
            (first, second // groups, *self.kernel_size),
            out_channels if bias else None,
            device,
            dtype,
        )

    def _margins(self) -> list[int]:
        """The padding as `F.pad` takes it."""
        if isinstance(self.padding, str):
            return padding_for(self.padding, self.kernel_size, self.stride, self.dilation)
        return [side for side in reversed(self.padding) for _ in range(2)]

    def forward(self, input: Tensor) -> Tensor:
        padding = self.padding
        if self.padding_mode != "zeros":
            input, padding = F.pad(input, self._margins(), self.padding_mode), 0
        return type(self).function(
            input, self.weight, self.bias, self.stride, padding, self.dilation, self.groups
        )

    def extra_repr(self) -> str:
        zeros, ones = (0,) * self.rank, (1,) * self.rank
        shown = options(
            self,
            "kernel_size",
            "stride",
            padding=zeros,
            dilation=ones,
            output_padding=zeros,
            groups=1,
            bias=True,
            padding_mode="zeros",
        )
        return listed(self.in_channels, self.out_channels, shown)


class Conv1d(_ConvNd):
    """Learnt filters that slide along (batch, channels, length) signals."""

    rank, function = 1, F.conv1d


class Conv2d(_ConvNd):
    """Learnt filters that slide over (batch, channels, height, width) images."""

    rank, function = 2, F.conv2d


class _ConvTransposeNd(_ConvNd):
    transposed = True

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Sizes = 0,
        output_padding: Sizes = 0,
        groups: int = 1,
        bias: bool = True,
        dilation: Sizes = 1,
        padding_mode: str = "zeros",
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(
            in_channels,
            out_channels,
            kernel_size,
            stride,
            padding,
            dilation,
            groups,
            bias,
            padding_mode,
            device,
            dtype,
        )
        self.output_padding = per_axis(output_padding, self.rank, "output_padding")

    def forward(self, input: Tensor) -> Tensor:
        return type(self).function(
            input,
            self.weight,
            self.bias,
            self.stride,
            self.padding,
            self.output_padding,
            self.groups,
            self.dilation,
        )


class ConvTranspose1d(_ConvTransposeNd):
    """A `Conv1d` run backward, which lengthens a signal."""

    rank, function = 1, F.conv_transpose1d


class ConvTranspose2d(_ConvTransposeNd):
    """A `Conv2d` run backward, which enlarges an image."""

    rank, function = 2, F.conv_transpose2d
