"""Notice the usual mistakes with losses and modules, and say where in a model an error arose."""

from collections.abc import Iterator
from typing import Any

from .. import ops
from .._mistakes import point_out
from .._tensor import Tensor
from .parameter import Parameter

_REARRANGING = (ops.Reshape, ops.Permute, ops.Slice, ops.Clone)
_OUR_OWN = ("_parameters", "_modules", "_buffers", "_forward_hooks", "_forward_pre_hooks")


def check_not_squashed(x: Tensor, loss: str, suspects: tuple[Any, ...], mend: str) -> None:
    """Warn if x comes straight out of one of the `suspects`."""
    node = x._node
    while node is not None and node.recipe.op in _REARRANGING:
        node = node.edges[0]
    if node is not None and node.recipe.op in suspects:
        name = node.recipe.op.title
        point_out(f"{loss} got the output of a {name}. {mend.format(name)}")


def _held(value: Any, depth: int = 2) -> Iterator[Any]:
    """The modules and parameters in plain lists, tuples and dicts.

    Long ones are data, not layers.
    """
    if isinstance(value, list | tuple | dict) and depth and len(value) <= 1000:
        for item in value.values() if isinstance(value, dict) else value:
            if isinstance(item, Parameter) or hasattr(type(item), "named_parameters"):
                yield item
            elif isinstance(item, list | tuple | dict):
                yield from _held(item, depth - 1)


def check_layers_are_registered(model: Any, found: list[Parameter]) -> None:
    """Warn of parameters that the model holds only in plain containers."""
    known = set(found)
    for module in model.modules():
        for name, value in vars(module).items():
            for item in () if name in _OUR_OWN else _held(value):
                if any(p.requires_grad and p not in known for p in _parameters_of(item)):
                    return point_out(
                        f"{type(module).__name__}.{name} is a plain {type(value).__name__}, so "
                        "parameters() misses what is in it, and no optimizer will train that. "
                        f"Use nn.{_container_for(item, value)}(...)"
                    )


def _parameters_of(item: Any) -> list[Parameter]:
    return [item] if isinstance(item, Parameter) else [p for _, p in item.named_parameters()]


def _container_for(item: Any, holder: Any) -> str:
    if isinstance(item, Parameter):
        return "ParameterList"
    return "ModuleDict" if isinstance(holder, dict) else "ModuleList"


def name_the_layer(error: Exception, module: Any) -> None:
    """Each module that an error passes through calls this, and the outermost has the last word."""
    if "layer" not in vars(error):
        built_in = type(module).__module__.startswith("tinygrad_edu.nn.") and not module._modules
        ours = built_in or "cause" in vars(error)
        vars(error)["layer"] = (module, str(error)) if ours else None
    if vars(error)["layer"]:
        layer, message = vars(error)["layer"]
        path = next((path for path, each in module.named_modules() if each is layer), None)
        if path:
            described = type(layer).__name__ if layer._modules else repr(layer)
            error.args = (f"in layer {path!r} of {type(module).__name__}, {described}: {message}",)
