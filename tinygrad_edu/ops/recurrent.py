"""Recurrent layers. A cell is a few ordinary ops; a whole sequence is one op only to be fast.

In each, z is the input's share of the gates, which is known for all the steps in advance.
"""

from collections.abc import Callable
from typing import Any

from .. import kernels
from ..autograd import Array, Op, Value, grad
from ..autograd.tracked import Tracked
from .activation import Relu, Tanh
from .shape import Stack

Activation = type[Tanh | Relu]


def elman_cell(z: Value, h: Value, weight: Value, activation: Activation) -> Value:
    """The next h, from tensors."""
    return activation.apply(z + h @ weight.mT)


def gru_cell(z: Value, h: Value, weight: Value, bias: Value) -> Value:
    """The next h, from tensors."""
    recurrent = h @ weight.mT if bias is None else h @ weight.mT + bias
    (z_reset, z_update, z_new), (h_reset, h_update, h_new) = z.chunk(3, -1), recurrent.chunk(3, -1)
    new = (z_new + (z_reset + h_reset).sigmoid() * h_new).tanh()
    return new + (z_update + h_update).sigmoid() * (h - new)


def lstm_cell(z: Value, h: Value, c: Value, weight: Value) -> tuple[Value, Value]:
    """The next (h, c), from tensors."""
    i, f, g, o = (z + h @ weight.mT).chunk(4, -1)
    c = f.sigmoid() * c + i.sigmoid() * g.tanh()
    return o.sigmoid() * c.tanh(), c


def _again(dy: Value, run: Callable[..., Value], *args: Value) -> list[Value]:
    """For a higher derivative, run the cells again as ordinary ops, and differentiate those."""
    inputs = [None if x is None else x.clone().requires_grad_() for x in args]
    grads = iter(grad(run(*inputs), [x for x in inputs if x is not None], dy, create_graph=True))
    return [None if x is None else next(grads) for x in inputs]


def _unrolled(cell: Callable[..., Value], *options: Any) -> Callable[..., Value]:
    def run(z: Value, h: Value, *weights: Value) -> Value:
        return Stack.apply(0, *[h := cell(step, h, *weights, *options) for step in z.unbind()])

    return run


class Elman(Op):
    """y = the h after each `elman_cell` along z.

    From the last step back, dh = dy + dz_next @ weight, and dz is dh through the activation.
    dweight = the sum over the steps of dz.T @ h_before.
    """

    @staticmethod
    def forward(z: Array, h: Array, weight: Array, activation: Activation) -> Value:
        return kernels.elman(z, h, weight, activation.forward)

    @staticmethod
    def backward_all(
        dy: Value, z: Value, h: Value, weight: Value, activation: Activation, y: Array
    ) -> Value:
        if isinstance(dy, Tracked):
            return _again(dy, _unrolled(elman_cell, activation), z, h, weight)
        return kernels.elman_grads(dy, y, h, weight, activation.backward)


class Gru(Op):
    """y = the h after each `gru_cell` along z.

    From the last step back, with r, u, n the gates after their sigmoid or tanh, and `h_new` and
    `recurrent` as in the cell: dn = dh * (1 - u), du = dh * (h_before - n) and
    dr = dn * (1 - n**2) * h_new. dz is these three times the slopes of their sigmoid or tanh, and
    drecurrent is dz with its last third times r. The step before has
    dh = its dy + dh * u + drecurrent @ weight. Summed over the steps,
    dweight = drecurrent.T @ h_before and dbias = drecurrent.
    """

    extras = ("hs", "gates", "shares")

    @staticmethod
    def forward(z: Array, h: Array, weight: Array, bias: Array | None) -> Value:
        return kernels.gru(z, h, weight, bias)

    @staticmethod
    def backward_all(
        dy: Value,
        z: Value,
        h: Value,
        weight: Value,
        bias: Value,
        hs: Array,
        gates: Array,
        shares: Array,
    ) -> Value:
        if isinstance(dy, Tracked):
            return _again(dy, _unrolled(gru_cell), z, h, weight, bias)
        return kernels.gru_grads(dy, weight, hs, gates, shares)


def _unrolled_lstm(z: Value, h: Value, c: Value, weight: Value) -> Value:
    outputs = []
    for step in z.unbind():
        h, c = lstm_cell(step, h, c, weight)
        outputs.append(h)
    return Stack.apply(0, *outputs, c)


class Lstm(Op):
    """y = the h after each `lstm_cell` along z, and then the last c.

    From the last step back, with i, f, g, o the gates after their sigmoid or tanh:
    dh = dy + dz_next @ weight and dc = dc_next * f_next + dh * o * (1 - tanh(c)**2).
    So di = dc * g, df = dc * c_before, dg = dc * i, do = dh * tanh(c), and dz is these
    four times the slopes of their sigmoid or tanh. Summed over the steps,
    dweight = dz.T @ h_before.
    """

    extras = ("hs", "cs", "gates")

    @staticmethod
    def forward(z: Array, h: Array, c: Array, weight: Array) -> Value:
        return kernels.lstm(z, h, c, weight)

    @staticmethod
    def backward_all(
        dy: Value, z: Value, h: Value, c: Value, weight: Value, hs: Array, cs: Array, gates: Array
    ) -> Value:
        if isinstance(dy, Tracked):
            return _again(dy, _unrolled_lstm, z, h, c, weight)
        return kernels.lstm_grads(dy, weight, hs, cs, gates)
