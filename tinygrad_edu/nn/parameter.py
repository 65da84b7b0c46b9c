"""The tensors that a module learns."""

from typing import Any

from .._tensor import Tensor


class Parameter(Tensor):
    """A tensor that requires grad, and that the module holding it lists in `parameters()`."""

    def __init__(self, data: Tensor | None = None, requires_grad: bool = True) -> None:
        if not isinstance(data, Tensor | None):
            raise TypeError(
                f"Parameter takes a tensor, not {type(data).__name__}: wrap it in torch.tensor(...)"
            )
        self._become(Tensor() if data is None else data.detach())
        self.requires_grad_(requires_grad)

    def __repr__(self) -> str:
        return f"Parameter containing:\n{super().__repr__()}"

    def _copied_grad(self, memo: dict[int, Any]) -> None:
        """A copied model starts with no gradients."""


class UninitializedParameter(Parameter):
    """A lazy layer's parameter, before the first input has given it a shape."""

    def materialize(self, shape: tuple[int, ...]) -> None:
        """Become a Parameter of zeros. It stays the same object, which an optimizer may hold."""
        self.data = self.new_zeros(shape)
        self.__class__ = Parameter  # type: ignore[assignment]

    def _refuse(self, dim: Any = None) -> Any:
        raise ValueError(
            "this parameter of a lazy layer has no shape yet: run the model on one batch first"
        )

    shape = property(_refuse)
    numel = nelement = size = _refuse

    def __repr__(self) -> str:
        return "<UninitializedParameter>"
