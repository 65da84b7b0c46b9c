"""Check derivatives against finite differences: (f(x + eps) - f(x - eps)) / (2 eps)."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._errors import warn
from .functional import jacobians
from .gradients import as_tuple, grad
from .mode import Recording
from .tracked import Array, Tracked, wrap


class GradcheckError(RuntimeError):
    """A derivative disagrees with finite differences."""


def _needs_grad(x: Any) -> bool:
    return isinstance(x, Tracked) and x.requires_grad  # type: ignore[attr-defined]


def _float_outputs(returned: Any) -> list[Any]:
    return [y for y in as_tuple(returned) if isinstance(y, Tracked) and y._array.dtype.kind == "f"]


def _numerical_jacobian(
    evaluate: Callable[[], list[Any]], x: Tracked, rows: int, eps: float
) -> Array:
    jacobian = np.zeros((rows, x._array.size))
    for column, index in enumerate(np.ndindex(x._array.shape)):
        original, sides = x._array[index], []
        try:
            for step in (eps, -eps):
                x._array[index] = original + step
                sides.append(np.concatenate([y._array.ravel() for y in evaluate()]))
        finally:
            x._array[index] = original
        jacobian[:, column] = (sides[0] - sides[1]) / (2 * eps)
    return jacobian


def _analytical_jacobians(outputs: list[Any], inputs: list[Any]) -> list[Array]:
    by_input = zip(*(jacobians(y, inputs) for y in outputs), strict=True)
    return [np.concatenate([block._array.ravel() for block in blocks]) for blocks in by_input]


@Recording(True)
def gradcheck(
    func: Callable[..., Any],
    inputs: Any,
    *,
    eps: float = 1e-6,
    atol: float = 1e-5,
    rtol: float = 1e-3,
    raise_exception: bool = True,
) -> bool:
    """Whether backward gives every derivative of func(*inputs) that finite differences give."""
    inputs = as_tuple(inputs)
    checked = {i: x for i, x in enumerate(inputs) if _needs_grad(x)}
    if not checked:
        raise ValueError("gradcheck needs at least one input with requires_grad=True")
    for i, x in checked.items():
        if x._array.dtype != np.float64:
            warn(f"gradcheck: input {i} is not float64, so rounding will probably fail the check")
        if not x._is_writable():
            raise RuntimeError(
                f"gradcheck cannot nudge one element of input {i}, which is expanded or "
                "read-only: clone() it"
            )

    def evaluate() -> list[Any]:
        return _float_outputs(func(*inputs))

    if not (outputs := evaluate()):
        raise ValueError("gradcheck needs func to return at least one floating-point tensor")
    rows = sum(y._array.size for y in outputs)
    analytical = _analytical_jacobians(outputs, list(checked.values()))
    for (i, x), claimed in zip(checked.items(), analytical, strict=True):
        measured = _numerical_jacobian(evaluate, x, rows, eps)
        claimed = claimed.reshape(measured.shape)
        wrong = np.argwhere(~np.isclose(claimed, measured, rtol, atol))
        if len(wrong) and raise_exception:
            row, column = wrong[0]
            raise GradcheckError(
                f"Jacobian mismatch for input {i}, in {len(wrong)} of {claimed.size} entries. For "
                f"output element {row} and input element {column}, backward gives "
                f"{claimed[row, column]:.8g} but finite differences give "
                f"{measured[row, column]:.8g}"
            )
        if len(wrong):
            return False
    return True


@Recording(True)
def gradgradcheck(
    func: Callable[..., Any], inputs: Any, grad_outputs: Any = None, **options: Any
) -> bool:
    """`gradcheck` for second derivatives: it checks the function that computes func's gradient."""
    inputs, count = as_tuple(inputs), len(as_tuple(inputs))
    if grad_outputs is None:
        random = np.random.default_rng(0)
        grad_outputs = [
            wrap(np.asarray(random.uniform(-1, 1, y.shape), y._array.dtype)).requires_grad_()
            for y in _float_outputs(func(*inputs))
            if y.requires_grad
        ]

    def gradient(*args: Any) -> tuple[Any, ...]:
        outputs = [y for y in _float_outputs(func(*args[:count])) if y.requires_grad]
        return grad(
            outputs,
            filter(_needs_grad, args[:count]),
            args[count:],
            create_graph=True,
            materialize_grads=True,
        )

    return gradcheck(gradient, inputs + as_tuple(grad_outputs), **options)
