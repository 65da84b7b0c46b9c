"""Print tensors as PyTorch does."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _dtypes
from .autograd import Array

if TYPE_CHECKING:
    from ._tensor import Tensor

_DEFAULTS = {"precision": 4, "threshold": 1000, "edgeitems": 3, "linewidth": 80}
_PROFILES: dict[str, dict[str, Any]] = {
    "default": _DEFAULTS,
    "short": _DEFAULTS | {"precision": 2, "edgeitems": 2},
    "full": _DEFAULTS | {"threshold": float("inf")},
}
_options: dict[str, Any] = _DEFAULTS | {"sci_mode": None}


def set_printoptions(
    precision: int | None = None,
    threshold: float | None = None,
    edgeitems: int | None = None,
    linewidth: int | None = None,
    profile: str | None = None,
    sci_mode: bool | None = None,
) -> None:
    """Set the digits shown, the size past which a tensor is abridged, and the width of a line."""
    given = zip(_DEFAULTS, (precision, threshold, edgeitems, linewidth), strict=True)
    _options.update(_PROFILES[profile] if profile else {}, sci_mode=sci_mode)
    _options.update({name: value for name, value in given if value is not None})


def _number_format(shown: Array) -> tuple[Callable[[Any], str], int]:
    """One format and one width for all the numbers, chosen from their range."""
    if shown.dtype.kind != "f":
        return str, max((len(str(value)) for value in shown.ravel().tolist()), default=1)
    telling = shown[np.isfinite(shown) & (shown != 0)].astype(np.float64)
    whole = bool((telling == np.ceil(telling)).all())
    if telling.size:
        smallest, largest = float(abs(telling).min()), float(abs(telling).max())
    else:
        smallest, largest = 1.0, 1.0
    scientific = _options["sci_mode"]
    if scientific is None:
        scientific = largest / smallest > 1000 or largest > 1e8 or smallest < 1e-4

    def spell(value: float) -> str:
        if whole and not scientific:
            return f"{value:.0f}" + "." * bool(np.isfinite(value))
        return f"{value:.{_options['precision']}{'e' if scientific else 'f'}}"

    return spell, max((len(spell(value)) for value in telling.tolist()), default=1)


def _body(array: Array, indent: int) -> str:
    edge = _options["edgeitems"]
    cut = [array.size > _options["threshold"] and size > 2 * edge for size in array.shape]
    for axis in np.flatnonzero(cut):
        array = array.take([*range(edge), *range(-edge, 0)], axis)
    spell, width = _number_format(array)

    def nest(values: Any, axis: int) -> str:
        if axis == array.ndim:
            return spell(values).rjust(width)
        items, margin = [nest(value, axis + 1) for value in values], " " * (indent + axis + 1)
        innermost = axis == array.ndim - 1
        if cut[axis]:
            items.insert(edge, " ..." if innermost and edge else "...")
        if not innermost:
            return "[" + ("," + "\n" * (array.ndim - axis - 1) + margin).join(items) + "]"
        fit = max(1, (_options["linewidth"] - indent - axis) // (width + 2))
        return (
            "["
            + f",\n{margin}".join(", ".join(items[i : i + fit]) for i in range(0, len(items), fit))
            + "]"
        )

    return nest(array.tolist(), 0)


def describe(tensor: Tensor) -> str:
    array, opening = tensor._array, "tensor("
    notes = [f"size={array.shape}"] if not array.size and array.ndim != 1 else []
    obvious = [_dtypes.get_default_dtype(), *[_dtypes.int64, _dtypes.bool_] * bool(array.size)]
    if tensor.dtype not in obvious:
        notes.append(f"dtype={tensor.dtype}")
    if tensor.requires_grad:
        notes.append(
            "requires_grad=True" if tensor.grad_fn is None else f"grad_fn=<{tensor.grad_fn.name()}>"
        )
    text = opening + (_body(array, len(opening)) if array.size else "[]")
    used = len(text.rpartition("\n")[2]) + 2
    for note in notes:
        if used + len(note) + 2 > _options["linewidth"]:
            text, used = f"{text},\n{' ' * len(opening)}{note}", len(opening) + len(note)
        else:
            text, used = f"{text}, {note}", used + len(note) + 2
    return text + ")"
