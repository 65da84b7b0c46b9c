"""What `fit` does differently under MPI. In a single process, each of these changes nothing."""

from collections.abc import Iterable, Iterator
from typing import Any

from .. import distributed, nn
from ..distributed.parallel import average_gradients, copy_from_first_rank
from ..utils.data import IterableDataset
from ..utils.data.dataset import fetch
from ..utils.data.sampler import draw_seed


def count() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def index() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def gather(mine: Any) -> list[Any]:
    """Every rank's value."""
    everyone = [mine]
    if count() > 1:
        distributed.all_gather_object(everyone, mine)
    return everyone


def start_alike(model: nn.Module) -> None:
    if count() > 1:
        copy_from_first_rank(model.state_dict().values())


def share_buffers(model: nn.Module) -> None:
    """Batch norm's running statistics differ between ranks, and rank 0's are the ones kept."""
    if count() > 1:
        copy_from_first_rank(model.buffers())


def join_gradients(model: nn.Module, examples: int | None) -> None:
    """The gradient of the joined batch, from a mean over so many `examples`, or else a sum."""
    if count() > 1:
        average_gradients(model, 1 if examples is None else examples)
        for _, p in model.named_parameters():
            if examples is None and p.grad is not None:
                p.grad *= count()


def my_batches(loader: Any, epoch: int = 0) -> Iterable[Any]:
    """This rank's share of each batch, or None where a short batch has nothing left for it."""
    if hasattr(loader.sampler, "set_epoch"):
        # A DistributedSampler has dealt the examples out already.
        loader.sampler.set_epoch(epoch)
        return loader
    return loader if count() == 1 else _shares(loader)


def _shares(loader: Any) -> Iterator[Any]:
    if loader.batch_sampler is None or isinstance(loader.dataset, IterableDataset):
        raise ValueError(
            "under MPI, fit needs a dataset with indices and a loader that makes the batches"
        )
    # As iterating the loader would, so that the shuffle is a single process's.
    draw_seed(loader.generator)
    for indices in gather(list(loader.batch_sampler))[0]:
        mine = indices[index() :: count()]
        yield loader.collate_fn(fetch(loader.dataset, mine)) if mine else None
