"""What `fit` measured."""

import json
import math
from pathlib import Path
from typing import Any

from .._files import PathLike, replacing
from ..teach.display import html_table, text_table
from ..teach.plots import plot_history


class History(dict[str, list[float]]):
    """A list of values, one an epoch, for "loss", "accuracy", their "val_" twins and "seconds"."""

    @property
    def epochs(self) -> int:
        return len(self.get("loss", ()))

    def add(self, measures: dict[str, float]) -> None:
        for name, value in measures.items():
            self.setdefault(name, []).append(value)

    def table(self) -> tuple[list[str], list[list[str]]]:
        """The header and the rows, in cells wide enough for rows to be printed one at a time."""
        spell = {"seconds": "{:.1f}", "accuracy": "{:.2%}", "val_accuracy": "{:.2%}"}
        columns = [
            [spell.get(name, "{:.4g}").format(value) for value in values]
            for name, values in self.items()
        ]
        rows = [[str(epoch), *cells] for epoch, cells in enumerate(zip(*columns, strict=False), 1)]
        return ["epoch", *self], rows

    def __repr__(self) -> str:
        return text_table(*self.table(), left=0)

    def _repr_html_(self) -> str:
        return html_table(*self.table())

    def plot(self) -> Any:
        """The training curves, as a matplotlib figure."""
        return plot_history(self)

    def save(self, path: PathLike) -> None:
        """Write JSON. That has no NaN or infinity, so those become the strings "nan" and "inf"."""
        plain = {
            name: [value if math.isfinite(value) else str(value) for value in values]
            for name, values in self.items()
        }
        with replacing(path) as file:
            file.write(json.dumps(plain, indent=1).encode())

    @classmethod
    def load(cls, path: PathLike) -> "History":
        try:
            return cls(
                {
                    name: [*map(float, values)]
                    for name, values in json.loads(Path(path).read_bytes()).items()
                }
            )
        except (ValueError, TypeError, AttributeError) as error:
            raise ValueError(
                f"cannot load {path}: it is not a history, with a list of numbers for each name "
                f"({error})"
            ) from None
