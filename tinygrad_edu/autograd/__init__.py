"""Record a graph and walk it backward. Read op.py, node.py and engine.py, in that order."""

from typing import Any

from .._errors import missing
from . import function, functional
from .anomaly import detect_anomaly, set_detect_anomaly
from .checks import GradcheckError, gradcheck, gradgradcheck
from .function import Function
from .gradients import backward, grad
from .mode import enable_grad, inference_mode, is_grad_enabled, no_grad, set_grad_enabled
from .op import Op
from .tracked import Array, Tracked, Value
from .views import View

__getattr__ = missing("torch.autograd")


class _IsAnyTensor(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, Tracked)


class Variable(metaclass=_IsAnyTensor):
    """What scripts older than PyTorch 0.4 wrap their tensors in."""

    def __new__(cls, data: Any, requires_grad: bool = False) -> Any:
        return data.detach().requires_grad_(requires_grad)


__all__ = [
    "Function", "GradcheckError", "Op", "Variable", "View", "backward", "detect_anomaly",
    "enable_grad", "function", "functional", "grad", "gradcheck", "gradgradcheck", "inference_mode",
    "is_grad_enabled", "no_grad", "set_detect_anomaly", "set_grad_enabled",
]  # fmt: skip
