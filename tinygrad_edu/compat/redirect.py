"""Make `import torch` and `import torchvision` give tinygrad_edu."""

import importlib
import importlib.abc
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_TARGETS = {"torch": "tinygrad_edu", "torchvision": "tinygrad_edu.vision"}


class _Redirect(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        package, dot, rest = name.partition(".")
        if package not in _TARGETS:
            return None
        ours = _TARGETS[package] + dot + rest
        try:
            module = importlib.import_module(ours)
        except ModuleNotFoundError as error:
            if not f"{ours}.".startswith(f"{error.name}."):
                raise
            # Not None, which would let an installed PyTorch supply the module.
            raise ModuleNotFoundError(f"tinygrad_edu does not have {name}", name=ours) from None
        return ModuleSpec(name, self, loader_state=module)

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ is not None
        sys.modules[module.__name__] = module.__spec__.loader_state


def redirect_imports() -> None:
    """From now on, in every file of this process."""
    if loaded := [
        name for name in _TARGETS if name in sys.modules and sys.modules[name].__name__ == name
    ]:
        raise RuntimeError(f"{loaded[0]} is already imported, so it is too late to redirect it")
    if not any(isinstance(finder, _Redirect) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Redirect())
