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
from ...functions.calling import labelled
from ...functions.joining import cat, stack
from ...functions.products import same_dtype
from ...ops.recurrent import Activation, elman_cell, gru_cell, lstm_cell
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
    joins_biases: ClassVar[bool] = True  # only their sum matters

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

    def _steps(self, z: Tensor, state: State, weight: Tensor, bias: Any) -> tuple[Tensor, State]:
        """Every h and the last state, for z of shape (time, batch, gates)."""
        raise NotImplementedError

    def _gates(self, x: Tensor, suffix: str) -> tuple[Tensor, Tensor, Tensor | None]:
        """The input's share of the gates, and the weight and any bias that give h's share."""
        weight_ih, weight_hh, bias_ih, bias_hh = (getattr(self, name + suffix) for name in _NAMES)
        same_dtype(x, weight_hh, bias_hh)
        if self.bias and self.joins_biases:
            bias_ih, bias_hh = bias_ih + bias_hh, None
        return F.linear(x, weight_ih, bias_ih), weight_hh, bias_hh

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

    def _activation(self) -> Activation:
        return ops.Tanh if self.nonlinearity == "tanh" else ops.Relu

    def _step(self, z: Tensor, state: State, weight: Tensor, bias: Tensor | None) -> State:
        return (elman_cell(z, state[0], weight, self._activation()),)

    def _steps(self, z: Tensor, state: State, weight: Tensor, bias: Any) -> tuple[Tensor, State]:
        y = ops.Elman.apply(z, state[0], weight, self._activation())
        return labelled(y.clone(), "StackBackward0"), (y[-1],)  # a copy, which may be written to


class _Gru(_Recurrent):
    gates, joins_biases = 3, False

    def _step(self, z: Tensor, state: State, weight: Tensor, bias: Tensor | None) -> State:
        return (gru_cell(z, state[0], weight, bias),)

    def _steps(self, z: Tensor, state: State, weight: Tensor, bias: Any) -> tuple[Tensor, State]:
        y = labelled(ops.Gru.apply(z, state[0], weight, bias), "StackBackward0")
        return y, (y[-1],)


class _Lstm(_Recurrent):
    gates, states = 4, 2

    def _step(self, z: Tensor, state: State, weight: Tensor, bias: Tensor | None) -> State:
        return lstm_cell(z, state[0], state[1], weight)

    def _steps(self, z: Tensor, state: State, weight: Tensor, bias: Any) -> tuple[Tensor, State]:
        outputs, c = ops.Lstm.apply(z, *state, weight).split([len(z), 1])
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
        z, weight, bias = self._gates(input, "")
        state = self._step(z, state, weight, bias)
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
        reverse = suffix.endswith("reverse")
        z, weight, bias = self._gates(x.flip(0) if reverse else x, suffix)
        if len(z) > 1 and z.numel():
            y, state = self._steps(z, state, weight, bias)
            return y.flip(0) if reverse else y, state
        state = self._step(z[0], state, weight, bias)  # one step, or an empty batch
        return stack([state[0]] * len(z)), state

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
