"""`DataLoader`: examples in, batches out."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Generic

import numpy as np

from ..._creation import tensor
from ..._dtypes import float64
from ..._generator import Generator
from ..._tensor import Tensor
from ...functions.joining import stack
from .dataset import Dataset, Example, IterableDataset, fetch
from .sampler import BatchSampler, RandomSampler, SequentialSampler, draw_seed

__all__ = ["DataLoader", "Dataset", "default_collate", "get_worker_info"]


def default_collate(batch: Sequence[Any]) -> Any:
    """Stack a list of examples into tensors, keeping their tuples and dicts."""
    first = batch[0]
    if isinstance(first, Tensor):
        return stack(list(batch))
    if isinstance(first, str | bytes):
        return batch
    if isinstance(first, np.ndarray):
        return stack([tensor(array) for array in batch])
    if isinstance(first, np.generic | int | float):
        return tensor(batch, dtype=float64 if isinstance(first, float) else None)
    if isinstance(first, Mapping):
        return {key: default_collate([example[key] for example in batch]) for key in first}
    if isinstance(first, Sequence):
        if len(lengths := set(map(len, batch))) > 1:
            raise RuntimeError(
                "each element in a batch should be of equal size, but got lengths "
                f"{sorted(lengths)}: pad them in a collate_fn"
            )
        columns = [default_collate(column) for column in zip(*batch, strict=True)]
        return type(first)(*columns) if hasattr(first, "_fields") else columns
    raise TypeError(
        "a batch must contain tensors, arrays, numbers, dicts or lists, but found "
        f"{type(first).__name__}. For images, give the dataset transform=ToTensor()"
    )


def _default_convert(example: Any) -> Any:
    if isinstance(example, np.ndarray | np.number):
        return tensor(example)
    if isinstance(example, Mapping):
        return {key: _default_convert(value) for key, value in example.items()}
    return [*map(_default_convert, example)] if type(example) in (tuple, list) else example


def get_worker_info() -> None:
    """None, since loading always happens in the main process."""


class DataLoader(Generic[Example]):
    """Iterates over a dataset in batches.

    The options for workers and pinning are accepted and change nothing.
    """

    def __init__(
        self,
        dataset: Any,
        batch_size: int | None = 1,
        shuffle: bool | None = None,
        sampler: Iterable[Any] | None = None,
        batch_sampler: Iterable[Any] | None = None,
        num_workers: int = 0,
        collate_fn: Callable[[Any], Any] | None = None,
        pin_memory: bool = False,
        drop_last: bool = False,
        timeout: float = 0,
        worker_init_fn: Any = None,
        multiprocessing_context: Any = None,
        generator: Generator | None = None,
        *,
        prefetch_factor: int | None = None,
        persistent_workers: bool = False,
    ) -> None:
        streamed = isinstance(dataset, IterableDataset)
        if bool(shuffle) + (sampler is not None) + (batch_sampler is not None) + streamed > 1:
            raise ValueError(
                "shuffle, sampler, batch_sampler and an IterableDataset each set the order, so "
                "are mutually exclusive"
            )
        if batch_sampler is not None and (batch_size != 1 or drop_last):
            raise ValueError("batch_sampler is mutually exclusive with batch_size and drop_last")
        self.dataset, self.drop_last, self.generator = dataset, drop_last, generator
        self.num_workers, self.pin_memory = num_workers, pin_memory
        self.batch_size = batch_size if batch_sampler is None else None
        if sampler is None:
            if streamed:
                sampler = dataset
            elif shuffle:
                sampler = RandomSampler(dataset, generator=generator)
            else:
                sampler = SequentialSampler(dataset)
        if self.batch_size is not None:
            batch_sampler = BatchSampler(sampler, self.batch_size, drop_last)
        self.sampler, self.batch_sampler = sampler, batch_sampler
        self.collate_fn = collate_fn or (
            _default_convert if batch_sampler is None else default_collate
        )

    def __iter__(self) -> Iterator[Any]:
        order = iter(self.sampler if self.batch_sampler is None else self.batch_sampler)
        # PyTorch draws one for its workers, and the stream must keep in step.
        draw_seed(self.generator)
        return _Batches(self, order)

    def __len__(self) -> int:
        return len(self.sampler if self.batch_sampler is None else self.batch_sampler)  # type: ignore[arg-type]


class _Batches:
    def __init__(self, loader: DataLoader[Any], order: Iterator[Any]) -> None:
        self.loader, self.order = loader, order

    def __iter__(self) -> "_Batches":
        return self

    def __next__(self) -> Any:
        loader, item = self.loader, next(self.order)
        if not isinstance(loader.dataset, IterableDataset):
            if loader.batch_sampler is None:
                item = loader.dataset[item]
            else:
                item = fetch(loader.dataset, item)
        return loader.collate_fn(item)

    def __len__(self) -> int:
        return len(self.loader)
