"""Copy a state dict into a model: all of it or, if anything does not fit, none."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..._tensor import Tensor
from ...autograd import no_grad
from ..parameter import UninitializedParameter


class IncompatibleKeys(NamedTuple):
    """What `load_state_dict` could not match."""

    missing_keys: list[str]
    unexpected_keys: list[str]

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={keys}" for name, keys in self._asdict().items())
        return f"_IncompatibleKeys({fields})" if any(self) else "<All keys matched successfully>"


def _fault(name: str, tensor: Tensor, saved: Any) -> str | None:
    if not isinstance(saved, Tensor) or isinstance(saved, UninitializedParameter):
        return f"{name} must be a tensor, but is {type(saved).__name__}"
    if not isinstance(tensor, UninitializedParameter) and saved.shape != tensor.shape:
        return (
            f"size mismatch for {name}: it was saved with shape {tuple(saved.shape)}, but the "
            f"model's is {tuple(tensor.shape)}"
        )
    return None if tensor._is_writable() else f"{name} is read-only or expanded in the model"


@no_grad
def load_into(own: Mapping[str, Tensor], saved: Any, strict: bool, model: str) -> IncompatibleKeys:
    if not isinstance(saved, Mapping):
        raise TypeError(
            f"load_state_dict expects a dict, but got {type(saved).__name__}: for a file, pass "
            "torch.load(path)"
        )
    # Files from before batch norm counted its batches are still whole.
    missing = [name for name in own if name not in saved and "num_batches_tracked" not in name]
    keys = IncompatibleKeys(missing, [name for name in saved if name not in own])
    faults = [
        f"{kind} key(s) in state_dict: {', '.join(map(repr, names))}"
        for kind, names in zip(("Missing", "Unexpected"), keys, strict=True)
        if names and strict
    ]
    shared = [name for name in own if name in saved]
    faults += filter(None, (_fault(name, own[name], saved[name]) for name in shared))
    if faults:
        raise RuntimeError("\n\t".join([f"Error(s) in loading state_dict for {model}:", *faults]))
    for name in shared:
        if isinstance(tensor := own[name], UninitializedParameter):
            tensor.materialize(saved[name].shape)
        tensor.copy_(saved[name])
    return keys
