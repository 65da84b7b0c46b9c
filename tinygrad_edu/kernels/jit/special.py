"""exp, log, tanh and their kin on whole vectors.

The C library offers them only one number at a time.
"""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from llvmlite import ir

from .. import special
from .symbols import (
    INT32,
    NUMPY,
    Symbol,
    bits,
    call,
    element,
    fma,
    intrinsic,
    least,
    vector,
    where,
    writer,
)

_LN2_HEAD = 0.693145751953125  # ln 2 to 16 bits, so that an integer times it is exact
_LN2_TAIL = 1.4286068203094173e-06


def _polynomial(coefficients: Iterable[float], x: Symbol) -> Symbol:
    *lower, second, highest = coefficients
    y = fma(x, highest, second)
    for coefficient in reversed(lower):
        y = fma(y, x, coefficient)
    return y


def _format(x: Symbol) -> tuple[Any, Any]:
    """The layout of x's floats, and the type of as many integers of their size."""
    size = bits(x.code.type)
    return np.finfo(f"f{size // 8}"), ir.VectorType(ir.IntType(size), x.code.type.count)


def _bits_as(x: Symbol, kind: Any) -> Symbol:
    return Symbol(writer.builder.bitcast(x.code, kind))


def _bits_of(number: Any) -> int:
    return int(number.view(f"i{number.itemsize}"))


def _split_exp(x: Symbol) -> tuple[Symbol, Symbol, Symbol]:
    """(s, t, q) with exp(x) = s * t * (1 + q): x = n ln 2 + r, s * t = 2**n, q = exp(r) - 1.

    2**n comes as two factors because it may itself overflow or vanish where exp(x) does not.
    """
    kind, (info, integers) = x.code.type, _format(x)
    limit = 1.3 * math.log(info.max)
    x = where(x > limit, limit, where(x < -limit, -limit, x))
    # Adding this pushes the fraction out of the mantissa, and leaves n in its low bits.
    rounder = 1.5 * 2**info.nmant
    rounded = fma(x, 1 / math.log(2), rounder)
    r = fma(rounded - rounder, -_LN2_TAIL, fma(rounded - rounder, -_LN2_HEAD, x))
    terms = 7 if bits(kind) == 32 else 13
    q = r * _polynomial((1 / math.factorial(k + 1) for k in range(terms)), r)
    n = _bits_as(rounded, integers) - _bits_of(info.dtype.type(rounder))
    s, t = ((half + (info.maxexp - 1)) << info.nmant for half in (n >> 1, n - (n >> 1)))
    return _bits_as(s, kind), _bits_as(t, kind), q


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


def log(x: Symbol) -> Symbol:
    """log(2**n * m) = n ln 2 + 2 atanh((m - 1) / (m + 1)), with m near 1.

    For normal, positive x.
    """
    info, integers = _format(x)
    raw = _bits_as(x, integers)
    n = (raw - _bits_of(info.dtype.type(math.sqrt(0.5)))) >> info.nmant
    m = _bits_as(raw - (n << info.nmant), x.code.type)
    return fma(vector(n, element(x.code.type)), math.log(2), _twice_atanh((m - 1) / (m + 1), 5))


def _twice_atanh(s: Symbol, terms: int) -> Symbol:
    count = terms if bits(s.code.type) == 32 else 5 * terms // 2
    return s * _polynomial((2 / (2 * k + 1) for k in range(count)), s * s)


def log1p(x: Symbol) -> Symbol:
    """log(1 + x), for the 0 <= x <= 1 that activations give it."""
    return _twice_atanh(x / (2 + x), 7)


def cos_sin_of_turns(turns: Symbol) -> tuple[Symbol, Symbol]:
    """The cosine and the sine of 2 pi turns, for turns in [0, 1), to float32's precision."""

    def sine(t: Symbol) -> Symbol:  # for |t| <= 1/4
        return t * _polynomial(
            ((-1) ** k * math.tau ** (2 * k + 1) / math.factorial(2 * k + 1) for k in range(7)),
            t * t,
        )

    t = where(turns > 0.5, turns - 1, turns)
    return sine(0.25 - abs(t)), call("copysign", sine(least(abs(t), 0.5 - abs(t))), t)


NUMPY.update({np.log1p: log1p, np.exp: exp, np.expm1: expm1, np.tanh: tanh, special.erf: erf})
