"""Transforms that move pixels."""

import math
from typing import Any

import numpy as np

from ..._generator import default_generator
from ...nn import Module
from ...nn.functional.windows import Sizes, per_axis
from ...nn.modules.module import options
from . import functional
from .functional import InterpolationMode, get_image_size


def _between(low: float, high: float) -> float:
    return float(default_generator.between(1, low, high, np.dtype(np.float32))[0])


def _up_to(most: int) -> int:
    return int(default_generator.integers(1, most + 1)[0])


class Resize(Module):
    """To (height, width); or, given one number, so that the shorter side has that length."""

    def __init__(
        self,
        size: Sizes,
        interpolation: Any = InterpolationMode.BILINEAR,
        *,
        antialias: bool = True,
    ) -> None:
        super().__init__()
        self.size, self.interpolation, self.antialias = size, interpolation, antialias

    def forward(self, img: Any) -> Any:
        return functional.resize(img, self.size, self.interpolation, antialias=self.antialias)

    def extra_repr(self) -> str:
        mode = getattr(self.interpolation, "value", self.interpolation)
        return f"size={self.size}, interpolation={mode}, max_size=None, antialias={self.antialias}"


class CenterCrop(Module):
    """The middle of the image."""

    def __init__(self, size: Sizes) -> None:
        super().__init__()
        self.size = per_axis(size, 2, "size")

    def forward(self, img: Any) -> Any:
        return functional.center_crop(img, self.size)

    def extra_repr(self) -> str:
        return options(self, "size")


class Pad(Module):
    """A border around the image."""

    def __init__(self, padding: Sizes, fill: Any = 0, padding_mode: str = "constant") -> None:
        super().__init__()
        self.padding, self.fill, self.padding_mode = padding, fill, padding_mode

    def forward(self, img: Any) -> Any:
        return functional.pad(img, self.padding, self.fill, self.padding_mode)

    def extra_repr(self) -> str:
        return options(self, "padding", "fill", "padding_mode")


class RandomCrop(Module):
    """A part of the image, after any padding, at a random place."""

    def __init__(
        self,
        size: Sizes,
        padding: Sizes | None = None,
        pad_if_needed: bool = False,
        fill: Any = 0,
        padding_mode: str = "constant",
    ) -> None:
        super().__init__()
        self.size, self.padding, self.pad_if_needed = (
            per_axis(size, 2, "size"),
            padding,
            pad_if_needed,
        )
        self.fill, self.padding_mode = fill, padding_mode

    def forward(self, img: Any) -> Any:
        if self.padding is not None:
            img = functional.pad(img, self.padding, self.fill, self.padding_mode)
        lacking = np.maximum(np.subtract(self.size[::-1], get_image_size(img)), 0).tolist()
        if any(lacking):
            if not self.pad_if_needed:
                raise ValueError(
                    f"the crop size {self.size} is larger than the image, "
                    f"{tuple(get_image_size(img)[::-1])}"
                )
            img = functional.pad(img, lacking, self.fill, self.padding_mode)
        (width, height), (tall, wide) = get_image_size(img), self.size
        if (height, width) == self.size:
            return img
        return functional.crop(img, _up_to(height - tall), _up_to(width - wide), tall, wide)

    def extra_repr(self) -> str:
        return options(self, "size", "padding")


class RandomResizedCrop(Resize):
    """A part of random area and shape, resized to `size`."""

    def __init__(
        self,
        size: Sizes,
        scale: tuple[float, float] = (0.08, 1.0),
        ratio: tuple[float, float] = (3 / 4, 4 / 3),
        interpolation: Any = InterpolationMode.BILINEAR,
        antialias: bool = True,
    ) -> None:
        super().__init__(per_axis(size, 2, "size"), interpolation, antialias=antialias)
        self.scale, self.ratio = scale, ratio

    def _box(self, width: int, height: int) -> tuple[int, int, int, int]:
        for _ in range(10):
            area = width * height * _between(*self.scale)
            aspect = math.exp(_between(*np.log(np.float32(self.ratio))))  # type: ignore[arg-type]
            tall, wide = round(math.sqrt(area / aspect)), round(math.sqrt(area * aspect))
            if 0 < tall <= height and 0 < wide <= width:
                return _up_to(height - tall), _up_to(width - wide), tall, wide
        # Nothing fitted: take the middle, in the nearest shape that is allowed.
        tall, wide = (
            min(height, round(width / min(self.ratio))),
            min(width, round(height * max(self.ratio))),
        )
        return (height - tall) // 2, (width - wide) // 2, tall, wide

    def forward(self, img: Any) -> Any:
        return super().forward(functional.crop(img, *self._box(*get_image_size(img))))

    def extra_repr(self) -> str:
        return options(self, "size", "scale", "ratio")


class _Sometimes(Module):
    change: Any

    def __init__(self, p: float = 0.5) -> None:
        super().__init__()
        self.p = p

    def forward(self, img: Any) -> Any:
        return self.change(img) if _between(0, 1) < np.float32(self.p) else img

    def extra_repr(self) -> str:
        return options(self, "p")


class RandomHorizontalFlip(_Sometimes):
    """Left for right, at probability p."""

    change = staticmethod(functional.hflip)


class RandomVerticalFlip(_Sometimes):
    """Upside down, at probability p."""

    change = staticmethod(functional.vflip)


class RandomRotation(Module):
    """Turn by up to `degrees` either way, or within a (least, most) pair."""

    def __init__(
        self,
        degrees: Any,
        interpolation: Any = InterpolationMode.NEAREST,
        expand: bool = False,
        center: Any = None,
        fill: Any = 0,
    ) -> None:
        super().__init__()
        self.degrees = [
            float(limit) for limit in (degrees if np.ndim(degrees) else (-degrees, degrees))
        ]
        self.interpolation, self.expand, self.center, self.fill = (
            interpolation,
            expand,
            center,
            fill,
        )

    def forward(self, img: Any) -> Any:
        return functional.rotate(
            img, _between(*self.degrees), self.interpolation, self.expand, self.center, self.fill
        )

    def extra_repr(self) -> str:
        return options(self, "degrees", "expand", "fill")
