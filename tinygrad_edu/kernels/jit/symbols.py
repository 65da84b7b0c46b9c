"""Stand-ins for numbers and vectors: arithmetic on them writes LLVM instructions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils

INT32, INT64 = ir.IntType(32), ir.IntType(64)
FLOAT32, FLOAT64 = ir.FloatType(), ir.DoubleType()


class _Writer:
    """Where instructions go now. Numba compiles under one lock, so one writer is enough."""

    builder: Any
    context: Any
    lanes: int


writer = _Writer()

# What NumPy's functions do to symbols, so that one formula serves arrays and kernels.
NUMPY: dict[Any, Callable[..., Symbol]] = {}


def _arithmetic(on_floats: str, on_ints: str, reflected: bool = False) -> Callable[..., Symbol]:
    def method(self: Symbol, other: Any) -> Symbol:
        a, b = unify(other, self) if reflected else unify(self, other)
        return Symbol(getattr(writer.builder, on_floats if is_float(a.type) else on_ints)(a, b))

    return method


def _comparison(sign: str) -> Callable[..., Any]:
    def method(self: Symbol, other: Any) -> Symbol:
        a, b = unify(self, other)
        if not is_float(a.type):
            return Symbol(writer.builder.icmp_signed(sign, a, b))
        # As in NumPy, only != holds for a NaN.
        compare = writer.builder.fcmp_unordered if sign == "!=" else writer.builder.fcmp_ordered
        return Symbol(compare(sign, a, b))

    return method


class Symbol:
    """A number, or a vector of numbers, that will exist when the kernel runs."""

    def __init__(self, code: Any) -> None:
        self._code = code

    @property
    def code(self) -> Any:
        return self._code

    __add__ = __radd__ = _arithmetic("fadd", "add")
    __mul__ = __rmul__ = _arithmetic("fmul", "mul")
    __sub__, __rsub__ = _arithmetic("fsub", "sub"), _arithmetic("fsub", "sub", True)
    __truediv__, __rtruediv__ = _arithmetic("fdiv", ""), _arithmetic("fdiv", "", True)
    __floordiv__, __mod__ = _arithmetic("", "sdiv"), _arithmetic("", "srem")
    __and__ = _arithmetic("", "and_")
    __or__ = _arithmetic("", "or_")
    __xor__ = _arithmetic("", "xor")
    __lshift__, __rshift__ = _arithmetic("", "shl"), _arithmetic("", "ashr")
    __lt__, __le__, __eq__ = _comparison("<"), _comparison("<="), _comparison("==")
    __gt__, __ge__, __ne__ = _comparison(">"), _comparison(">="), _comparison("!=")

    def __neg__(self) -> Symbol:
        return self * -1

    def __abs__(self) -> Symbol:
        return call("fabs", self)

    def __bool__(self) -> bool:
        raise TypeError("a symbol has no value yet: use where() or when() in place of `if`")

    def __array_ufunc__(self, ufunc: Any, method: str, *args: Any) -> Symbol:
        return NUMPY[ufunc](*args)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Symbol:
        return NUMPY[function](*args, **kwargs)


class Cell(Symbol):
    """A symbol that a loop can update. LLVM keeps it in a register."""

    def __init__(self, first: Symbol) -> None:
        self._slot = cgutils.alloca_once(writer.builder, first.code.type)
        self.set(first)

    @property
    def code(self) -> Any:
        return writer.builder.load(self._slot)

    def set(self, value: Any) -> None:
        writer.builder.store(convert(value, self._slot.allocated_type), self._slot)


def element(kind: Any) -> Any:
    return kind.element if isinstance(kind, ir.VectorType) else kind


def is_float(kind: Any) -> bool:
    return not isinstance(element(kind), ir.IntType)


def bits(kind: Any) -> int:
    kind = element(kind)
    return 32 if kind == FLOAT32 else 64 if kind == FLOAT64 else kind.width


def suffix(kind: Any) -> str:
    """How the names of LLVM's intrinsics spell a type."""
    count = f"v{kind.count}" if isinstance(kind, ir.VectorType) else ""
    return f"{count}{'f' if is_float(kind) else 'i'}{bits(kind)}"


def convert(value: Any, kind: Any) -> Any:
    """The code of a Python number or a symbol, cast to `kind` and repeated if that is a vector."""
    builder = writer.builder
    if not isinstance(value, Symbol):
        value = Symbol(FLOAT64(float(value)) if is_float(kind) else INT64(int(value)))
    code = value.code
    if isinstance(kind, ir.VectorType) and not isinstance(code.type, ir.VectorType):
        first = builder.insert_element(kind(ir.Undefined), convert(value, kind.element), INT32(0))
        return builder.shuffle_vector(first, first, ir.VectorType(INT32, kind.count)(None))
    if code.type == kind:
        return code
    wider = bits(kind) > bits(code.type)
    if is_float(code.type):
        return (builder.fpext if wider else builder.fptrunc)(code, kind)
    if is_float(kind):
        return (builder.uitofp if bits(code.type) == 1 else builder.sitofp)(code, kind)
    return (builder.sext if wider else builder.trunc)(code, kind)


def unify(*values: Any) -> list[Any]:
    """The codes of `values` in one type: a vector before a number, a float before an integer."""
    kinds = [value.code.type for value in values if isinstance(value, Symbol)] or [INT64]
    kind = max(
        kinds, key=lambda kind: (isinstance(kind, ir.VectorType), is_float(kind), bits(kind))
    )
    return [convert(value, kind) for value in values]


def intrinsic(name: str, returns: Any, *codes: Any) -> Any:
    signature = ir.FunctionType(returns, [code.type for code in codes])
    function = cgutils.get_or_insert_function(writer.builder.module, signature, name)
    return writer.builder.call(function, codes)


def call(name: str, *values: Any) -> Symbol:
    """One of LLVM's lane-by-lane intrinsics, such as sqrt."""
    codes = unify(*values)
    return Symbol(intrinsic(f"llvm.{name}.{suffix(codes[0].type)}", codes[0].type, *codes))


def fma(a: Any, b: Any, c: Any) -> Symbol:
    """a * b + c, in one instruction where the CPU has it."""
    return call("fmuladd", a, b, c)


def where(condition: Symbol, a: Any, b: Any) -> Symbol:
    return Symbol(writer.builder.select(condition.code, *unify(a, b)))


def least(a: Any, b: Any) -> Symbol:
    return where(a < b, a, b)


def maximum(a: Any, b: Any) -> Symbol:
    """As np.maximum, which keeps a NaN."""
    return where((a > b) | (a != a), a, b)


def vector(value: Any, kind: Any) -> Symbol:
    """A vector of `kind`: a number in every lane, or another vector cast."""
    return Symbol(convert(value, ir.VectorType(kind, writer.lanes)))


def shuffle(a: Symbol, b: Symbol, picks: list[int]) -> Symbol:
    """The lanes of a followed by b that `picks` lists."""
    order = ir.VectorType(INT32, len(picks))(picks)
    return Symbol(writer.builder.shuffle_vector(a.code, b.code, order))


def fold(combine: Callable[[Symbol, Symbol], Symbol], x: Symbol) -> Symbol:
    """Combine a vector's lanes into one number, half against half."""
    while (half := x.code.type.count // 2) > 0:
        x = combine(shuffle(x, x, [*range(half)]), shuffle(x, x, [*range(half, 2 * half)]))
    return Symbol(writer.builder.extract_element(x.code, INT32(0)))


def transposed(rows: list[Symbol]) -> list[Symbol]:
    """Transpose a square of vectors in registers, by swapping ever smaller off-diagonal blocks."""
    rows, n = list(rows), len(rows)
    for size in (n >> shift for shift in range(1, n.bit_length())):
        upper = [n + j - size if j & size else j for j in range(n)]
        for i in (i for i in range(n) if not i & size):
            pair = rows[i], rows[i + size]
            rows[i] = shuffle(*pair, upper)
            rows[i + size] = shuffle(*pair, [pick + size for pick in upper])
    return rows


NUMPY.update(
    {
        np.where: where,
        np.sqrt: lambda x: call("sqrt", x),
        np.maximum: maximum,
        np.minimum: lambda a, b: where((a < b) | (a != a), a, b),
    }
)
