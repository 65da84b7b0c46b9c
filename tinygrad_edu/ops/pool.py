"""Pooling: one number for each box of pixels."""

import numpy as np

from .. import kernels
from ..autograd import Array, Op, Value
from ..kernels import Boxes
from .index import Index
from .operands import Shape


class MaxPool(Op):
    """y = the largest number in each box, so each dy goes to the pixel that won."""

    extras = ("winners",)

    @staticmethod
    def forward(x: Array, boxes: Boxes, dilation: Shape) -> Value:
        return kernels.box_max(x, boxes, dilation)

    @staticmethod
    def backward(dy: Value, winners: Array, x_shape: Shape) -> Value:
        return Unpool.apply(dy, winners, x_shape[2:])


class Unpool(Op):
    """y = zeros with each x added at its winner's place, so dx = dy at those places."""

    @staticmethod
    def forward(x: Array, winners: Array, image: Shape) -> Value:
        return kernels.unpool(x, winners, image)

    @staticmethod
    def backward(dy: Value, winners: Array, image: Shape) -> Value:
        n, c, _, _ = np.indices(winners.shape, sparse=True)
        return Index.apply(dy, (n, c, *np.unravel_index(winners, image)))


class SumPool(Op):
    """y = the sum of each box, so a pixel's dx = the sum of dy over the boxes that contain it."""

    @staticmethod
    def forward(x: Array, boxes: Boxes) -> Value:
        return kernels.box_sum(x, boxes)

    @staticmethod
    def backward(dy: Value, boxes: Boxes, x_shape: Shape) -> Value:
        return SumPool.apply(dy, kernels.transposed_boxes(boxes, x_shape[2:]))
