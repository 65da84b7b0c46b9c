"""The vector registers of the CPU that Numba compiles for."""

from numba.core.registry import cpu_target

TARGET = cpu_target.target_context.codegen().magic_tuple()  # (triple, CPU name, features)
_features = TARGET[2].split(",")

VECTOR_BYTES = 64 if "+avx512f" in _features else 32 if "+avx" in _features else 16
REGISTERS = 32 if VECTOR_BYTES == 64 or TARGET[0].startswith(("aarch64", "arm64")) else 16
