"""Whole matrices of derivatives, a backward pass for each row."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._errors import missing
from .gradients import as_tuple, grad
from .mode import Recording
from .tracked import Tracked, wrap

__getattr__ = missing("torch.autograd.functional")


def jacobians(y: Any, inputs: Sequence[Any], create_graph: bool = False) -> tuple[Any, ...]:
    """For each input x, the derivatives of y by x, in shape (*y.shape, *x.shape)."""
    results = tuple(x.new_zeros(*y.shape, *x.shape) for x in inputs)
    for index in np.ndindex(y.shape) if y.requires_grad else ():
        seed = np.zeros_like(y._array)
        seed[index] = 1
        row = grad(y, inputs, wrap(seed), True, create_graph, allow_unused=True)
        for result, gradient in zip(results, row, strict=True):
            if gradient is not None:
                result[index] = gradient
    return results


@Recording(True)
def jacobian(func: Callable[..., Any], inputs: Any, create_graph: bool = False) -> Any:
    """The derivative of each element of func(*inputs) by each element of each input."""
    if not all(isinstance(x, Tracked) for x in as_tuple(inputs)):
        raise TypeError("jacobian: `inputs` must be a tensor, or a tuple of tensors")
    xs = [
        x.clone() if create_graph and x.requires_grad else x.detach().requires_grad_()
        for x in as_tuple(inputs)
    ]
    outputs = func(*xs)
    rows = [jacobians(y, xs, create_graph) for y in as_tuple(outputs)]
    blocks = tuple(row if isinstance(inputs, tuple) else row[0] for row in rows)
    return blocks if isinstance(outputs, tuple) else blocks[0]


def hessian(func: Callable[..., Any], inputs: Any, create_graph: bool = False) -> Any:
    """The second derivatives of a function that returns one number: its gradient's Jacobian."""

    def scalar(*xs: Any) -> Any:
        if not isinstance(y := func(*xs), Tracked) or y._array.size != 1:
            raise RuntimeError("hessian: the function must return a tensor with a single element")
        return y.squeeze()  # type: ignore[attr-defined]

    def gradient(*xs: Any) -> Any:
        return jacobian(scalar, xs if isinstance(inputs, tuple) else xs[0], create_graph=True)

    return jacobian(gradient, inputs, create_graph)


__all__ = ["hessian", "jacobian"]
