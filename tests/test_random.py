"""The same seed gives PyTorch's numbers, and leaves the stream where PyTorch's is."""

import numpy as np
import pytest
import torch
from oracle import agree, ours

DRAWS = {
    "rand": lambda m, n, dtype: m.rand(n, dtype=dtype),
    "randn": lambda m, n, dtype: m.randn(n, dtype=dtype),
    "uniform_": lambda m, n, dtype: m.empty(n, dtype=dtype).uniform_(-0.3, 0.8),
    "normal_": lambda m, n, dtype: m.empty(n, dtype=dtype).normal_(2, 0.1),
    "transposed": lambda m, n, dtype: (
        m.empty(n % 50, 3, dtype=dtype).T.normal_(),
        m.rand_like(m.empty(n, 2, dtype=dtype).T),
    ),
    "normal": lambda m, n, dtype: (
        m.normal(m.ones(n, dtype=dtype), 2.0),
        m.normal(0, m.ones(n, dtype=dtype) / 2),
        m.normal(1, 2, (n,)),
    ),
    "randint": lambda m, n, dtype: (
        m.randint(-3, 50, (n,)),
        m.randint(2**28, (n,)),
        m.randint(2**40, size=(n,)),
        m.randint_like(m.ones(n, dtype=dtype), 9),
    ),
    "random_": lambda m, n, dtype: [
        m.empty(n, dtype=each).random_() for each in (m.int64, m.int32, m.uint8, dtype)
    ],
    "randperm": lambda m, n, dtype: m.randperm(n),
    "bernoulli": lambda m, n, dtype: (
        m.bernoulli(m.rand(n, dtype=dtype)),
        m.empty(n).bernoulli_(0.3),
    ),
    "exponential_": lambda m, n, dtype: m.empty(n, dtype=dtype).exponential_(2),
    "dropout": lambda m, n, dtype: m.nn.functional.dropout(m.ones(n, dtype=dtype), 0.3),
    "multinomial": lambda m, n, dtype: [
        m.multinomial(m.rand(2, n % 50 + 4, dtype=dtype), *how) for how in ((1,), (3,), (9, True))
    ],
}


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("name", DRAWS)
def test_draws(name, dtype):
    sizes = 0, 1, 3, 15, 16, 37, 624, 40_003, 2, 624 * 64
    agree(lambda m: [(DRAWS[name](m, n, getattr(m, dtype)), m.randn(1)) for n in sizes])


@pytest.mark.parametrize("seed", [1, -1, 2**32 + 5, 2**63 + 7])
def test_generators_are_independent_streams(seed):
    def program(m):
        own = m.Generator().manual_seed(seed)
        return (
            m.randn(3, generator=own),
            m.rand(2),
            m.randperm(5, generator=own),
            own.initial_seed(),
            m.rand(2, generator=m.Generator()),
        )

    agree(program)


def test_a_saved_state_includes_the_spare_normal():
    ours.manual_seed(0)
    ours.randn(1)
    state, first = ours.get_rng_state(), ours.randn(4)
    ours.set_rng_state(state)
    assert ours.equal(first, ours.randn(4))


def test_default_weights_are_pytorchs_to_the_bit():
    ours.manual_seed(3), torch.manual_seed(3)
    np.testing.assert_array_equal(
        ours.nn.Linear(300, 200).weight.data, torch.nn.Linear(300, 200).weight.data.numpy()
    )


INITS = {
    "uniform_": (-1, 2),
    "normal_": (1, 2),
    "constant_": (3,),
    "ones_": (),
    "zeros_": (),
    "xavier_uniform_": (2,),
    "xavier_normal_": (),
    "kaiming_uniform_": (0.2,),
    "kaiming_normal_": (0, "fan_out", "relu"),
    "trunc_normal_": (0, 1, -1, 1),
    "trunc_normal_ narrow": (0, 1, 1, 1.5),
    "orthogonal_": (2,),
    "eye_": (),
}


@pytest.mark.parametrize("name", INITS)
def test_init(name):
    shapes = [(3, 7), (9, 4)] + [(4, 3, 2, 2)] * (name != "eye_")
    agree(
        lambda m: [
            getattr(m.nn.init, name.split()[0])(m.empty(shape, requires_grad=True), *INITS[name])
            for shape in shapes
        ]
    )
