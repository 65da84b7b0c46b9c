"""Recurrent layers over a whole sequence. `ops/recurrent.py` says what they compute."""

from typing import Any

import numpy as np

from . import buffers, jit
from .buffers import Array
from .layout import contiguous, copy, zeros
from .matmul import matmul
from .reductions import total
from .threads import parts_for


def _over_all_steps(dz: Array, hs: Array) -> Array:
    """The weight's gradient, in one product."""
    return matmul(dz.reshape(-1, dz.shape[2]).T, hs.reshape(-1, hs.shape[2]))


def elman(z: Array, h: Array, weight: Array, activate: Any) -> Array:
    y, columns = buffers.empty(z.shape, z.dtype), contiguous(weight.T)
    for t in range(len(z)):
        y[t] = h = activate(z[t] + matmul(h, columns))
    return y


def elman_grads(dy: Array, y: Array, h: Array, weight: Array, through: Any) -> tuple[Array, ...]:
    """The gradients of z, the first h and the weight. `through` is the activation's backward."""
    dz, dh = buffers.empty(y.shape, y.dtype), np.zeros_like(h)
    for t in reversed(range(len(y))):
        dz[t] = through(dy[t] + dh, y[t])
        dh = matmul(dz[t], weight)
    return dz, dh, matmul(dz[0].T, h) + _over_all_steps(dz[1:], y[:-1])


def gru(z: Array, h: Array, weight: Array, bias: Array | None) -> tuple[Array, ...]:
    """(every h, every h before its step, every gate, h's share of every new gate)"""
    steps, width, parts = len(z), h.shape[1], parts_for(12 * h.size)
    hs, shares = (buffers.empty((steps + 1, *h.shape), z.dtype) for _ in range(2))
    z, gates, columns = contiguous(z), buffers.empty(z.shape, z.dtype), contiguous(weight.T)
    hs[0] = h
    for t in range(steps):
        arrays = z[t], matmul(hs[t], columns, bias), hs[t], gates[t], shares[t], hs[t + 1]
        jit.recurrent.gru_step(parts, *[array.ravel() for array in arrays], width)
    return copy(hs[1:]), hs[:steps], gates, shares


def gru_grads(
    dy: Array, weight: Array, hs: Array, gates: Array, shares: Array
) -> tuple[Array, ...]:
    """The gradients of z, the first h, the weight and the bias."""
    width, parts, dy = hs.shape[2], parts_for(12 * hs[0].size), contiguous(dy)
    dz, drecurrent = (buffers.empty(gates.shape, dy.dtype) for _ in range(2))
    dh, direct = (zeros(hs.shape[1:], dy.dtype) for _ in range(2))
    for t in reversed(range(len(gates))):
        arrays = dy[t], dh, direct, gates[t], shares[t], hs[t], dz[t], drecurrent[t]
        jit.recurrent.gru_step_back(parts, *[array.ravel() for array in arrays], width)
        dh = matmul(drecurrent[t], weight)
    return dz, dh + direct, _over_all_steps(drecurrent, hs), total(drecurrent, (0, 1)).ravel()


def lstm(z: Array, h: Array, c: Array, weight: Array) -> tuple[Array, Array, Array, Array]:
    """(every h and then the last c, every h from the first, every c from the first, every gate)"""
    steps, width, parts = len(z), h.shape[1], parts_for(16 * h.size)
    hs, cs = (buffers.empty((steps + 2, *h.shape), z.dtype) for _ in range(2))
    z, gates, columns = contiguous(z), buffers.empty(z.shape, z.dtype), contiguous(weight.T)
    hs[0], cs[0] = h, c
    for t in range(steps):
        arrays = z[t], matmul(hs[t], columns), cs[t], gates[t], cs[t + 1], hs[t + 1]
        jit.recurrent.lstm_step(parts, *[array.ravel() for array in arrays], width)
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
        jit.recurrent.lstm_step_back(parts, *[array.ravel() for array in arrays], width)
        dh = matmul(dz[t], weight)
    return dz, dh, dc, _over_all_steps(dz, hs)
