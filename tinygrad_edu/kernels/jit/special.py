"""exp, tanh and erf on whole vectors. The C library offers them only one number at a time."""

import math
from collections.abc import Iterable

import numpy as np
from llvmlite import ir

from .. import special
from .symbols import INT32, NUMPY, Symbol, bits, call, element, fma, intrinsic, where, writer

_LN2_HEAD = 0.693145751953125  # ln 2 to 16 bits, so that an integer times it is exact
_LN2_TAIL = 1.4286068203094173e-06


def _polynomial(coefficients: Iterable[float], x: Symbol) -> Symbol:
    *lower, second, highest = coefficients
    y = fma(x, highest, second)
    for coefficient in reversed(lower):
        y = fma(y, x, coefficient)
    return y


def _split_exp(x: Symbol) -> tuple[Symbol, Symbol, Symbol]:
    """(s, t, q) with exp(x) = s * t * (1 + q): x = n ln 2 + r, s * t = 2**n, q = exp(r) - 1.

    2**n comes as two factors because it may itself overflow or vanish where exp(x) does not.
    """
    kind, builder = x.code.type, writer.builder
    info = np.finfo(np.float32 if bits(kind) == 32 else np.float64)
    limit = 1.3 * math.log(info.max)
    x = where(x > limit, limit, where(x < -limit, -limit, x))
    # Adding this pushes the fraction out of the mantissa, and leaves n in its low bits.
    rounder = 1.5 * 2**info.nmant
    rounded = fma(x, 1 / math.log(2), rounder)
    r = fma(rounded - rounder, -_LN2_TAIL, fma(rounded - rounder, -_LN2_HEAD, x))
    terms = 7 if bits(kind) == 32 else 13
    q = r * _polynomial((1 / math.factorial(k + 1) for k in range(terms)), r)
    integers = ir.VectorType(ir.IntType(bits(kind)), kind.count)
    n = Symbol(builder.bitcast(rounded.code, integers))
    n = n - int(info.dtype.type(rounder).view(f"i{info.dtype.itemsize}"))
    s, t = ((half + (info.maxexp - 1)) << info.nmant for half in (n >> 1, n - (n >> 1)))
    return Symbol(builder.bitcast(s.code, kind)), Symbol(builder.bitcast(t.code, kind)), q


def exp(x: Symbol) -> Symbol:
    s, t, q = _split_exp(x)
    return fma(s, q, s) * t


def expm1(x: Symbol) -> Symbol:
    """exp(x) - 1, for the x <= 0 that activations give it."""
    s, t, q = _split_exp(where(x < -40, -40, x))
    return fma(s * t, q, s * t - 1)


def tanh(x: Symbol) -> Symbol:
    """tanh|x| = -e / (2 + e) with e = exp(-2|x|) - 1, which keeps its digits near 0."""
    e = expm1(-2 * abs(x))
    return call("copysign", e / (2 + e), x)


def erf(x: Symbol) -> Symbol:
    """erf|x| = 1 - exp(-|x| p(|x|)), with p fitted here to float32's precision."""
    kind, builder = x.code.type, writer.builder
    if bits(kind) == 64:
        y = kind(ir.Undefined)
        for lane in map(INT32, range(kind.count)):
            value = intrinsic("erf", element(kind), builder.extract_element(x.code, lane))
            y = builder.insert_element(y, value, lane)
        return Symbol(y)
    grid = np.linspace(1e-3, 4, 400)  # past 4, float32's erf is 1
    tail = np.array([math.erfc(point) for point in grid])
    fit = np.polynomial.polynomial.polyfit(grid, np.log(tail) / grid, 10, w=tail + 1e-4)
    size = where(abs(x) > 4, 4, abs(x))
    return call("copysign", expm1(size * _polynomial(fit, size)), x)


NUMPY.update({np.exp: exp, np.expm1: expm1, np.tanh: tanh, special.erf: erf})
