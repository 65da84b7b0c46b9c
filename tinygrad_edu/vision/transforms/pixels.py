"""Transforms that change what a pixel is, and `Compose`."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..._generator import default_generator
from ...nn import Module
from ...nn.modules.module import options
from . import functional
from .chance import between, happens


class Compose:
    """Transforms, one after another."""

    def __init__(self, transforms: Sequence[Callable[[Any], Any]]) -> None:
        self.transforms = transforms

    def __call__(self, img: Any) -> Any:
        for transform in self.transforms:
            img = transform(img)
        return img

    def __repr__(self) -> str:
        return "\n    ".join([f"{type(self).__name__}(", *map(repr, self.transforms)]) + "\n)"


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


class ColorJitter(Module):
    """Random changes of colour, in a random order. Each takes a range, or how far to stray."""

    _QUALITIES = ("brightness", "contrast", "saturation", "hue")

    def __init__(
        self, brightness: Any = 0, contrast: Any = 0, saturation: Any = 0, hue: Any = 0
    ) -> None:
        super().__init__()
        self.brightness, self.contrast, self.saturation = (
            _jitter(amount, 1, 0, math.inf) for amount in (brightness, contrast, saturation)
        )
        self.hue = _jitter(hue, 0, -0.5, 0.5)

    def forward(self, img: Any) -> Any:
        order = default_generator.permutation(4)
        ranges = [getattr(self, quality) for quality in self._QUALITIES]
        factors = [limits and between(*limits) for limits in ranges]
        for i in order:
            if ranges[i]:
                img = getattr(functional, f"adjust_{self._QUALITIES[i]}")(img, factors[i])
        return img

    def extra_repr(self) -> str:
        return options(self, *self._QUALITIES)


def _jitter(amount: Any, neutral: int, least: float, most: float) -> tuple[float, float] | None:
    low, high = amount if np.ndim(amount) else (max(neutral - amount, least), neutral + amount)
    if not least <= low <= high <= most:
        raise ValueError(f"ColorJitter: {amount} does not give a range within [{least}, {most}]")
    return None if low == high == neutral else (float(low), float(high))


class RandomApply(Compose):
    """All the transforms at probability p, and otherwise none."""

    def __init__(self, transforms: Sequence[Callable[[Any], Any]], p: float = 0.5) -> None:
        self.transforms, self.p = transforms, p

    def __call__(self, img: Any) -> Any:
        return super().__call__(img) if happens(self.p) else img
