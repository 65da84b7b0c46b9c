"""Transforms of Pillow images and of (channels, height, width) tensors.

Random ones draw as torchvision's do.
"""

from ..._errors import missing
from . import functional
from .functional import InterpolationMode
from .geometry import (
    CenterCrop,
    Pad,
    RandomCrop,
    RandomHorizontalFlip,
    RandomResizedCrop,
    RandomRotation,
    RandomVerticalFlip,
    Resize,
)
from .pixels import Compose, Grayscale, Lambda, Normalize, PILToTensor, ToPILImage, ToTensor

__getattr__ = missing("torchvision.transforms")


__all__ = [
    "CenterCrop", "Compose", "Grayscale", "InterpolationMode", "Lambda", "Normalize", "PILToTensor",
    "Pad", "RandomCrop", "RandomHorizontalFlip", "RandomResizedCrop", "RandomRotation",
    "RandomVerticalFlip", "Resize", "ToPILImage", "ToTensor", "functional",
]  # fmt: skip
