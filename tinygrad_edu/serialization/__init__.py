"""`save` and `load`, in PyTorch's own file format. `docs/files.md` describes it."""

import contextlib
import io
import os
import pickle
import zipfile
from collections.abc import Mapping
from typing import Any, BinaryIO

import numpy as np

from .._creation import tensor
from .._device import check_device
from .._errors import missing, optional
from .._files import PathLike, replacing
from .._tensor import Tensor
from .reading import read_archive, read_npz
from .writing import write_archive

__getattr__ = missing("torch.serialization")


def _suffix(f: PathLike | BinaryIO) -> str:
    return os.path.splitext(f)[1].lower() if isinstance(f, str | os.PathLike) else ""


def _arrays(obj: Any, suffix: str) -> dict[str, Any]:
    if not isinstance(obj, Mapping) or not all(
        isinstance(key, str) and isinstance(x, Tensor) for key, x in obj.items()
    ):
        raise TypeError(
            f"a {suffix} file holds only a flat dict of tensors, such as a state_dict: save "
            "anything else as .pt"
        )
    return {key: np.asarray(x._array, order="C") for key, x in obj.items()}


def save(obj: Any, f: PathLike | BinaryIO) -> None:
    """Write tensors, state dicts or any nest of them to a path or a binary file.

    A path is replaced atomically.
    """
    suffix = _suffix(f)
    if not isinstance(f, str | os.PathLike) and not hasattr(f, "write"):
        raise TypeError(f"save(obj, path) takes the path second, but got {type(f).__name__} there")
    with replacing(f) if isinstance(f, str | os.PathLike) else contextlib.nullcontext(f) as stream:
        if suffix == ".safetensors":
            stream.write(optional("safetensors.numpy", "safetensors").save(_arrays(obj, suffix)))
        elif suffix == ".npz":
            with zipfile.ZipFile(
                stream, "w"
            ) as archive:  # np.savez would refuse a key named "file"
                for key, array in _arrays(obj, suffix).items():
                    with archive.open(f"{key}.npy", "w", force_zip64=True) as entry:
                        np.save(entry, array)
        else:
            write_archive(obj, stream)


def load(
    f: PathLike | BinaryIO, map_location: Any = None, *, weights_only: bool | None = True
) -> Any:
    """Read what `save`, or PyTorch's, wrote. Only with weights_only=False can a file run code."""
    if not callable(map_location) and not isinstance(map_location, dict):
        check_device(map_location)
    suffix = _suffix(f)
    name = os.fspath(f) if isinstance(f, str | os.PathLike) else getattr(f, "name", "the file")
    reader = optional("safetensors.numpy", "safetensors") if suffix == ".safetensors" else None
    with open(f, "rb") if isinstance(f, str | os.PathLike) else contextlib.nullcontext(f) as stream:
        if isinstance(stream, io.TextIOBase):
            raise TypeError(f"cannot load {name}: open it in binary mode, 'rb'")
        try:
            if suffix in (".safetensors", ".npz"):
                arrays = reader.load(stream.read()) if reader else read_npz(stream)
                return {key: tensor(array) for key, array in arrays.items()}
            return read_archive(stream, weights_only is not False)
        except MemoryError:
            raise
        except Exception as error:  # damage can fail in any way, and the user needs the file's name
            refused = isinstance(error, pickle.UnpicklingError)
            kind = pickle.UnpicklingError if refused else RuntimeError
            raise kind(f"cannot load {name}: {str(error) or type(error).__name__}") from error
