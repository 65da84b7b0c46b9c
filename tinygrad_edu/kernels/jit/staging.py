"""Explicit vector code inside Numba kernels.

Numba's own vectoriser gives up on short loops and cannot hold a tile in registers. A `@staged`
function instead runs once, while its caller compiles, on symbols. Its Python loops and lists
unroll; `loop`, `vectors` and `when` become the loops and branches of the machine code.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from .cpu import VECTOR_BYTES
from .symbols import INT32, INT64, Symbol, bits, convert, intrinsic, suffix, vector, where, writer

Count = Symbol | None  # how many lanes of a vector are real; None for all of them


class Span:
    """A flat array in staged code. NUMBA_BOUNDSCHECK=1 checks every access, vectors too."""

    def __init__(self, pointer: Any, size: Symbol, kind: Any, first: Any = 0) -> None:
        self.pointer, self.size, self.kind = pointer, size, kind
        self.first = first  # the lowest valid index

    @classmethod
    def on_stack(cls, kind: Any, size: int) -> Span:
        """Scratch space, private to the thread."""
        pointer = cgutils.alloca_once(writer.builder, kind, size=size)
        pointer.align = 64
        return cls(pointer, Symbol(INT64(size)), kind)

    def __getitem__(self, index: Any) -> Symbol:
        return Symbol(writer.builder.load(self.address(index), align=1))

    def __setitem__(self, index: Any, value: Any) -> None:
        writer.builder.store(convert(value, self.kind), self.address(index), align=1)

    def after(self, index: Any) -> Span:
        """The same array, with its indices counted from `index`."""
        return Span(
            self.address(index, 0),
            self.size - index,
            self.kind,
            self.first - Symbol(convert(index, INT64)),
        )

    def instead_of(self, other: Span, condition: Symbol) -> Span:
        """self if condition else other"""
        pointer = writer.builder.select(condition.code, self.pointer, other.pointer)
        return Span(
            pointer,
            where(condition, self.size, other.size),
            self.kind,
            where(condition, self.first, other.first),
        )

    def load(self, index: Any, count: Count = None) -> Symbol:
        """The vector that starts at `index`, with zeros past `count`."""
        address, zero = self._vector_address(index, count), vector(0, self.kind).code
        if count is None:
            return Symbol(writer.builder.load(address, align=1))
        name = f"llvm.masked.load.{suffix(zero.type)}.p0"
        return Symbol(intrinsic(name, zero.type, address, INT32(1), mask(count).code, zero))

    def store(self, index: Any, value: Any, count: Count = None) -> None:
        address, code = self._vector_address(index, count), vector(value, self.kind).code
        if count is None:
            writer.builder.store(code, address, align=1)
        else:
            name = f"llvm.masked.store.{suffix(code.type)}.p0"
            intrinsic(name, ir.VoidType(), code, address, INT32(1), mask(count).code)

    def store_over(self, index: Any, value: Any, count: Count, limit: Symbol) -> None:
        """Store, for callers that go on to write everything up to `limit`.

        Masked stores are slow on many CPUs, so spill into what comes next wherever that fits.
        """
        if count is None:
            return self.store(index, value)
        for fits in either(index + writer.lanes <= limit):
            self.store(index, value, None if fits else count)

    def address(self, index: Any, count: Any = 1) -> Any:
        index = Symbol(convert(index, INT64))
        if numba.config.BOUNDSCHECK:
            touched = Symbol(convert(count, INT64)) > 0
            with when(touched & ((index < self.first) | (index + count > self.size))):
                writer.context.call_conv.return_user_exc(writer.builder, IndexError, ())
        return writer.builder.gep(self.pointer, [index.code], source_etype=self.kind)

    def _vector_address(self, index: Any, count: Count) -> Any:
        lanes = writer.lanes
        address = self.address(
            index, lanes if count is None else where(count < lanes, count, lanes)
        )
        return writer.builder.bitcast(address, ir.VectorType(self.kind, lanes).as_pointer())


def mask(count: Symbol) -> Symbol:
    """True in the first `count` lanes."""
    return Symbol(ir.VectorType(INT32, writer.lanes)([*range(writer.lanes)])) < count


def loop(start: Any, stop: Any, step: Any = 1) -> Iterator[Symbol]:
    """range(start, stop, step), as a loop in the machine code."""
    bounds = (convert(bound, INT64) for bound in (start, stop, step))
    with cgutils.for_range_slice(writer.builder, *bounds) as (index, _):
        yield Symbol(index)


def repeat_while(condition: Callable[[], Symbol]) -> Iterator[None]:
    """`for _ in repeat_while(lambda: ...)` is `while ...` in the machine code."""
    builder = writer.builder
    test, body, end = (builder.append_basic_block() for _ in range(3))
    builder.branch(test)
    builder.position_at_end(test)
    builder.cbranch(condition().code, body, end)
    builder.position_at_end(body)
    yield
    builder.branch(test)
    builder.position_at_end(end)


def when(condition: Symbol) -> Any:
    """`with when(...)` is `if ...` in the machine code."""
    return writer.builder.if_then(condition.code)


def either(condition: Symbol) -> Iterator[bool]:
    """Write the body twice, once for each outcome, so that it can use a Python `if`."""
    with writer.builder.if_else(condition.code) as branches:
        for outcome, branch in zip((True, False), branches, strict=True):
            with branch:
                yield outcome


def vectors(size: Symbol) -> Iterator[tuple[Symbol, Count]]:
    """Cover range(size) with (index, count): a loop of whole vectors, then a ragged one."""
    rest = size % writer.lanes
    for index in loop(0, size - rest, writer.lanes):
        yield index, None
    with when(rest > 0):
        yield size - rest, rest


def share(total: Symbol, part: Any, parts: Any, unit: Any = 1) -> tuple[Symbol, Symbol]:
    """The bounds of one of `parts` even shares of range(total), cut at multiples of `unit`."""
    units = (total + (unit - 1)) // unit
    stop = units * (part + 1) // parts * unit
    return units * part // parts * unit, where(stop < total, stop, total)


def _symbolic(kind: Any, code: Any) -> Any:
    context, builder = writer.context, writer.builder
    if isinstance(kind, types.BaseTuple):
        return [_symbolic(item, builder.extract_value(code, i)) for i, item in enumerate(kind)]
    if isinstance(kind, types.Array):
        array = context.make_array(kind)(context, builder, code)
        return Span(array.data, Symbol(array.nitems), context.get_data_type(kind.dtype))
    return Symbol(code)


def staged(write: Callable[..., None]) -> Any:
    """Make `write` callable from Numba. Its first array decides how many lanes a vector has."""

    def handle(*args: Any) -> None:
        raise TypeError(f"{write.__name__} runs only inside a kernel")

    class _Typing(AbstractTemplate):
        key = handle

        def generic(self, args: Any, kws: Any) -> Any:
            return types.none(*map(types.unliteral, args))

    infer_global(handle, types.Function(_Typing))

    @lower_builtin(handle, types.VarArg(types.Any))
    def _lower(context: Any, builder: Any, signature: Any, codes: Any) -> Any:
        writer.context, writer.builder = context, builder
        args = [_symbolic(*pair) for pair in zip(signature.args, codes, strict=True)]
        flat = [item for arg in args for item in (arg if isinstance(arg, list) else [arg])]
        writer.lanes = 8 * VECTOR_BYTES // bits(next(x.kind for x in flat if isinstance(x, Span)))
        write(*args)
        return context.get_dummy_value()

    return handle
