"""Normalisation: y = weight * z + bias, where z = (x - mean(x)) / std(x).

Batch norm and layer norm differ only in the axes of the mean. The caller passes that mean and the
variance in, since batch norm also keeps a running average of them.
"""

from .. import kernels
from ..autograd import Array, Op, Value
from .operands import Shape
from .reduce import Mean, Sum


def _standardise(x: Value, axes: Shape, eps: float) -> tuple[Value, Value]:
    """(z, std), computed anew from x: as saved constants, they would lose their own gradients."""
    centred = x - Mean.apply(x, axes, True)
    std = (Mean.apply(centred * centred, axes, True) + eps) ** 0.5
    return centred / std, std


def _through_standardising(dz: Value, x: Value, axes: Shape, eps: float) -> Value:
    """dx = (dz - mean(dz) - z * mean(dz * z)) / std.

    An x also moves the mean and the std: hence two more terms.
    """
    z, std = _standardise(x, axes, eps)
    return (dz - Mean.apply(dz, axes, True) - z * Mean.apply(dz * z, axes, True)) / std


class LayerNorm(Op):
    """y = weight * z + bias over the last axes.

    So dz = dy * weight, dweight = sum(dy * z), dbias = sum(dy).
    """

    @staticmethod
    def forward(
        x: Array, weight: Array, bias: Array, mean: Array, var: Array, axes: Shape, eps: float
    ) -> Value:
        return kernels.layer_norm(x, weight, bias, mean, var, eps)

    @staticmethod
    def backward_x(dy: Value, x: Value, weight: Value, axes: Shape, eps: float) -> Value:
        return _through_standardising(dy * weight, x, axes, eps)

    @staticmethod
    def backward_weight(dy: Value, x: Value, axes: Shape, eps: float) -> Value:
        return dy * _standardise(x, axes, eps)[0]

    @staticmethod
    def backward_bias(dy: Value) -> Value:
        return dy

    @staticmethod
    def backward_all(
        dy: Array, x: Array, weight: Array, mean: Array, var: Array, axes: Shape, eps: float
    ) -> Value:
        return kernels.layer_norm_grads(dy, x, weight, mean, var, axes, eps)


class _PerChannel(Op):
    """What the two kinds of batch norm share: a weight and a bias for each channel."""

    @staticmethod
    def forward(
        x: Array, weight: Array, bias: Array, mean: Array, var: Array, axes: Shape, eps: float
    ) -> Value:
        return kernels.batch_norm(x, weight, bias, mean, var, eps)

    @staticmethod
    def backward_bias(dy: Value, axes: Shape) -> Value:
        return Sum.apply(dy, axes, False)


class FrozenBatchNorm(_PerChannel):
    """y = weight * (x - mean) / std + bias with a fixed mean and std, so dx = dy * weight / std."""

    @staticmethod
    def backward_x(dy: Value, weight: Value, var: Array, eps: float) -> Value:
        return dy * (weight.reshape(var.shape) / (var + eps) ** 0.5)

    @staticmethod
    def backward_weight(
        dy: Value, x: Value, mean: Array, var: Array, axes: Shape, eps: float
    ) -> Value:
        return Sum.apply(dy * (x - mean) / (var + eps) ** 0.5, axes, False)


class BatchNorm(_PerChannel):
    """y = weight * z + bias for each channel.

    So dz = dy * weight, dweight = sum(dy * z), dbias = sum(dy).
    """

    @staticmethod
    def backward_x(
        dy: Value, x: Value, weight: Value, var: Array, axes: Shape, eps: float
    ) -> Value:
        return _through_standardising(dy * weight.reshape(var.shape), x, axes, eps)

    @staticmethod
    def backward_weight(dy: Value, x: Value, axes: Shape, eps: float) -> Value:
        return Sum.apply(dy * _standardise(x, axes, eps)[0], axes, False)

    @staticmethod
    def backward_all(
        dy: Array, x: Array, weight: Array, mean: Array, var: Array, axes: Shape, eps: float
    ) -> Value:
        return kernels.batch_norm_grads(dy, x, weight, mean, var, axes, eps)
