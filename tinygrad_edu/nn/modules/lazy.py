"""Layers that learn their input's size from the first batch, then become ordinary ones."""

from typing import Any

from ..._tensor import Tensor
from ..parameter import UninitializedParameter
from .conv import Conv2d
from .linear import Affine, Linear


def _defer(layer: Affine) -> None:
    for name, parameter in layer.named_parameters():
        setattr(layer, name, UninitializedParameter(parameter.new_empty(0)))


def _materialize(layer: Affine, kind: type[Affine], shape: tuple[int, ...]) -> None:
    if isinstance(layer.weight, UninitializedParameter):  # unless a state dict has filled it
        for parameter, sizes in ((layer.weight, shape), (layer.bias, shape[:1])):
            if isinstance(parameter, UninitializedParameter):
                parameter.materialize(sizes)
        layer.reset_parameters()
    layer.__class__ = kind


class LazyLinear(Linear):
    """A `Linear` that needs no in_features."""

    def __init__(self, out_features: int, *args: Any, **kwargs: Any) -> None:
        super().__init__(0, out_features, *args, **kwargs)
        _defer(self)

    def forward(self, input: Tensor) -> Tensor:
        _materialize(self, Linear, (self.out_features, input.size(-1)))
        self.in_features = self.weight.shape[1]
        return self.forward(input)


class LazyConv2d(Conv2d):
    """A `Conv2d` that needs no in_channels."""

    def __init__(self, out_channels: int, *args: Any, **kwargs: Any) -> None:
        super().__init__(0, out_channels, *args, **kwargs)
        _defer(self)

    def forward(self, input: Tensor) -> Tensor:
        _materialize(
            self, Conv2d, (self.out_channels, input.size(-3) // self.groups, *self.kernel_size)
        )
        self.in_channels = self.weight.shape[1] * self.groups
        return self.forward(input)
