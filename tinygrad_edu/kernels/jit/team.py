"""Run the parts of a kernel on several threads, without the GIL.

Handing work to a sleeping Python thread takes tens of microseconds, as long as many kernels
run. So between kernels the helpers stay in compiled code for a moment, watching a board: an
array on which the calling thread posts a job. Whoever is awake claims parts; the caller works
too, and never waits for a helper that has not started.
"""

from __future__ import annotations

import atexit
import ctypes
import functools
import os
import queue
import sys
import threading
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic as numba_intrinsic

from ..._interrupts import uninterrupted
from .. import threads
from .cache import compiled
from .staging import Span, either, loop, repeat_while, staged, when
from .symbols import INT32, INT64, Cell, Symbol, convert, writer

# The board's fields.
BUSY, TASK, ARGUMENTS, PARTS, UNCLAIMED, LAST, FINISHED, FAILED, YIELD, DISMISSED = range(10)
PATIENCE = 2000  # looks at an empty board before a helper sleeps: about a millisecond

_TASK = ir.FunctionType(INT64, [INT64] * 3)  # (arguments, part, parts) -> whether it failed
_BOARD = types.int64[::1]


def _read(board: Span, field: int) -> Symbol:
    return Symbol(writer.builder.load_atomic(board.address(field), "acquire", 8))


def _update(board: Span, field: int, how: str, value: Any) -> Symbol:
    """Change a field atomically, and return what it held."""
    return Symbol(
        writer.builder.atomic_rmw(how, board.address(field), convert(value, INT64), "acq_rel")
    )


def _call(address: Symbol, signature: Any, *args: Any) -> Symbol:
    function = writer.builder.inttoptr(address.code, signature.as_pointer())
    return Symbol(writer.builder.call(function, [convert(arg, INT64) for arg in args]))


def _claim(board: Span) -> Symbol:
    """Whether this thread won one of the unclaimed parts."""
    left = _read(board, UNCLAIMED)
    won = Cell(left < 0)
    with when(left > 0):
        swap = writer.builder.cmpxchg(
            board.address(UNCLAIMED), left.code, (left - 1).code, "acq_rel", "acquire"
        )
        won.set(Symbol(writer.builder.extract_value(swap, 1)))
    return won


def _work(board: Span, part: Symbol) -> None:
    # The job is read after the claim: until this part finishes, nobody can post another.
    _update(board, FAILED, "or", _call(board[TASK], _TASK, board[ARGUMENTS], part, board[PARTS]))
    _update(board, FINISHED, "add", 1)


def _give_way(board: Span) -> None:
    """Let the system run something else, in case there are more threads than cores."""
    _call(board[YIELD], ir.FunctionType(INT32, []))


@staged
def _watch(board: Span) -> None:
    patience = Cell(Symbol(INT64(PATIENCE)))
    for _ in repeat_while(lambda: (patience > 0) & (_read(board, DISMISSED) == 0)):
        for won in either(_claim(board)):
            if won:
                _work(board, _update(board, LAST, "sub", 1))
                patience.set(PATIENCE)
            else:
                _give_way(board)
                patience.set(patience - 1)


@staged
def _lead(board: Span, task: Symbol, arguments: Symbol, parts: Symbol) -> None:
    leading = Cell(parts > 1)
    with when(leading):  # if another Python thread has the board, this one works alone
        leading.set(_update(board, BUSY, "xchg", 1) == 0)
    failed = Cell(parts * 0)
    for shared in either(leading):
        if not shared:
            for part in loop(0, parts):
                failed.set(failed | _call(task, _TASK, arguments, part, parts))
            continue
        board[TASK], board[ARGUMENTS], board[PARTS] = task, arguments, parts
        board[LAST], board[FINISHED], board[FAILED] = parts - 1, 0, 0
        _update(board, UNCLAIMED, "xchg", parts)
        # The caller takes parts from the front and helpers from the back, so that from one
        # kernel to the next each core tends to meet the data that is already in its cache.
        first = Cell(parts * 0)
        for _ in repeat_while(lambda: _read(board, FINISHED) < parts):
            for won in either(_claim(board)):
                if won:
                    _work(board, first)
                    first.set(first + 1)
                else:
                    _give_way(board)
        failed.set(board[FAILED])
        _update(board, BUSY, "xchg", 0)
    with when(failed != 0):
        message = "a tinygrad_edu kernel went out of bounds"
        writer.context.call_conv.return_user_exc(writer.builder, IndexError, (message,))


@numba_intrinsic
def _package(typing_context: Any, job: Any) -> Any:
    """For job = (a kernel's address, its arguments): the addresses of a task and of the job."""

    def write(context: Any, builder: Any, signature: Any, codes: Any) -> Any:
        kinds = (types.int64, types.int64, job[1])
        task = ir.Function(builder.module, _TASK, builder.module.get_unique_name("task"))
        task.linkage = "internal"
        inner = ir.IRBuilder(task.append_basic_block())
        packed = inner.load(inner.inttoptr(task.args[0], codes[0].type.as_pointer()))
        address, args = cgutils.unpack_tuple(inner, packed, 2)
        function = inner.inttoptr(
            address, context.call_conv.get_function_type(types.none, kinds).as_pointer()
        )
        status, _ = context.call_conv.call_function(
            inner, function, types.none, kinds, [*task.args[1:], args]
        )
        inner.ret(inner.zext(status.is_error, INT64))
        pointers = task, cgutils.alloca_once_value(builder, codes[0])
        return cgutils.pack_array(
            builder, [builder.ptrtoint(pointer, INT64) for pointer in pointers]
        )

    return types.UniTuple(types.int64, 2)(job), write


def _launch(board: Any, parts: int, job: Any) -> None:
    task, arguments = _package(job)
    _lead(board, task, arguments, parts)


def _serve(board: Any) -> None:
    _watch(board)


class _Team:
    """The helper threads and their board."""

    def __init__(self) -> None:
        if sys.platform == "win32":
            give_way = ctypes.windll.kernel32.SwitchToThread
        else:
            give_way = ctypes.CDLL(None).sched_yield
        self.board = np.zeros(DISMISSED + 1, np.int64)
        self.board[YIELD] = ctypes.cast(give_way, ctypes.c_void_p).value or 0
        # A helper sleeps until its bell rings. Unlike an Event, a SimpleQueue has no lock that
        # Ctrl-C could leave held.
        self.helpers: list[tuple[threading.Thread, queue.SimpleQueue[None]]] = []
        self.asleep = True

    def wake(self) -> None:
        if len(self.helpers) < threads.get_num_threads() - 1:
            self._hire()
        self.asleep = False
        for _, bell in self.helpers:
            if bell.empty():
                bell.put(None)

    @uninterrupted()
    def _hire(self) -> None:
        with _hiring:
            while len(self.helpers) < threads.get_num_threads() - 1:
                bell: queue.SimpleQueue[None] = queue.SimpleQueue()
                helper = threading.Thread(
                    target=self._help, args=[_serving(), bell], name="tinygrad_edu", daemon=True
                )
                helper.start()
                self.helpers.append((helper, bell))

    def _help(self, serving: Any, bell: queue.SimpleQueue[None]) -> None:
        while not self.board[DISMISSED]:
            serving.entry_point(self.board)
            self.asleep = True
            if not self.board[UNCLAIMED] | self.board[DISMISSED]:  # else posted a moment ago
                bell.get()

    def dismiss(self) -> None:
        self.board[DISMISSED] = 1
        for helper, bell in self.helpers:
            bell.put(None)
            helper.join()


@functools.cache
def _serving() -> Any:
    return compiled(_serve, (_BOARD,))


@functools.cache
def _launcher(job: Any) -> Any:
    return compiled(_launch, (_BOARD, types.int64, job))


def _start_afresh() -> None:
    global _team, _hiring
    _team, _hiring = _Team(), threading.Lock()


_team: _Team
_hiring: threading.Lock
_start_afresh()
threads.on_change(lambda: _team.dismiss())
threads.on_change(_start_afresh)
atexit.register(lambda: _team.dismiss())  # no helper may be in compiled code when that is unloaded
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_afresh)  # threads do not survive a fork


def _run_part(part: int, parts: int, args: Any) -> None:
    write(part, parts, args)  # type: ignore[name-defined]  # noqa: F821 (Kernel supplies it)


def _numba_type(value: Any) -> Any:
    if isinstance(value, tuple):
        return types.Tuple([_numba_type(item) for item in value])
    if isinstance(value, np.ndarray):
        return numba.from_dtype(value.dtype)[::1]
    return types.float64 if isinstance(value, float) else types.int64


class Kernel:
    """A staged function of (*constants, part, parts, *args), called as kernel(parts, *args).

    Arguments are flat contiguous arrays, numbers, or tuples of those. It is compiled once for
    each dtype of its first argument, which must decide the types of the others.
    """

    def __init__(self, write: Callable[..., None], *constants: Any) -> None:
        self._write = functools.partial(write, *constants)
        self.name = " ".join(
            [write.__name__.strip("_"), *(str(item) for item in constants if not callable(item))]
        )
        self._variant = repr(
            [
                (item.__module__, item.__qualname__) if callable(item) else item
                for item in (write, *constants)
            ]
        )
        self._compiled: dict[Any, tuple[Any, int, Any]] = {}

    def __call__(self, parts: int, *args: Any) -> None:
        dtype = args[0].dtype
        launch, address, _ = self._compiled.get(dtype) or self._compile(dtype, args)
        if parts > 1 and _team.asleep:
            _team.wake()
        launch(_team.board, parts, (address, args))

    # LLVM's bindings run in finalizers and callbacks, where Python would drop a KeyboardInterrupt.
    @uninterrupted()
    def _compile(self, dtype: Any, args: tuple[Any, ...]) -> tuple[Any, int, Any]:
        signature = (types.int64, types.int64, _numba_type(args))
        write = staged(lambda part, parts, args: self._write(part, parts, *args))
        body = compiled(_run_part, signature, self._variant, write=write)
        address = body.library.get_pointer_to_function(body.fndesc.llvm_func_name)
        self._compiled[dtype] = _launcher(_numba_type((address, args))).entry_point, address, body
        return self._compiled[dtype]
