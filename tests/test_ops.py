"""Every row of the table, against PyTorch and against finite differences."""

import inspect

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import BAD_INPUT, agree, agree_or_both_refuse, ours, pull_back
from table import FLOATS, ROWS, UNARY

from tinygrad_edu.autograd import Op, gradcheck, gradgradcheck
from tinygrad_edu.autograd.node import Node


def draw_call(draw, row, dtypes):
    """The row's function, and a function that makes its tensors in either framework."""
    f, inputs = row.build(draw)
    rng, dtype = np.random.default_rng(draw(st.integers(0, 2**16))), draw(st.sampled_from(dtypes))
    specs = []
    for given_input in inputs:
        shape, low, high, fixed, grad = given_input
        kind = np.dtype(fixed or (draw(st.sampled_from(dtypes)) if row.mixed else dtype))
        if kind.kind == "f":
            values = rng.uniform(low, high, shape)
        else:
            low = np.ceil(low if kind.kind == "i" else max(low, 0))
            values = rng.integers(low, 1 if kind.kind == "b" else int(high), shape, endpoint=True)
        layout = draw(st.sampled_from(["plain", "transposed", "spaced"]))
        specs.append((np.asarray(values).astype(kind), layout, grad and kind.kind == "f"))

    def tensors(module, grad=True):
        return [
            laid_out(module, values, layout).requires_grad_(grad and wanted)
            for values, layout, wanted in specs
        ]

    return f, tensors


def laid_out(module, values, layout):
    if layout == "transposed":
        return module.from_numpy(values.copy("F"))
    if layout == "spaced" and values.ndim:
        return module.from_numpy(values.repeat(2, -1)[..., ::2])
    return module.from_numpy(values.copy())


@pytest.mark.parametrize("name", ROWS)
def test_values_and_gradients_are_pytorchs(name):
    ran = []

    @given(st.data())
    def check(data):
        f, tensors = draw_call(data.draw, ROWS[name], ROWS[name].dtypes)

        def gradients(module):
            inputs = tensors(module)
            outputs = f(module, *inputs)
            return outputs, pull_back(module, outputs, inputs)

        ran.append(agree_or_both_refuse(lambda module: f(module, *tensors(module, grad=False))))
        if ran[-1]:
            agree(gradients)

    check()
    assert any(ran), "the row draws only calls that PyTorch refuses"


@pytest.mark.parametrize("name", [name for name, row in ROWS.items() if "float64" in row.dtypes])
@settings(max_examples=settings.default.max_examples // 4)
@given(data=st.data())
def test_orders_one_and_two_match_finite_differences(name, data):
    f, tensors = draw_call(data.draw, ROWS[name], ["float64"])
    inputs = tensors(ours)
    try:
        first = pull_back(ours, outputs := f(ours, *inputs), inputs, retain_graph=True)
    except BAD_INPUT:
        return  # the test above holds refusals to PyTorch's
    if not first or not all(
        y.isfinite().all() for y in (outputs if isinstance(outputs, tuple) else [outputs])
    ):
        return
    # The same lines must give the same gradient on tensors as they do on arrays.
    for plain, recorded in zip(
        first, pull_back(ours, outputs, inputs, create_graph=True), strict=True
    ):
        np.testing.assert_allclose(recorded.detach().numpy(), plain.numpy(), 1e-9, 1e-12)
    assert gradcheck(lambda *xs: f(ours, *xs), inputs)
    assert gradgradcheck(lambda *xs: f(ours, *xs), inputs)


def all_ops(parent=Op):
    for op in parent.__subclasses__():
        if (
            hasattr(op, "forward")
            and op.__module__.startswith("tinygrad_edu.")
            and op.__name__[0] != "_"
        ):
            yield op
        yield from all_ops(op)


@pytest.mark.parametrize("op", sorted({op.__name__ for op in all_ops()}))
def test_every_op_has_a_row_that_runs_it(op, monkeypatch):
    rows = [row for row in ROWS.values() if op in row.ops]
    assert rows, f"add a row for {op} to table.py"
    applied, apply, backward = set(), Op.apply.__func__, Node.backward

    def spy(cls, *args):
        applied.add(cls.__name__)
        return apply(cls, *args)

    def keeps_float32(node, dy, edges, create_graph):
        grads = backward(node, dy, edges, create_graph)
        assert all(grad.dtype == dy.dtype for _, grad in grads), node
        return grads

    monkeypatch.setattr(Op, "apply", classmethod(spy))
    monkeypatch.setattr(Node, "backward", keeps_float32)

    @given(st.data())
    def run(data):
        f, tensors = draw_call(
            data.draw, rows[0], ["float32"] if "float32" in rows[0].dtypes else ["int64"]
        )
        try:
            outputs = f(ours, *(inputs := tensors(ours)))
        except BAD_INPUT:
            return
        pull_back(ours, outputs, inputs)

    run()
    assert op in applied


def test_every_op_states_its_formula():
    assert all("y" in op.__doc__ and "=" in op.__doc__ for op in all_ops())


def test_every_function_has_a_row():
    listed = {name.split()[0].rpartition(".")[2] for name in ROWS}
    public = {
        function.__name__
        for module in (ours, ours.nn.functional)
        for function in vars(module).values()
        if inspect.isfunction(function)
        and ".functions." in function.__module__ + "."
        or ".functional." in getattr(function, "__module__", "")
    }
    assert public - listed == {"bernoulli", "multinomial", "expand"} - listed  # see test_random.py


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(
    "name", [name for name in UNARY if ROWS[name].ops and "float32" in ROWS[name].dtypes]
)
def test_large_inputs_and_special_values(name, dtype):
    """Past a size, formulas run as compiled kernels, with an exp, a tanh and an erf of
    their own.
    """
    values = np.random.default_rng(0).normal(0, 4, 2**15 + 13).astype(dtype)
    values[:9] = [0, -0.0, 1e-20, -1e-20, 30, -30, 80, -80, 1]

    def program(module):
        x = module.tensor(values, requires_grad=True)
        y = UNARY[name](module, x)
        return (
            y,
            pull_back(module, y, [x]),
            UNARY[name](module, module.tensor(np.where(values > 8, np.nan, values))),
        )

    agree(program)
