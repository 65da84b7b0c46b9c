"""Losses for choosing one of several classes."""

from __future__ import annotations

from typing import Any

import numpy as np

from ... import ops
from ..._tensor import Tensor
from ...functions.calling import api, labelled
from ...ops.operands import floats
from ..mistakes import check_not_squashed
from .loss import check_reduction, chosen_reduction, reduced

_SQUASHING = ops.Softmax, ops.Sigmoid
_TAKE_THE_LOG = "It takes log-probabilities: use log_softmax in place of the {}"
_PASS_SCORES = (
    "It applies softmax itself, so learning will be slow: remove the {}, and pass raw scores"
)


def _class_axis(x: Tensor, weight: Tensor | None) -> int:
    floats(x._array, None if weight is None else weight._array)
    if not x._array.ndim:
        raise ValueError("the input must have a dimension of classes, but is 0-d")
    axis = int(x._array.ndim > 1)
    if weight is not None and (weight.shape != (x.shape[axis],) or weight.requires_grad):
        raise RuntimeError(
            f"`weight` must be a constant for each of the {x.shape[axis]} classes, but got shape "
            f"{tuple(weight.shape)}"
        )
    return axis


def _labels(x: Tensor, target: Tensor, weight: Tensor | None, ignore_index: int) -> tuple[Any, Any]:
    """For the examples that count, the key of each one's class in x, and its weight."""
    axis, labels, shape = _class_axis(x, weight), target._array, x._array.shape
    expected = shape[:axis] + shape[axis + 1 :]
    if labels.dtype not in (np.int64, np.uint8):
        raise RuntimeError(
            f"class targets must be int64, but got {labels.dtype}: convert them with .long()"
        )
    if labels.shape != expected and (expected, labels.shape) != ((), (1,)):
        raise (ValueError if labels.shape[:1] != expected[:1] else RuntimeError)(
            f"an input of shape {shape}, with the classes in dimension {axis}, needs a target of "
            f"shape {expected} that holds class numbers, but got {labels.shape}. Squeeze a target "
            "of shape (N, 1), and argmax a one-hot one"
        )
    labels = labels.reshape(expected or -1).astype(np.int64)
    places = (labels != ignore_index).nonzero()
    classes = labels[places]
    if classes.size and _largest_unsigned(classes) >= shape[axis]:
        bad = classes[classes.view(np.uint64).argmax()]
        raise IndexError(
            f"Target {bad} is out of bounds: with {shape[axis]} outputs, classes go from 0 to "
            f"{shape[axis] - 1}"
        )
    weights = np.ones(len(classes), x._array.dtype) if weight is None else weight._array[classes]
    return (places[0], classes, *places[1:]) if axis else (classes,), weights


def _all_count(x: Any, labels: Any) -> bool:
    """Whether x is a matrix of scores, with a valid class for each of its rows."""
    if x.ndim != 2 or labels.shape != x.shape[:1] or labels.dtype != np.int64 or not labels.size:
        return False
    return _largest_unsigned(labels) < x.shape[1]


def _largest_unsigned(labels: Any) -> int:
    """As unsigned, a negative number is huge, so one comparison checks both bounds."""
    unsigned = labels.view(np.uint64)
    return unsigned.item(unsigned.argmax())


def _negative_log_likelihood(log_p: Tensor, key: Any, weights: Any, reduction: str) -> Tensor:
    check_reduction(reduction)
    if reduction == "none":
        losses = ops.Index.apply(log_p, key) * -weights
        if log_p.ndim == 1:
            return losses.sum()
        shape = log_p._array.shape
        return ops.IndexAdd.apply(losses, key[:1] + key[2:], shape[:1] + shape[2:])
    total = float(weights.sum()) if reduction == "mean" else 1.0
    return ops.NllLoss.apply(log_p, key, weights, total)


@api
def nll_loss(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: Any = None,
    ignore_index: int = -100,
    reduce: Any = None,
    reduction: str = "mean",
) -> Tensor:
    """-input[target], for log-probabilities as input.

    The mean is weighted by each target's `weight`.
    """
    key, weights = _labels(input, target, weight, ignore_index)
    check_not_squashed(input, "nll_loss", _SQUASHING, _TAKE_THE_LOG)
    reduction = chosen_reduction(size_average, reduce, reduction)
    return labelled(_negative_log_likelihood(input, key, weights, reduction), "NllLossBackward0")


@api
def cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: Any = None,
    ignore_index: int = -100,
    reduce: Any = None,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    """-sum(target * log_softmax(input)). The target holds classes or probabilities."""
    reduction, axis = chosen_reduction(size_average, reduce, reduction), _class_axis(input, weight)
    if not 0 <= label_smoothing <= 1:
        raise RuntimeError(f"label_smoothing must be between 0 and 1, but got {label_smoothing}")
    check_not_squashed(input, "cross_entropy", _SQUASHING, _PASS_SCORES)
    if input._array.shape == target._array.shape:
        if not target.is_floating_point() or ignore_index >= 0:
            raise RuntimeError(
                f"a target of the input's shape {tuple(input.shape)} holds probabilities: it must "
                "be floating point, with no ignore_index"
            )
        if label_smoothing:
            target = target * (1 - label_smoothing) + label_smoothing / input.shape[axis]
        losses = -(_weighted(input.log_softmax(axis), weight) * target).sum(axis)
        return reduced(losses, reduction, "Div" if reduction == "mean" else "Neg")

    plain = weight is None and not label_smoothing and ignore_index < 0
    if plain and reduction in ("mean", "sum") and _all_count(input._array, target._array):
        share = 1 / len(target._array) if reduction == "mean" else 1
        loss = ops.CrossEntropy.apply(input, target._array.copy(), share)
        return labelled(loss, "NllLossBackward0")

    key, weights = _labels(input, target, weight, ignore_index)
    log_p = input.log_softmax(axis)
    loss = labelled(_negative_log_likelihood(log_p, key, weights, reduction), "NllLossBackward0")
    if not label_smoothing:
        return loss
    # Smoothing moves a share of each target evenly onto all the classes.
    spread = -_weighted(log_p, weight).sum(axis)
    spread = spread.masked_fill(target.view(spread.shape) == ignore_index, 0)
    if reduction != "none":
        spread = spread.sum() / (float(weights.sum()) if reduction == "mean" else 1)
    return (1 - label_smoothing) * loss + spread * (label_smoothing / input.shape[axis])


def _weighted(log_p: Tensor, weight: Tensor | None) -> Tensor:
    return log_p if weight is None else log_p * weight.view(-1, *[1] * (log_p.ndim - 2))
