"""Transforms that change what a pixel is, and `Compose`."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...autograd import Array
from ...nn import Module
from ...nn.modules.module import options
from . import functional


class Compose:
    """Transforms, one after another."""

    def __init__(self, transforms: Sequence[Callable[[Any], Any]]) -> None:
        self.transforms = transforms

    def __call__(self, img: Any) -> Any:
        for transform in self.transforms:
            img = transform(img)
        return img

    def __repr__(self) -> str:
        return "\n    ".join(["Compose(", *map(repr, self.transforms)]) + "\n)"


class Lambda(Module):
    """Any function, as a transform."""

    def __init__(self, lambd: Callable[[Any], Any]) -> None:
        super().__init__()
        self.lambd = lambd

    def forward(self, img: Any) -> Any:
        return self.lambd(img)


class ToTensor(Module):
    """An image as a (channels, height, width) tensor, with bytes scaled to floats from 0 to 1."""

    forward = staticmethod(functional.to_tensor)


class PILToTensor(Module):
    """As `ToTensor`, without scaling."""

    forward = staticmethod(functional.pil_to_tensor)


class ToPILImage(Module):
    """A tensor or an array as a Pillow image."""

    def __init__(self, mode: str | None = None) -> None:
        super().__init__()
        self.mode = mode

    def forward(self, pic: Any) -> Any:
        return functional.to_pil_image(pic, self.mode)


class Normalize(Module):
    """(x - mean) / std, for each channel."""

    def __init__(self, mean: Any, std: Any, inplace: bool = False) -> None:
        super().__init__()
        self.mean, self.std, self.inplace = mean, std, inplace

    def forward(self, tensor: Any) -> Any:
        return functional.normalize(tensor, self.mean, self.std, self.inplace)

    def extra_repr(self) -> str:
        return options(self, "mean", "std")


class Grayscale(Module):
    """Brightness only, in 1 channel or 3 equal ones."""

    def __init__(self, num_output_channels: int = 1) -> None:
        super().__init__()
        self.num_output_channels = num_output_channels

    def forward(self, img: Any) -> Any:
        return functional.rgb_to_grayscale(img, self.num_output_channels)

    def extra_repr(self) -> str:
        return options(self, "num_output_channels")


def on_batch(transform: Any, images: Array) -> Array | None:
    """A whole batch of bytes at once, if `transform` is only ToTensor and Normalize."""
    steps: Any = (type(transform) is Compose and transform.transforms) or [transform]
    first, *rest = steps
    if (
        type(first) is not ToTensor
        or any(type(step) is not Normalize for step in rest)
        or images.dtype != np.uint8
    ):
        return None
    batch = functional.scaled(images if images.ndim == 4 else images[..., None])
    for step in rest:
        mean, std = functional.channel_statistics(step.mean, step.std, batch.shape, batch.dtype)
        batch -= mean
        batch /= std
    return batch
