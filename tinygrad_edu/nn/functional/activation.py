"""Activations, and dropout."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ... import ops
from ..._errors import warn
from ..._generator import default_generator
from ..._tensor import Tensor
from ...autograd.views import overwrite
from ...functions.calling import api, labelled
from ...functions.filling import in_memory_order
from ...ops.operands import floats


def _deliver(x: Tensor, result: Tensor, inplace: bool) -> Tensor:
    return overwrite(x, result) if inplace else result


def _composed(x: Tensor, formula: Callable[[Tensor], Tensor], inplace: bool) -> Tensor:
    """For a formula of several ops. The earlier ones need x as it was, so they get a copy."""
    return overwrite(x, formula(x.clone())) if inplace else formula(x)


@api
def relu(input: Tensor, inplace: bool = False) -> Tensor:
    """max(x, 0)"""
    return _deliver(input, ops.Relu.apply(input), inplace)


@api
def leaky_relu(input: Tensor, negative_slope: float = 0.01, inplace: bool = False) -> Tensor:
    """x if x > 0 else negative_slope * x"""
    return _deliver(input, ops.LeakyRelu.apply(input, float(negative_slope)), inplace)


@api
def silu(input: Tensor, inplace: bool = False) -> Tensor:
    """x * sigmoid(x), also called swish."""
    return _deliver(input, ops.Silu.apply(input), inplace)


@api
def gelu(input: Tensor, approximate: str = "none") -> Tensor:
    """x * the normal distribution's cdf(x), exactly or with approximate="tanh"."""
    if approximate not in ("none", "tanh"):
        raise RuntimeError(f"`approximate` must be 'none' or 'tanh', not {approximate!r}")
    return labelled(
        (ops.Gelu if approximate == "none" else ops.GeluTanh).apply(input), "GeluBackward0"
    )


@api
def logsigmoid(input: Tensor) -> Tensor:
    """log(sigmoid(x))"""
    return ops.LogSigmoid.apply(input)


@api
def softplus(input: Tensor, beta: float = 1.0, threshold: float = 20.0) -> Tensor:
    """log(1 + exp(beta * x)) / beta, or x where beta * x passes the threshold."""
    floats(input._array)
    return labelled(
        input.where(input * beta > threshold, logsigmoid(input * -beta) / -beta),
        "SoftplusBackward0",
    )


@api
def elu(input: Tensor, alpha: float = 1.0, inplace: bool = False) -> Tensor:
    """x if x > 0 else alpha * (exp(x) - 1)"""
    return _deliver(input, ops.Elu.apply(input, float(alpha)), inplace)


@api
def selu(input: Tensor, inplace: bool = False) -> Tensor:
    """`elu`, with the two constants that keep a mean of 0 and a variance of 1."""
    return _composed(input, lambda x: 1.0507009873554805 * elu(x, 1.6732632423543772), inplace)


@api
def hardtanh(
    input: Tensor, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False
) -> Tensor:
    """clamp(x, min_val, max_val), with no gradient at the bounds themselves."""
    if min_val > max_val:
        raise ValueError(f"min_val={min_val} cannot be greater than max_val={max_val}")
    return _deliver(input, ops.Hardtanh.apply(input, float(min_val), float(max_val)), inplace)


@api
def relu6(input: Tensor, inplace: bool = False) -> Tensor:
    """min(max(x, 0), 6)"""
    return hardtanh(input, 0, 6, inplace)


@api
def hardswish(input: Tensor, inplace: bool = False) -> Tensor:
    """x * relu6(x + 3) / 6"""
    floats(input._array)
    return _composed(input, lambda x: x * relu6(x + 3) / 6, inplace)


@api
def mish(input: Tensor, inplace: bool = False) -> Tensor:
    """x * tanh(softplus(x))"""
    return _composed(input, lambda x: x * softplus(x).tanh(), inplace)


@api
def prelu(input: Tensor, weight: Tensor) -> Tensor:
    """`leaky_relu` with a learnt slope: one, or one for each channel."""
    if weight.numel() not in (1, *input.shape[1:2]):
        raise RuntimeError(
            f"expected 1 slope or one for each channel of shape {tuple(input.shape)}, but got "
            f"{weight.numel()}"
        )
    if weight.numel() > 1:
        slope = weight.reshape(-1, *[1] * (input.ndim - 2))
    else:
        slope = weight.reshape(())
    return input.where(input > 0, input * slope)


def _dim(x: Tensor, dim: int | None) -> int:
    if dim is not None:
        return dim
    warn("Implicit dimension choice for softmax is deprecated: pass dim=")
    return 0 if x.ndim in (0, 1, 3) else 1


@api
def softmax(input: Tensor, dim: int | None = None, dtype: Any = None) -> Tensor:
    """exp(x) / sum(exp(x)) along `dim`."""
    return input.softmax(_dim(input, dim), dtype)


@api
def log_softmax(input: Tensor, dim: int | None = None, dtype: Any = None) -> Tensor:
    """log(softmax(x)), without underflow."""
    return input.log_softmax(_dim(input, dim), dtype)


def check_probability(p: float) -> float:
    if not 0 <= p <= 1:
        raise ValueError(f"dropout probability has to be between 0 and 1, but got {p}")
    return p


def _drop(x: Tensor, p: float, training: bool, inplace: bool, whole_channels: bool) -> Tensor:
    if not (check_probability(p) and training and x.numel()):
        return x
    dtype = floats(x._array)[0].dtype
    if p == 1:
        return _deliver(x, x * 0, inplace)
    if whole_channels:
        shape = x.shape[:2] + (1,) * (x.ndim - 2)
        mask = default_generator.twister.scaled_mask(shape.numel(), 1 - p, dtype).reshape(shape)
    else:
        mask = in_memory_order(default_generator.twister.scaled_mask(x.numel(), 1 - p, dtype), x)
    return _deliver(x, x * mask, inplace)


@api
def dropout(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """Zero each element at probability p, and divide the rest by 1 - p to keep the mean."""
    return _drop(input, p, training, inplace, False)


@api
def dropout2d(
    input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False
) -> Tensor:
    """`dropout` of whole channels."""
    if input.ndim < 2 and training:
        raise RuntimeError(f"expected (batch, channels, ...), but got shape {tuple(input.shape)}")
    return _drop(input, p, training, inplace, True)
