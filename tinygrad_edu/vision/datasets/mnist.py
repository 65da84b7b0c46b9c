"""MNIST and Fashion-MNIST, and the IDX files that they come in."""

import gzip
import io
import math
import struct
import zlib
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from ...autograd import Array
from ...autograd.tracked import wrap
from .base import InMemory
from .download import damaged, fetch, not_found


def read_idx(path: Path, ndim: int) -> Array:
    """An IDX file of bytes, plain or gzipped, whatever its name says."""
    with path.open("rb") as file:
        zipped, length = file.read(2) == b"\x1f\x8b", file.seek(0, io.SEEK_END)
        file.seek(0)
        stream: Any = gzip.GzipFile(fileobj=file) if zipped else file
        try:
            magic, *shape = struct.unpack(f">{1 + ndim}I", stream.read(4 + 4 * ndim))
            if magic != 0x800 + ndim:
                raise ValueError(f"it is not an IDX file of bytes in {ndim} dimensions")
            size, content = math.prod(shape), bytearray()
            # The buffer grows only with what is really there. Deflate packs at most 1032 to 1.
            if size <= length * (1032 if zipped else 1):
                while len(content) <= size and (chunk := stream.read(1 << 20)):
                    content += chunk
            if len(content) != size:
                raise ValueError(
                    f"its header claims shape {tuple(shape)}, but it holds "
                    f"{'more' if len(content) > size else 'less'} data"
                )
            return np.frombuffer(content, np.uint8).reshape(shape)
        except (ValueError, gzip.BadGzipFile, zlib.error) as error:
            raise damaged(path, error) from None
        except (EOFError, struct.error):
            raise damaged(path, "it is truncated") from None


class MNIST(InMemory):
    """LeCun, Cortes and Burges's 28x28 handwritten digits."""

    mirrors: ClassVar = ["https://ossci-datasets.s3.amazonaws.com/mnist/"]
    resources: ClassVar = [
        ("train-images-idx3-ubyte.gz", "f68b3c2dcbeaaa9fbdd348bbdeb94873"),
        ("train-labels-idx1-ubyte.gz", "d53e105ee54ea40749a09fcbcd1e9432"),
        ("t10k-images-idx3-ubyte.gz", "9fb629c4189551a2d022fa330f9573f3"),
        ("t10k-labels-idx1-ubyte.gz", "ec29112dd5afa0611ce80d1b7f02629c"),
    ]
    classes = [
        f"{i} - {name}"
        for i, name in enumerate(
            ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
        )
    ]
    _folder = "MNIST"

    @property
    def raw_folder(self) -> str:
        return str(Path(self.root, self._folder, "raw"))

    def _find(self, name: str) -> Path | None:
        plain = name.removesuffix(".gz")
        names = plain, name, plain.replace("-idx", ".idx")  # the last is what some unpackers make
        return next(
            (path for each in names if (path := Path(self.raw_folder, each)).is_file()), None
        )

    def _read(self, download: bool) -> tuple[Any, Any]:
        wanted = [name for name, _ in (self.resources[:2] if self.train else self.resources[2:])]
        failure = None
        try:  # all four, since scripts often ask to download only with the training set
            for name, md5 in self.resources:
                if download and not self._find(name):
                    fetch(self.mirrors, Path(self.raw_folder, name), md5)
        except OSError as error:
            failure = error
        image_file, label_file = map(self._find, wanted)
        if not (image_file and label_file):
            raise not_found(
                [name for name, _ in self.resources if not self._find(name)],
                Path(self.raw_folder),
                self.mirrors[0],
                failure,
            )
        images, labels = read_idx(image_file, 3), read_idx(label_file, 1)
        if len(images) != len(labels) or labels.max(initial=0) >= len(self.classes):
            raise damaged(
                label_file,
                f"it does not hold a class from 0 to 9 for each of the {len(images)} images in "
                f"{image_file.name}",
            )
        return wrap(images), wrap(labels.astype(np.int64))

    train_data = test_data = property(lambda self: self.data)
    train_labels = test_labels = property(lambda self: self.targets)


class FashionMNIST(MNIST):
    """Zalando's 28x28 pictures of clothes."""

    mirrors: ClassVar = ["http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/"]
    resources: ClassVar = [
        ("train-images-idx3-ubyte.gz", "8d4fb7e6c68d591d4c3dfef9ec88bf0d"),
        ("train-labels-idx1-ubyte.gz", "25c81989df183df01b3e8a0aad5dffbe"),
        ("t10k-images-idx3-ubyte.gz", "bef4ecab320f06d8554ea6380940ec79"),
        ("t10k-labels-idx1-ubyte.gz", "bb300cfdad3c16e7a12a480ee83cd310"),
    ]
    classes = [
        "T-shirt/top",
        "Trouser",
        "Pullover",
        "Dress",
        "Coat",
        "Sandal",
        "Shirt",
        "Sneaker",
        "Bag",
        "Ankle boot",
    ]
    _folder = "FashionMNIST"
