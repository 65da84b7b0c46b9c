"""Transforms that move pixels."""

import math
from typing import Any

import numpy as np

from ...nn import Module
from ...nn.functional.windows import Sizes, per_axis
from ...nn.modules.module import options
from . import functional
from .chance import between, either_way, happens, up_to
from .functional import InterpolationMode, get_image_size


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
        self.size = per_axis(size, 2, "size")
        self.padding, self.pad_if_needed = padding, pad_if_needed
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
        return functional.crop(
            img, self._start(height - tall), self._start(width - wide), tall, wide
        )

    def _start(self, room: int) -> int:
        return up_to(room)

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
            area = width * height * between(*self.scale)
            aspect = math.exp(between(*np.log(np.float32(self.ratio))))  # type: ignore[arg-type]
            tall, wide = round(math.sqrt(area / aspect)), round(math.sqrt(area * aspect))
            if 0 < tall <= height and 0 < wide <= width:
                return up_to(height - tall), up_to(width - wide), tall, wide
        # Nothing fitted: take the middle, in the nearest shape that is allowed.
        tall = min(height, round(width / min(self.ratio)))
        wide = min(width, round(height * max(self.ratio)))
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
        return self.change(img) if happens(self.p) else img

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
        self.degrees = either_way(degrees)
        self.interpolation, self.expand, self.center = interpolation, expand, center
        self.fill = fill

    def forward(self, img: Any) -> Any:
        return functional.rotate(
            img, between(*self.degrees), self.interpolation, self.expand, self.center, self.fill
        )

    def extra_repr(self) -> str:
        return options(self, "degrees", "expand", "fill")


class RandomAffine(Module):
    """A random turn, shift (as a share of each side), change of scale and shear."""

    def __init__(
        self,
        degrees: Any,
        translate: Any = None,
        scale: Any = None,
        shear: Any = None,
        interpolation: Any = InterpolationMode.NEAREST,
        fill: Any = 0,
    ) -> None:
        super().__init__()
        self.degrees, self.translate, self.scale = either_way(degrees), translate, scale
        self.shear = None if shear is None else either_way(shear)
        self.interpolation, self.fill = interpolation, fill

    def forward(self, img: Any) -> Any:
        angle, shift = between(*self.degrees), [0, 0]
        if self.translate is not None:
            limits = np.multiply(self.translate, get_image_size(img)).tolist()
            shift = [round(between(-limit, limit)) for limit in limits]
        scale = 1.0 if self.scale is None else between(*self.scale)
        shear = [between(*pair) for pair in np.reshape(self.shear or [], (-1, 2)).tolist()]
        return functional.affine(
            img, angle, shift, scale, shear or 0, self.interpolation, self.fill
        )

    def extra_repr(self) -> str:
        return options(self, "degrees", translate=None, scale=None, shear=None, fill=0)
