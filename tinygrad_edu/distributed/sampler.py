"""Deal a dataset's examples out to the ranks."""

from collections.abc import Iterator, Sized
from itertools import cycle, islice

from .._generator import Generator
from ..random import randperm
from ..utils.data.sampler import Sampler
from .group import get_rank, get_world_size


class DistributedSampler(Sampler[int]):
    """This rank's share of one shuffle.

    Shares are equal: the first examples repeat, or with `drop_last` the last go.
    """

    def __init__(
        self,
        dataset: Sized,
        num_replicas: int | None = None,
        rank: int | None = None,
        shuffle: bool = True,
        seed: int = 0,
        drop_last: bool = False,
    ) -> None:
        self.num_replicas = get_world_size() if num_replicas is None else num_replicas
        self.rank = get_rank() if rank is None else rank
        if self.rank not in range(self.num_replicas):
            raise ValueError(f"there is no rank {self.rank} among {self.num_replicas}")
        self.dataset, self.shuffle, self.seed = dataset, shuffle, seed
        self.drop_last, self.epoch = drop_last, 0

    def set_epoch(self, epoch: int) -> None:
        """Call this before each epoch, or all will have the same order."""
        self.epoch = epoch

    def __iter__(self) -> Iterator[int]:
        size = len(self.dataset)
        if self.shuffle:
            order = randperm(
                size, generator=Generator().manual_seed(self.seed + self.epoch)
            ).tolist()
        else:
            order = range(size)
        return islice(cycle(order), self.rank, len(self) * self.num_replicas, self.num_replicas)

    def __len__(self) -> int:
        whole, rest = divmod(len(self.dataset), self.num_replicas)
        return whole + bool(rest and not self.drop_last)
