"""A module's backward hooks: taps on its inputs and outputs that see the gradients go by."""

from collections.abc import Callable, Iterable
from typing import Any

from ..._tensor import Tensor
from ...autograd import Function, is_grad_enabled

Gradients = tuple[Any, ...]


class _Tap(Function):
    @staticmethod
    def forward(ctx: Any, listen: Callable[[Gradients], Gradients], *tensors: Tensor) -> Any:
        ctx.listen = listen
        return tensors

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> Gradients:
        return None, *ctx.listen(grads)


def _tapped(values: tuple[Any, ...], listen: Callable[[Gradients], Gradients]) -> Any:
    """The same values, with `listen` told their gradients. None if there will be none."""
    places = [i for i, x in enumerate(values) if isinstance(x, Tensor) and x.requires_grad]
    if not (places and is_grad_enabled()):
        return None
    count = len(values)

    def spread(some: Iterable[Any], others: Iterable[Any]) -> tuple[Any, ...]:
        chosen = dict(zip(places, some, strict=True))
        return tuple(chosen.get(i, other) for i, other in enumerate(others))

    def relay(grads: Gradients) -> Gradients:
        heard = listen(spread(grads, [None] * count))
        if len(heard) != count:
            raise RuntimeError(f"a backward hook returned {len(heard)} gradients, not {count}")
        return tuple(heard[i] for i in places)

    return spread(_Tap.apply(relay, *(values[i] for i in places)), values)


class BackwardHooks:
    """For one call of a module."""

    def __init__(self, module: Any, args: tuple[Any, ...]) -> None:
        self.module, self.hooks = module, list(module._backward_hooks.values())
        self.count = len(args)
        self.grad_output: Gradients | None = None
        self.waits_for_inputs = False

    def inputs(self, args: tuple[Any, ...]) -> tuple[Any, ...]:
        tapped = _tapped(args, self._run)
        self.waits_for_inputs = tapped is not None
        return tapped or args

    def output(self, output: Any) -> Any:
        if type(output) is tuple:
            return _tapped(output, self._note) or output
        return (_tapped((output,), self._note) or (output,))[0]

    def _note(self, grad_output: Any) -> Gradients:
        self.grad_output = grad_output
        if not self.waits_for_inputs:
            self._run((None,) * self.count)
        return grad_output

    def _run(self, grad_input: Gradients) -> Gradients:
        grad_output, self.grad_output = self.grad_output, None
        for hook in self.hooks if grad_output else ():
            grad_input = hook(self.module, grad_input, grad_output) or grad_input
        return grad_input
