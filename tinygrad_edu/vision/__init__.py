"""Image datasets and transforms, under torchvision's names. They need the `vision` extra."""

from .. import __version__
from .._errors import missing
from . import datasets, transforms, utils

__getattr__ = missing("torchvision")
