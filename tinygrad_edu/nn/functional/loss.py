"""Losses. Each gives the mean over its elements unless `reduction` is "sum" or "none"."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ... import ops
from ..._dtypes import result_type
from ..._errors import warn
from ..._tensor import Tensor
from ...functions.calling import api, labelled
from ...functions.shapes import broadcast_tensors
from ...ops.operands import broadcast_shape, floats
from ..mistakes import check_not_squashed
from .dense import pairwise_distance


def check_reduction(reduction: str) -> None:
    if reduction not in ("mean", "sum", "none"):
        raise ValueError(
            f"{reduction!r} is not a valid value for reduction: use 'mean', 'sum' or 'none'"
        )


def reduced(losses: Tensor, reduction: str, label: str) -> Tensor:
    check_reduction(reduction)
    return labelled(
        losses if reduction == "none" else getattr(losses, reduction)(), f"{label}Backward0"
    )


def chosen_reduction(size_average: bool | None, reduce: bool | None, reduction: str) -> str:
    """Old scripts choose the reduction with two flags."""
    if size_average is None and reduce is None:
        return reduction
    return "none" if reduce is False else "sum" if size_average is False else "mean"


def _paired(input: Tensor, target: Tensor) -> tuple[Tensor, ...]:
    """The prediction and the target in one shape and one floating-point dtype."""
    a, b = input._array, target._array
    if a.dtype != b.dtype or a.dtype.kind != "f":
        dtype = floats(np.empty(0, result_type(a, b)))[0].dtype
        input, target = input._cast(dtype), target._cast(dtype)
    if a.shape == b.shape:
        return input, target
    shape = broadcast_shape(a.shape, b.shape)
    if math.prod(shape) > max(a.size, b.size):
        raise RuntimeError(
            f"a prediction of shape {a.shape} and a target of shape {b.shape} would broadcast to "
            f"{shape}, comparing every prediction with every target. Give both one shape, as with "
            "target.view_as(prediction)"
        )
    warn(
        f"the target's shape {b.shape} is different to the input's {a.shape}, so they are broadcast"
    )
    return broadcast_tensors(input, target)


@api
def mse_loss(
    input: Tensor,
    target: Tensor,
    size_average: Any = None,
    reduce: Any = None,
    reduction: str = "mean",
) -> Tensor:
    """(input - target)**2"""
    x, t = _paired(input, target)
    reduction = chosen_reduction(size_average, reduce, reduction)
    if reduction in ("mean", "sum") and x._array.size:
        return ops.MseLoss.apply(x, t, 1 / x._array.size if reduction == "mean" else 1)
    return reduced((x - t) ** 2, reduction, "MseLoss")


@api
def l1_loss(
    input: Tensor,
    target: Tensor,
    size_average: Any = None,
    reduce: Any = None,
    reduction: str = "mean",
) -> Tensor:
    """|input - target|"""
    x, t = _paired(input, target)
    reduction = chosen_reduction(size_average, reduce, reduction)
    return reduced((x - t).abs(), reduction, "Abs" if reduction == "none" else reduction.title())


def _rounded_off(input: Tensor, target: Tensor, width: float) -> Tensor:
    """|input - target|, lowered by width / 2 and joined by a parabola within `width` of 0."""
    if width < 0:
        raise RuntimeError(f"the width of the parabola must not be negative, but got {width}")
    x, t = _paired(input, target)
    error = x - t
    distance = error.abs()
    if not width:
        return distance
    return (error * error * (0.5 / width)).where(distance < width, distance - width / 2)


@api
def smooth_l1_loss(
    input: Tensor,
    target: Tensor,
    size_average: Any = None,
    reduce: Any = None,
    reduction: str = "mean",
    beta: float = 1.0,
) -> Tensor:
    """error**2 / (2 * beta) where |error| < beta, and |error| - beta / 2 elsewhere."""
    return reduced(
        _rounded_off(input, target, beta),
        chosen_reduction(size_average, reduce, reduction),
        "SmoothL1Loss",
    )


@api
def huber_loss(
    input: Tensor, target: Tensor, reduction: str = "mean", delta: float = 1.0
) -> Tensor:
    """delta * smooth_l1_loss(beta=delta)"""
    return reduced(delta * _rounded_off(input, target, delta), reduction, "HuberLoss")


@api
def kl_div(
    input: Tensor,
    target: Tensor,
    size_average: Any = None,
    reduce: Any = None,
    reduction: str = "mean",
    log_target: bool = False,
) -> Tensor:
    """target * (log(target) - input), for log-probabilities as input."""
    x, t = _paired(input, target)
    reduction = chosen_reduction(size_average, reduce, reduction)
    losses = t.exp() * (t - x) if log_target else t * (t.where(t != 0, 1.0).log() - x)
    if reduction == "batchmean":
        return losses.sum() / (len(x) if x.ndim else 1)
    return reduced(losses, reduction, "KlDiv")


def _check_binary(input: Tensor, target: Tensor) -> None:
    if input.shape != target.shape:
        raise ValueError(
            f"the target's shape {tuple(target.shape)} must be the same as the input's "
            f"{tuple(input.shape)}: use target.view_as(input), or squeeze the input"
        )


def _weighted(losses: Tensor, weight: Tensor | None) -> Tensor:
    return losses if weight is None else losses * weight.expand(losses.shape).to(losses.dtype)


@api
def binary_cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: Any = None,
    reduce: Any = None,
    reduction: str = "mean",
) -> Tensor:
    """-target * log(input) - (1 - target) * log(1 - input), for probabilities as input."""
    _check_binary(input, target)
    for name, array in zip(("input", "target"), floats(input._array, target._array), strict=True):
        if array.size and not 0 <= array.min() <= array.max() <= 1:
            raise RuntimeError(
                f"all elements of {name} should be between 0 and 1, but they span {array.min():g} "
                "to "
                f"{array.max():g}" + ". For logits, use BCEWithLogitsLoss" * (name == "input")
            )
    losses = _weighted(ops.BinaryCrossEntropy.apply(input, target), weight)
    return reduced(losses, chosen_reduction(size_average, reduce, reduction), "BinaryCrossEntropy")


@api
def binary_cross_entropy_with_logits(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: Any = None,
    reduce: Any = None,
    reduction: str = "mean",
    pos_weight: Tensor | None = None,
) -> Tensor:
    """`binary_cross_entropy` of sigmoid(input), with no loss of precision.

    `pos_weight` scales the positive term.
    """
    _check_binary(input, target)
    floats(input._array), floats(target._array)
    check_not_squashed(
        input,
        "binary_cross_entropy_with_logits",
        (ops.Sigmoid,),
        "It applies the sigmoid itself: remove the {}, or use BCELoss",
    )
    gain = 1.0 if pos_weight is None else pos_weight.expand(input.shape).to(target.dtype)
    losses = _weighted(
        ops.BinaryCrossEntropyWithLogits.apply(input.to(target.dtype), target, gain), weight
    )
    return reduced(
        losses, chosen_reduction(size_average, reduce, reduction), "BinaryCrossEntropyWithLogits"
    )


@api
def triplet_margin_loss(
    anchor: Tensor,
    positive: Tensor,
    negative: Tensor,
    margin: float = 1.0,
    p: float = 2,
    eps: float = 1e-6,
    *,
    reduction: str = "mean",
) -> Tensor:
    """max(distance(anchor, positive) - distance(anchor, negative) + margin, 0)"""
    if margin <= 0 or not anchor.ndim == positive.ndim == negative.ndim:
        raise ValueError("expected a margin above 0, and three tensors with as many dimensions")
    near, far = (pairwise_distance(anchor, other, p, eps) for other in (positive, negative))
    label = "ClampMin" if reduction == "none" else reduction.title()
    return reduced((margin + near - far).clamp_min(0), reduction, label)
