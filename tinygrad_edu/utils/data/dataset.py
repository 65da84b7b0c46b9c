"""Datasets: anything with a length and an example at each index."""

from __future__ import annotations

import bisect
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Generic, TypeVar

import numpy as np

from ..._generator import Generator
from ..._tensor import Tensor
from ...autograd.tracked import wrap
from ...random import randperm

Example = TypeVar("Example", covariant=True)


class Dataset(Generic[Example]):
    """Subclass this with `__getitem__` and `__len__`."""

    def __getitem__(self, index: Any) -> Example:
        raise NotImplementedError(f"{type(self).__name__} must define __getitem__")

    def __add__(self, other: Dataset[Any]) -> ConcatDataset:
        return ConcatDataset([self, other])


class IterableDataset(Dataset[Example]):
    """Subclass this with `__iter__`, for examples that come as a stream."""

    def __iter__(self) -> Iterator[Example]:
        raise NotImplementedError(f"{type(self).__name__} must define __iter__")


def fetch(dataset: Any, indices: Sequence[Any]) -> list[Any]:
    """The examples at `indices`: all at once through `__getitems__`, unless a subclass has since
    replaced the `__getitem__` that it stands for."""
    owner = next(
        (
            kind
            for kind in type(dataset).__mro__
            if {"__getitem__", "__getitems__"} & vars(kind).keys()
        ),
        object,
    )
    if vars(owner).get("__getitems__"):
        return dataset.__getitems__(indices)
    return [dataset[index] for index in indices]


class TensorDataset(Dataset[tuple[Tensor, ...]]):
    """Example i is row i of each tensor."""

    def __init__(self, *tensors: Tensor) -> None:
        if not all(isinstance(x, Tensor) for x in tensors):
            raise TypeError("TensorDataset takes tensors: wrap arrays in torch.from_numpy(...)")
        if len(set(map(len, tensors))) != 1:
            raise ValueError(
                f"Size mismatch between tensors: they have {[*map(len, tensors)]} rows"
            )
        self.tensors = tensors

    def __getitem__(self, index: Any) -> tuple[Tensor, ...]:
        return tuple(x[index] for x in self.tensors)

    def __getitems__(self, indices: Sequence[Any]) -> list[tuple[Tensor, ...]]:
        if any(x.requires_grad for x in self.tensors) or not all(
            type(index) is int for index in indices
        ):
            return [self[index] for index in indices]
        return list(
            zip(*(rows(x._array[np.array(indices, np.int64)]) for x in self.tensors), strict=True)
        )

    def __len__(self) -> int:
        return len(self.tensors[0])


def rows(batch: Any) -> list[Tensor]:
    """A tensor for each row of a fresh array."""
    return [wrap(batch[i, ...]) for i in range(len(batch))]


class Subset(Dataset[Any]):
    """The examples of `dataset` at `indices`."""

    def __init__(self, dataset: Any, indices: Sequence[int]) -> None:
        self.dataset, self.indices = dataset, indices

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, list):
            return self.dataset[[self.indices[i] for i in index]]
        return self.dataset[self.indices[index]]

    def __getitems__(self, indices: Sequence[Any]) -> list[Any]:
        return fetch(self.dataset, [self.indices[index] for index in indices])

    def __len__(self) -> int:
        return len(self.indices)


class ConcatDataset(Dataset[Any]):
    """Several datasets, end to end."""

    def __init__(self, datasets: Iterable[Any]) -> None:
        self.datasets = list(datasets)
        self.cumulative_sizes = list(itertools.accumulate(map(len, self.datasets)))

    def __getitem__(self, index: int) -> Any:
        index = range(len(self))[index]
        which = bisect.bisect_right(self.cumulative_sizes, index)
        return self.datasets[which][index - [0, *self.cumulative_sizes][which]]

    def __len__(self) -> int:
        return self.cumulative_sizes[-1]


def random_split(
    dataset: Any, lengths: Sequence[float], generator: Generator | None = None
) -> list[Subset]:
    """Random subsets with these lengths, or these fractions of the whole, that share no example."""
    total, sizes = len(dataset), [int(length) for length in lengths]
    if math.isclose(sum(lengths), 1) and sum(lengths) <= 1:
        sizes = [math.floor(total * fraction) for fraction in lengths]
        for i in range(total - sum(sizes)):
            sizes[i % len(sizes)] += 1
    if sum(sizes) != total or min(sizes) < 0:
        raise ValueError(
            f"lengths {list(lengths)} must add up to the dataset's {total}, or as fractions to 1"
        )
    order = randperm(total, generator=generator).tolist()
    return [
        Subset(dataset, order[start:stop])
        for start, stop in itertools.pairwise([0, *itertools.accumulate(sizes)])
    ]
