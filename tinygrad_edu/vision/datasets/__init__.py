"""Image datasets. They read and write the folders that torchvision does."""

from ..._errors import missing
from .cifar import CIFAR10
from .folder import ImageFolder
from .mnist import MNIST, FashionMNIST

__getattr__ = missing("torchvision.datasets")


__all__ = ["CIFAR10", "FashionMNIST", "ImageFolder", "MNIST"]
