"""The LSTM. Its cell is a few ordinary ops; a whole sequence is one op only to be fast."""

from .. import kernels
from ..autograd import Array, Op, Value, grad
from ..autograd.tracked import Tracked
from .shape import Stack


def lstm_cell(z: Value, h: Value, c: Value, weight: Value) -> tuple[Value, Value]:
    """The next (h, c), from tensors. z is the input's share of the four gates."""
    i, f, g, o = (z + h @ weight.mT).chunk(4, -1)
    c = f.sigmoid() * c + i.sigmoid() * g.tanh()
    return o.sigmoid() * c.tanh(), c


class Lstm(Op):
    """y = the h after each `lstm_cell` along z, and then the last c.

    From the last step back, with i, f, g, o the gates after their sigmoid or tanh:
    dh = dy + dz_next @ weight and dc = dc_next * f_next + dh * o * (1 - tanh(c)**2).
    So di = dc * g, df = dc * c_before, dg = dc * i, do = dh * tanh(c), and dz is these
    four times the slopes of their sigmoid or tanh.
    """

    extras = ("hs", "cs", "gates")

    @staticmethod
    def forward(z: Array, h: Array, c: Array, weight: Array) -> Value:
        return kernels.lstm(z, h, c, weight)

    @staticmethod
    def backward_all(
        dy: Value, z: Value, h: Value, c: Value, weight: Value, hs: Array, cs: Array, gates: Array
    ) -> Value:
        if not isinstance(dy, Tracked):
            return kernels.lstm_grads(dy, weight, hs, cs, gates)
        # For a higher derivative, run the cells again as ordinary ops, and differentiate those.
        z, h, c, weight = inputs = [x.clone().requires_grad_() for x in (z, h, c, weight)]
        outputs = []
        for step in z.unbind():
            h, c = lstm_cell(step, h, c, weight)
            outputs.append(h)
        return grad(Stack.apply(0, *outputs, c), inputs, dy, create_graph=True)
