"""Whether ops are being recorded, and who is watching them. Each thread has its own setting."""

import functools
import inspect
import threading
from collections.abc import Callable, Sequence
from typing import Any, Self, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


class Observer:
    """Told of every op that runs in its `with` block.

    `detect_anomaly` and `teach` are built on this.
    """

    def after_forward(self, op: Any, args: Sequence[Any], result: Any) -> None: ...

    def after_backward(self, node: Any, dy: Any, sent: list[Any]) -> None: ...

    def __enter__(self) -> Self:
        self.outer, mode.observers = mode.observers, [*mode.observers, self]
        return self

    def __exit__(self, *exception: object) -> None:
        mode.observers = self.outer


class _Mode(threading.local):
    def __init__(self) -> None:
        self.recording = True
        self.outer: list[bool] = []  # what each open `with` block will restore
        self.observers: list[Observer] = []
        self.after_backward: dict[object, Callable[[], None]] = {}  # to run once the .grads are in


mode = _Mode()


def is_grad_enabled() -> bool:
    """Whether ops on tensors that require grad are recorded."""
    return mode.recording


class Recording:
    """Turn recording on or off, in a `with` block or as a decorator."""

    def __init__(self, enabled: bool) -> None:
        self.enabled = bool(enabled)

    def __enter__(self) -> None:
        mode.outer.append(mode.recording)
        mode.recording = self.enabled

    def __exit__(self, *exception: object) -> None:
        mode.recording = mode.outer.pop()

    def __call__(self, function: Function) -> Function:
        block = Recording(self.enabled)

        def call(*args: Any, **kwargs: Any) -> Any:
            with block:
                return function(*args, **kwargs)

        def generate(*args: Any, **kwargs: Any) -> Any:
            generator, sent = function(*args, **kwargs), None
            try:
                while True:  # the caller's code between two items keeps its own mode
                    with block:
                        item = generator.send(sent)
                    sent = yield item
            except StopIteration as stop:
                return stop.value

        wrapper = generate if inspect.isgeneratorfunction(function) else call
        return cast(Function, functools.wraps(function)(wrapper))


def no_grad(function: Callable[..., Any] | None = None) -> Any:
    """Record nothing: for evaluation, and for updating weights."""
    return Recording(False)(function) if function else Recording(False)


def enable_grad(function: Callable[..., Any] | None = None) -> Any:
    """Record again, inside `no_grad`."""
    return Recording(True)(function) if function else Recording(True)


def inference_mode(mode: bool | Callable[..., Any] = True) -> Any:
    """The same as `no_grad`."""
    return no_grad(mode) if callable(mode) else Recording(not mode)


class set_grad_enabled(Recording):
    """Turn recording on or off from now on, or for a `with` block."""

    def __init__(self, enabled: bool) -> None:
        super().__init__(enabled)
        self.before, mode.recording = mode.recording, self.enabled

    def __enter__(self) -> None:
        mode.recording = self.before
        super().__enter__()

    def __call__(self, function: Function) -> Function:
        mode.recording = self.before
        return super().__call__(function)
