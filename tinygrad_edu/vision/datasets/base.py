"""What the image datasets share."""

import operator
import os
import textwrap
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..._errors import optional
from ..._files import PathLike
from ...autograd import Array
from ...utils.data.dataset import Dataset, rows
from ..transforms.batched import on_batch

Transform = Callable[[Any], Any] | None


class VisionDataset(Dataset[tuple[Any, Any]]):
    """(image, class) pairs, each part passed through its transform."""

    classes: list[str]

    def __init__(self, root: PathLike, transform: Transform, target_transform: Transform) -> None:
        self.root = os.path.expanduser(root)
        self.transform, self.target_transform = transform, target_transform

    def _target(self, label: Any) -> Any:
        return label if self.target_transform is None else self.target_transform(label)

    def _example(self, image: Any, label: Any) -> tuple[Any, Any]:
        return image if self.transform is None else self.transform(image), self._target(label)

    def __repr__(self) -> str:
        lines = [f"Number of datapoints: {len(self)}", f"Root location: {self.root}"]  # type: ignore[arg-type]
        lines += [f"Split: {'Train' if self.train else 'Test'}"] if hasattr(self, "train") else []
        described = [
            f"{title}: " + textwrap.indent(repr(transform), " " * (len(title) + 2)).lstrip()
            for title, transform in (
                ("Transform", self.transform),
                ("Target transform", self.target_transform),
            )
            if transform is not None
        ]
        lines += ["\n".join(["StandardTransform", *described])] if described else []
        return "\n    ".join([f"Dataset {type(self).__name__}", *lines])


class InMemory(VisionDataset):
    """Images that all lie in one array of bytes, `data`."""

    data: Any
    targets: Any

    def __init__(
        self,
        root: PathLike,
        train: bool = True,
        transform: Transform = None,
        target_transform: Transform = None,
        download: bool = False,
    ) -> None:
        super().__init__(root, transform, target_transform)
        self.train = train
        self.data, self.targets = self._read(download)
        self.class_to_idx = {name: i for i, name in enumerate(self.classes)}

    def _read(self, download: bool) -> tuple[Any, Any]:
        raise NotImplementedError

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, index: Any) -> tuple[Any, Any]:
        pixels = np.asarray(self.data)[operator.index(index)]
        return self._example(
            optional("PIL.Image", "vision").fromarray(pixels), int(self.targets[index])
        )

    def __getitems__(self, indices: Sequence[Any]) -> list[tuple[Any, Any]]:
        places = list(map(operator.index, indices))
        batch: Array | None = on_batch(self.transform, np.asarray(self.data)[places])
        if batch is None:
            return [self[index] for index in places]
        if isinstance(self.targets, list):
            labels = [self.targets[i] for i in places]
        else:
            labels = np.asarray(self.targets)[places].tolist()
        return [
            (image, self._target(int(label)))
            for image, label in zip(rows(batch), labels, strict=True)
        ]
