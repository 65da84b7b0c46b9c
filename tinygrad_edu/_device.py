"""Devices and memory formats. Any device can be named, as in PyTorch, but only the CPU used."""

import enum
from typing import Any


class device:
    """Where a tensor lives."""

    def __init__(self, type: Any, index: int | None = None) -> None:
        name, _, number = (f"cuda:{type}" if isinstance(type, int) else str(type)).partition(":")
        if name not in ("cpu", "cuda", "mps", "xpu", "xla", "meta"):
            raise RuntimeError(f"{type!r} is not a device: expected one such as 'cpu'")
        self.type, self.index = name, int(number) if number else index

    def __str__(self) -> str:
        return self.type if self.index is None else f"{self.type}:{self.index}"

    def __repr__(self) -> str:
        return f"device(type={self.type!r}{'' if self.index is None else f', index={self.index}'})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, device) and str(self) == str(other)

    def __enter__(self) -> "device":
        """Tensors are made on the CPU anyway."""
        return check_device(self)

    def __exit__(self, *exception: object) -> None: ...

    def __hash__(self) -> int:
        return hash(str(self))


CPU = device("cpu")


def check_device(wanted: Any) -> device:
    if wanted is not None and device(wanted).type != "cpu":
        raise RuntimeError(
            f"tinygrad_edu runs only on the CPU, but {str(device(wanted))!r} was asked for. "
            "Choose with `'cuda' if torch.cuda.is_available() else 'cpu'`, or run the script on "
            "PyTorch"
        )
    return CPU


class memory_format(enum.Enum):
    """An order of dimensions in memory."""

    contiguous_format = enum.auto()
    preserve_format = enum.auto()
    channels_last = enum.auto()

    def __repr__(self) -> str:
        return f"torch.{self.name}"
