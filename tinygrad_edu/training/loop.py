"""`fit`, `evaluate` and `predict`. The training loop is the one that you would write."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from .. import distributed, nn
from .._interrupts import uninterrupted
from .._tensor import Tensor
from ..functions.joining import cat
from ..optim import Optimizer
from ..teach.layers import evaluating
from . import ranks
from .batches import as_input, as_target, count_correct, to_loader
from .console import Console
from .history import History

Loss = Callable[[Tensor, Tensor], Tensor]


@dataclass
class Run:
    """What a callback is given after each epoch. Setting `stop` ends the training."""

    model: nn.Module
    optimizer: Optimizer
    loader: Any
    callbacks: list[Any]
    history: History = field(default_factory=History)
    stop: bool = False


def _one_pass(
    model: nn.Module, batches: Iterable[Any], loss: Loss, optimizer: Optimizer | None
) -> dict[str, float]:
    """The mean loss and accuracy over the batches. An optimizer, if given, steps after each."""
    totals: Any = Counter()
    summed = getattr(loss, "reduction", None) == "sum"
    for batch in batches:
        examples = 0
        if optimizer:
            optimizer.zero_grad()
        if batch is not None:
            *inputs, target = batch
            prediction = model(*(as_input(x, model) for x in inputs))
            target, examples = as_target(target, prediction), len(target)
            error = loss(prediction, target)
            if optimizer:
                error.backward()
            totals.update(examples=examples, loss=error.item() * (1 if summed else examples))
            if (correct := count_correct(prediction, target, loss)) is not None:
                totals.update(accuracy=correct * examples)
        if optimizer:
            ranks.join_gradients(model, None if summed else examples)
            optimizer.step()
    everyone: Any = Counter()
    for theirs in ranks.gather(totals):
        everyone.update(theirs)
    if not (count := everyone.pop("examples", 0)):
        raise ValueError(
            "the loader gave no batch: is the data shorter than batch_size, with drop_last=True?"
        )
    return {name: total / count for name, total in everyone.items()}


def fit(
    model: nn.Module,
    data: Any,
    *,
    loss: Loss,
    optimizer: Optimizer,
    epochs: int = 1,
    batch_size: int = 32,
    validation: Any = None,
    shuffle: bool = True,
    callbacks: Sequence[Callable[[Run], Any]] = (),
    verbose: bool = True,
) -> History:
    """Train `model`, and return what was measured in each epoch.

    `data` and `validation` are each a pair (inputs, targets) of arrays, lists or tensors, a
    dataset, or a DataLoader, which keeps its own batch size and order. Each callback is called with
    the `Run` after every epoch. After Ctrl-C, the KeyboardInterrupt's `history` has the finished
    epochs.
    """
    if isinstance(loss, type) or not callable(loss) or not isinstance(optimizer, Optimizer):
        raise TypeError(
            "fit takes a loss such as nn.MSELoss(), and an optimizer such as "
            "optim.SGD(model.parameters(), lr=0.01)"
        )
    if isinstance(model, distributed.DistributedDataParallel):
        model = model.module  # the loop does its averaging
    validation = None if validation is None else to_loader(validation, batch_size, False)
    # A checkpoint goes last, so that it saves what the other callbacks have done.
    ordered = sorted(callbacks, key=lambda callback: hasattr(callback, "before_training"))
    run = Run(model, optimizer, to_loader(data, batch_size, shuffle), ordered)
    ranks.start_alike(model)
    _notify(run, "before_training")
    console = Console(run.history, epochs, verbose and ranks.index() == 0)
    started = time.perf_counter() - run.history.get("seconds", [0])[-1]
    try:
        while run.history.epochs < epochs and not run.stop:
            batches = console.track(ranks.my_batches(run.loader, run.history.epochs), run.loader)
            measures = _one_pass(model.train(), batches, loss, optimizer)
            ranks.share_buffers(model)
            if validation is not None:
                held_out = evaluate(model, validation, loss=loss)
                measures |= {f"val_{name}": value for name, value in held_out.items()}
            with uninterrupted():
                run.history.add(measures | {"seconds": time.perf_counter() - started})
                console.show_epoch()
                for callback in run.callbacks:
                    callback(run)
                run.stop = any(ranks.gather(run.stop))
    except KeyboardInterrupt as interrupt:
        vars(interrupt)["history"] = run.history
        raise
    finally:
        console.close()
    _notify(run, "after_training")
    return run.history


def _notify(run: Run, event: str) -> None:
    for callback in run.callbacks:
        if hasattr(callback, event):
            getattr(callback, event)(run)


def evaluate(model: nn.Module, data: Any, *, loss: Loss, batch_size: int = 256) -> dict[str, float]:
    """The mean "loss" on `data`, and for classes the "accuracy". The model is left as it was."""
    with evaluating(model):
        return _one_pass(model, ranks.my_batches(to_loader(data, batch_size, False)), loss, None)


def predict(model: nn.Module, inputs: Any, *, batch_size: int = 256) -> Tensor:
    """The model's outputs for an array, a list, a dataset or a loader. Any targets are ignored."""
    outputs = []
    with evaluating(model):
        for batch in to_loader(inputs, batch_size, False, labelled=False):
            parts = [batch] if isinstance(batch, Tensor) else batch[:-1] or batch
            outputs.append(model(*(as_input(x, model) for x in parts)))
    return cat(outputs)
