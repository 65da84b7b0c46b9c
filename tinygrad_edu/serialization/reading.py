"""Read PyTorch's zip format, trusting nothing in it."""

import io
import math
import pickle
import sys
import zipfile
from collections import Counter, OrderedDict
from typing import Any, BinaryIO

import numpy as np

from .. import _dtypes, nn, optim
from .._data import Size
from .._device import device
from .._tensor import Tensor
from ..autograd import Array
from ..autograd.tracked import wrap
from .cautious import CautiousUnpickler
from .writing import storage_name

_CHUNK = 1 << 24


def _open(stream: BinaryIO) -> zipfile.ZipFile:
    start = stream.tell()
    head, length = stream.read(64), stream.seek(0, io.SEEK_END) - start
    if not head.startswith(b"PK"):
        causes = {
            b"<": "it is a web page, probably the error page of a failed download",
            b"\x80": "it is a plain pickle, or from PyTorch before 1.6: save it anew in PyTorch",
            b"version https://git-lfs": "it is a Git LFS pointer: run `git lfs pull`",
        }
        known = (
            cause
            for mark, cause in causes.items()
            if head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(mark)
        )
        raise ValueError(
            next(known, "it is not a zip archive, as checkpoints are") if head else "it is empty"
        )
    try:
        archive = zipfile.ZipFile(stream)
    except zipfile.BadZipFile as error:
        raise ValueError(f"it is truncated or damaged ({error})") from None
    entries = archive.infolist()
    for entry in entries:
        ratio = 1 if entry.compress_type == zipfile.ZIP_STORED else 1100  # deflate cannot do better
        if entry.file_size > ratio * entry.compress_size or entry.compress_size > length:
            raise ValueError(f"its entry {entry.filename!r} claims more data than the file holds")
    if sum(entry.compress_size for entry in entries) > length:
        raise ValueError("its entries claim more data than the file holds")
    return archive


def read_npz(stream: BinaryIO) -> dict[str, Array]:
    arrays, archive = {}, _open(stream)
    for entry in archive.infolist():
        with archive.open(entry) as source:
            if np.lib.format.read_magic(source) == (1, 0):
                shape, _, dtype = np.lib.format.read_array_header_1_0(source)
            else:
                shape, _, dtype = np.lib.format.read_array_header_2_0(source)
            if math.prod(shape) * dtype.itemsize != entry.file_size - source.tell():
                raise ValueError(
                    f"the header of {entry.filename!r} claims other data than the file holds"
                )
        with archive.open(entry) as source:
            arrays[entry.filename.removesuffix(".npy")] = np.lib.format.read_array(source)
    return arrays


def _rebuild_tensor(
    storage: Tensor, offset: int, shape: Any, strides: Any, requires_grad: bool = False, *hooks: Any
) -> Tensor:
    array = storage._array
    if min((offset, *shape, *strides)) < 0:
        raise ValueError(
            f"a tensor has a negative offset, size or stride: {offset}, {shape}, {strides}"
        )
    steps = [stride * array.itemsize for stride in strides]
    try:
        result: Tensor = wrap(
            np.ndarray(shape, array.dtype, array, offset * array.itemsize * (0 not in shape), steps)
        )
        reach = offset + sum(
            (size - 1) * stride for size, stride in zip(shape, strides, strict=True)
        )
        if 0 not in shape and reach >= array.size:
            raise ValueError
    except (TypeError, ValueError):
        raise ValueError(
            f"a tensor of shape {shape} claims more data than its storage of {array.size} numbers "
            "holds"
        ) from None
    result._memory = storage._memory
    return result.requires_grad_(requires_grad)


_SAFE: dict[tuple[str, str], Any] = {
    ("collections", "OrderedDict"): OrderedDict,
    ("collections", "Counter"): Counter,
    ("builtins", "set"): set,
    ("torch", "Size"): Size,
    ("torch", "device"): device,
    ("torch._utils", "_rebuild_tensor_v2"): _rebuild_tensor,
    ("torch._utils", "_rebuild_parameter"): lambda data, requires_grad, hooks: nn.Parameter(
        data, requires_grad
    ),
    **{
        ("torch", name): dtype
        for dtype in _dtypes.BY_NUMPY.values()
        for name in (dtype.numpy.name, storage_name(dtype))
    },
}


class _ArchiveUnpickler(CautiousUnpickler):
    def __init__(self, archive: zipfile.ZipFile, weights_only: bool) -> None:
        names = archive.namelist()
        self.folder = next(
            (
                name.removesuffix("data.pkl")
                for name in names
                if name.partition("/")[2] == "data.pkl"
            ),
            None,
        )
        if self.folder is None or f"{self.folder}constants.pkl" in names:
            raise ValueError(
                "this zip archive was not written by torch.save; TorchScript is not supported"
            )
        super().__init__(io.BytesIO(archive.read(f"{self.folder}data.pkl")))
        self.archive, self.weights_only = archive, weights_only
        self.swapped = (
            f"{self.folder}byteorder" in names
            and archive.read(f"{self.folder}byteorder").decode() != sys.byteorder
        )
        self.storages: dict[Any, Tensor] = {}

    def find_class(self, module: str, name: str) -> Any:
        if module in ("_codecs", "__builtin__") and name in ("encode", "bytes"):
            return super().find_class(module, name)
        if found := _SAFE.get((module.replace("__builtin__", "builtins"), name)):
            return found
        package = module.partition(".")[0]
        if package == "torch" and (name.endswith("Storage") or not self.weights_only):
            if name.endswith("Storage"):
                advice = "convert the tensors to float32"
            else:
                advice = "save its state_dict()"
            raise pickle.UnpicklingError(
                f"it holds {module}.{name}, which tinygrad_edu does not have: in PyTorch, {advice}"
            )
        if self.weights_only:
            raise pickle.UnpicklingError(
                f"it holds {module}.{name}, which is more than tensors and plain data, and could "
                "run code. If you trust the file, pass weights_only=False"
            )
        if package == "tinygrad_edu":
            # By public name, so that a saved model outlives this package's layout.
            for home in (nn, nn.functional, optim, optim.lr_scheduler):
                if name in vars(home) and module.startswith(home.__name__):
                    return vars(home)[name]
        return pickle._Unpickler.find_class(self, module, name)

    def persistent_load(self, pid: Any) -> Tensor:
        _, dtype, key, _, count = pid
        if (key, dtype) not in self.storages:
            entry = self.archive.getinfo(f"{self.folder}data/{key}")
            if count * dtype.itemsize != entry.file_size:
                raise ValueError(
                    f"a storage claims {count} numbers of {dtype}, but the file holds "
                    f"{entry.file_size} bytes for it"
                )
            raw = np.empty(entry.file_size, np.uint8)
            with self.archive.open(entry) as source:  # which checks the CRC on reaching the end
                for start in range(0, raw.size, _CHUNK):
                    raw[start : start + _CHUNK] = np.frombuffer(source.read(_CHUNK), np.uint8)
            array = raw != 0 if dtype is _dtypes.bool_ else raw.view(dtype.numpy)
            self.storages[key, dtype] = storage = wrap(array.byteswap() if self.swapped else array)
            storage._memory.shared = True
        return self.storages[key, dtype]

    def may_build(self, target: Any, state: Any) -> bool:
        """PyTorch keeps a state_dict's metadata as an attribute."""
        return not self.weights_only or (
            type(target) is OrderedDict and type(state) is dict and set(state) <= {"_metadata"}
        )


def read_archive(stream: BinaryIO, weights_only: bool) -> Any:
    try:
        return _ArchiveUnpickler(_open(stream), weights_only).load()
    except (zipfile.BadZipFile, EOFError, KeyError) as error:
        raise ValueError(f"it is damaged ({type(error).__name__}: {error})") from None
