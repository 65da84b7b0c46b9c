"""Write PyTorch's zip format: a pickle that names its functions, and raw storages."""

import io
import pickle
import sys
import zipfile
from collections import OrderedDict
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from .. import _dtypes, nn
from .._data import Size
from .._device import device
from .._tensor import Tensor
from ..autograd import Array
from ..autograd.layout import settle
from ..kernels.layout import is_dense


class _Name(NamedTuple):
    """Stands in the pickle for something that only PyTorch has."""

    module: str
    name: str

    def __call__(self) -> None:
        """Pickle wants to see a callable."""


class _Storage:
    def __init__(self, key: str, array: Array) -> None:
        self.key, self.array = key, array


def storage_name(dtype: _dtypes.dtype) -> str:
    return dtype.tensor_name.removeprefix("torch.").replace("Tensor", "Storage")


# The Python one, since the C one insists on importing what it names.
class _Pickler(pickle._Pickler):
    def __init__(self, stream: BinaryIO) -> None:
        super().__init__(stream, protocol=2)
        self.storages: dict[Any, _Storage] = {}

    def save(self, obj: Any, save_persistent_id: bool = True) -> None:
        if isinstance(obj, _dtypes.dtype):
            obj = _Name("torch", obj.numpy.name)
        if type(obj) is _Name:
            return self.write(pickle.GLOBAL + f"{obj.module}\n{obj.name}\n".encode())  # type: ignore[attr-defined]
        super().save(obj, save_persistent_id)  # type: ignore[misc]

    def persistent_id(self, obj: Any) -> Any:
        if type(obj) is not _Storage:
            return None
        return (
            "storage",
            _Name("torch", storage_name(_dtypes.from_numpy(obj.array.dtype))),
            obj.key,
            "cpu",
            obj.array.size,
        )

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, Size | device):
            value = tuple(obj) if isinstance(obj, Size) else str(obj)
            return _Name("torch", type(obj).__name__), (value,)
        if not isinstance(obj, Tensor):
            return NotImplemented
        hooks: OrderedDict[Any, Any] = OrderedDict()  # the format has a place for them
        if isinstance(obj, nn.Parameter):
            obj.numel()  # raises for a lazy layer that has not run
            args = obj.detach(), obj.requires_grad, hooks
            return _Name("torch._utils", "_rebuild_parameter"), args
        array = settle(obj) if is_dense(obj._array) else np.ascontiguousarray(obj._array)
        # Tensors over the very same memory, as tied weights are, share one storage.
        place = array.ctypes.data, array.size, array.dtype
        storage = self.storages.setdefault(
            place, _Storage(str(len(self.storages)), array.ravel("K"))
        )
        strides = tuple(step // array.itemsize for step in array.strides)
        fields = storage, 0, array.shape, strides, obj.requires_grad, hooks
        return _Name("torch._utils", "_rebuild_tensor_v2"), fields


def write_archive(obj: Any, stream: BinaryIO) -> None:
    pickler = _Pickler(description := io.BytesIO())
    pickler.dump(obj)
    entries: dict[str, Any] = {
        "data.pkl": description.getvalue(),
        "byteorder": sys.byteorder.encode(),
    }
    entries |= {
        f"data/{storage.key}": storage.array.view(np.uint8).data
        for storage in pickler.storages.values()
    }
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in (entries | {"version": b"3\n"}).items():
            archive.writestr(zipfile.ZipInfo(f"archive/{name}"), content)
