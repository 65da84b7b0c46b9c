"""Lists and dicts whose contents a model can find."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self

from ..._tensor import Tensor
from ..parameter import Parameter
from .module import Module


class _List(Module):
    """Items named "0", "1", ... in one of a module's registries."""

    _registry = "_modules"

    @property
    def _items(self) -> dict[str, Any]:
        return self.__dict__[self._registry]

    def _put(self, name: str, item: Any) -> None:
        self._register(self._registry, name, item)

    def _renumber(self, items: list[Any]) -> None:
        self._items.clear()
        self.extend(items)

    def _sliced(self, named: list[tuple[str, Any]]) -> Any:
        return type(self)().extend(item for _, item in named)

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items.values())

    def __getitem__(self, index: int | slice) -> Any:
        named = list(self._items.items())
        if isinstance(index, slice):
            return self._sliced(named[index])
        return named[operator.index(index)][1]

    def __setitem__(self, index: int, item: Any) -> None:
        self._put(list(self._items)[index], item)

    def __delitem__(self, index: int | slice) -> None:
        items = list(self)
        del items[index]
        self._renumber(items)

    def append(self, item: Any) -> Self:
        self._put(str(len(self)), item)
        return self

    def extend(self, items: Iterable[Any]) -> Self:
        for item in list(items):
            self.append(item)
        return self

    __iadd__ = extend

    def __add__(self, other: Iterable[Any]) -> Any:
        return self._sliced([]).extend(self).extend(other)

    def insert(self, index: int, item: Any) -> Self:
        *items, item = self.append(item)
        items.insert(index, item)
        self._renumber(items)
        return self

    def pop(self, index: int = -1) -> Any:
        item = self[index]
        del self[index]
        return item


class Sequential(_List):
    """Layers that run one after another. They may be named by passing one OrderedDict."""

    def __init__(self, *layers: Any) -> None:
        super().__init__()
        if len(layers) == 1 and isinstance(layers[0], Mapping):
            for name, layer in layers[0].items():
                self.add_module(name, layer)
        elif len(layers) == 1 and isinstance(layers[0], list):
            raise TypeError(
                "Sequential takes layers, not a list of them: write Sequential(*layers)"
            )
        else:
            self.extend(layers)

    def _sliced(self, named: list[tuple[str, Any]]) -> Sequential:
        return Sequential(dict(named))

    def forward(self, input: Any) -> Any:
        for layer in self._modules.values():
            input = layer(input)
        return input


class ModuleList(_List):
    """A list of layers. In a plain list, `parameters()` would not find them."""

    def __init__(self, modules: Iterable[Module] | None = None) -> None:
        super().__init__()
        self.extend(modules or ())

    def _child_lines(self) -> list[str]:
        lines, start = [], 0
        for text, run in itertools.groupby(map(repr, self)):
            count = len(list(run))
            many = f"({start}-{start + count - 1}): {count} x"
            lines.append(f"({start}): {text}" if count == 1 else f"{many} {text}")
            start += count
        return lines


class ParameterList(_List):
    """A list of parameters."""

    _registry = "_parameters"

    def __init__(self, values: Iterable[Tensor] | None = None) -> None:
        super().__init__()
        self.extend(values or ())

    def _put(self, name: str, item: Any) -> None:
        super()._put(name, item if isinstance(item, Parameter) else Parameter(item))

    def extra_repr(self) -> str:
        return "\n".join(
            f"  ({i}): Parameter containing: [{p.dtype} of size {'x'.join(map(str, p.shape))}]"
            for i, p in enumerate(self)
        )


class ModuleDict(Module):
    """A dict of layers."""

    def __init__(self, modules: Any = None) -> None:
        super().__init__()
        self.update(modules or ())

    def update(self, modules: Any) -> None:
        for name, module in dict(modules).items():
            self[name] = module

    def __getitem__(self, name: str) -> Any:
        return self._modules[name]

    def __setitem__(self, name: str, module: Module) -> None:
        self.add_module(name, module)

    def __delitem__(self, name: str) -> None:
        del self._modules[name]

    def __len__(self) -> int:
        return len(self._modules)

    def __iter__(self) -> Iterator[str]:
        return iter(self._modules)

    def pop(self, name: str) -> Any:
        return self._modules.pop(name)

    def keys(self) -> Any:
        return self._modules.keys()

    def values(self) -> Any:
        return self._modules.values()

    def items(self) -> Any:
        return self._modules.items()
