"""`summary`: what each layer of a model gives, holds and costs."""

import contextlib
import math
from collections.abc import Iterator, Sequence
from typing import Any

from .. import _dtypes, nn, ops
from .._creation import zeros
from .._errors import BAD_INPUT
from .._tensor import Tensor
from ..autograd import no_grad
from ..autograd.mode import Observer
from ..autograd.tracked import Tracked
from .display import Report, html_table, text_table


@contextlib.contextmanager
def evaluating(model: nn.Module) -> Iterator[None]:
    """Run the model without changing it: no dropout, no running statistics and no graph."""
    modes = {module: module.training for module in model.modules()}
    try:
        with no_grad():
            model.eval()
            yield
    finally:
        for module, training in modes.items():
            module.training = training


def _multiply_adds(op: Any, args: Sequence[Any], y: Tracked) -> int:
    if op in (ops.Linear, ops.MatMul):
        return y._array.size * int(args[0].shape[-1])
    if op in (ops.Convolution, ops.ConvTranspose):
        # Each pixel on the small side meets one whole filter.
        return (y if op is ops.Convolution else args[0])._array.size * math.prod(args[1].shape[1:])
    if op in (ops.Elman, ops.Gru, ops.Lstm):  # each gate at each step meets the whole of h
        return int(args[0].numel() * y._array.shape[-1])
    return 0


class _Counter(Observer):
    def __init__(self, model: nn.Module) -> None:
        self.paths = {module: path for path, module in model.named_modules()}
        self.running: list[list[Any]] = []
        self.rows: list[list[Any]] = []  # [module, output shape, multiply-adds]

    def enter(self, module: nn.Module, inputs: Any) -> None:
        self.running.append([module, None, 0])

    def leave(self, module: nn.Module, inputs: Any, output: Any) -> None:
        row = self.running.pop()
        while isinstance(output, tuple | list) and output:
            output = output[0]
        row[1] = str(tuple(output.shape)) if isinstance(output, Tensor) else type(output).__name__
        if not module._modules or row[2] or any(module.named_parameters(recurse=False)):
            self.rows.append(row)

    def after_forward(self, op: Any, args: Sequence[Any], result: Tracked) -> None:
        self.running[-1][2] += _multiply_adds(op, args, result)


def _count(model: nn.Module, x: Tensor) -> _Counter:
    counter = _Counter(model)
    with contextlib.ExitStack() as stack:
        for module in model.modules():
            stack.enter_context(module.register_forward_pre_hook(counter.enter))
            stack.enter_context(module.register_forward_hook(counter.leave))
        with evaluating(model), counter:
            model(x)
    return counter


def summary(model: nn.Module, input_shape: Sequence[int] | Tensor) -> Report:
    """Each layer's output shape, parameters and multiply-adds, for an input of `input_shape`.

    The shape includes the batch, as in (1, 3, 32, 32); one that the model refuses is tried again as
    a batch of one. An input itself will do too. Multiply-adds are those of matrix products and
    convolutions.
    """
    learning = (each for each in model.modules() if any(each.named_parameters(recurse=False)))
    dtype = next((p.dtype for _, p in model.named_parameters()), None)
    if isinstance(next(learning, None), nn.Embedding | nn.EmbeddingBag):
        dtype = _dtypes.int64
    x = input_shape if isinstance(input_shape, Tensor) else zeros(tuple(input_shape), dtype=dtype)
    try:
        counter = _count(model, x)
    except BAD_INPUT as error:
        try:
            counter = _count(model, x.unsqueeze(0))
        except BAD_INPUT:
            raise error from None

    rows, counted = [], set()  # type: ignore[var-annotated]
    for module, shape, cost in counter.rows:
        own = {
            p for _, p in module.named_parameters(recurse=False)
        } - counted  # a shared weight counts once
        counted |= own
        rows.append(
            [
                counter.paths[module] or "(model)",
                type(module).__name__,
                shape,
                f"{sum(p.numel() for p in own):,}",
                f"{cost:,}",
            ]
        )
    total = sum(p.numel() for _, p in model.named_parameters())
    rows.append(["total", "", "", f"{total:,}", f"{sum(cost for _, _, cost in counter.rows):,}"])
    header = "layer", "kind", "output shape", "parameters", "multiply-adds"
    return Report(text_table(header, rows, left=3), html_table(header, rows))
