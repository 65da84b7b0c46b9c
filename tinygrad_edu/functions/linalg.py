"""Square matrices and norms, as `torch.linalg` has them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from .. import ops
from ..autograd.tracked import wrap
from .calling import Dims, api, labelled
from .joining import cat

if TYPE_CHECKING:
    from .._tensor import Tensor


def _side(matrix: Tensor) -> int:
    if matrix.ndim < 2 or matrix.shape[-1] != matrix.shape[-2]:
        raise RuntimeError(f"expected square matrices, but got shape {tuple(matrix.shape)}")
    return matrix.shape[-1]


@api
def solve(A: Tensor, B: Tensor) -> Tensor:
    """The x for which A @ x = B."""
    vectors = B.ndim == 1 or B.shape == A.shape[:-1]
    columns = B.unsqueeze(-1) if vectors else B
    if columns.shape[-2:-1] != (_side(A),):
        raise RuntimeError(f"shapes {tuple(A.shape)} and {tuple(B.shape)} differ in their rows")
    x = ops.Solve.apply(A, columns)
    return labelled(x.squeeze(-1) if vectors else x, "LinalgSolveExBackward0")


@api
def inverse(input: Tensor) -> Tensor:
    """The matrix that gives the identity when multiplied by `input`."""
    identity = wrap(np.eye(_side(input), dtype=input._array.dtype))
    return labelled(ops.Solve.apply(input, identity), "LinalgInvExBackward0")


@api
def det(input: Tensor) -> Tensor:
    """The determinant. At a singular matrix, its backward raises."""
    _side(input)
    return labelled(ops.Det.apply(input), "LinalgDetBackward0")


@api
def vector_norm(x: Tensor, ord: float = 2, dim: Dims = None, keepdim: bool = False) -> Tensor:
    """As `torch.norm`."""
    return x.norm(ord, dim, keepdim)


@api
def norm(input: Tensor, ord: Any = None, dim: Dims = None, keepdim: bool = False) -> Tensor:
    """A vector's norm, or a matrix's Frobenius norm."""
    if ord not in (None, "fro") and (input.ndim if dim is None else np.size(dim)) != 1:
        raise NotImplementedError(f"tinygrad_edu does not have the matrix norm ord={ord!r}")
    return input.norm(ord, dim, keepdim)


@api
def cdist(x1: Tensor, x2: Tensor, p: float = 2.0) -> Tensor:
    """The distance from each row of x1 to each row of x2."""
    if min(x1.ndim, x2.ndim) < 2 or x1.shape[-1] != x2.shape[-1] or x1.dtype != x2.dtype:
        raise RuntimeError(
            f"expected rows of one length and dtype, but got {x1.dtype} of shape "
            f"{tuple(x1.shape)} and {x2.dtype} of shape {tuple(x2.shape)}"
        )
    # A few rows at a time, as all the differences at once could take far more than the result.
    pieces = x1.split(max(1, 2**20 // max(1, x2.numel())), -2)
    distances = [(rows.unsqueeze(-2) - x2.unsqueeze(-3)).norm(p, -1) for rows in pieces]
    return labelled(cat(distances, -2), "CdistBackward0")
