"""Pooling layers."""

from collections.abc import Callable
from typing import Any, ClassVar

from ..._tensor import Tensor
from .. import functional as F
from ..functional.windows import Sizes, per_axis
from .module import Module, options


class _Pool(Module):
    function: ClassVar[Callable[..., Any]]


class _MaxPool(_Pool):
    def __init__(
        self,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Sizes = 0,
        dilation: Sizes = 1,
        return_indices: bool = False,
        ceil_mode: bool = False,
    ) -> None:
        super().__init__()
        self.kernel_size, self.padding = kernel_size, padding
        self.dilation, self.return_indices, self.ceil_mode = dilation, return_indices, ceil_mode
        self.stride = kernel_size if stride is None else stride

    def forward(self, input: Tensor) -> Any:
        return type(self).function(
            input,
            self.kernel_size,
            self.stride,
            self.padding,
            self.dilation,
            self.ceil_mode,
            self.return_indices,
        )

    def extra_repr(self) -> str:
        return options(self, "kernel_size", "stride", "padding", "dilation", "ceil_mode")


class MaxPool1d(_MaxPool):
    """The largest number in each window, along a signal."""

    function = F.max_pool1d


class MaxPool2d(_MaxPool):
    """The largest number in each window, over an image."""

    function = F.max_pool2d


class _AvgPool(_Pool):
    def __init__(
        self,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Sizes = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> None:
        super().__init__()
        self.kernel_size, self.padding = kernel_size, padding
        self.ceil_mode, self.count_include_pad = ceil_mode, count_include_pad
        self.divisor_override = divisor_override
        self.stride = kernel_size if stride is None else stride

    def forward(self, input: Tensor) -> Any:
        return type(self).function(
            input,
            self.kernel_size,
            self.stride,
            self.padding,
            self.ceil_mode,
            self.count_include_pad,
            self.divisor_override,
        )

    def extra_repr(self) -> str:
        return options(self, "kernel_size", "stride", "padding")


class AvgPool1d(_AvgPool):
    """The mean of each window, along a signal."""

    function = F.avg_pool1d

    def extra_repr(self) -> str:
        return ", ".join(
            f"{name}={per_axis(getattr(self, name), 1, name)}"
            for name in ("kernel_size", "stride", "padding")
        )


class AvgPool2d(_AvgPool):
    """The mean of each window, over an image."""

    function = F.avg_pool2d


class _AdaptivePool(_Pool):
    def __init__(self, output_size: Any) -> None:
        super().__init__()
        self.output_size = output_size

    def forward(self, input: Tensor) -> Any:
        return type(self).function(input, self.output_size)

    def extra_repr(self) -> str:
        return options(self, "output_size")


class AdaptiveAvgPool1d(_AdaptivePool):
    """Means of `output_size` windows, along a signal."""

    function = F.adaptive_avg_pool1d


class AdaptiveAvgPool2d(_AdaptivePool):
    """Means of `output_size` windows, over an image."""

    function = F.adaptive_avg_pool2d


class AdaptiveMaxPool1d(_AdaptivePool):
    """Maxima of `output_size` windows, along a signal."""

    function = F.adaptive_max_pool1d


class AdaptiveMaxPool2d(_AdaptivePool):
    """Maxima of `output_size` windows, over an image."""

    function = F.adaptive_max_pool2d
