"""A dataset of one's own: a folder of images for each class."""

import os
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..._errors import optional
from ..._files import PathLike
from .base import Transform, VisionDataset

EXTENSIONS = (".jpg", ".jpeg", ".png", ".ppm", ".bmp", ".pgm", ".tif", ".tiff", ".webp")


def default_loader(path: str) -> Any:
    """An image file as 8-bit RGB."""
    pillow = optional("PIL.Image", "vision")
    try:
        with pillow.open(path) as image:
            if image.mode.startswith("I"):
                # Pillow would clip 16 bits to 255, leaving it nearly all white.
                image = pillow.fromarray(
                    (np.clip(np.asarray(image), 0, 65535) >> 8).astype(np.uint8)
                )
            return (image.convert("RGBA") if "transparency" in image.info else image).convert("RGB")
    except OSError as error:
        raise OSError(f"cannot read the image {path}: {error}") from error


def _visible(name: str) -> bool:
    """Not what a file manager, an unzipper or Jupyter leaves behind."""
    return not name.startswith(".") and name != "__MACOSX"


def _files(folder: str) -> Iterator[str]:
    for parent, _, names in sorted(os.walk(folder, followlinks=True)):
        if parent == folder or all(map(_visible, os.path.relpath(parent, folder).split(os.sep))):
            yield from (os.path.join(parent, name) for name in sorted(names) if _visible(name))


class ImageFolder(VisionDataset):
    """Reads root/cat/1.png, root/dog/2.jpg, ... Classes are numbered in order of name."""

    def __init__(
        self,
        root: PathLike,
        transform: Transform = None,
        target_transform: Transform = None,
        loader: Callable[[str], Any] = default_loader,
        is_valid_file: Callable[[str], bool] | None = None,
        allow_empty: bool = False,
    ) -> None:
        super().__init__(root, transform, target_transform)
        self.classes = sorted(
            entry.name for entry in os.scandir(self.root) if entry.is_dir() and _visible(entry.name)
        )
        if not self.classes:
            raise FileNotFoundError(
                f"found no class folder in {self.root}: put the images of each class in a folder "
                "of their own"
            )
        self.loader, self.class_to_idx = loader, {name: i for i, name in enumerate(self.classes)}
        wanted = is_valid_file or (lambda path: path.lower().endswith(EXTENSIONS))
        self.samples = self.imgs = [
            (path, i)
            for name, i in self.class_to_idx.items()
            for path in _files(os.path.join(self.root, name))
            if wanted(path)
        ]
        self.targets = [label for _, label in self.samples]
        if not allow_empty and (
            empty := set(self.classes) - {self.classes[label] for label in self.targets}
        ):
            raise FileNotFoundError(
                f"found no image for the classes {sorted(empty)} in {self.root}. The extensions "
                f"looked for are {', '.join(EXTENSIONS)}"
            )

    def __len__(self) -> int:
        return len(self.samples)

    def __getitem__(self, index: Any) -> tuple[Any, Any]:
        path, label = self.samples[index]
        return self._example(self.loader(path), label)
