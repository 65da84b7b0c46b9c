"""Batches of sequences that differ in length."""

from collections.abc import Sequence

from ..._errors import missing
from ..._tensor import Tensor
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
