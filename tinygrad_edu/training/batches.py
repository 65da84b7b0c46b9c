"""Turn whatever `fit` is given into batches that the model and the loss can take."""

from collections.abc import Iterator, Sized
from typing import Any

import numpy as np

from .. import _dtypes, nn
from .._creation import tensor
from .._tensor import Tensor
from ..nn import functional as F
from ..utils.data import DataLoader, IterableDataset, TensorDataset
from ..utils.data.dataset import Dataset


def _tensor(data: Any) -> Tensor:
    return data.detach() if isinstance(data, Tensor) else tensor(data)


def to_loader(data: Any, batch_size: int, shuffle: bool, labelled: bool = True) -> Any:
    """A loader for an (inputs, targets) pair, a dataset or a list of examples.

    A loader stays as it is.
    """
    if isinstance(data, Iterator):
        raise TypeError(
            "the data would run out after one pass: give a list, a dataset or a DataLoader, not "
            "an iterator"
        )
    if isinstance(data, DataLoader):
        return data
    if isinstance(data, list) and data and all(isinstance(item, tuple) for item in data):
        if labelled:
            data = TensorDataset(*map(_tensor, zip(*data, strict=True)))
        elif not np.isscalar(data[0][0]):  # (input, target) pairs, and not rows of numbers
            data = [example[0] for example in data]
    if not isinstance(data, Dataset) and (
        isinstance(data, tuple | list) or hasattr(data, "__array__")
    ):
        if labelled and not (isinstance(data, tuple | list) and len(data) == 2):
            raise TypeError(
                "the data must be a pair (inputs, targets), a list of (input, target) tuples, a "
                "dataset or a DataLoader"
            )
        data = TensorDataset(*map(_tensor, data if labelled else [data]))
    if isinstance(data, Sized) and not len(data):
        raise ValueError("the data is empty")
    return DataLoader(data, batch_size, shuffle and not isinstance(data, IterableDataset))


def as_input(x: Tensor, model: nn.Module) -> Tensor:
    """Numbers in the model's dtype, with a list of them as a column.

    An embedding's indices stay.
    """
    if not isinstance(x, Tensor) or (
        not x.is_floating_point()
        and any(isinstance(part, nn.Embedding) for part in model.modules())
    ):
        return x
    dtype = next((p.dtype for _, p in model.named_parameters()), _dtypes.get_default_dtype())
    return (x.unsqueeze(1) if x.ndim == 1 else x).to(dtype)


def as_target(y: Tensor, prediction: Tensor) -> Tensor:
    """A target for each output takes the prediction's dtype and shape; others are classes."""
    if not isinstance(prediction, Tensor):
        return y
    if y.squeeze().shape == prediction.squeeze().shape:
        return y.to(prediction.dtype).reshape(prediction.shape)
    if prediction.ndim == 2 and y.shape == (len(prediction), 1) and not y.is_floating_point():
        y = y.squeeze(1)
    return y if y.is_floating_point() else y.long()


def count_correct(prediction: Tensor, y: Tensor, loss: Any) -> float | None:
    """The share of right answers, if the loss is one for classes."""
    if isinstance(loss, nn.BCELoss | nn.BCEWithLogitsLoss) or loss in (
        F.binary_cross_entropy,
        F.binary_cross_entropy_with_logits,
    ):
        middle = 0.5 if isinstance(loss, nn.BCELoss) or loss is F.binary_cross_entropy else 0
        return float(((prediction._array > middle) == (y._array > 0.5)).mean())
    if not isinstance(prediction, Tensor) or prediction.ndim < 2:
        return None
    if y.is_floating_point():
        if not (isinstance(loss, nn.CrossEntropyLoss) or loss is F.cross_entropy):
            return None
        y = y.argmax(1)
    if y.shape != prediction.shape[:1] + prediction.shape[2:]:
        return None
    counted = y._array != getattr(loss, "ignore_index", -100)
    return float((prediction._array.argmax(1) == y._array)[counted].sum() / max(counted.sum(), 1))
