"""Normalisation, as batch norm and layer norm do it: they differ only in the axes."""

from .. import kernels
from ..autograd import Array, Op, Value
from .operands import Shape
from .reduce import Mean


def _standardise(x: Value, axes: Shape, eps: float) -> tuple[Value, Value]:
    """(z, std), computed anew from x: as saved constants, they would lose their own gradients."""
    centred = x - Mean.apply(x, axes, True)
    std = (Mean.apply(centred * centred, axes, True) + eps) ** 0.5
    return centred / std, std


class Normalize(Op):
    """y = weight * z + bias, where z = (x - mean(x)) / std(x).

    So dweight = sum(dy * z) and dbias = sum(dy). An x also moves the mean and the std, which
    gives the last two terms of dx = (g - mean(g) - z * mean(g * z)) / std, with g = dy * weight.
    """

    @staticmethod
    def forward(x: Array, weight: Array, bias: Array, mean: Array, var: Array, axes: Shape, eps: float) -> Value:
        return kernels.normalize(x, weight, bias, mean, var, eps)

    @staticmethod
    def backward_x(dy: Value, x: Value, weight: Value, axes: Shape, eps: float) -> Value:
        z, std = _standardise(x, axes, eps)
        g = dy * weight
        return (g - Mean.apply(g, axes, True) - z * Mean.apply(g * z, axes, True)) / std

    @staticmethod
    def backward_weight(dy: Value, x: Value, axes: Shape, eps: float) -> Value:
        return dy * _standardise(x, axes, eps)[0]

    @staticmethod
    def backward_bias(dy: Value) -> Value:
        return dy

    @staticmethod
    def backward_all(dy: Array, x: Array, weight: Array, bias: Array, mean: Array, var: Array, axes: Shape, eps: float) -> Value:
        return kernels.normalize_grads(dy, x, weight, bias, mean, var, axes, eps)
