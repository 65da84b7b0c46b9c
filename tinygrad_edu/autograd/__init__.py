"""Record a graph and walk it backward. Read op.py, node.py and engine.py, in that order."""

from typing import Any

from .._errors import missing
from . import function
from .checks import GradcheckError, gradcheck, gradgradcheck
from .function import Function
from .gradients import backward, grad
from .mode import enable_grad, inference_mode, is_grad_enabled, no_grad, set_grad_enabled
from .op import Op
from .tracked import Array, Value
from .views import View

__getattr__ = missing("torch.autograd")


def Variable(data: Any, requires_grad: bool = False) -> Any:
    """What scripts older than PyTorch 0.4 wrap their tensors in."""
    return data.detach().requires_grad_(requires_grad)
