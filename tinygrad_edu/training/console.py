"""What `fit` shows."""

import contextlib
import sys
from collections.abc import Iterable, Iterator
from typing import Any

from tqdm import tqdm

from .history import History


class Console:
    """A progress bar on stderr, and a row of the epoch table on stdout.

    A long run shows about 25 rows.
    """

    def __init__(self, history: History, epochs: int, visible: bool) -> None:
        self.history, self.epochs, self.visible = history, epochs, visible
        self.every, self.shown, self.headed = max(epochs // 25, 1), history.epochs, False
        self.bar = tqdm(unit=" batches", leave=False, disable=not visible, delay=0.2)
        if history.epochs and visible:
            print(f"resuming after epoch {history.epochs}")

    def track(self, batches: Iterable[Any], loader: Any) -> Iterator[Any]:
        with contextlib.suppress(TypeError):  # a stream has no length
            self.bar.total = self.bar.n + len(loader) * (self.epochs - self.history.epochs)
        self.bar.set_description(f"epoch {self.history.epochs + 1}/{self.epochs}", refresh=False)
        for batch in batches:
            yield batch
            self.bar.update()

    def show_epoch(self, always: bool = False) -> None:
        epoch = self.history.epochs
        if (
            self.visible
            and epoch > self.shown
            and (always or epoch == 1 or epoch % self.every == 0)
        ):
            header, rows = self.history.table()
            self.bar.clear()
            for cells in [rows[-1]] if self.headed else [header, rows[-1]]:
                print(
                    "  ".join(
                        cell.rjust(max(len(name), 9))
                        for cell, name in zip(cells, header, strict=True)
                    ),
                    file=sys.stdout,
                    flush=True,
                )
            self.shown, self.headed = epoch, True

    def close(self) -> None:
        self.show_epoch(always=True)
        self.bar.close()
