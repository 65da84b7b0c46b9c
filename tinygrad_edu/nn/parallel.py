"""Wrappers that spread a model's work."""

from typing import Any

from .._errors import missing
from .modules.module import Module

__getattr__ = missing("torch.nn.parallel")


class DataParallel(Module):
    """With no GPUs to spread over, this only calls `module`, as in PyTorch."""

    def __init__(
        self, module: Module, device_ids: Any = None, output_device: Any = None, dim: int = 0
    ) -> None:
        super().__init__()
        self.module = module

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        return self.module(*args, **kwargs)
