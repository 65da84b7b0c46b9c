"""What a PyTorch without a GPU answers when a script asks about one."""

import multiprocessing
import sys
from types import ModuleType, SimpleNamespace
from typing import Any

from .._device import CPU, check_device, device
from .._errors import missing


def namespace(name: str, **members: Any) -> Any:
    """A submodule that is too small for a file."""
    module = sys.modules[f"tinygrad_edu.{name}"] = ModuleType(f"tinygrad_edu.{name}")
    vars(module).update(members, __getattr__=missing(f"torch.{name}"), __path__=[])
    return module


def _no() -> bool:
    return False


def _nothing(*args: Any, **kwargs: Any) -> None:
    """Settings and seeds for hardware that is not there."""


def _absent(name: str, **members: Any) -> Any:
    return namespace(
        name,
        is_available=_no,
        device_count=lambda: 0,
        manual_seed=_nothing,
        empty_cache=_nothing,
        **members,
    )


cuda = _absent(
    "cuda", manual_seed_all=_nothing, is_initialized=_no, memory_allocated=lambda device=None: 0
)
mps, xpu = _absent("mps"), _absent("xpu", manual_seed_all=_nothing)
accelerator = _absent("accelerator", current_accelerator=_nothing)
backends = namespace(
    "backends",
    cudnn=namespace(
        "backends.cudnn",
        is_available=_no,
        version=_nothing,
        enabled=True,
        benchmark=False,
        deterministic=False,
        allow_tf32=True,
    ),
    cuda=namespace("backends.cuda", is_built=_no, matmul=SimpleNamespace(allow_tf32=False)),
    mps=namespace("backends.mps", is_available=_no, is_built=_no),
)
version = namespace("version", cuda=None, hip=None)
sys.modules["tinygrad_edu.multiprocessing"] = multiprocessing

# Results here are always deterministic, and products always full precision.
use_deterministic_algorithms = set_float32_matmul_precision = _nothing


def set_default_device(device: Any) -> None:
    """Accepts the CPU, and refuses any other."""
    check_device(device)


def get_default_device() -> device:
    return CPU


def compile(model: Any = None, **options: Any) -> Any:
    """Returns `model` as it is: compiling changes no result."""
    return compile if model is None else model
