"""Show many images as one."""

import os
from collections.abc import Sequence
from typing import Any

from .._errors import missing, optional
from .._files import replacing
from .._tensor import Tensor
from ..autograd import no_grad
from ..functions.joining import stack
from .transforms.functional import to_pil_image

__getattr__ = missing("torchvision.utils")


@no_grad
def make_grid(
    tensor: Tensor | Sequence[Tensor],
    nrow: int = 8,
    padding: int = 2,
    normalize: bool = False,
    value_range: tuple[float, float] | None = None,
    scale_each: bool = False,
    pad_value: float = 0.0,
) -> Tensor:
    """A batch of images as one colour image, `nrow` to a row.

    `normalize` stretches the values to 0..1.
    """
    images = tensor if isinstance(tensor, Tensor) else stack(tensor)
    if not 2 <= images.ndim <= 4:
        raise ValueError(
            f"make_grid takes (batch, channels, height, width), but got shape {tuple(images.shape)}"
        )
    images = images.reshape(*[1] * (4 - images.ndim), *images.shape)
    images = images.repeat(1, 3 if images.shape[1] == 1 else 1, 1, 1)
    if normalize:
        for part in images if scale_each else [images]:
            low, high = value_range or (float(part.min()), float(part.max()))
            part.clamp_(low, high).sub_(low).div_(max(high - low, 1e-5))
    count, channels, height, width = images.shape
    if count == 1:
        return images[0]
    columns, tall, wide = min(nrow, count), height + padding, width + padding
    grid = images.new_full(
        (channels, -(-count // columns) * tall + padding, columns * wide + padding), pad_value
    )
    for i, image in enumerate(images):
        top, left = i // columns * tall + padding, i % columns * wide + padding
        grid[:, top : top + height, left : left + width] = image
    return grid


def save_image(
    tensor: Tensor | Sequence[Tensor], fp: Any, format: str | None = None, **kwargs: Any
) -> None:
    """Write `make_grid` of images with values from 0 to 1."""
    image = to_pil_image((make_grid(tensor, **kwargs).detach() * 255 + 0.5).clamp(0, 255).byte())
    if not isinstance(fp, str | os.PathLike):
        return image.save(fp, format)
    formats = optional("PIL.Image", "vision").registered_extensions()
    with replacing(fp) as file:
        image.save(file, format or formats.get(os.path.splitext(fp)[1].lower()))


__all__ = ["make_grid", "save_image"]
