"""Callbacks for `fit`. Any function of the `Run` is one too."""

import copy
import math
import random
from pathlib import Path
from typing import Any

import numpy as np

from .._files import PathLike
from .._generator import default_generator
from ..serialization import load, save
from . import ranks
from .loop import Run

FORMAT = 1  # of a Checkpoint's file


class EarlyStopping:
    """Stop once `monitor` has stalled for `patience` epochs, and restore the best weights."""

    def __init__(
        self,
        patience: int = 3,
        monitor: str = "val_loss",
        min_delta: float = 0.0,
        restore_best: bool = True,
    ) -> None:
        self.patience, self.monitor, self.min_delta = patience, monitor, min_delta
        self.restore_best = restore_best
        self.best_weights: Any = None

    def __call__(self, run: Run) -> None:
        if self.monitor not in run.history:
            raise ValueError(
                f"EarlyStopping watches {self.monitor!r}, but the history has only "
                f"{list(run.history)}: pass validation= to fit"
            )
        sign, best, best_epoch = -1 if "accuracy" in self.monitor else 1, math.inf, 0
        for epoch, value in enumerate(run.history[self.monitor], 1):
            if sign * value < best - self.min_delta:
                best, best_epoch = sign * value, epoch
        if self.restore_best and (best_epoch == run.history.epochs or run.history.epochs == 1):
            self.best_weights = copy.deepcopy(run.model.state_dict())
        run.stop |= run.history.epochs - best_epoch >= max(self.patience, 1)

    def after_training(self, run: Run) -> None:
        if self.best_weights is not None:
            run.model.load_state_dict(self.best_weights)

    def state_dict(self) -> dict[str, Any]:
        return {"best_weights": self.best_weights}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.best_weights = state["best_weights"]


def _generators(run: Run) -> list[Any]:
    own = (getattr(owner, "generator", None) for owner in (run.loader, run.loader.sampler))
    return [default_generator, *filter(None, own)]


class Checkpoint:
    """Save the whole run after each epoch. If the file is there already, `fit` goes on from it.

    It holds the model, the optimizer, the history, every random stream, and the state of each
    callback that has a `state_dict`, and of anything in `also`, such as a scheduler.
    """

    def __init__(self, path: PathLike, also: Any = ()) -> None:
        self.path, self.also = Path(path), list(also)

    def _parts(self, run: Run) -> list[Any]:
        return [
            *(callback for callback in run.callbacks if hasattr(callback, "state_dict")),
            *self.also,
        ]

    def __call__(self, run: Run) -> None:
        kind, words, *rest = np.random.get_state()
        streams = [
            [each.get_state() for each in _generators(run)],
            random.getstate(),
            (kind, np.asarray(words).tolist(), *rest),
        ]
        state = {
            "format": FORMAT,
            "model": run.model.state_dict(),
            "optimizer": run.optimizer.state_dict(),
            "history": dict(run.history),
            "stop": any(ranks.gather(run.stop)),
            "parts": [part.state_dict() for part in self._parts(run)],
            "random": ranks.gather(streams),
        }
        if ranks.index() == 0:
            save(state, self.path)

    def before_training(self, run: Run) -> None:
        if ranks.index() == 0:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        state = ranks.gather(
            load(self.path) if ranks.index() == 0 and self.path.exists() else None
        )[0]
        if state is None:
            return
        if not isinstance(state, dict) or state.get("format") != FORMAT:
            raise ValueError(
                f"{self.path} is not a checkpoint that this version of fit can resume: choose "
                "another path"
            )
        if len(state["parts"]) != len(self._parts(run)) or len(state["random"]) != ranks.count():
            raise ValueError(
                f"{self.path} comes from a run with other callbacks, or another number of ranks"
            )
        weights = copy.deepcopy(run.model.state_dict())
        try:
            run.model.load_state_dict(state["model"])
            run.optimizer.load_state_dict(state["optimizer"])
        except (RuntimeError, ValueError) as error:
            run.model.load_state_dict(weights)
            raise ValueError(
                f"{self.path} comes from another model or optimizer; delete it to start afresh. "
                f"{error}"
            ) from None
        for part, saved in zip(self._parts(run), state["parts"], strict=True):
            part.load_state_dict(saved)
        ours, python, numpy = state["random"][ranks.index()]
        for generator, saved in zip(_generators(run), ours, strict=True):
            generator.set_state(saved)
        random.setstate(python)
        np.random.set_state(numpy)
        run.history.update(state["history"])
        run.stop = state["stop"]
