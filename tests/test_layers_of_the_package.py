"""Imports point upward only, as docs/architecture.md lists the parts."""

import ast
from importlib.util import resolve_name

from oracle import ROOT

ORDER = [
    "_errors", "_interrupts", "_mistakes", "_files", "_dtypes", "_device", "kernels", "autograd", "ops", "_generator",
    "functions", "_data", "_printing", "_base", "_tensor", "_creation", "random", "nn", "optim", "utils",
    "distributions", "serialization", "vision", "distributed", "teach", "training", "compat", "__init__", "__main__",
]  # fmt: skip


def imports(path):
    """The modules that a file imports when it runs, in functions too."""
    package, tree = ".".join(path.relative_to(ROOT).parts[:-1]), ast.parse(path.read_text())
    tree.body = [
        node
        for node in tree.body
        if not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING")
    ]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{base}.{alias.name}" for alias in node.names)


def test_imports_point_upward():
    for path in (ROOT / "tinygrad_edu").rglob("*.py"):
        part = path.relative_to(ROOT).parts[1].removesuffix(".py")
        for name in imports(path):
            top, *rest = name.split(".")
            assert top != "torch" and (
                top not in ("numba", "llvmlite") or path.parent.name == "jit"
            ), path
            if top == "tinygrad_edu" and rest[0] != "__version__":
                assert ORDER.index(rest[0]) <= ORDER.index(part), (path, name)
