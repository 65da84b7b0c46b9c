"""Datasets and loaders, under PyTorch's path."""

from .._errors import missing
from . import data

__getattr__ = missing("torch.utils")
