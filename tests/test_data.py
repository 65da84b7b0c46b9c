"""Datasets, samplers and loaders give PyTorch's batches, and use up the same random numbers."""

from collections import namedtuple
from itertools import islice

import numpy as np
import pytest
from oracle import agree, assert_same, ours

Pair = namedtuple("Pair", "left right")


def numbers(m, count=23):
    return m.utils.data.TensorDataset(m.arange(count * 2.0).view(count, 2), m.arange(count))


LOADERS = """
DataLoader(data, 5)
DataLoader(data, 5, shuffle=True, drop_last=True, pin_memory=True)
DataLoader(data, 4, shuffle=True, generator=own)
DataLoader(data, None, shuffle=True)
DataLoader(data, 4, sampler=RandomSampler(data, True, 70))
DataLoader(data, 4, sampler=RandomSampler(data, num_samples=50, generator=own))
DataLoader(data, 4, sampler=SubsetRandomSampler([3, 1, 4, 15, 9]))
DataLoader(data, 4, sampler=WeightedRandomSampler(range(23), 30))
DataLoader(data, 4, sampler=WeightedRandomSampler(range(23), 9, replacement=False))
DataLoader(data, 4, sampler=DistributedSampler(data, 3, 2, seed=5))
DataLoader(data, 4, sampler=DistributedSampler(data, 3, 1, shuffle=False, drop_last=True))
DataLoader(data, batch_sampler=BatchSampler(SequentialSampler(data), 10, False), collate_fn=len)
DataLoader(random_split(data, [0.3, 0.3, 0.4])[1], 3, True)
DataLoader(random_split(data, [20, 3], own)[1] + Subset(data, m.tensor([1, 2])), 3)
DataLoader([{"a": (i, i / 2, str(i)), "b": Pair(np.ones(2, "f") * i, np.int32(i)), "c": i > 1} for i in range(5)], 2)
""".strip().splitlines()


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("source", LOADERS)
def test_loader(source):
    def program(m):
        names = {
            "m": m,
            "np": np,
            "Pair": Pair,
            "data": numbers(m),
            "own": m.Generator().manual_seed(4),
        }
        loader = eval(source, vars(m.utils.data) | names)
        return (
            len(loader),
            next(iter(loader)),
            list(loader),
            list(loader),
            m.rand(1),
            m.rand(1, generator=names["own"]),
        )

    agree(program)


def test_streams_and_huge_samplers_are_lazy():
    def program(m):
        class Squares(m.utils.data.IterableDataset):
            def __iter__(self):
                return (i * i for i in range(10**10))

        endless = m.utils.data.DataLoader(
            numbers(m), 3, sampler=m.utils.data.RandomSampler(numbers(m), True, 10**10)
        )
        return (
            len(endless),
            list(islice(endless, 20)),
            list(islice(m.utils.data.DataLoader(Squares(), 2), 3)),
        )

    agree(program)


def test_workers_change_no_result():
    class Noisy(ours.utils.data.TensorDataset):
        def __getitem__(self, index):
            return super().__getitem__(index)[0] + ours.rand(1)

    runs = []
    for workers in (0, 3):
        ours.manual_seed(0)
        subset = ours.utils.data.Subset(Noisy(ours.zeros(9)), range(8))
        runs.append(
            ours.cat(list(ours.utils.data.DataLoader(subset, 2, True, num_workers=workers))).numpy()
        )
    assert_same(*runs)
    assert runs[0].all(), "a subclass's __getitem__ was bypassed"
