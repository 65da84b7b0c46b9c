"""Other paths, and older names, under which PyTorch offers what we have."""

from .. import nn, utils
from ..distributed import DistributedDataParallel, DistributedSampler
from ..nn.modules.norm import _BatchNorm
from .hardware import namespace

vars(nn.parallel).update(DistributedDataParallel=DistributedDataParallel)
vars(utils.data).update(
    DistributedSampler=DistributedSampler,
    distributed=namespace("utils.data.distributed", DistributedSampler=DistributedSampler),
)
vars(nn.modules).update(
    {name: layer for name, layer in vars(nn).items() if isinstance(layer, type)},
    batchnorm=namespace("nn.modules.batchnorm", _BatchNorm=_BatchNorm),
    __getattr__=nn.__getattr__,
)
vars(nn.functional).update(upsample=nn.functional.interpolate)
for _name in nn.init.__all__:
    vars(nn.init).setdefault(_name.removesuffix("_"), vars(nn.init)[_name])
