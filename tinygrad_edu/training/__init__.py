"""Train in one call."""

from .callbacks import Checkpoint, EarlyStopping
from .history import History
from .loop import Run, evaluate, fit, predict

__all__ = ["Checkpoint", "EarlyStopping", "History", "Run", "evaluate", "fit", "predict"]
