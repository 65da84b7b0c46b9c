"""The processes of a job, called ranks, and what they do together."""

import atexit
import enum
import importlib.util
import sys
import time
from typing import Any

import numpy as np

from .. import kernels
from .._errors import optional
from .._tensor import Tensor
from ..autograd import no_grad
from ..autograd.tracked import wrap
from ..kernels.threads import usable_cores

_mpi: Any = None  # mpi4py's MPI module, while there is a group


class ReduceOp(enum.Enum):
    """How `all_reduce` combines: SUM, AVG, PRODUCT, MIN or MAX."""

    SUM, AVG, PRODUCT, MIN, MAX = "SUM", "AVG", "PROD", "MIN", "MAX"


def is_available() -> bool:
    return importlib.util.find_spec("mpi4py") is not None


def is_initialized() -> bool:
    return _mpi is not None


def _world() -> Any:
    if _mpi is None:
        raise RuntimeError("there is no process group: call init_process_group() first")
    return _mpi.COMM_WORLD


def init_process_group(backend: str | None = None, *, world_size: int = -1, rank: int = -1) -> None:
    """Join the ranks that `mpiexec` started. Without it, the group is this one process."""
    global _mpi
    if backend not in (None, "mpi", "gloo"):
        raise ValueError(f"tinygrad_edu does not have the {backend!r} backend: it runs on MPI")
    if _mpi is not None:
        raise RuntimeError("the process group is already initialized")
    mpi = optional("mpi4py.MPI", "mpi")
    world = mpi.COMM_WORLD
    if world_size not in (-1, world.size) or rank not in (-1, world.rank):
        raise ValueError(
            f"this is rank {world.rank} of {world.size}: ranks come from `mpiexec -n N python "
            "script.py`"
        )
    _mpi = mpi
    # Ranks that may run on the same cores share them.
    place = mpi.Get_processor_name(), usable_cores()
    kernels.set_num_threads(
        max(1, min(kernels.get_num_threads(), len(place[1]) // world.allgather(place).count(place)))
    )
    if world.size > 1:
        report = sys.excepthook

        def abort(*exception: Any) -> None:
            """The other ranks would wait for this one for ever."""
            print(f"rank {world.rank} failed:", file=sys.stderr)
            report(*exception)
            sys.stdout.flush()
            sys.stderr.flush()
            time.sleep(0.2)  # mpiexec drops output that is still on its way
            world.Abort(1)

        sys.excepthook = abort
        atexit.register(destroy_process_group)


def destroy_process_group() -> None:
    """Leave the group. A rank that still waits for this one gets an error, and does not hang."""
    global _mpi
    if _mpi is not None:
        world, _mpi = _mpi.COMM_WORLD, None
        world.allgather(("exit", None))


def get_rank() -> int:
    return int(_world().rank)


def get_world_size() -> int:
    return int(_world().size)


def _meet(call: str, payload: Any = None) -> list[Any]:
    """Every rank's payload, once all have made the same call.

    MPI itself would hang, or mix up data.
    """
    calls, payloads = zip(*_world().allgather((call, payload)), strict=True)
    for rank, other in enumerate(calls):
        if other != call:
            raise RuntimeError(
                f"rank {get_rank()} is at {call}, but rank {rank} is at {other}: all ranks must "
                "make the same calls"
            )
    return list(payloads)


def barrier() -> None:
    """Wait for all the ranks."""
    _meet("barrier")


def all_gather_object(object_list: list[Any], obj: Any) -> None:
    """Fill `object_list` with each rank's `obj`."""
    object_list[:] = _meet("all_gather_object", obj)


@no_grad
def _exchange(call: str, tensor: Tensor, send: Any) -> None:
    _meet(f"{call} of {tensor.dtype} {tuple(tensor.shape)}")
    array = np.asarray(tensor._array, order="C")
    send(array.reshape(-1))
    tensor.copy_(wrap(array)) if array is not tensor._array else None
    tensor._memory.version += 1


def all_reduce(tensor: Tensor, op: ReduceOp = ReduceOp.SUM) -> None:
    """Replace `tensor`, on every rank, by the sum (or another `op`) over the ranks."""
    world, averaging = _world(), op is ReduceOp.AVG
    _exchange(
        f"all_reduce {op.name}",
        tensor,
        lambda array: world.Allreduce(
            _mpi.IN_PLACE, array, getattr(_mpi, "SUM" if averaging else op.value)
        ),
    )
    if averaging:
        tensor.detach().div_(world.size)


def broadcast(tensor: Tensor, src: int) -> None:
    """Replace `tensor`, on every rank, by rank `src`'s."""
    if src not in range(get_world_size()):
        raise ValueError(f"there is no rank {src} among {get_world_size()}")
    _exchange(f"broadcast from {src}", tensor, lambda array: _world().Bcast(array, src))
