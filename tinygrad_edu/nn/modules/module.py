"""`Module`: a layer, or a tree of layers, that knows its parameters."""

from __future__ import annotations

import textwrap
from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Self

from ... import _dtypes
from ..._device import memory_format
from ..._errors import BAD_INPUT
from ..._tensor import Tensor
from ...autograd.gradients import RemovableHandle
from ..mistakes import check_layers_are_registered, name_the_layer
from ..parameter import Parameter, UninitializedParameter
from .hooks import BackwardHooks
from .loading import IncompatibleKeys, load_into

_REGISTRIES = ("_parameters", "_buffers", "_modules")
_ABSENT = ("half", "bfloat16", "share_memory", "get_parameter", "get_buffer", "to_empty")


class Registered:
    """Declares a parameter on a class, which makes reading it several times as quick."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, module: Any, owner: type) -> Any:
        try:
            return module._parameters[self.name]
        except KeyError:
            raise AttributeError(self.name) from None


class Module:
    """Subclass this, assign layers as attributes in `__init__`, and write `forward`."""

    training: bool
    _parameters: dict[str, Parameter | None]
    _buffers: dict[str, Tensor | None]  # saved with the parameters, but not learnt
    _modules: dict[str, Any]
    _transient: set[str]  # the buffers that are not saved
    _forward_pre_hooks: dict[object, Callable[..., Any]]
    _forward_hooks: dict[object, Callable[..., Any]]
    _backward_hooks: dict[object, Callable[..., Any]] | None = None

    def __init__(self) -> None:
        tables: dict[str, Any] = {
            name: {} for name in (*_REGISTRIES, "_forward_pre_hooks", "_forward_hooks")
        }
        self.__dict__.update(tables, training=True, _transient=set())

    # Running

    def _unwritten(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError(
            f'Module [{type(self).__name__}] is missing the required "forward" function: check its '
            "spelling and indentation"
        )

    forward: Callable[..., Any] = _unwritten

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self._forward_pre_hooks:
            for hook in list(self._forward_pre_hooks.values()):
                if (changed := hook(self, args)) is not None:
                    args = changed if isinstance(changed, tuple) else (changed,)
        if taps := self._backward_hooks and BackwardHooks(self, args):
            args = taps.inputs(args)
        try:
            output = self.forward(*args, **kwargs)
        except BAD_INPUT as error:
            name_the_layer(error, self)
            raise
        if self._forward_hooks:
            for hook in list(self._forward_hooks.values()):
                if (changed := hook(self, args, output)) is not None:
                    output = changed
        return taps.output(output) if taps else output

    def register_forward_pre_hook(self, hook: Callable[..., Any]) -> RemovableHandle:
        """Call hook(module, inputs) before each forward. What it returns replaces the inputs."""
        return RemovableHandle(self._forward_pre_hooks, hook)

    def register_forward_hook(self, hook: Callable[..., Any]) -> RemovableHandle:
        """Call hook(module, inputs, output) after each forward.

        What it returns replaces the output.
        """
        return RemovableHandle(self._forward_hooks, hook)

    def register_full_backward_hook(self, hook: Callable[..., Any]) -> RemovableHandle:
        """Call hook(module, grad_input, grad_output) in backward. It may return a grad_input."""
        self._backward_hooks = hooks = {} if self._backward_hooks is None else self._backward_hooks
        return RemovableHandle(hooks, hook)

    def train(self, mode: bool = True) -> Self:
        """Tell dropout and batch norm, here and below, whether this is training."""
        if not isinstance(mode, bool):
            raise ValueError(
                f"train() takes True or False, not {type(mode).__name__}: it sets a mode, and "
                "runs no training"
            )
        self.training = mode
        for child in self.children():
            child.train(mode)
        return self

    def eval(self) -> Self:
        return self.train(False)

    # Attributes

    def __getattr__(self, name: str) -> Any:
        own = self.__dict__
        for registry in _REGISTRIES:
            if name in own.get(registry, ()):
                return own[registry][name]
        if name.startswith("register_") or name in _ABSENT:
            raise AttributeError(f"tinygrad_edu does not have Module.{name}")
        hint = ": call super().__init__() first in __init__" * ("_modules" not in own)
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}{hint}")

    def __setattr__(self, name: str, value: Any) -> None:
        registry = None
        if isinstance(value, Parameter | Module):
            registry = "_parameters" if isinstance(value, Parameter) else "_modules"
        current = next((each for each in _REGISTRIES if name in self.__dict__.get(each, ())), None)
        if registry and registry != current and current != "_parameters":
            if current or name in self.__dict__:
                delattr(self, name)
            self._register(registry, name, value)
        elif current:
            self._register(current, name, value)
        else:
            object.__setattr__(self, name, value)

    def __delattr__(self, name: str) -> None:
        for registry in _REGISTRIES:
            if name in self.__dict__.get(registry, ()):
                del self.__dict__[registry][name]
                self._transient.discard(name)
                return
        object.__delattr__(self, name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._parameters, *self._buffers, *self._modules]

    def _register(self, registry: str, name: str, value: Any) -> None:
        if registry not in self.__dict__:
            raise AttributeError(
                f"cannot assign {name!r} before Module.__init__(): call super().__init__() first"
            )
        kind = {"_parameters": Parameter, "_buffers": Tensor, "_modules": Module}[registry]
        if not (value is None or isinstance(value, kind)):
            raise TypeError(
                f"cannot assign {type(value).__name__} as {name!r}: expected {kind.__name__} or "
                "None"
            )
        if name not in self.__dict__[registry] and (not name or "." in name or hasattr(self, name)):
            raise KeyError(
                f"{name!r} cannot name a {kind.__name__}: it is empty, has a dot, or is already "
                "an attribute"
            )
        self.__dict__[registry][name] = value

    def register_parameter(self, name: str, param: Parameter | None) -> None:
        self._register("_parameters", name, param)

    def register_buffer(self, name: str, tensor: Tensor | None, persistent: bool = True) -> None:
        """Keep a tensor that is saved with the model but not learnt, such as a running mean."""
        self._register("_buffers", name, tensor)
        self._transient.discard(name) if persistent else self._transient.add(name)

    def add_module(self, name: str, module: Module | None) -> None:
        self._register("_modules", name, module)

    register_module = add_module

    # Walking the tree

    def named_children(self) -> Iterator[tuple[str, Module]]:
        return _first_of_each(
            (name, child) for name, child in self._modules.items() if child is not None
        )

    def named_modules(
        self, *, prefix: str = "", remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Module]]:
        """This module and all below it, each with its dotted path."""
        seen, stack = set(), [(prefix, self)]
        while stack:
            path, module = stack.pop()
            if module is not None and not (remove_duplicate and id(module) in seen):
                seen.add(id(module))
                yield path, module
                stack += [
                    (_joined(path, name), child)
                    for name, child in reversed(module._modules.items())
                ]

    def _named(
        self, registry: str, prefix: str, recurse: bool, remove_duplicate: bool
    ) -> Iterator[tuple[str, Any]]:
        modules = self.named_modules(prefix=prefix, remove_duplicate=remove_duplicate)
        named = (
            (_joined(path, name), tensor)
            for path, module in (modules if recurse else [(prefix, self)])
            for name, tensor in module.__dict__[registry].items()
            if tensor is not None
        )
        return _first_of_each(named) if remove_duplicate else named

    def named_parameters(
        self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Parameter]]:
        return self._named("_parameters", prefix, recurse, remove_duplicate)

    def named_buffers(
        self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Tensor]]:
        return self._named("_buffers", prefix, recurse, remove_duplicate)

    def parameters(self, recurse: bool = True) -> Iterator[Parameter]:
        """Everything that is learnt, each once: what an optimizer takes."""
        found = [parameter for _, parameter in self.named_parameters(recurse=recurse)]
        if recurse and self.__dict__.get("_inspected") != len(found):
            # Once, and again if the model has grown.
            self.__dict__["_inspected"] = len(found)
            check_layers_are_registered(self, found)
        yield from found

    def buffers(self, recurse: bool = True) -> Iterator[Tensor]:
        return (buffer for _, buffer in self.named_buffers(recurse=recurse))

    def children(self) -> Iterator[Module]:
        return (child for _, child in self.named_children())

    def modules(self) -> Iterator[Module]:
        return (module for _, module in self.named_modules())

    def get_submodule(self, target: str) -> Module:
        """The module at a dotted path."""
        found = dict(self.named_modules(remove_duplicate=False)).get(target)
        if found is None:
            raise AttributeError(f"{type(self).__name__} has no submodule {target!r}")
        return found

    def apply(self, fn: Callable[[Module], Any]) -> Self:
        """Call fn on every module, children first."""
        for child in self.children():
            child.apply(fn)
        fn(self)
        return self

    def requires_grad_(self, requires_grad: bool = True) -> Self:
        for parameter in self.parameters():
            parameter.requires_grad_(requires_grad)
        return self

    def zero_grad(self, set_to_none: bool = True) -> None:
        for parameter in self.parameters():
            parameter._forget_grad(set_to_none)

    # Dtypes and devices

    def to(self, *args: Any, memory_format: memory_format | None = None, **kwargs: Any) -> Self:
        """Convert the floating-point parameters and buffers in place, as `Tensor.to` would.

        `memory_format` changes nothing: the kernels already work channels-last.
        """
        if not Tensor().to(*args, **kwargs).is_floating_point():
            raise TypeError("a module can be converted only to a floating-point dtype")
        for tensor in (*self.parameters(), *self.buffers()):
            if tensor.is_floating_point():
                tensor.data = tensor.data.to(*args, **kwargs)
                if tensor._grad is not None:
                    tensor._grad = tensor._grad.to(tensor.dtype)
        return self

    def type(self, dst_type: Any) -> Self:
        return self.to(Tensor().type(dst_type).dtype)

    def float(self) -> Self:
        return self.to(_dtypes.float32)

    def double(self) -> Self:
        return self.to(_dtypes.float64)

    def cpu(self) -> Self:
        return self

    def cuda(self, device: Any = None) -> Self:
        return self.to("cuda")

    # Saving and loading

    def state_dict(self, *, prefix: str = "", keep_vars: bool = False) -> OrderedDict[str, Tensor]:
        """The parameters and buffers by name.

        They share the model's memory: deepcopy it for a snapshot.
        """
        state: OrderedDict[str, Tensor] = OrderedDict()
        for path, module in self.named_modules(remove_duplicate=False):
            for name, tensor in (module._parameters | module._buffers).items():
                if tensor is not None and name not in module._transient:
                    as_it_is = keep_vars or isinstance(tensor, UninitializedParameter)
                    state[prefix + _joined(path, name)] = tensor if as_it_is else tensor.detach()
        return state

    def load_state_dict(
        self, state_dict: Mapping[str, Tensor], strict: bool = True
    ) -> IncompatibleKeys:
        """Copy in what `state_dict` returned. If anything does not fit, nothing is changed."""
        return load_into(self.state_dict(keep_vars=True), state_dict, strict, type(self).__name__)

    # Printing

    def extra_repr(self) -> str:
        """The options to show between the brackets."""
        return ""

    def _child_lines(self) -> list[str]:
        return [f"({name}): {child!r}" for name, child in self._modules.items()]

    def __repr__(self) -> str:
        options, children = self.extra_repr().splitlines(), self._child_lines()
        if len(options) <= 1 and not children:
            return f"{type(self).__name__}({''.join(options)})"
        body = textwrap.indent("\n".join(options + children), "  ")
        return f"{type(self).__name__}(\n{body}\n)"


def _joined(path: str, name: str) -> str:
    return f"{path}.{name}" if path else name


def _first_of_each(named: Iterator[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    seen = set()
    for name, item in named:
        if id(item) not in seen:
            seen.add(id(item))
            yield name, item


def options(module: Module, *always: str, **unless: Any) -> str:
    """For `extra_repr`: the named attributes, and those that differ from the given defaults."""
    values = {name: getattr(module, name) for name in (*always, *unless)}
    if "bias" in values and "bias" in module._parameters:  # shown as whether there is one
        values["bias"] = module.bias is not None
    return listed(
        *(
            f"{name}={value}"
            for name, value in values.items()
            if name in always or value != unless[name]
        )
    )


def listed(*parts: Any) -> str:
    return ", ".join(filter(None, map(str, parts)))
