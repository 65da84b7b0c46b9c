"""Normalisation layers."""

from collections.abc import Sequence
from typing import Any, ClassVar

from ..._creation import ones, tensor, zeros
from ..._tensor import Tensor
from ...functions.calling import to_ints
from .. import functional as F
from .. import init
from ..parameter import Parameter
from .module import Module, Registered, listed, options


class _Norm(Module):
    """A scale that starts at 1 and a shift that starts at 0, each only if asked for."""

    weight: Any = Registered()
    bias: Any = Registered()

    def __init__(
        self, shape: tuple[int, ...], eps: float, affine: bool, bias: bool, device: Any, dtype: Any
    ) -> None:
        super().__init__()
        self.eps = eps
        self.register_parameter(
            "weight", Parameter(ones(shape, device=device, dtype=dtype)) if affine else None
        )
        self.register_parameter(
            "bias", Parameter(zeros(shape, dtype=dtype)) if affine and bias else None
        )

    def reset_parameters(self) -> None:
        for parameter, value in ((self.weight, 1), (self.bias, 0)):
            if parameter is not None:
                init.constant_(parameter, value)


class _ChannelNorm(_Norm):
    """What batch norm and instance norm share."""

    ranks: ClassVar[tuple[int, ...]]

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        device: Any = None,
        dtype: Any = None,
        *,
        bias: bool = True,
    ) -> None:
        super().__init__((num_features,), eps, affine, bias, device, dtype)
        self.num_features, self.momentum = num_features, momentum
        self.affine, self.track_running_stats = affine, track_running_stats
        starts = zeros(num_features, dtype=dtype), ones(num_features, dtype=dtype), tensor(0)
        for name, start in zip(
            ("running_mean", "running_var", "num_batches_tracked"), starts, strict=True
        ):
            self.register_buffer(name, start if track_running_stats else None)

    def reset_running_stats(self) -> None:
        for buffer, start in zip(self.buffers(), (0, 1, 0), strict=False):
            buffer.fill_(start)

    def reset_parameters(self) -> None:
        super().reset_parameters()
        self.reset_running_stats()

    def _check_rank(self, input: Tensor) -> None:
        if isinstance(input, Tensor) and input.ndim not in self.ranks:
            ranks = " or ".join(f"{rank}D" for rank in self.ranks)
            raise ValueError(
                f"{type(self).__name__}: expected {ranks} input, but got shape {tuple(input.shape)}"
            )

    def extra_repr(self) -> str:
        names = "eps", "momentum", "affine", "bias", "track_running_stats"
        return listed(self.num_features, options(self, *names))


class _BatchNorm(_ChannelNorm):
    def forward(self, input: Tensor) -> Tensor:
        self._check_rank(input)
        batches = self.num_batches_tracked
        updating = self.training and self.track_running_stats and batches is not None
        mean = var = None
        if updating or not self.training:
            mean, var = self.running_mean, self.running_var
        momentum = self.momentum
        if momentum is None:  # a plain average over all the batches so far
            momentum = 1 / (batches.item() + 1) if updating else 0
        by_batch = self.training or mean is None
        output = F.batch_norm(
            input, mean, var, self.weight, self.bias, by_batch, momentum, self.eps
        )
        if updating:
            batches._array += 1
        return output


class BatchNorm1d(_BatchNorm):
    """Normalise each feature of (batch, features) or (batch, features, length) over the batch."""

    ranks = (2, 3)


class BatchNorm2d(_BatchNorm):
    """Normalise each channel of (batch, channels, height, width) over the batch and the image."""

    ranks = (4,)


class LayerNorm(_Norm):
    """Normalise each example over its last dimensions."""

    def __init__(
        self,
        normalized_shape: int | Sequence[int],
        eps: float = 1e-5,
        elementwise_affine: bool = True,
        bias: bool = True,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        self.normalized_shape = to_ints((normalized_shape,))
        self.elementwise_affine = elementwise_affine
        super().__init__(self.normalized_shape, eps, elementwise_affine, bias, device, dtype)

    def forward(self, input: Tensor) -> Tensor:
        return F.layer_norm(input, self.normalized_shape, self.weight, self.bias, self.eps)

    def extra_repr(self) -> str:
        return listed(self.normalized_shape, options(self, "eps", "elementwise_affine", "bias"))


class GroupNorm(_Norm):
    """Normalise each example over each group of its channels."""

    def __init__(
        self,
        num_groups: int,
        num_channels: int,
        eps: float = 1e-5,
        affine: bool = True,
        device: Any = None,
        dtype: Any = None,
        *,
        bias: bool = True,
    ) -> None:
        if num_channels % num_groups:
            raise ValueError(
                f"num_channels={num_channels} must be divisible by num_groups={num_groups}"
            )
        super().__init__((num_channels,), eps, affine, bias, device, dtype)
        self.num_groups, self.num_channels, self.affine = num_groups, num_channels, affine

    def forward(self, input: Tensor) -> Tensor:
        return F.group_norm(input, self.num_groups, self.weight, self.bias, self.eps)

    def extra_repr(self) -> str:
        return listed(self.num_groups, self.num_channels, options(self, "eps", "affine", "bias"))


class _InstanceNorm(_ChannelNorm):
    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = False,
        track_running_stats: bool = False,
        **options: Any,
    ) -> None:
        if track_running_stats:
            raise NotImplementedError("tinygrad_edu's instance norm has no running statistics")
        super().__init__(num_features, eps, momentum, affine, False, **options)

    def forward(self, input: Tensor) -> Tensor:
        self._check_rank(input)
        if input.ndim == self.ranks[0]:
            return self.forward(input.unsqueeze(0)).squeeze(0)
        return F.instance_norm(input, weight=self.weight, bias=self.bias, eps=self.eps)


class InstanceNorm1d(_InstanceNorm):
    """Normalise each channel of each (channels, length) example on its own."""

    ranks = (2, 3)


class InstanceNorm2d(_InstanceNorm):
    """Normalise each channel of each (channels, height, width) image on its own."""

    ranks = (3, 4)


class RMSNorm(_Norm):
    """Divide each example by its root mean square over its last dimensions."""

    def __init__(
        self,
        normalized_shape: int | Sequence[int],
        eps: Any = None,
        elementwise_affine: bool = True,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        self.normalized_shape = to_ints((normalized_shape,))
        self.elementwise_affine = elementwise_affine
        super().__init__(self.normalized_shape, eps, elementwise_affine, False, device, dtype)

    def forward(self, input: Tensor) -> Tensor:
        return F.rms_norm(input, self.normalized_shape, self.weight, self.eps)

    def extra_repr(self) -> str:
        return listed(self.normalized_shape, options(self, "eps", "elementwise_affine"))


class LocalResponseNorm(Module):
    """AlexNet's normalisation, in which neighbouring channels damp one another."""

    def __init__(self, size: int, alpha: float = 1e-4, beta: float = 0.75, k: float = 1.0) -> None:
        super().__init__()
        self.size, self.alpha, self.beta, self.k = size, alpha, beta, k

    def forward(self, input: Tensor) -> Tensor:
        return F.local_response_norm(input, self.size, self.alpha, self.beta, self.k)

    def extra_repr(self) -> str:
        return listed(self.size, options(self, "alpha", "beta", "k"))
