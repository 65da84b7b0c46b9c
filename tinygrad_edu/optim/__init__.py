"""Optimizers. Each update rule is a few lines of NumPy, beside the class that holds its options."""

from .._errors import missing
from . import lr_scheduler
from .adam import Adam, AdamW
from .adaptive import Adadelta, Adagrad, RMSprop
from .lbfgs import LBFGS
from .optimizer import Optimizer
from .sgd import SGD

__getattr__ = missing("torch.optim")


__all__ = [
    "Adadelta", "Adagrad", "Adam", "AdamW", "LBFGS", "Optimizer", "RMSprop", "SGD", "lr_scheduler",
]  # fmt: skip
