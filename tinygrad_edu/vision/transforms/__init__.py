"""Transforms of Pillow images and of (channels, height, width) tensors.

Random ones draw as torchvision's do.
"""

from ..._errors import missing
from . import functional, v2
from .functional import InterpolationMode
from .geometry import (
    CenterCrop,
    Pad,
    RandomAffine,
    RandomCrop,
    RandomHorizontalFlip,
    RandomResizedCrop,
    RandomRotation,
    RandomVerticalFlip,
    Resize,
)
from .pixels import (
    ColorJitter,
    Compose,
    Grayscale,
    Lambda,
    Normalize,
    PILToTensor,
    RandomApply,
    ToPILImage,
    ToTensor,
)

__getattr__ = missing("torchvision.transforms")


__all__ = [
    "CenterCrop", "ColorJitter", "Compose", "Grayscale", "InterpolationMode", "Lambda", "Normalize",
    "PILToTensor", "Pad", "RandomAffine", "RandomApply", "RandomCrop", "RandomHorizontalFlip",
    "RandomResizedCrop", "RandomRotation", "RandomVerticalFlip", "Resize", "ToPILImage", "ToTensor",
    "functional", "v2",
]  # fmt: skip
