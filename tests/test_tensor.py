"""Making, converting and printing tensors, and the idioms of course scripts."""

import copy
import itertools
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from oracle import agree, agree_or_both_refuse, ours

DTYPES = ["bool", "uint8", "int8", "int16", "int32", "int64", "float32", "float64"]

EXPRESSIONS = """
m.tensor(1), m.tensor([1, 2.5]), m.tensor([True, 2]), m.tensor([]), m.tensor([[], []]), m.tensor(range(3)), m.tensor((1.5,), dtype=m.long)
m.tensor(np.ones(2)), m.tensor([np.float64(1), 2]), m.tensor([np.ones(2, "f"), np.ones(2, "f")]), m.tensor(np.float32(2)), m.tensor([m.tensor(1.), m.tensor([2.])])
m.zeros(2, 3), m.ones((2,), dtype=m.int32), m.zeros(size=(1,)), m.full((2,), 3), m.full((2,), 0.5), m.eye(2, 3), m.zeros(()), m.empty(2, 0), m.zeros(2, dtype=float)
m.arange(4), m.arange(1, 2, 0.3), m.arange(5, 0, -2), m.arange(3.0), m.arange(0, 1, 0.1, dtype=m.float64), m.arange(end=3), m.arange(m.tensor(3))
m.linspace(-1, 1, 7), m.linspace(0, 10, 4, dtype=m.long), m.linspace(2, 3, 1), m.logspace(0, 2, 3)
m.zeros_like(x), m.ones_like(i, dtype=m.float), m.full_like(i, 2.7), x.new_ones(2), i.new_full((1,), 7), i.new_tensor([1.5]), x.new_zeros((1, 2)), i.new([4])
m.Tensor([1, 2]), m.Tensor(2, 3).shape, m.Tensor(), m.LongTensor([[1.5]]), m.FloatTensor(np.ones(2)), m.BoolTensor([0, 1]), m.Tensor(x), m.as_tensor([1])
x.type(), i.type(m.FloatTensor), x.type(m.int32), x.type("torch.DoubleTensor"), isinstance(x, m.FloatTensor), isinstance(i, m.FloatTensor), i.type_as(x)
x.to("cpu"), x.to(m.device("cpu"), m.double), i.to(x), x.to(dtype=m.uint8), x.bool(), x.cpu() is x, x.float() is x, x.is_cuda, str(x.device), repr(x.device)
repr(x.shape), repr(x.shape[1:]), x.size(-1), x.shape.numel(), x.numel(), x.dim(), len(x), x.shape == (2, 3), repr(x.dtype), x.T.stride(), x.element_size()
f"{x.sum():.2f} {i[0]} {x[0]}", "%d %.1f" % (i[1], x[0, 1]), [5, 6, 7][i[1]], bool(x[0, 0] > 0), int(x[1, 2]), list(range(i[2])), 2 in i, x.tolist()
list(x), sum(x), max(i), reversed(i), x[range(2), [2, 0]], x[i[:2]], x[:, i[1]], x[np.array([1, 0])], x[np.int64(1)], x[True], x[[]], x[x > 1], x[..., None]
x.sum(axis=1, keepdims=True), x.mean(axis=(0, 1)), m.cat((x, x), axis=1), x.argmax(axis=0), x.var(False), x.std(1, unbiased=False), m.sum(input=x, dim=0)
m.add(x, x, out=m.empty(0)), m.matmul(x, x.T, out=m.zeros(2, 2)), m.max(x, 1, out=(m.empty(0), m.empty(0, dtype=m.long)))
x.max(1).values, x.min(dim=0).indices, repr(x.max(1)), repr(i.sort()), m.where(x > 1), m.where(x > 1, 1, 0), m.where(x > 1, x, 0.0), x.where(x > 1, -x)
i / 2, i // 2, -i % 2, i * 0.5, 2**i, 7 // (i + 1), ~(i > 0), (i > 0) & (i < 2), (i > 0) + (i > 1), i == None, x + np.ones(3), i.byte() - 1, i.clamp(max=0.5), i.byte().clamp(min=0.5)
np.sin(x), np.asarray(x), np.array([x.sum(), x.max()]), np.stack([i, i]), np.argmax(i.numpy())
x.clone().unsqueeze_(0).squeeze_(), x.clone().t_(), x.clone().fill_(2).sub_(1, alpha=3), x.clone().clamp_(0, 1), x.clone().masked_fill_(x > 1, 0), m.zeros(3, 3).scatter_(1, i[:, None], 1)
m.zeros(4).scatter_(dim=0, index=m.tensor(2), value=1), x[0].gather(0, i[1]), x.clone().add_(-0.1, x), m.sub(1, x), m.std_mean(x, 1), x.nbytes, x.itemsize
m.nn.init.xavier_uniform(x), m.nn.Linear(1, 1).type(m.DoubleTensor).weight.dtype is m.float64, m.nn.modules.Linear is m.nn.Linear, type((x.requires_grad_() * 2).grad_fn).__name__
m.finfo(m.float32).min, m.finfo(m.double).eps, m.iinfo(m.int8).max, m.linalg.norm(x), m.linalg.norm(x, 1, dim=1), m.is_tensor(x), m.numel(x), m.pi
m.cuda.is_available(), m.cuda.device_count(), m.cuda.manual_seed_all(1), m.backends.mps.is_available(), m.accelerator.is_available(), m.accelerator.current_accelerator()
m.autograd.Variable(x, requires_grad=True), isinstance(x, m.autograd.Variable), copy.deepcopy(x.requires_grad_()), pickle.loads(pickle.dumps(x))
""".strip().splitlines()


@pytest.mark.filterwarnings(
    "ignore::UserWarning", "ignore::DeprecationWarning", "ignore::FutureWarning"
)
@pytest.mark.parametrize("source", EXPRESSIONS, ids=lambda source: source[:40])
def test_expression(source):
    agree(
        lambda m: eval(
            source,
            globals()
            | {
                "m": m,
                "x": m.tensor([[0.5, 2, -0.0], [3, 1.5, 4]]),
                "i": m.arange(3),
                "copy": copy,
                "pickle": pickle,
            },
        )
    )


def test_type_promotion():
    def operands(m):
        return [True, 2, 2.5] + [
            m.ones(shape, dtype=getattr(m, name)) for name in DTYPES for shape in ((), (2,))
        ]

    for a, b in itertools.product(range(3, len(operands(ours))), range(len(operands(ours)))):
        for name in ("add", "true_divide", "eq"):
            agree(lambda m, a=a, b=b, name=name: getattr(m, name)(operands(m)[a], operands(m)[b]))


def test_memory_is_shared_with_numpy():
    array = np.zeros((2, 3), "f")
    x = ours.from_numpy(array)
    x += 1
    x[0, 0].mul_(5)
    x.numpy()[1] = 7
    copied = ours.tensor(array)
    array[0, 1] = 2
    assert array.tolist() == x.tolist() == [[5, 2, 1], [7, 7, 7]] != copied.tolist()


def test_numpys_functions_keep_the_gradient_or_raise():
    x = ours.ones(2, requires_grad=True)
    for function in (
        np.sin,
        np.sum,
        np.mean,
        np.max,
        np.linalg.norm,
        np.asarray,
        np.std,
        lambda x: np.dot(x, x),
        lambda x: np.ones(2) * x,
        lambda x: np.clip(x, 0, 2),
    ):
        try:
            result = function(x)
        except (RuntimeError, TypeError):
            continue
        assert result.requires_grad


def test_the_default_dtype():
    def program(m):
        m.set_default_dtype(m.float64)
        try:
            return (
                m.tensor(0.1),
                m.arange(2) / 3,
                m.randn(3),
                m.nn.Linear(1, 2).weight,
                repr(m.ones(1).float()),
            )
        finally:
            m.set_default_dtype(m.float32)

    agree(program)


@settings(max_examples=settings.default.max_examples * 10)
@given(
    hnp.array_shapes(min_dims=0, max_dims=3, min_side=0, max_side=24),
    st.sampled_from(DTYPES),
    st.sampled_from([1e-6, 1e-2, 1, 100, 1e9]),
    st.booleans(),
    st.sampled_from([1, 0, np.nan, -np.inf]),
    st.integers(0, 2),
)
def test_printing(shape, dtype, scale, whole, special, graph):
    values = np.array(
        np.random.default_rng(0).uniform(-9, 9, shape) * (scale if "float" in dtype else 1)
    )
    values = (
        (values.round() if whole else values)
        .astype(np.int64 if "float" not in dtype else dtype)
        .astype(dtype)
    )
    if "float" in dtype:
        values = np.array(values)
        values.flat[:1] = special

    def program(m):
        x = m.tensor(values, requires_grad=bool(graph and "float" in dtype))
        return repr(x * 1 if graph == 2 else x)

    agree(program)


def test_print_options():
    def program(m):
        m.set_printoptions(precision=2, sci_mode=False, linewidth=30, threshold=10, edgeitems=2)
        try:
            return repr(m.randn(5, 5) * 1000), repr(m.nn.Parameter(m.randn(9)))
        finally:
            m.set_printoptions(profile="default")

    agree(program)


GRAD_FNS = """x + 1; 1 - x; x * x; 2 / x; x**2; 2**x; -x; x.sum(); x.sum(0); x.mean(); x.mean(1); x.max(); x.max(1).values; x @ x; x[0] @ x[1];
x.T; x.t(); x.view(4); x[0]; x[:1]; x[[0]]; x.unsqueeze(0); x.squeeze(); x.clone(); x.double(); m.cat([x, x]); m.stack([x, x]); x.exp(); x.relu(); x.norm();
x.softmax(0); x.log_softmax(0); x.clamp(0); x.std(); m.nn.Linear(2, 1)(x); F.mse_loss(x, x); F.cross_entropy(x, m.tensor([0, 1])); F.gelu(x); F.dropout(x);
F.conv2d(x[None, None], x[None, None]); F.max_pool2d(x[None, None], 2); m.nn.BatchNorm1d(2)(x); F.embedding(m.tensor([0]), x); x.split(1)[0]; x.transpose(0, 1);
F.binary_cross_entropy_with_logits(x, x); F.l1_loss(x, x); F.layer_norm(x, (2,))"""


@pytest.mark.parametrize("source", [source.strip() for source in GRAD_FNS.split(";")])
def test_grad_fn_has_pytorchs_name(source):
    assert agree_or_both_refuse(
        lambda m: eval(
            source, {"m": m, "F": m.nn.functional, "x": m.ones(2, 2, requires_grad=True)}
        ).grad_fn.name()
    )


def test_tensors_go_into_matplotlib_and_scikit_learn():
    from matplotlib.figure import Figure
    from sklearn.metrics import accuracy_score
    from sklearn.model_selection import train_test_split

    x, axes = ours.arange(8.0), Figure().subplots()
    assert axes.plot(x, x * 2)[0].get_xydata()[3].tolist() == [3, 6]
    assert axes.imshow(x.view(2, 4)).get_array().shape == (2, 4)
    assert len(axes.scatter(x, x, c=x.long()).get_offsets()) == 8
    assert accuracy_score(x.long(), x.long().clamp(max=3)) == 0.5
    assert [tuple(part.shape) for part in train_test_split(x, test_size=0.25)] == [(6,), (2,)]
