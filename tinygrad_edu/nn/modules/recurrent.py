"""Recurrent layers, and their cells."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from ... import ops
from ..._creation import empty
from ..._errors import warn
from ..._tensor import Tensor
from ...functions.joining import cat, stack
from ...functions.products import same_dtype
from ...ops.recurrent import lstm_cell
from .. import functional as F
from .. import init
from ..functional.activation import check_probability
from ..parameter import Parameter
from ..utils.rnn import PackedSequence
from .module import Module, listed, options

State = tuple[Tensor, ...]  # (h,), or for an LSTM (h, c)
_NAMES = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")


class _Recurrent(Module):
    gates: ClassVar[int] = 1
    states: ClassVar[int] = 1

    def __init__(self, input_size: int, hidden_size: int, bias: bool) -> None:
        super().__init__()
        if hidden_size < 1:
            raise ValueError(f"hidden_size must be greater than zero, but got {hidden_size}")
        self.input_size, self.hidden_size, self.bias = input_size, hidden_size, bias

    def _add_weights(self, suffix: str, inputs: int, device: Any, dtype: Any) -> None:
        rows = self.gates * self.hidden_size
        for name, columns in zip(_NAMES, [(inputs,), (self.hidden_size,), (), ()], strict=True):
            wanted = self.bias or columns
            self.register_parameter(
                name + suffix,
                Parameter(empty(rows, *columns, device=device, dtype=dtype)) if wanted else None,
            )

    def reset_parameters(self) -> None:
        for parameter in self.parameters():
            init.uniform_(parameter, -(self.hidden_size**-0.5), self.hidden_size**-0.5)

    def _first_state(
        self, x: Tensor, given: Any, shape: tuple[int, ...], ranks: tuple[int, int]
    ) -> State:
        name = type(self).__name__
        if x.ndim not in ranks or x.shape[-1] != self.input_size:
            raise RuntimeError(
                f"{name}: expected a {ranks[0]}-d or {ranks[1]}-d input that ends in "
                f"input_size={self.input_size}, but got shape {tuple(x.shape)}"
            )
        if given is None:
            return (x.new_zeros(shape),) * self.states
        state = tuple(given) if isinstance(given, tuple | list) else (given,)
        if [tuple(part.shape) for part in state] != [shape] * self.states:
            expected = "a pair (h, c), each" if self.states == 2 else "a hidden state"
            raise RuntimeError(
                f"{name}: expected {expected} of shape {shape}, but got "
                f"{[tuple(part.shape) for part in state]}"
            )
        same_dtype(x, *state)
        return state

    def _step(self, z: Tensor, state: State, weight: Tensor, bias: Tensor | None) -> State:
        """The next state. z is the input's share of the gates."""
        raise NotImplementedError

    def _run(self, x: Tensor, state: State, suffix: str) -> tuple[Tensor, State]:
        """Every h and the last state, for x of shape (time, batch, features)."""
        weight_ih, weight_hh, bias_ih, bias_hh = (getattr(self, name + suffix) for name in _NAMES)
        outputs = []
        for z in F.linear(x, weight_ih, bias_ih).unbind():
            state = self._step(z, state, weight_hh, bias_hh)
            outputs.append(state[0])
        return stack(outputs), state

    def extra_repr(self) -> str:
        defaults = {
            "num_layers": 1,
            "bias": True,
            "batch_first": False,
            "dropout": 0,
            "bidirectional": False,
        }
        shown = options(
            self, **{name: value for name, value in defaults.items() if hasattr(self, name)}
        )
        return listed(self.input_size, self.hidden_size, shown)


class _Elman(_Recurrent):
    def _choose(self, nonlinearity: str) -> None:
        if nonlinearity not in ("tanh", "relu"):
            raise ValueError(f"nonlinearity must be 'tanh' or 'relu', not {nonlinearity!r}")
        self.nonlinearity = nonlinearity

    def _step(self, z: Tensor, state: State, weight: Tensor, bias: Tensor | None) -> State:
        return (getattr(z + F.linear(state[0], weight, bias), self.nonlinearity)(),)


class _Gru(_Recurrent):
    gates = 3

    def _step(self, z: Tensor, state: State, weight: Tensor, bias: Tensor | None) -> State:
        (h,), (z_reset, z_update, z_new) = state, z.chunk(3, -1)
        h_reset, h_update, h_new = F.linear(h, weight, bias).chunk(3, -1)
        new = (z_new + (z_reset + h_reset).sigmoid() * h_new).tanh()
        return (new + (z_update + h_update).sigmoid() * (h - new),)


class _Lstm(_Recurrent):
    gates, states = 4, 2

    def _step(self, z: Tensor, state: State, weight: Tensor, bias: Tensor | None) -> State:
        return lstm_cell(z if bias is None else z + bias, state[0], state[1], weight)

    def _run(self, x: Tensor, state: State, suffix: str) -> tuple[Tensor, State]:
        if not x.numel():
            return super()._run(x, state, suffix)
        weight_ih, weight_hh, bias_ih, bias_hh = (getattr(self, name + suffix) for name in _NAMES)
        same_dtype(x, weight_hh)
        y = ops.Lstm.apply(
            F.linear(x, weight_ih, bias_ih + bias_hh if self.bias else None), *state, weight_hh
        )
        outputs, c = y.split([len(x), 1])
        return outputs, (outputs[-1], c[0])


class _Cell(_Recurrent):
    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(input_size, hidden_size, bias)
        self._add_weights("", input_size, device, dtype)
        self.reset_parameters()

    def forward(self, input: Tensor, hx: Any = None) -> Any:
        state = self._first_state(input, hx, (*input.shape[:-1], self.hidden_size), (1, 2))
        state = self._step(
            F.linear(input, self.weight_ih, self.bias_ih), state, self.weight_hh, self.bias_hh
        )
        return state if self.states > 1 else state[0]


class _Layers(_Recurrent):
    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        *,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(input_size, hidden_size, bias)
        if num_layers < 1:
            raise ValueError(f"num_layers must be greater than zero, but got {num_layers}")
        if dropout and num_layers == 1:
            warn("dropout acts between recurrent layers, so with num_layers=1 it does nothing")
        self.num_layers, self.batch_first = num_layers, batch_first
        self.bidirectional = bidirectional
        self.dropout = float(check_probability(dropout))
        for layer in range(num_layers):
            inputs = hidden_size * (1 + bidirectional) if layer else input_size
            for suffix in self._suffixes(layer):
                self._add_weights(suffix, inputs, device, dtype)
        self.reset_parameters()

    def _suffixes(self, layer: int) -> list[str]:
        return [f"_l{layer}", f"_l{layer}_reverse"][: 1 + self.bidirectional]

    def flatten_parameters(self) -> None:
        """Does nothing, as on PyTorch's CPU build."""

    def forward(self, input: Tensor | PackedSequence, hx: Any = None) -> tuple[Any, Any]:
        """The last layer's h at every time, and each layer's final state."""
        if isinstance(input, PackedSequence):
            output, last = self._forward_packed(input, hx)
        else:
            output, last = self._forward_padded(input, hx)
        return output, last if self.states > 1 else last[0]

    def _state_shape(self, *batch: int) -> tuple[int, ...]:
        return self.num_layers * (1 + self.bidirectional), *batch, self.hidden_size

    def _forward_padded(self, input: Tensor, hx: Any) -> tuple[Any, State]:
        x = input.transpose(0, 1) if input.ndim == 3 and self.batch_first else input
        first = self._first_state(input, hx, self._state_shape(*x.shape[1:-1]), (2, 3))
        if not len(x):
            raise RuntimeError(
                f"{type(self).__name__}: the sequence must not be empty, but the input has shape "
                f"{tuple(input.shape)}"
            )
        if input.ndim == 2:  # one sequence
            y, last = self._layers(x.unsqueeze(1), [h.unsqueeze(1) for h in first], self._sweep)
            return y.squeeze(1), tuple(h.squeeze(1) for h in last)
        y, last = self._layers(x, first, self._sweep)
        return y.transpose(0, 1) if self.batch_first else y, last

    def _forward_packed(self, input: PackedSequence, hx: Any) -> tuple[Any, State]:
        sizes = input.batch_sizes.tolist()
        first = self._first_state(input.data, hx, self._state_shape(sizes[0]), (2, 2))
        if input.sorted_indices is not None:
            first = tuple(h[:, input.sorted_indices] for h in first)
        spans = [(len(list(run)), size) for size, run in itertools.groupby(sizes)]
        y, last = self._layers(input.data, first, functools.partial(self._sweep_packed, spans))
        if input.unsorted_indices is not None:
            last = tuple(h[:, input.unsorted_indices] for h in last)
        return input._replace(data=y), last

    def _layers(
        self, x: Tensor, first: Sequence[Tensor], sweep: Callable[..., tuple[Tensor, State]]
    ) -> tuple[Tensor, State]:
        finals: list[State] = []
        for layer in range(self.num_layers):
            x, outputs = F.dropout(x, self.dropout, self.training and layer > 0), []
            for suffix in self._suffixes(layer):
                y, final = sweep(x, tuple(h[len(finals)] for h in first), suffix)
                outputs.append(y)
                finals.append(final)
            x = cat(outputs, -1) if self.bidirectional else outputs[0]
        return x, tuple(map(stack, zip(*finals, strict=True)))

    def _sweep(self, x: Tensor, state: State, suffix: str) -> tuple[Tensor, State]:
        """One layer, in one direction."""
        if not suffix.endswith("reverse"):
            return self._run(x, state, suffix)
        y, state = self._run(x.flip(0), state, suffix)
        return y.flip(0), state

    def _sweep_packed(
        self, spans: list[tuple[int, int]], x: Tensor, state: State, suffix: str
    ) -> tuple[Tensor, State]:
        """In a span of (steps, size), only the first `size` sequences run. The others wait."""
        pieces = list(x.split([steps * size for steps, size in spans]))
        for i in range(len(spans))[:: -1 if suffix.endswith("reverse") else 1]:
            size = spans[i][1]
            running = tuple(h[:size] for h in state)
            y, running = self._sweep(pieces[i].unflatten(0, spans[i]), running, suffix)
            state = tuple(cat([new, h[size:]]) for new, h in zip(running, state, strict=True))
            pieces[i] = y.flatten(0, 1)
        return cat(pieces), state


class RNN(_Elman, _Layers):
    """h = tanh(W_ih x + b_ih + W_hh h + b_hh), along a (time, batch, features) sequence."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        nonlinearity: str = "tanh",
        *args: Any,
        **kwargs: Any,
    ) -> None:
        self._choose(nonlinearity)
        super().__init__(input_size, hidden_size, num_layers, *args, **kwargs)


class RNNCell(_Elman, _Cell):
    """One step of an `RNN`."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        nonlinearity: str = "tanh",
        **kwargs: Any,
    ) -> None:
        self._choose(nonlinearity)
        super().__init__(input_size, hidden_size, bias, **kwargs)

    def extra_repr(self) -> str:
        return listed(super().extra_repr(), options(self, nonlinearity="tanh"))


class GRU(_Gru, _Layers):
    """Gated recurrent units: gates choose how much of h to reset, and how much to keep."""


class GRUCell(_Gru, _Cell):
    """One step of a `GRU`."""


class LSTM(_Lstm, _Layers):
    """Long short-term memory: gates choose what enters, stays in and leaves a cell c."""


class LSTMCell(_Lstm, _Cell):
    """One step of an `LSTM`."""
