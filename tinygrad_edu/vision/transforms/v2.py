"""torchvision's newer spellings. Each takes one image, and `ToImage` gives a plain tensor."""

from typing import Any

import numpy as np

from ... import _dtypes
from ..._errors import missing
from ..._tensor import Tensor
from ...functions.joining import cat
from ...nn import Module
from ...nn.modules.module import options
from . import functional as _functional
from . import geometry, pixels
from .functional import InterpolationMode
from .geometry import (
    CenterCrop,
    Pad,
    RandomAffine,
    RandomHorizontalFlip,
    RandomRotation,
    RandomVerticalFlip,
)
from .pixels import (
    ColorJitter,
    Compose,
    Lambda,
    Normalize,
    PILToTensor,
    RandomApply,
    ToPILImage,
    ToTensor,
)

__getattr__ = missing("torchvision.transforms.v2")


class ToImage(Module):
    """An image as a (channels, height, width) tensor, with its values as they are."""

    def forward(self, img: Any) -> Tensor:
        if isinstance(img, Tensor):
            return img.unsqueeze(0) if img.ndim == 2 else img
        return _functional.pil_to_tensor(img)


class ToDtype(Module):
    """Convert a tensor. With `scale`, integers become floats from 0 to 1, and the reverse."""

    def __init__(self, dtype: _dtypes.dtype, scale: bool = False) -> None:
        super().__init__()
        self.dtype, self.scale = dtype, scale

    def forward(self, img: Any) -> Any:
        if not isinstance(img, Tensor):
            return img
        old, new = img._array.dtype, _dtypes.to_numpy(self.dtype)
        if not self.scale or old == new or old.kind == new.kind == "f":
            return img.to(self.dtype)
        if new.kind == "f":
            return img.to(self.dtype) * (1 / np.iinfo(old).max)
        if old.kind == "f" and new == np.uint8:
            return (img * 255.999).to(self.dtype)
        raise NotImplementedError(f"tinygrad_edu does not scale {img.dtype} to {self.dtype}")

    def extra_repr(self) -> str:
        return options(self, "scale")


class Resize(geometry.Resize):
    """To (height, width); or, given one number, so that the shorter side has that length."""

    def forward(self, img: Any) -> Any:
        smooth = self.antialias and self.interpolation not in (InterpolationMode.NEAREST, 0)
        if not (smooth and isinstance(img, Tensor) and img.dtype == _dtypes.uint8):
            return super().forward(img)
        # Bytes are rounded after each axis, as by Pillow.
        planes = map(_functional.to_pil_image, img.reshape(-1, 1, *img.shape[-2:]))
        result = cat(
            [_functional.pil_to_tensor(geometry.Resize.forward(self, plane)) for plane in planes]
        )
        return result.view(*img.shape[:-2], *result.shape[1:])


class RandomResizedCrop(geometry.RandomResizedCrop, Resize):
    """A part of random area and shape, resized to `size`."""


class Grayscale(pixels.Grayscale):
    """Brightness only, in 1 channel or 3 equal ones."""

    def forward(self, img: Any) -> Any:
        if isinstance(img, Tensor) and img.shape[-3] == 1:
            return img.repeat_interleave(self.num_output_channels, -3)
        return super().forward(img)


class RandomCrop(geometry.RandomCrop):
    """A part of the image at a random place. A side with no room to spare draws no number."""

    def _start(self, room: int) -> int:
        return room and super()._start(room)


__all__ = [
    "CenterCrop", "ColorJitter", "Compose", "Grayscale", "InterpolationMode", "Lambda", "Normalize",
    "PILToTensor", "Pad", "RandomAffine", "RandomApply", "RandomCrop", "RandomHorizontalFlip",
    "RandomResizedCrop", "RandomRotation", "RandomVerticalFlip", "Resize", "ToDtype", "ToImage",
    "ToPILImage", "ToTensor",
]  # fmt: skip
