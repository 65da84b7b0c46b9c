"""An LSTM over a whole sequence. `ops/recurrent.py` says what it computes."""

from . import buffers, jit
from .buffers import Array
from .layout import contiguous, copy, zeros
from .matmul import matmul
from .threads import parts_for


def lstm(z: Array, h: Array, c: Array, weight: Array) -> tuple[Array, Array, Array, Array]:
    """(every h and then the last c, every h from the first, every c from the first, every gate)"""
    steps, width, parts = len(z), h.shape[1], parts_for(16 * h.size)
    hs, cs = (buffers.empty((steps + 2, *h.shape), z.dtype) for _ in range(2))
    z, gates, columns = contiguous(z), buffers.empty(z.shape, z.dtype), contiguous(weight.T)
    hs[0], cs[0] = h, c
    for t in range(steps):
        arrays = z[t], matmul(hs[t], columns), cs[t], gates[t], cs[t + 1], hs[t + 1]
        jit.lstm.step(parts, *[array.ravel() for array in arrays], width)
    hs[-1] = cs[steps]
    return copy(hs[1:]), hs[:steps], cs, gates


def lstm_grads(
    dy: Array, weight: Array, hs: Array, cs: Array, gates: Array
) -> tuple[Array, Array, Array, Array]:
    """The gradients of z, the first h, the first c and the weight."""
    width, parts = hs.shape[2], parts_for(16 * hs[0].size)
    dy, dz = contiguous(dy), buffers.empty(gates.shape, dy.dtype)
    dh, dc = zeros(hs.shape[1:], dy.dtype), dy[-1].copy()
    for t in reversed(range(len(gates))):
        arrays = dy[t], dh, dc, gates[t], cs[t], cs[t + 1], dz[t]
        jit.lstm.step_back(parts, *[array.ravel() for array in arrays], width)
        dh = matmul(dz[t], weight)
    return dz, dh, dc, matmul(dz.reshape(-1, 4 * width).T, hs.reshape(-1, width))
