"""CIFAR-10, and the pickles that it comes in."""

import io
import shutil
import tarfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from ..._files import replacing
from ...autograd import Array
from ...serialization.cautious import CautiousUnpickler
from .base import InMemory
from .download import damaged, fetch, not_found


class _Inert:
    """Stands in for NumPy's classes in a pickle: it keeps what it is given, and runs nothing."""

    def __init__(self, *args: Any) -> None:
        self.args = args

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _BatchUnpickler(CautiousUnpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module.partition(".")[0] == "numpy" and name in (
            "_reconstruct",
            "_frombuffer",
            "ndarray",
            "dtype",
        ):
            return lambda *args: _Inert(*args)
        return super().find_class(module, name)

    def may_build(self, target: Any, state: Any) -> bool:
        return type(target) is _Inert


def read_batch(path: Path) -> tuple[Array, list[int]]:
    """(images, labels). The file is a pickle, but no code in it is run."""
    try:
        loaded = _BatchUnpickler(io.BytesIO(path.read_bytes()), encoding="bytes").load()
        fields = {
            key.decode() if isinstance(key, bytes) else key: value for key, value in loaded.items()
        }
        array, labels = fields["data"], list(fields["labels"])
        content = array.state[-1] if hasattr(array, "state") else array.args[0]
        if len(content) != 3072 * len(labels) or not all(label in range(10) for label in labels):
            raise ValueError("it does not hold 3072 bytes and a class from 0 to 9 for each image")
        return np.frombuffer(content, np.uint8).reshape(-1, 3, 32, 32), labels
    except OSError:
        raise
    except Exception as error:  # a damaged pickle can fail in any way
        raise damaged(
            path, f"it is truncated, or not a CIFAR batch ({type(error).__name__}: {error})"
        ) from None


class CIFAR10(InMemory):
    """Krizhevsky's 32x32 colour photographs of ten kinds of thing."""

    mirrors = ["https://www.cs.toronto.edu/~kriz/"]
    filename, tgz_md5 = "cifar-10-python.tar.gz", "c58f30108f718f92721af3b95e74349a"
    base_folder = "cifar-10-batches-py"
    classes = [
        "airplane",
        "automobile",
        "bird",
        "cat",
        "deer",
        "dog",
        "frog",
        "horse",
        "ship",
        "truck",
    ]

    _training_files = [f"data_batch_{i}" for i in range(1, 6)]

    def _unpack(self, archive: Path, folder: Path) -> None:
        """Only the expected names are written, so an archive cannot choose where files go."""
        names = {
            f"{self.base_folder}/{name}": name
            for name in (*self._training_files, "test_batch", "batches.meta")
        }
        folder.mkdir(exist_ok=True)
        try:
            with tarfile.open(archive) as tar:
                for member in tar:
                    if (
                        member.name in names
                        and member.isfile()
                        and (source := tar.extractfile(member))
                    ):
                        with replacing(folder / names[member.name]) as file:
                            shutil.copyfileobj(source, file)
        except (tarfile.TarError, EOFError, zlib.error) as error:
            raise damaged(archive, f"it is truncated, or not a tar archive ({error})") from None

    def _read(self, download: bool) -> tuple[Any, Any]:
        archive, folder = Path(self.root, self.filename), Path(self.root, self.base_folder)
        paths = [folder / name for name in (self._training_files if self.train else ["test_batch"])]
        if not all(path.is_file() for path in paths):
            try:
                if download and not archive.is_file():
                    fetch(self.mirrors, archive, self.tgz_md5)
            except OSError as error:
                raise not_found([self.filename], archive.parent, self.mirrors[0], error) from None
            if not archive.is_file():
                raise not_found([self.filename], archive.parent, self.mirrors[0], None)
            self._unpack(archive, folder)
        images, labels = zip(*map(read_batch, paths), strict=True)
        targets = [label for batch in labels for label in batch]
        return np.concatenate(images).transpose(0, 2, 3, 1), targets
