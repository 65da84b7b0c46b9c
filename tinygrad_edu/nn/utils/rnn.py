"""Batches of sequences that differ in length."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..._creation import as_tensor
from ..._errors import missing
from ..._tensor import Tensor
from ...autograd.tracked import wrap
from ...functions.joining import stack
from ..functional import pad

__getattr__ = missing("torch.nn.utils.rnn")


def pad_sequence(
    sequences: Sequence[Tensor], batch_first: bool = False, padding_value: float = 0.0
) -> Tensor:
    """Stack sequences, filling the end of each up to the length of the longest."""
    longest = max(map(len, sequences))
    padded = [
        pad(x, (0, 0) * (x.ndim - 1) + (0, longest - len(x)), value=padding_value)
        for x in sequences
    ]
    return stack(padded, 0 if batch_first else 1)


class PackedSequence(NamedTuple):
    """Sequences without their padding: every first element, then every second one, and so on.

    They are sorted longest first, so at time t the first batch_sizes[t] of them are still running.
    """

    data: Tensor
    batch_sizes: Tensor
    sorted_indices: Tensor | None = None
    unsorted_indices: Tensor | None = None

    def to(self, *args: Any, **kwargs: Any) -> "PackedSequence":
        return self._replace(data=self.data.to(*args, **kwargs))

    def _places(self) -> tuple[Any, Any]:
        """The time of each element of `data`, and its sequence's place in the batch."""
        sizes = self.batch_sizes._array
        times, ranks = (np.arange(sizes[0]) < sizes[:, None]).nonzero()
        return times, ranks if self.sorted_indices is None else self.sorted_indices._array[ranks]


def pack_padded_sequence(
    input: Tensor, lengths: Any, batch_first: bool = False, enforce_sorted: bool = True
) -> PackedSequence:
    """Drop the padding, so that a recurrent layer stops at each sequence's own end."""
    x, counts = input.transpose(0, 1) if batch_first else input, as_tensor(lengths).long()
    if (
        counts.shape != x.shape[1:2]
        or not counts.numel()
        or counts.min() < 1
        or counts.max() > len(x)
    ):
        raise RuntimeError(
            f"pack_padded_sequence: an input of shape {tuple(input.shape)} needs a length from 1 "
            f"to {len(x)} for each sequence, but got {counts.tolist()}"
        )
    if enforce_sorted and (counts.diff() > 0).any():
        raise RuntimeError(
            "pack_padded_sequence: `lengths` must be sorted in decreasing order. Pass "
            "enforce_sorted=False to have that done"
        )
    sizes = wrap((counts._array > np.arange(int(counts.max()))[:, None]).sum(1))
    order = counts.argsort(descending=True)
    packed = PackedSequence(x, sizes, *(() if enforce_sorted else (order, order.argsort())))
    return packed._replace(data=x[packed._places()])


def pack_sequence(sequences: Sequence[Tensor], enforce_sorted: bool = True) -> PackedSequence:
    """`pad_sequence`, then `pack_padded_sequence`."""
    lengths = [len(x) for x in sequences]
    return pack_padded_sequence(pad_sequence(sequences), lengths, enforce_sorted=enforce_sorted)


def pad_packed_sequence(
    sequence: PackedSequence,
    batch_first: bool = False,
    padding_value: float = 0.0,
    total_length: int | None = None,
) -> tuple[Tensor, Tensor]:
    """Undo `pack_padded_sequence`: the padded batch, and the lengths."""
    data, longest, places = sequence.data, len(sequence.batch_sizes), sequence._places()
    if total_length is not None and total_length < longest:
        raise ValueError(f"total_length={total_length} is below the longest sequence's {longest}")
    shape = (total_length or longest, int(sequence.batch_sizes[0]), *data.shape[1:])
    padded = data.new_full(shape, padding_value)
    padded[places] = data
    return padded.transpose(0, 1) if batch_first else padded, wrap(np.bincount(places[1]))


__all__ = [
    "PackedSequence", "pack_padded_sequence", "pack_sequence", "pad_packed_sequence",
    "pad_sequence",
]  # fmt: skip
