"""Kinks, ties, infinities and layouts: where a formula that is right elsewhere goes wrong."""

import numpy as np
import pytest
from oracle import agree, agree_or_both_refuse, ours, pull_back

INF, NAN = float("inf"), float("nan")


def F(m):
    return m.nn.functional


def ints(m, *values):
    return m.tensor(values)


# name: (the input, a function of the module and the input)
CASES = {
    "a full max shares among ties": ([[3, 1, 3], [0, 3, 2]], lambda m, x: x.max()),
    "max along a dim takes the first": ([[3, 1, 3], [2, 2, 2]], lambda m, x: x.max(1)),
    "max with a NaN": ([1, NAN, 5], lambda m, x: x.max()),
    "maximum halves a tie": ([1, 2], lambda m, x: m.maximum(x, x.flip(0).clamp(max=1))),
    "small powers of zero": ([0, -2], lambda m, x: [x**0, x**1, x**2, x**3]),
    "zero to a tensor's power": ([0, 2], lambda m, x: x ** x.flip(0)),
    "kinks at zero": (
        [0, -1],
        lambda m, x: [
            x.abs(),
            x.relu(),
            F(m).leaky_relu(x),
            x.clamp(-1, 0),
            F(m).relu6(x),
            F(m).elu(x),
        ],
    ),
    "the norm and the std of a constant": ([0, 0], lambda m, x: [x.norm(), x.std(), x.norm(1)]),
    "a product with zeros": ([[0, 2, 3], [0, 0, 4]], lambda m, x: [x.prod(1), x.cumprod(1)]),
    "relu keeps a NaN": ([NAN, -INF, INF, -1], lambda m, x: x.relu()),
    "saturation": (
        [-3000, -110, 0, 110, 3000],
        lambda m, x: [
            x.sigmoid(),
            x.tanh(),
            F(m).silu(x),
            F(m).softplus(x),
            x.softmax(0),
            x.logsumexp(0),
        ],
    ),
    "log and division at zero": ([0, -1], lambda m, x: [x.log(), 1 / x]),
    "a repeated and a negative index": (
        [[1, 2], [3, 4], [5, 6]],
        lambda m, x: [x[ints(m, 2, -1, 2)], x[ints(m, 0, 0), ints(m, 1, -1)]],
    ),
    "an integer beside an index array": (
        np.arange(24).reshape(2, 3, 4),
        lambda m, x: x[0, :, [0, 1]],
    ),
    "NumPy numbers on the left": ([1, -4], lambda m, x: np.float64(0.25) * x + (np.float32(2) - x)),
    "a masked logit": (
        [[1, -INF, 0], [-INF, 2, -INF]],
        lambda m, x: F(m).cross_entropy(x, ints(m, 2, 1)),
    ),
    "weights, smoothing and an ignored row": (
        [[1, 2, 0], [0, 1, 3], [2, 2, 1]],
        lambda m, x: [
            F(m).cross_entropy(
                x,
                ints(m, 1, -100, 0),
                m.tensor([2, 0.5, 1]).to(x.dtype),
                reduction=how,
                label_smoothing=0.3,
            )
            for how in ("mean", "sum", "none")
        ],
    ),
    "every row ignored": ([[1, 2]], lambda m, x: F(m).cross_entropy(x, ints(m, -100))),
    "sure mistakes in BCE": ([0, 1], lambda m, x: F(m).binary_cross_entropy(x, 1 - x.detach())),
    "huge logits in BCE": (
        [-500, 500],
        lambda m, x: F(m).binary_cross_entropy_with_logits(x, (x < 0).to(x.dtype)),
    ),
    "a NaN anywhere in a pool": (
        np.where(np.eye(4), NAN, 1).reshape(1, 4, 2, 2),
        lambda m, x: F(m).max_pool2d(x, 2),
    ),
    "padding never wins a pool": (
        -1 - np.arange(12).reshape(1, 1, 3, 4),
        lambda m, x: F(m).max_pool2d(x, 3, 2, 1),
    ),
    "ties and -inf in a pool": (
        [[[[1, 1, -INF, -INF], [1, 1, -INF, -INF]]]],
        lambda m, x: F(m).max_pool2d(x, 2),
    ),
    "a stride past the kernel": (
        np.arange(112).reshape(1, 2, 8, 7),
        lambda m, x: F(m).conv2d(x, x[:, :, :2, :1], stride=(3, 4)),
    ),
    "a padded 1x1 kernel": (
        np.arange(24).reshape(1, 2, 3, 4),
        lambda m, x: F(m).conv2d(x, x[:, :, :1, :1], stride=2, padding=1),
    ),
    "an empty batch": (
        np.zeros((0, 1, 4, 4)),
        lambda m, x: F(m).max_pool2d(
            m.nn.BatchNorm2d(2).to(x.dtype)(F(m).conv2d(x, x.new_ones(2, 1, 2, 2))), 2
        ),
    ),
    "attention with a row masked whole": (
        np.ones((1, 2, 2)),
        lambda m, x: F(m).scaled_dot_product_attention(
            x, x, x, m.tensor([[True, False], [False, False]])
        ),
    ),
}


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("name", CASES)
def test_edge_case(name, dtype):
    values, f = CASES[name]

    def program(m):
        x = m.tensor(np.array(values, dtype), requires_grad=True)
        outputs = f(m, x)
        return outputs, [
            pull_back(m, y, [x], retain_graph=True)
            for y in (outputs if isinstance(outputs, list) else [outputs])
        ]

    agree(program)


@pytest.mark.parametrize("batch", [2, 4000])
def test_batch_norm_finds_a_small_spread_on_a_large_mean(batch):
    x = (8192 + np.random.default_rng(0).integers(-8, 8, (batch, 3, 2, 2)) / 4).astype("f")
    layer, exact = ours.nn.BatchNorm2d(3, momentum=1), x.astype("d")
    y = layer(ours.tensor(x)).detach().numpy()
    np.testing.assert_allclose(layer.running_var, exact.var((0, 2, 3), ddof=1), 1e-5)
    np.testing.assert_allclose(
        y,
        (exact - exact.mean((0, 2, 3), keepdims=True)) / exact.std((0, 2, 3), keepdims=True),
        atol=2e-3,
    )


@pytest.mark.parametrize("count", [8_000, 40_000, 300_000])
def test_long_float32_sums_keep_their_digits(count):
    x = ours.full((count, 3), 0.1)
    pooled = F(ours).adaptive_avg_pool2d(x.view(1, -1, 100, 3).permute(0, 3, 1, 2), 1).flatten()
    np.testing.assert_allclose(
        [*x.sum(0), x.sum() / 3, *x.T.contiguous().sum(1), *pooled * count], count / 10, 1e-6
    )


LAYOUT = {
    "a write through a view": lambda m, y: (y.view(2, -1)[0].fill_(9), y),
    "a write through a view made after an alias": lambda m, y: (
        alias := y.detach(),
        y.flatten(1).add_(1),
        alias,
    ),
    "a write through NumPy": lambda m, y: (y.numpy().reshape(-1).fill(3), y),
    "strides": lambda m, y: (
        y.is_contiguous(),
        y.contiguous() is y,
        (y * 2).stride(),
        y.clone().stride(),
        m.zeros_like(y).stride(),
    ),
    "a dropout mask": lambda m, y: F(m).dropout(y.relu()),
    "noise": lambda m, y: (m.randn_like(y), y.uniform_()),
    "views after other ops": lambda m, y: [
        z.view(-1)
        for z in (
            y.sum(0),
            m.cat([y, y], 1),
            y[:, [2, 0]],
            y.softmax(1),
            F(m).pad(y, (1, 1)),
            y > 0,
            y.sign().double(),
            F(m).interpolate(y, scale_factor=2),
        )
    ],
    "a real channels-last tensor stays so": lambda m, y: (
        (y.contiguous(memory_format=m.channels_last) * 2).permute(0, 2, 3, 1).view(-1)
    ),
}


@pytest.mark.parametrize("side", [6, 40])
@pytest.mark.parametrize("name", LAYOUT)
def test_the_kernels_layout_is_invisible(name, side):
    agree(
        lambda m: LAYOUT[name](
            m, F(m).max_pool2d(F(m).conv2d(m.randn(2, 3, side, side), m.randn(16, 3, 3, 3)), 2)
        )
    )


def test_a_frobenius_norm_over_three_dimensions_is_refused():
    assert not agree_or_both_refuse(lambda m: m.ones(2, 2, 2).norm(dim=(0, 1, 2)))
    agree(lambda m: m.ones(2, 2, 2).norm(2, (0, 1, 2)))
