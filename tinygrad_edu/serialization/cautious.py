"""Read a pickle without running what it names."""

import pickle
from typing import Any


# The Python one, whose memo cannot be made to allocate gigabytes.
class CautiousUnpickler(pickle._Unpickler):
    """Builds plain data.

    A subclass says what else may be named, and what may have its attributes set.
    """

    dispatch = pickle._Unpickler.dispatch.copy()

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("_codecs", "encode"):  # how old protocols spell bytes
            return lambda text, encoding: text.encode("latin1")
        if (module, name) == ("__builtin__", "bytes"):
            return lambda: b""
        raise pickle.UnpicklingError(f"it names {module}.{name}, which could run code")

    def may_build(self, target: Any, state: Any) -> bool:
        return False

    def _build(self: Any) -> None:
        target, state = self.stack[-2:]
        if not self.may_build(target, state):
            raise pickle.UnpicklingError(
                f"it sets attributes of a {type(target).__name__}, which could run code"
            )
        self.load_build()

    def _bytearray(self: Any) -> None:
        """The standard one allocates whatever length it is told."""
        self.append(bytearray(self.read(int.from_bytes(self.read(8), "little"))))

    dispatch[pickle.BUILD[0]], dispatch[pickle.BYTEARRAY8[0]] = _build, _bytearray
