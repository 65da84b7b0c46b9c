"""Each kernel against its plain NumPy version, on shapes that reach it, and on awkward arrays."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from oracle import BAD_INPUT, ours, run_python

from tinygrad_edu import kernels
from tinygrad_edu.kernels import Window, buffers, reference, winograd
from tinygrad_edu.kernels.jit.team import Kernel

dtypes = st.sampled_from(["float32", "float64"])
seeds = st.integers(0, 2**16).map(np.random.default_rng)
more = settings(max_examples=3 * settings.default.max_examples)


def pairs(low, high):
    return st.tuples(st.integers(low, high), st.integers(low, high))


def windows(*parts):
    return st.builds(Window, *parts, st.just(False))


def close(fast, exact):
    """Within 2e-5 of the largest output in float32, and non-finite in the same places."""
    finite = np.isfinite(exact)
    np.testing.assert_array_equal(np.isfinite(fast), finite)
    bound = (2e-5 if fast.dtype == np.float32 else 1e-12) * abs(exact[finite]).max(initial=0)
    np.testing.assert_allclose(fast[finite], exact[finite], 0, bound)


@pytest.fixture(scope="module")
def reached():
    """The names of the kernels that have run since it was last cleared."""
    names, call = set(), Kernel.__call__
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            Kernel, "__call__", lambda self, *args: names.add(self.name) or call(self, *args)
        )
        yield names


def check_conv(rng, dtype, batch, channels, filters, image, window, groups=1, spoil=None):
    def draw(*shape):
        return rng.standard_normal(shape).astype(dtype)

    x, w = draw(batch, channels, *image), draw(filters, channels // groups, *window.size)
    dy = draw(batch, filters, *window.output_size(image))
    if spoil is not None:
        x.flat[rng.integers(x.size)] = dy.flat[rng.integers(dy.size)] = spoil
    for name, args in [
        ("conv", (x, w, draw(filters), window, groups)),
        ("conv_input_grad", (dy, w, window, groups, image)),
        ("conv_weight_grad", (x, dy, window, groups)),
    ]:
        with np.errstate(all="ignore"):
            exact = getattr(reference, name)(
                *(arg.astype("d") if isinstance(arg, np.ndarray) else arg for arg in args)
            )
            close(getattr(kernels, name)(*args), exact)


@more
@given(
    seeds,
    dtypes,
    st.integers(1, 3),
    pairs(1, 37),
    pairs(1, 13),
    windows(pairs(1, 5), pairs(1, 3), pairs(0, 3), pairs(1, 2)),
    st.sampled_from([1, 1, 3]),
    st.sampled_from([None, np.inf]),
)
def test_direct_conv(rng, dtype, batch, widths, image, window, groups, spoil):
    assume(min(window.output_size(image)) > 0)
    check_conv(
        rng, dtype, batch, widths[0] * groups, widths[1] * groups, image, window, groups, spoil
    )


@given(
    seeds,
    dtypes,
    st.integers(2, 70),
    st.integers(1, 3),
    pairs(5, 12),
    windows(pairs(1, 3), pairs(1, 2), pairs(0, 2), pairs(1, 2)),
)
def test_depthwise_conv(reached, rng, dtype, channels, multiplier, image, window):
    reached.clear()
    check_conv(rng, dtype, 2, channels, channels * multiplier, image, window, channels)
    assert "multiply True" in reached


@given(
    seeds,
    dtypes,
    st.integers(1, 11),
    pairs(6, 20),
    windows(pairs(2, 6), pairs(1, 3), pairs(0, 6), pairs(1, 1)),
)
def test_the_input_gradient_for_few_channels(reached, rng, dtype, channels, image, window):
    reached.clear()
    check_conv(rng, dtype, 3, channels, 9, image, window)
    assert "overlap" in reached


@given(
    seeds,
    dtypes,
    st.integers(1, 4),
    pairs(9, 14),
    windows(pairs(2, 4), pairs(1, 1), pairs(0, 1), pairs(1, 1)),
    st.sampled_from([None, np.nan]),
)
def test_a_conv_with_few_filters_runs_as_its_mirror_image(
    reached, rng, dtype, filters, image, window, spoil
):
    reached.clear()
    check_conv(rng, dtype, 3, 20, filters, image, window, spoil=spoil)
    assert "overlap" in reached


@pytest.mark.parametrize(("size", "stride"), [(3, 1), (5, 1), (4, 2)])
@given(
    rng=seeds,
    widths=pairs(24, 110),
    image=pairs(13, 20),
    padding=pairs(0, 3),
    spoil=st.sampled_from([None, None, np.nan, -np.inf]),
)
@settings(max_examples=settings.default.max_examples // 2)
def test_winograd(reached, size, stride, rng, widths, image, padding, spoil):
    window = Window((size, size), (stride, stride), padding)
    channels = widths[0] - widths[0] % 16 * (stride - 1)
    assume(
        winograd.suits(
            (12, channels, *image),
            (12, widths[1], *window.output_size(image)),
            np.dtype("f"),
            window,
            1,
        )
    )
    reached.clear()
    check_conv(rng, "float32", 12, channels, widths[1], image, window, spoil=spoil)
    assert {"slide correlate", "slide weight gradient"} <= {
        name.rsplit(" ", 2)[0] for name in reached
    }


@pytest.mark.parametrize(("batch", "channels", "side", "size"), [(16, 384, 8, 5), (900, 16, 16, 5)])
def test_winograd_stays_accurate_over_long_sums(batch, channels, side, size):
    rng, window = np.random.default_rng(0), Window((size, size), (1, 1), (2, 2))
    x = rng.standard_normal((batch, channels, side, side))
    w = rng.standard_normal((channels, channels, size, size))
    assert winograd.suits(x.shape, x.shape, np.dtype("f"), window, 1)
    close(
        kernels.conv(x.astype("f"), w.astype("f"), None, window, 1),
        kernels.conv(x, w, None, window, 1),
    )
    close(
        kernels.conv_weight_grad(x.astype("f"), x[::-1].astype("f"), window, 1),
        kernels.conv_weight_grad(x, x[::-1], window, 1),
    )


@more
@given(
    seeds,
    dtypes,
    st.integers(1, 20),
    pairs(5, 14),
    st.builds(Window, pairs(2, 3), pairs(1, 3), pairs(0, 1), pairs(1, 2), st.booleans()),
    pairs(1, 17),
)
def test_pooling(rng, dtype, channels, image, window, output):
    x = rng.standard_normal((3, channels, *image)).astype(dtype)
    for boxes in kernels.sliding_boxes(window, image), kernels.adaptive_boxes(image, output):
        best, winners = kernels.box_max(x, boxes)
        np.testing.assert_array_equal(best, reference.box_max(x, boxes))
        np.testing.assert_array_equal(
            np.take_along_axis(
                x.reshape(3, channels, -1), winners.reshape(3, channels, -1), 2
            ).reshape(best.shape),
            best,
        )
        close(kernels.unpool(best, winners, boxes), reference.unpool(best, winners, boxes))
        if boxes.dilation == (1, 1):
            close(kernels.box_sum(x, boxes, 0.5), reference.box_sum(x, boxes, 0.5))


def scattered(rng, shape, dtype):
    """Random numbers, with their axes in a random order in memory, and sometimes gaps."""
    order, step = rng.permutation(len(shape)), rng.choice([1, 1, 1, 2])
    return (
        rng.standard_normal([shape[axis] for axis in order])
        .astype(dtype)
        .repeat(step, 0)[::step]
        .transpose(np.argsort(order))
    )


@more
@given(
    seeds,
    dtypes,
    st.permutations([1, 3, 70, 256, 301, 700]),
    st.sampled_from([((), ()), ((), ()), ((2,), ()), ((2, 1), (3,)), ((2, 1, 2, 1), (2, 1, 2))]),
    st.integers(1, 5),
)
def test_matmul(rng, dtype, sizes, batches, count):
    rows, depth, columns = (size if not batches[1] else size // 4 + 1 for size in sizes[:3])
    a = scattered(rng, (*batches[0], rows, depth), dtype)
    b = scattered(rng, (*batches[1], depth, columns), dtype)
    bias = None if batches[0] else rng.standard_normal(columns).astype(dtype)
    before = ours.get_num_threads()
    ours.set_num_threads(count)
    try:
        close(kernels.matmul(a, b, bias), a.astype("d") @ b + (0 if bias is None else bias))
    finally:
        ours.set_num_threads(before)


@pytest.mark.parametrize(
    ("a", "b", "name"),
    [
        ((3, 900), (-400, 900), "dot_rows"),
        ((1, 900), (900, 400), "sum_columns"),
        ((900, 1), (1, 400), "store"),
        ((7, 40000), (40000, 5), "multiply"),
    ],
)
def test_matmuls_of_extreme_shape(reached, a, b, name):
    rng = np.random.default_rng(0)
    a = rng.standard_normal(a, "f")
    b = rng.standard_normal(b, "f") if b[0] > 0 else rng.standard_normal((-b[0], b[1]), "f").T
    reached.clear()
    close(kernels.matmul(a, b), a.astype("d") @ b)
    assert any(each.startswith(name) for each in reached)


def blend(x, a, b):
    return np.where(x > 0, x * a, b)


def two_terms(x, a):
    return x, x * a


@more
@given(
    seeds, st.permutations([1, 5, 16, 23, 20]), st.lists(st.booleans(), min_size=15, max_size=15)
)
def test_fused_formulas_and_sums(rng, shape, flags):
    x = scattered(rng, shape, "float32")
    a, b = (
        scattered(
            rng,
            [size if used else 1 for size, used in zip(shape, flags[start:], strict=False)],
            "float32",
        )
        for start in (0, 5)
    )
    np.testing.assert_array_equal(kernels.fused(blend)(x, a, b), blend(x, a, b))
    np.testing.assert_array_equal(kernels.contiguous(x), x)
    axes = tuple(axis for axis in range(5) if flags[10 + axis])
    np.testing.assert_array_equal(kernels.largest(x, axes), x.max(axes, keepdims=True))
    for total, term in zip(
        kernels.sums(two_terms, 2, axes, x, a), two_terms(x.astype("d"), a), strict=True
    ):
        np.testing.assert_allclose(
            total, term.sum(axes, keepdims=True), 0, 1e-6 * abs(term).sum(axes).max(), strict=True
        )


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("shape", [(40, 6, 17, 13), (30, 64, 5, 5), (700, 50), (3, 1, 120, 120)])
def test_the_shortcuts_match_the_formulas(reached, shape, dtype):
    F = ours.nn.functional
    for layout in range(2):
        values = np.random.default_rng(0).normal(3, 2, shape).astype(dtype)
        x = ours.from_numpy(
            np.moveaxis(np.moveaxis(values, 1, -1).copy(), -1, 1) if layout else values
        ).requires_grad_()
        w, v = (
            ours.randn(size, dtype=x.dtype, requires_grad=True) for size in (shape[1], shape[-1])
        )
        labels = ours.arange(len(x)) % 10
        for y, inputs in [
            (F.batch_norm(x, None, None, w, w * 2, True), [x, w]),
            (F.layer_norm(x, v.shape, v, v * 2), [x, v]),
            (F.cross_entropy(x.flatten(1), labels), [x]),
        ]:
            dy = ours.randn_like(y)
            quick, plain = (
                ours.autograd.grad(y, inputs, dy, retain_graph=True, create_graph=graph)
                for graph in (False, True)
            )
            for pair in zip(quick, plain, strict=True):
                close(*(each.detach().numpy() for each in pair))
    assert {"softmax", "sum_columns"} <= {name.split()[0] for name in reached}


def exp(x):
    return np.exp(x)


def tanh(x):
    return np.tanh(x)


def erf(x):
    return kernels.erf(x)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("formula", [exp, tanh, erf])
def test_special_functions_over_their_whole_range(formula, dtype):
    sizes = np.concatenate([np.logspace(-30, 3, 5000), np.linspace(0, 10, 5000), [np.inf, np.nan]])
    x, info = np.concatenate([sizes, -sizes]).astype(dtype), np.finfo(dtype)
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(
            kernels.fused(formula)(x), formula(x.astype("d")).astype(dtype), 3 * info.eps, info.tiny
        )


def unaligned(x):
    out = np.frombuffer(bytearray(x.nbytes + 1), x.dtype, offset=1).reshape(x.shape)
    out[...] = x
    return out


AWKWARD = {
    "reversed": lambda x: x[::-1].copy()[::-1],
    "read-only": lambda x: np.frombuffer(x.tobytes(), x.dtype).reshape(x.shape),
    "broadcast": lambda x: np.broadcast_to(x[:1], x.shape),
    "unaligned": unaligned,
    "byte-swapped": lambda x: x.astype(x.dtype.newbyteorder()),
    "fortran": np.asfortranarray,
    "spaced": lambda x: x.repeat(2, -1)[..., ::2],
    "no batch": lambda x: x[:0],
    "no channels": lambda x: x[:, :0],
    "tiny": lambda x: x[..., :1, :2],
}
CALLS = {
    "conv": lambda F, x, w: F.conv2d(x, w),
    "strided conv": lambda F, x, w: F.conv2d(x, w, stride=2, padding=4),
    "depthwise conv": lambda F, x, w: F.conv2d(x, w[:, :1], groups=32),
    "transposed conv": lambda F, x, w: F.conv_transpose2d(x, w[:, :3], stride=2),
    "pools": lambda F, x, w: F.avg_pool2d(F.max_pool2d(x, 3, 1), 2),
    "batch norm": lambda F, x, w: F.batch_norm(x, None, None, training=True),
    "layer norm": lambda F, x, w: F.layer_norm(x, x.shape[-1:]),
    "elementwise": lambda F, x, w: F.silu(x) * x,
    "softmax": lambda F, x, w: x.softmax(-1),
    "matmul": lambda F, x, w: x @ x.mT,
    "cross entropy": lambda F, x, w: F.cross_entropy(x.flatten(1), ours.arange(len(x))),
    "gru": lambda F, x, w: (
        ours.manual_seed(0)
        and ours.nn.GRU(x.shape[-1], 13)(x[0], x[:1, 0, :, :1].expand(-1, -1, 13))[0]
    ),
    "lstm": lambda F, x, w: (
        ours.manual_seed(0)
        and ours.nn.LSTM(x.shape[-1], 16)(
            x[0, :, None, 0].expand(-1, 16, -1), (x[:1, :16, 0], x[:1, :16, 1])
        )[0]
    ),
}


@pytest.mark.filterwarnings("ignore:.*not writable")
@pytest.mark.parametrize("how", AWKWARD)
def test_awkward_arrays_give_the_plain_result_or_an_error(how):
    rng = np.random.default_rng(0)
    x = AWKWARD[how](rng.standard_normal((6, 32, 16, 16), "f"))
    w = rng.standard_normal((32, 32, 3, 3), "f")
    w = AWKWARD[how](w) if x.shape[0] and how != "tiny" else w

    def run(make, call):
        inputs = [make(array).requires_grad_() for array in (x, w)]
        y = call(ours.nn.functional, *inputs)
        return [
            each.detach().numpy()
            for each in (y, *ours.autograd.grad(y.sin().sum(), inputs, materialize_grads=True))
        ]

    if how in ("reversed", "byte-swapped"):
        with pytest.raises(ValueError, match="strides|byte order"):
            ours.from_numpy(x)
    for call in CALLS.values():
        try:
            expected = run(lambda array: ours.tensor(np.array(array, "f", order="C")), call)
        except BAD_INPUT as error:
            assert (
                how in ("no batch", "no channels", "tiny")
                and "out of bounds" not in str(error).partition("kernel")[2]
            )
            continue
        for got, wanted in zip(
            run(ours.tensor if how in ("reversed", "byte-swapped") else ours.from_numpy, call),
            expected,
            strict=True,
        ):
            np.testing.assert_allclose(got, wanted, 0, 2e-4 * abs(wanted).max(initial=0))


def test_the_same_thread_count_gives_the_same_bits(threads):
    def train():
        ours.manual_seed(0)
        nn = ours.nn
        model = nn.Sequential(
            nn.Conv2d(3, 32, 3),
            nn.BatchNorm2d(32),
            nn.Tanh(),
            nn.Conv2d(32, 32, 3),
            nn.Dropout(),
            nn.Flatten(),
            nn.Linear(32 * 256, 10),
        )
        optimizer = ours.optim.SGD(model.parameters(), lr=0.01)
        for _ in range(3):
            optimizer.zero_grad()
            nn.functional.cross_entropy(
                model(ours.randn(16, 3, 20, 20)), ours.arange(16) % 10
            ).backward()
            optimizer.step()
        return nn.utils.parameters_to_vector(model.parameters()).detach().numpy()

    threads(1)
    alone = train()
    for count in (2, 7):
        threads(count)
        np.testing.assert_array_equal(first := train(), train())
        close(first, alone)


def test_the_pool_reuses_only_dead_memory_and_stays_within_its_bound():
    first = buffers.empty((50_001,), np.dtype("f"))
    address, view = first.ctypes.data, first[1:].reshape(100, -1).T
    del first
    assert not np.shares_memory(other := buffers.empty((50_001,), np.dtype("f")), view)
    del view
    assert buffers.empty((50_001,), other.dtype).ctypes.data == address
    program = """
        import numpy as np
        from tinygrad_edu.kernels import buffers
        for size in range(100_000, 1_000_000, 7_000):
            buffers.empty((size,), np.dtype("uint8"))
        print(sum(buffers.held_bytes()))"""
    assert int(run_python(program).stdout) <= 2 * 2 ** math.ceil(math.log2(1e6))


def test_the_pool_makes_no_blocks_once_training_has_settled():
    program = """
        import tinygrad_edu as torch
        from tinygrad_edu import nn
        from tinygrad_edu.kernels import buffers
        model = nn.Sequential(
            nn.Conv2d(1, 6, 5, padding=2), nn.Tanh(), nn.MaxPool2d(2), nn.Conv2d(6, 16, 5), nn.Tanh(),
            nn.MaxPool2d(2), nn.Flatten(), nn.Linear(400, 120), nn.Tanh(), nn.Linear(120, 10))
        made, make = [], buffers._new_block
        buffers._new_block = lambda size: made.append(step) or make(size)
        for step in range(6):
            model.zero_grad()
            model(torch.ones(64, 1, 28, 28)).sum().backward()
        print(max(made))"""
    assert int(run_python(program).stdout) < 4


@pytest.mark.parametrize("dtype", "fd")
@pytest.mark.parametrize(("left", "right"), [(0, np.inf), (np.inf, 0), (2, np.nan), (np.nan, 2)])
def test_no_shape_of_product_drops_a_nan(dtype, left, right):
    for height, depth, width in itertools.product([1, 2, 9, 600], repeat=3):
        a, b = np.full((height, depth), left, dtype), np.full((depth, width), right, dtype)
        with np.errstate(all="ignore"):
            assert np.isnan(kernels.matmul(a, b)).all()
