"""The other paths under which PyTorch offers the distributed classes."""

from .. import nn, utils
from ..distributed import DistributedDataParallel, DistributedSampler
from .hardware import namespace

vars(nn.parallel).update(DistributedDataParallel=DistributedDataParallel)
vars(utils.data).update(
    DistributedSampler=DistributedSampler,
    distributed=namespace("utils.data.distributed", DistributedSampler=DistributedSampler),
)
