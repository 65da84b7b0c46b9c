"""`SummaryWriter`, from the tensorboardX package."""

import functools
from typing import Any

from .._errors import missing, optional
from .._tensor import Tensor

__getattr__ = missing("torch.utils.tensorboard")

_Writer: Any = optional("tensorboardX", "tensorboard").SummaryWriter


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return value.numpy(force=True) if isinstance(value, Tensor) else value


class SummaryWriter(_Writer):
    """Writes logs for TensorBoard. Every `add_...` method takes tensors."""

    def __init__(self, log_dir: Any = None, *args: Any, **kwargs: Any) -> None:
        super().__init__(log_dir and str(log_dir), *args, **kwargs)
        self.log_dir = self.logdir

    def __getattribute__(self, name: str) -> Any:
        found = super().__getattribute__(name)
        if not name.startswith("add_"):
            return found
        return functools.wraps(found)(
            lambda *args, **kwargs: found(*map(_plain, args), **_plain(kwargs))
        )

    def add_graph(self, *args: Any, **kwargs: Any) -> None:
        raise NotImplementedError(
            "tinygrad_edu does not have add_graph: tinygrad_edu.teach.draw(loss) draws the graph"
        )
