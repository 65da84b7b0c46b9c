"""Data-parallel training on MPI: `mpiexec -n 2 python script.py`. It needs the `mpi` extra."""

from .._errors import missing
from .group import (
    ReduceOp,
    all_gather_object,
    all_reduce,
    barrier,
    broadcast,
    destroy_process_group,
    get_rank,
    get_world_size,
    init_process_group,
    is_available,
    is_initialized,
)
from .parallel import DistributedDataParallel
from .sampler import DistributedSampler

__getattr__ = missing("torch.distributed")


__all__ = [
    "DistributedDataParallel", "DistributedSampler", "ReduceOp", "all_gather_object", "all_reduce",
    "barrier", "broadcast", "destroy_process_group", "get_rank", "get_world_size",
    "init_process_group", "is_available", "is_initialized",
]  # fmt: skip
