"""Convolution. It and its two gradients are three ways to sum one product,

    x[n, c, h + i, w + j] * weight[f, c, i, j] * dy[n, f, h, w]

each leaving one factor out. So the gradients of any one of them are the other two, to any order.
`kernels/reference.py` has each in a few lines of NumPy.
"""

from .. import kernels
from ..autograd import Array, Op, Value
from ..kernels import Window
from .operands import Shape
from .reduce import Sum


class Convolution(Op):
    """y[n, f, h, w] = bias[f] + sum(x[n, c, h + i, w + j] * weight[f, c, i, j]).

    So dx spreads dy back through the filters, dweight correlates x with dy, and dbias = sum(dy).
    """

    @staticmethod
    def forward(x: Array, weight: Array, bias: Array | None, window: Window, groups: int) -> Value:
        return kernels.conv(x, weight, bias, window, groups)

    @staticmethod
    def backward_x(dy: Value, weight: Value, x_shape: Shape, window: Window, groups: int) -> Value:
        return ConvTranspose.apply(dy, weight, window, groups, x_shape[2:])

    @staticmethod
    def backward_weight(dy: Value, x: Value, window: Window, groups: int) -> Value:
        return ConvWeight.apply(x, dy, window, groups)

    @staticmethod
    def backward_bias(dy: Value) -> Value:
        return Sum.apply(dy, (0, 2, 3), False)


class ConvTranspose(Op):
    """y[n, c, h + i, w + j] += g[n, f, h, w] * weight[f, c, i, j], so dg = conv(dy, weight)."""

    @staticmethod
    def forward(g: Array, weight: Array, window: Window, groups: int, image: Shape) -> Value:
        return kernels.conv_input_grad(g, weight, window, groups, image)

    @staticmethod
    def backward_g(dy: Value, weight: Value, window: Window, groups: int) -> Value:
        return Convolution.apply(dy, weight, None, window, groups)

    @staticmethod
    def backward_weight(dy: Value, g: Value, window: Window, groups: int) -> Value:
        return ConvWeight.apply(dy, g, window, groups)


class ConvWeight(Op):
    """y[f, c, i, j] = sum(x[n, c, h + i, w + j] * g[n, f, h, w]), so dg = conv(x, dy)."""

    @staticmethod
    def forward(x: Array, g: Array, window: Window, groups: int) -> Value:
        return kernels.conv_weight_grad(x, g, window, groups)

    @staticmethod
    def backward_x(dy: Value, g: Value, x_shape: Shape, window: Window, groups: int) -> Value:
        return ConvTranspose.apply(g, dy, window, groups, x_shape[2:])

    @staticmethod
    def backward_g(dy: Value, x: Value, window: Window, groups: int) -> Value:
        return Convolution.apply(x, dy, None, window, groups)
