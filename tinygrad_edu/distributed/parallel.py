"""The gradient of a mean is the mean of the gradients.

So ranks can each take a share of a batch.
"""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..autograd.mode import mode
from ..autograd.tracked import wrap
from ..nn.modules.module import Module
from .group import ReduceOp, all_reduce, broadcast


def copy_from_first_rank(tensors: Any) -> None:
    for tensor in tensors:
        broadcast(tensor.data, 0)


def average_gradients(model: Module, weight: float = 1.0) -> None:
    """Replace each .grad by the ranks' mean, weighted by each one's `weight`."""
    params = [p for _, p in model.named_parameters() if p.requires_grad]
    gradients = [np.zeros_like(p._array) if p.grad is None else p.grad._array for p in params]
    # The tail says which parameters had a gradient anywhere, and what the weights add up to.
    tail = np.array([*(p.grad is not None for p in params), 1], gradients[0].dtype)
    message = np.concatenate([*(gradient.ravel() for gradient in gradients), tail])
    message *= weight
    all_reduce(wrap(message), ReduceOp.SUM)
    *means, used = np.split(
        message / message[-1], np.cumsum([gradient.size for gradient in gradients])
    )
    for p, mean, somewhere in zip(params, means, used, strict=False):
        if somewhere:
            p.grad = wrap(np.zeros_like(p._array)) if p.grad is None else p.grad
            p.grad._array[...] = mean.reshape(p.shape)


class DistributedDataParallel(Module):
    """Starts every rank from rank 0's weights, and averages the gradients after backward."""

    def __init__(
        self,
        module: Module,
        device_ids: None = None,
        *,
        broadcast_buffers: bool = True,
        find_unused_parameters: bool = False,
    ) -> None:
        super().__init__()
        if device_ids or not any(p.requires_grad for p in module.parameters()):
            raise ValueError(
                "DistributedDataParallel takes a module with parameters to train, and no device_ids"
            )
        self.module, self.broadcast_buffers, self.syncing = module, broadcast_buffers, True
        copy_from_first_rank([*module.parameters(), *module.buffers()])

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        if mode.recording:
            if self.broadcast_buffers and self.syncing and self.training:
                copy_from_first_rank(self.module.buffers())
            for _, p in self.module.named_parameters():
                if p._node is not None:
                    p._node.hooks = {} if p._node.hooks is None else p._node.hooks
                    p._node.hooks["average"] = self._ask_for_average
        return self.module(*args, **kwargs)

    def _ask_for_average(self, gradient: Any) -> Any:
        if self.syncing:
            mode.after_backward[self] = lambda: average_gradients(self.module)
        return gradient

    @contextlib.contextmanager
    def no_sync(self) -> Iterator[None]:
        """Let gradients add up on each rank. The next backward outside this block averages them."""
        outer, self.syncing = self.syncing, False
        try:
            yield
        finally:
            self.syncing = outer
