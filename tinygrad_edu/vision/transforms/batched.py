"""The commonest transforms, on a whole batch at once."""

from typing import Any

import numpy as np

from ...autograd import Array
from ...autograd.tracked import wrap
from . import functional
from .pixels import Compose, Normalize, ToTensor
from .v2 import ToDtype, ToImage


def on_batch(transform: Any, images: Array) -> Array | None:
    """Channels-last bytes, transformed. None unless that only converts and normalises them."""
    steps: Any = transform.transforms if type(transform) is Compose else [transform]
    kinds = [type(step) for step in steps]
    converting = kinds[: len(kinds) - kinds.count(Normalize)]
    if converting not in ([ToTensor], [ToImage, ToDtype]) or images.dtype != np.uint8:
        return None
    images = images if images.ndim == 4 else images[..., None]
    if converting == [ToTensor]:
        batch = functional.scaled(images)
    else:
        batch = steps[1](wrap(images.transpose(0, 3, 1, 2).copy())).numpy()
    for step in steps[len(converting) :]:
        mean, std = functional.channel_statistics(step.mean, step.std, batch.shape, batch.dtype)
        batch -= mean
        batch /= std
    return batch
