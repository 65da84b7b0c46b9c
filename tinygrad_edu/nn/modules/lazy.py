"""Layers that learn their input's size from the first batch, then become ordinary ones."""

from typing import Any

from ..._tensor import Tensor
from ..parameter import UninitializedParameter
from .conv import Conv2d
from .linear import Linear
from .module import Module
from .norm import BatchNorm1d, BatchNorm2d, _BatchNorm


def _defer(layer: Module) -> None:
    for name, parameter in layer.named_parameters():
        setattr(layer, name, UninitializedParameter(parameter.new_empty(0)))


def _materialize(layer: Any, kind: type[Module], shape: tuple[int, ...]) -> None:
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


class _LazyBatchNorm(_BatchNorm):
    becomes: type[_BatchNorm]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(0, *args, **kwargs)
        _defer(self)
        for name in self._statistics():
            self._buffers[name] = UninitializedParameter(getattr(self, name), requires_grad=False)

    def _statistics(self) -> tuple[str, ...]:
        return ("running_mean", "running_var") if self.track_running_stats else ()

    def forward(self, input: Tensor) -> Tensor:
        self.num_features = input.size(1)
        for tensor, start in (
            (self.weight, 1),
            (self.bias, 0),
            (self.running_mean, 0),
            (self.running_var, 1),
        ):
            if isinstance(tensor, UninitializedParameter):  # unless a state dict has filled it
                tensor.materialize((self.num_features,))
                tensor.data.fill_(start)
        for name in self._statistics():
            self._buffers[name] = getattr(self, name).detach()
        self.__class__ = self.becomes  # type: ignore[assignment]
        return self.forward(input)


class LazyBatchNorm1d(_LazyBatchNorm):
    """A `BatchNorm1d` that needs no num_features."""

    becomes = BatchNorm1d


class LazyBatchNorm2d(_LazyBatchNorm):
    """A `BatchNorm2d` that needs no num_features."""

    becomes = BatchNorm2d
