"""Pooling: one number for each box of pixels."""

import numpy as np

from .. import kernels
from ..autograd import Array, Op, Value
from ..kernels import Boxes
from .index import Index


class MaxPool(Op):
    """y = the largest number in each box, so each dy goes to the pixel that won."""

    extras = ("winners",)

    @staticmethod
    def forward(x: Array, boxes: Boxes) -> Value:
        return kernels.box_max(x, boxes)

    @staticmethod
    def backward(dy: Value, winners: Array, boxes: Boxes) -> Value:
        return Unpool.apply(dy, winners, boxes)


class Unpool(Op):
    """y = zeros with each x added at its winner's place, so dx = dy at those places."""

    @staticmethod
    def forward(x: Array, winners: Array, boxes: Boxes) -> Value:
        return kernels.unpool(x, winners, boxes)

    @staticmethod
    def backward(dy: Value, winners: Array, boxes: Boxes) -> Value:
        n, c = np.ogrid[: len(winners), : winners.shape[1], :1, :1][:2]
        return Index.apply(dy, (n, c, *np.unravel_index(winners, boxes.image)))


class SumPool(Op):
    """y = factor * the sum of each box.

    So dx = factor * the sum of dy over the boxes that hold a pixel.
    """

    @staticmethod
    def forward(x: Array, boxes: Boxes, factor: float) -> Value:
        return kernels.box_sum(x, boxes, factor)

    @staticmethod
    def backward(dy: Value, boxes: Boxes, factor: float) -> Value:
        return SumPool.apply(dy, boxes.transposed, factor)
