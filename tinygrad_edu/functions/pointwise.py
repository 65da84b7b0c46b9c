"""Functions that work element by element."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import ops
from ..autograd import Op
from ..autograd.tracked import Tracked, wrap
from ..ops.choice import sign as sign_of
from .calling import api, labelled, renamed

if TYPE_CHECKING:
    from .._tensor import Tensor

    Operand = Tensor | float


def _unary(op: type[Op], name: str = "", *options: Any) -> Callable[[Tensor], Tensor]:
    def function(input: Tensor) -> Tensor:
        return op.apply(input, *options)

    return renamed(name or op.title, function, op.__doc__)


def _binary(op: type[Op], name: str = "", *options: Any) -> Callable[[Tensor, Any], Tensor]:
    def function(input: Tensor, other: Operand) -> Tensor:
        return op.apply(input, other, *options)

    return renamed(name or op.title, function, op.__doc__)


neg, abs = _unary(ops.Neg), _unary(ops.Abs)
exp, expm1, sqrt, erf = _unary(ops.Exp), _unary(ops.Expm1), _unary(ops.Sqrt), _unary(ops.Erf)
log, log1p, log2, log10 = _unary(ops.Log), _unary(ops.Log1p), _unary(ops.Log2), _unary(ops.Log10)
sin, cos, tan = _unary(ops.Sin), _unary(ops.Cos), _unary(ops.Tan)
asin, acos, atan, atan2 = _unary(ops.Asin), _unary(ops.Acos), _unary(ops.Atan), _binary(ops.Atan2)
sinh, cosh, tanh = _unary(ops.Sinh), _unary(ops.Cosh), _unary(ops.Tanh)
relu, sigmoid = _unary(ops.Relu), _unary(ops.Sigmoid)
maximum, minimum = _binary(ops.Maximum), _binary(ops.Minimum)

sign, floor = _unary(ops.Step, "sign", sign_of), _unary(ops.Step, "floor", np.floor)
ceil, trunc = _unary(ops.Step, "ceil", np.ceil), _unary(ops.Step, "trunc", np.trunc)
isnan, isinf = _unary(ops.Step, "isnan", np.isnan), _unary(ops.Step, "isinf", np.isinf)
isfinite = _unary(ops.Step, "isfinite", np.isfinite)
logical_not = _unary(ops.Step, "logical_not", np.logical_not)
bitwise_not = _unary(ops.Step, "bitwise_not", np.invert)

floor_divide = _binary(ops.Quotient, "floor_divide", True)
remainder, fmod = _binary(ops.Remainder, "remainder", True), _binary(ops.Remainder, "fmod", False)

eq, ne = _binary(ops.Compare, "eq", np.equal), _binary(ops.Compare, "ne", np.not_equal)
lt, le = _binary(ops.Compare, "lt", np.less), _binary(ops.Compare, "le", np.less_equal)
gt, ge = _binary(ops.Compare, "gt", np.greater), _binary(ops.Compare, "ge", np.greater_equal)
logical_and = _binary(ops.Compare, "logical_and", np.logical_and)
logical_or = _binary(ops.Compare, "logical_or", np.logical_or)
logical_xor = _binary(ops.Compare, "logical_xor", np.logical_xor)
bitwise_and = _binary(ops.Compare, "bitwise_and", np.bitwise_and)
bitwise_or = _binary(ops.Compare, "bitwise_or", np.bitwise_or)
bitwise_xor = _binary(ops.Compare, "bitwise_xor", np.bitwise_xor)
bitwise_left_shift = _binary(ops.Compare, "bitwise_left_shift", np.left_shift)
bitwise_right_shift = _binary(ops.Compare, "bitwise_right_shift", np.right_shift)


def _scaled(x: Any, factor: float) -> Any:
    return x if factor == 1 else x * factor


@api
def add(input: Operand, other: Operand, *older: Tensor, alpha: float = 1) -> Tensor:
    """input + alpha * other"""
    _some_tensor(input, other)
    if older:  # add(input, alpha, other), as scripts once wrote it
        alpha, (other,) = float(other), older
    return ops.Add.apply(input, _scaled(other, alpha))


@api
def sub(input: Operand, other: Operand, *, alpha: float = 1) -> Tensor:
    """input - alpha * other"""
    _some_tensor(input, other)
    return ops.Sub.apply(input, _scaled(other, alpha))


def _some_tensor(a: Any, b: Any) -> None:
    if not (isinstance(a, Tracked) or isinstance(b, Tracked)):
        raise TypeError("at least one argument must be a tensor")


@api
def mul(input: Operand, other: Operand) -> Tensor:
    """input * other"""
    _some_tensor(input, other)
    return ops.Mul.apply(input, other)


@api
def div(input: Operand, other: Operand, *, rounding_mode: str | None = None) -> Tensor:
    """input / other, exactly or rounded by "floor" or "trunc"."""
    _some_tensor(input, other)
    if rounding_mode is None:
        return ops.Div.apply(input, other)
    if rounding_mode not in ("floor", "trunc"):
        raise RuntimeError(f"rounding_mode must be None, 'floor' or 'trunc', not {rounding_mode!r}")
    return ops.Quotient.apply(input, other, rounding_mode == "floor")


@api
def pow(input: Operand, exponent: Operand) -> Tensor:
    """input ** exponent"""
    _some_tensor(input, exponent)
    overload = 0 if not isinstance(exponent, Tracked) else 1 if isinstance(input, Tracked) else 2
    return labelled(ops.Pow.apply(input, exponent), f"PowBackward{overload}")


@api
def square(input: Tensor) -> Tensor:
    """input ** 2"""
    return input**2


@api
def reciprocal(input: Tensor) -> Tensor:
    """1 / input"""
    return labelled(ops.Div.apply(1, input), "ReciprocalBackward0")


@api
def rsqrt(input: Tensor) -> Tensor:
    """1 / sqrt(input)"""
    return labelled(input**-0.5, "RsqrtBackward0")


@api
def round(input: Tensor, *, decimals: int = 0) -> Tensor:
    """The nearest number with so many decimals; a tie goes to the even one."""
    return labelled(ops.Step.apply(input, lambda x: np.array(x.round(decimals))), "RoundBackward0")


@api
def addcmul(input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: float = 1) -> Tensor:
    """input + value * tensor1 * tensor2"""
    return labelled(ops.MulAdd.apply(_scaled(tensor1, value), tensor2, input), "AddcmulBackward0")


@api
def addcdiv(input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: float = 1) -> Tensor:
    """input + value * tensor1 / tensor2"""
    return input + _scaled(tensor1, value) / tensor2


@api
def lerp(input: Tensor, end: Tensor, weight: Operand) -> Tensor:
    """input + weight * (end - input)"""
    return input + weight * (end - input)


@api
def clamp(input: Tensor, min: Operand | None = None, max: Operand | None = None) -> Tensor:
    """input, raised to `min` and then lowered to `max`."""
    if min is None and max is None:
        raise RuntimeError("at least one of `min` and `max` must be given")
    dtype = input._array.dtype
    if dtype.kind == "f":
        lowest, highest = -np.inf, np.inf
    elif dtype.kind == "b":
        lowest, highest = 0, 1
    else:
        lowest, highest = np.iinfo(dtype).min, np.iinfo(dtype).max
    if dtype.kind != "f" and any(
        isinstance(bound, float)
        or (isinstance(bound, Tracked) and bound._array.dtype.itemsize > dtype.itemsize)
        for bound in (min, max)
    ):
        lowest, highest = -(2**63), 2**63 - 1
    result = ops.Clamp.apply(input, lowest if min is None else min, highest if max is None else max)
    return labelled(result, "ClampBackward1")


@api
def clamp_min(input: Tensor, min: Operand) -> Tensor:
    """clamp(input, min=min)"""
    return clamp(input, min)


@api
def clamp_max(input: Tensor, max: Operand) -> Tensor:
    """clamp(input, max=max)"""
    return clamp(input, None, max)


@api
def where(condition: Tensor, input: Operand | None = None, other: Operand | None = None) -> Any:
    """input where `condition` holds, and other elsewhere. Alone, the indices where it holds."""
    if input is None and other is None:
        return condition.nonzero(as_tuple=True)
    return ops.Where.apply(condition, input, other)


@api
def masked_fill(input: Tensor, mask: Tensor, value: Operand) -> Tensor:
    """input, with `value` wherever `mask` is true."""
    if isinstance(value, Tracked):
        fill = value._cast(input._array.dtype)
    else:
        fill = input.new_full((), value)
    if fill.ndim:
        raise RuntimeError(
            f"`value` must be one number, but has shape {tuple(fill.shape)}: use torch.where"
        )
    return labelled(ops.Where.apply(mask, fill, input), "MaskedFillBackward0")


@api
def nan_to_num(
    input: Tensor, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None
) -> Tensor:
    """input, with NaN replaced by `nan` and infinities by the largest finite numbers."""
    return where(
        isfinite(input),
        input,
        wrap(np.asarray(np.nan_to_num(input._array, True, nan, posinf, neginf))),
    )


@api
def isclose(
    input: Tensor, other: Tensor, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Tensor:
    """Where |input - other| <= atol + rtol * |other|."""
    if input.dtype != other.dtype:
        raise RuntimeError(f"{input.dtype} did not match {other.dtype}: convert one with .to(...)")
    return ops.Compare.apply(input, other, lambda a, b: np.isclose(a, b, rtol, atol, equal_nan))


@api
def allclose(
    input: Tensor, other: Tensor, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> bool:
    """Whether `isclose` holds everywhere."""
    return bool(isclose(input, other, rtol, atol, equal_nan)._array.all())


@api
def equal(input: Tensor, other: Tensor) -> bool:
    """Whether the shapes and all the elements are the same."""
    return input.shape == other.shape and bool(eq(input, other)._array.all())
