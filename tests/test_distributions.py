"""Samples, densities and their gradients, from the same seed as PyTorch's."""

import pytest
from oracle import agree, agree_or_both_refuse, pull_back

SOURCES = [
    "Normal(x, x[0].exp())",
    "Normal(x[0, 0], 2)",
    "Uniform(x, x.abs() + 1)",
    "Bernoulli(x.sigmoid())",
    "Bernoulli(logits=x)",
    "Categorical(x.exp())",
    "Categorical(x[0].relu() + m.eye(4)[0])",
    "Categorical(logits=x.masked_fill(m.eye(3, 4) > 0, -m.inf))",
]


def made(m, source, x):
    return eval(f"m.distributions.{source}", {"m": m, "x": x})


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("shape", [(), (1,), (5, 7)])
def test_distribution(source, shape):
    def program(m):
        x = m.randn(3, 4, requires_grad=True)
        distribution = made(m, source, x)
        described, sample = repr(distribution), distribution.sample(shape)
        results = [distribution.log_prob(sample), distribution.entropy()]
        if source.startswith(("Normal", "Uniform")):
            results.append(distribution.rsample(shape))
        return described, distribution.batch_shape, sample, results, pull_back(m, results, [x])

    agree(program)


@pytest.mark.parametrize("source", ["Normal(x, x.exp())", "Categorical(logits=x)"])
def test_divergence(source):
    def program(m):
        x, y = m.randn(3, 4, requires_grad=True), m.randn(4, requires_grad=True)
        divergence = m.distributions.kl_divergence(made(m, source, x), made(m, source, y))
        return divergence, pull_back(m, divergence, [x, y])

    agree(program)


def test_counts_and_cumulative_chances():
    def program(m):
        die = m.distributions.multinomial.Multinomial(10, m.ones(6))
        return die.sample(), die.sample((4,)), m.distributions.Normal(1.0, 2.0).cdf(m.randn(5))

    agree(program)


@pytest.mark.parametrize(
    "source",
    [
        "Normal(x, -1.0)",
        "Normal(x * m.nan, 1.0)",
        "Uniform(1.0, x * 0)",
        "Bernoulli(x * 9)",
        "Bernoulli()",
        "Bernoulli(0.5).log_prob(x)",
        "Categorical(x)",
        "Categorical(x.exp()).log_prob(m.tensor(4))",
        "Categorical(x.exp()).log_prob(m.tensor(0.5))",
    ],
)
def test_invalid_input_is_refused(source):
    assert not agree_or_both_refuse(lambda m: made(m, source, m.randn(3, 4)))
