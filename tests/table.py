"""One row for each op and each function: how to draw a call of it.

A row takes hypothesis's `draw`, and returns a function of (module, *tensors) and an `Input` for
each tensor. `test_ops.py` holds every row to PyTorch and to finite differences.
"""

import operator
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

FLOATS = ("float32", "float64")
NUMBERS = (*FLOATS, "int64", "int32", "uint8")
ALL = (*NUMBERS, "bool")
INTEGERS = ("int64", "int32", "uint8", "bool")


class Input(NamedTuple):
    shape: tuple
    low: float = -3
    high: float = 3
    dtype: str | None = None  # for masks and indices; otherwise the row's
    grad: bool = True


class Row(NamedTuple):
    build: object
    ops: tuple  # the Op classes that this row vouches for
    dtypes: tuple
    mixed: bool  # whether the inputs may differ in dtype


ROWS = {}


def row(name, *ops, dtypes=FLOATS, mixed=False):
    def add(build):
        assert name not in ROWS
        ROWS[name] = Row(build, ops, dtypes, mixed)

    return add


def find(module, name):
    """`F.x` is in nn.functional; a word after a space only tells rows apart."""
    name = name.split()[0]
    if name.startswith("F."):
        owner = module.nn.functional
    elif name.startswith("."):
        owner = module.Tensor
    else:
        owner = module
    return getattr(owner, name.rpartition(".")[2])


def call(name, *args, **kwargs):
    return lambda module, *tensors: find(module, name)(*tensors, *args, **kwargs)


def shapes(least=0, most=3, side=0):
    return hnp.array_shapes(min_dims=least, max_dims=most, min_side=side, max_side=4)


def broadcastable(draw, count):
    return draw(
        hnp.mutually_broadcastable_shapes(num_shapes=count, max_dims=3, min_side=0, max_side=3)
    ).input_shapes


def a_dim(draw, shape, extra=0):
    rank = max(len(shape) + extra, 1)
    return draw(st.integers(-rank, rank - 1))


def some_dims(draw, shape):
    return tuple(draw(st.lists(st.integers(0, max(len(shape) - 1, 0)), min_size=1, unique=True)))


def one_of(draw, *choices):
    return draw(st.sampled_from(choices))


def ints(draw, low, high, count):
    return tuple(draw(st.integers(low, high)) for _ in range(count))


# Element by element

UNARY = {}


def unary(name, *ops, low=-3, high=3, dtypes=NUMBERS, **options):
    UNARY[name] = call(name, **options)
    row(name, *ops, dtypes=dtypes)(lambda draw: (UNARY[name], [Input(draw(shapes()), low, high)]))


for op in [
    "Neg",
    "Abs",
    "Exp",
    "Expm1",
    "Erf",
    "Sin",
    "Cos",
    "Atan",
    "Sinh",
    "Cosh",
    "Tanh",
    "Relu",
    "Sigmoid",
]:
    unary(op.lower(), op)
for op in ["Log", "Log1p", "Log2", "Log10", "Sqrt"]:
    unary(op.lower(), op, low=0.2, dtypes=ALL)
for op in ["Asin", "Acos", "Tan"]:
    unary(op.lower(), op, low=-0.9, high=0.9)
for name in ["sign", "floor", "ceil", "trunc", "round"]:
    unary(name, "Step")
for name in ["square", "nan_to_num", "clone", "isnan", "isinf", "isfinite", "logical_not"]:
    unary(name)
unary("rsqrt", low=0.2)
unary("reciprocal", low=0.2)
unary("bitwise_not", dtypes=INTEGERS)
unary("F.relu")
unary("F.leaky_relu", "LeakyRelu", dtypes=FLOATS, negative_slope=0.2)
unary("F.silu", "Silu", dtypes=FLOATS)
unary("F.logsigmoid", "LogSigmoid", dtypes=FLOATS)
unary("F.gelu", "Gelu", dtypes=FLOATS)
unary("F.gelu tanh", "GeluTanh", dtypes=FLOATS, approximate="tanh")
unary("F.elu", "Elu", dtypes=FLOATS, alpha=0.7)
unary("F.selu", dtypes=FLOATS)
unary("F.hardtanh", "Hardtanh", dtypes=FLOATS)
unary("F.hardswish", dtypes=FLOATS, low=-5, high=5)
unary("F.mish", dtypes=FLOATS)
unary("F.relu6", dtypes=FLOATS, high=9)
unary("F.softplus", dtypes=FLOATS, beta=2.0, threshold=4.0)
unary(".double", "Clone", dtypes=("int64", "float64", "bool"))
unary(".contiguous")


def binary(name, *ops, low=-3, dtypes=ALL, **options):
    @row(name, *ops, dtypes=dtypes, mixed=True)
    def _(draw):
        return call(name, **options), [Input(shape, low) for shape in broadcastable(draw, 2)]


for op in ["Add", "Sub", "Mul", "Maximum", "Minimum"]:
    binary(op.lower(), op)
binary("add alpha", alpha=2, dtypes=NUMBERS)
binary("sub alpha", alpha=2, dtypes=NUMBERS)
binary("div", "Div", low=0.3)
binary("div floor", "Quotient", dtypes=NUMBERS, rounding_mode="floor")
binary("div trunc", dtypes=NUMBERS, rounding_mode="trunc")
binary("floor_divide", dtypes=("int64", "int32"))
binary("remainder", "Remainder", dtypes=NUMBERS)
binary("fmod", dtypes=NUMBERS)
binary("pow", "Pow", low=0.3, dtypes=NUMBERS)
row("atan2", "Atan2")(
    lambda draw: (call("atan2"), [Input(shape, 0.3) for shape in broadcastable(draw, 2)])
)
binary("max of two")
binary("min of two")
for name in ["eq", "ne", "lt", "le", "gt", "ge", "logical_and", "logical_or", "logical_xor"]:
    binary(name, "Compare")
for name in ["bitwise_and", "bitwise_or", "bitwise_xor"]:
    binary(name, dtypes=INTEGERS)
for name in ["bitwise_left_shift", "bitwise_right_shift"]:
    binary(name, low=0, dtypes=("int64", "int32"))
for name in ["isclose", "allclose", "equal"]:
    binary(name)


@row("operators with numbers", dtypes=NUMBERS)
def _(draw):
    f = getattr(operator, one_of(draw, "add", "sub", "mul", "truediv", "pow", "lt", "eq"))
    number, left = one_of(draw, 2, 3, 0.5, 1.5), draw(st.booleans())
    return (lambda _, x: f(number, x) if left else f(x, number)), [Input(draw(shapes()), 0.3)]


@row("in place", dtypes=NUMBERS, mixed=True)
def _(draw):
    name = one_of(draw, "add_", "sub_", "mul_", "div_", "pow_", "copy_")
    inputs = [Input(shape, 0.3) for shape in broadcastable(draw, 2)[:1] * 2]
    return (lambda _, a, b: getattr(a * 1, name)(b)), inputs


def ternary(name, *ops, **options):
    row(name, *ops)(
        lambda draw: (
            call(name, **options),
            [Input(shape, 0.3) for shape in broadcastable(draw, 3)],
        )
    )


ternary("addcmul", "MulAdd", value=0.5)
ternary("addcdiv", value=0.5)
ternary("lerp")
row("clamp by tensors", "Clamp")(
    lambda draw: (call("clamp"), [Input((2, 3)), Input((2, 1)), Input((3,))])
)


@row("clamp", dtypes=NUMBERS)
def _(draw):
    inputs = [Input(draw(shapes()))]
    return call("clamp", one_of(draw, None, 0, -1.5, 2), one_of(draw, None, 1, 0.5)), inputs


unary("clamp_min", min=1)
unary("clamp_max", max=0.5)


@row("where", "Where", dtypes=ALL, mixed=True)
def _(draw):
    mask, a, b = broadcastable(draw, 3)
    return call("where"), [Input(mask, dtype="bool"), Input(a), Input(b)]


@row("masked_fill", dtypes=ALL)
def _(draw):
    x, mask = broadcastable(draw, 2)
    return call("masked_fill", 2), [Input(x), Input(mask, dtype="bool")]


@row("F.prelu")
def _(draw):
    shape = draw(shapes(2, 4, 1))
    return call("F.prelu"), [Input(shape), Input((one_of(draw, 1, shape[1]),))]


# Reductions


def reduction(
    name, *ops, dtypes=FLOATS, several=True, optional=True, keepdim=True, side=0, low=-3, **options
):
    @row(name, *ops, dtypes=dtypes)
    def _(draw):
        shape, where = draw(shapes(side=side)), {}
        if not optional or draw(st.booleans()):
            if several and draw(st.booleans()):
                where["dim"] = some_dims(draw, shape)
            else:
                where["dim"] = a_dim(draw, shape)
            where |= {"keepdim": draw(st.booleans())} if keepdim else {}
        return call(name, **where, **options), [Input(shape, low)]


reduction("sum", "Sum", dtypes=ALL)
reduction("mean", "Mean", dtypes=NUMBERS)
reduction("prod", dtypes=NUMBERS, several=False)
for name in ["var", "std", "var_mean", "std_mean"]:
    reduction(name, side=1, correction=0)
reduction("var unbiased", side=2, several=False, optional=False)
reduction("norm")
reduction("norm 1", p=1)
reduction("norm 3", p=3)
reduction("norm inf", p=np.inf, side=1)
reduction("amax", "Extreme", dtypes=ALL, side=1)
reduction("amin", dtypes=ALL, side=1)
reduction("logsumexp", "Logsumexp", optional=False, dtypes=NUMBERS, side=1)
for name in ["max", "min", "argmax", "argmin"]:
    reduction(name, dtypes=NUMBERS, several=False)
reduction("median", several=False, side=1)
reduction("any", dtypes=ALL)
reduction("all", dtypes=ALL)
reduction("count_nonzero", dtypes=ALL, keepdim=False)
ALONG = {"several": False, "optional": False, "keepdim": False}
reduction("cumsum", "Cumsum", dtypes=ALL, **ALONG)
reduction("cumprod", dtypes=NUMBERS, **ALONG)
reduction("softmax", "Softmax", **ALONG)
reduction("log_softmax", "LogSoftmax", **ALONG)
reduction("F.softmax", **ALONG)
reduction("F.log_softmax", **ALONG)
reduction("F.normalize", side=1, **ALONG)
reduction("sort", dtypes=NUMBERS, **ALONG, stable=True)
reduction("argsort", dtypes=NUMBERS, **ALONG, descending=True, stable=True)
reduction("topk", **ALONG, k=1, side=1)
reduction("topk smallest", **ALONG, k=2, largest=False)


@row("unique", dtypes=("int64", "bool"))
def _(draw):
    return call("unique", return_inverse=True, return_counts=True), [Input(draw(shapes(1, side=1)))]


row("bincount", dtypes=("int64",))(
    lambda draw: (call("bincount", minlength=2), [Input(draw(shapes(1, 1)), 0, 5)])
)

# Shapes


def rearrangement(name, *ops, least=0, most=3, side=0):
    def add(arguments):
        @row(name, *ops, dtypes=("float32", "float64", "int64", "bool"))
        def _(draw):
            shape = draw(shapes(least, most, side))
            return call(name, *arguments(draw, shape)), [Input(shape)]

    return add


rearrangement("reshape", "Reshape")(lambda draw, s: [one_of(draw, (-1,), s[::-1], (1, -1, 2))])
rearrangement(".view")(lambda draw, s: [one_of(draw, (-1,), (1, *s), s[::-1])])
rearrangement("flatten")(lambda draw, s: [a_dim(draw, s), a_dim(draw, s)])
rearrangement("unflatten", least=1, side=1)(
    lambda draw, s: [a_dim(draw, s), (-1, one_of(draw, 1, 2))]
)
rearrangement("squeeze")(lambda draw, s: one_of(draw, [], [a_dim(draw, s)]))
rearrangement("unsqueeze")(lambda draw, s: [a_dim(draw, s, 1)])
rearrangement("permute", "Permute")(lambda draw, s: [draw(st.permutations(range(len(s))))])
rearrangement("transpose")(lambda draw, s: [a_dim(draw, s), a_dim(draw, s)])
rearrangement("t")(lambda draw, s: [])
rearrangement("movedim", least=1)(lambda draw, s: [a_dim(draw, s), a_dim(draw, s)])
rearrangement(".expand", "Expand")(
    lambda draw, s: [(2, *(3 if n == 1 else one_of(draw, -1, n) for n in s))]
)
rearrangement(".repeat")(lambda draw, s: [ints(draw, 0, 2, len(s) + one_of(draw, 0, 1))])
rearrangement("tile", least=1)(lambda draw, s: [ints(draw, 1, 2, 2)])
rearrangement("flip", "Flip", least=1)(lambda draw, s: [some_dims(draw, s)])
rearrangement("roll", least=1)(
    lambda draw, s: [draw(st.integers(-5, 5)), *one_of(draw, [], [a_dim(draw, s)])]
)
rearrangement("narrow", least=1)(lambda draw, s: [a_dim(draw, s), *ints(draw, 0, 2, 2)])
rearrangement("select", least=1)(lambda draw, s: [a_dim(draw, s), draw(st.integers(-3, 2))])
rearrangement("split", least=1)(lambda draw, s: [one_of(draw, 1, 2, [1, 2]), a_dim(draw, s)])
rearrangement("chunk", least=1)(lambda draw, s: [draw(st.integers(1, 3)), a_dim(draw, s)])
rearrangement("unbind", least=1)(lambda draw, s: [a_dim(draw, s)])
rearrangement("repeat_interleave", least=1, side=1)(
    lambda draw, s: [2, one_of(draw, None, a_dim(draw, s))]
)
for name in ["tril", "triu", "diag"]:
    rearrangement(name, least=1)(lambda draw, s: [draw(st.integers(-2, 2))])
rearrangement("nonzero")(lambda draw, s: [])
row("trace")(lambda draw: (call("trace"), [Input(draw(shapes(2, 2, 1)))]))
row("broadcast_tensors")(
    lambda draw: (call("broadcast_tensors"), [*map(Input, broadcastable(draw, 2))])
)
row("meshgrid")(
    lambda draw: (call("meshgrid", indexing=one_of(draw, "ij", "xy")), [Input((2,)), Input((3,))])
)


@row("cat", "Cat", dtypes=ALL, mixed=True)
def _(draw):
    shape = draw(shapes(1))
    dim = a_dim(draw, shape) % len(shape)
    parts = [Input((*shape[:dim], n, *shape[dim + 1 :])) for n in ints(draw, 0, 3, 3)]
    return (lambda module, *xs: module.cat(xs, dim)), parts


@row("stack", "Stack", dtypes=ALL, mixed=True)
def _(draw):
    shape = draw(shapes())
    dim = a_dim(draw, shape, 1)
    return (lambda module, *xs: module.stack(xs, dim)), [Input(shape)] * 2


for name in ["vstack", "hstack", "column_stack"]:
    row(name)(
        lambda draw, name=name: (
            (lambda module, *xs: find(module, name)(xs)),
            [Input(draw(shapes(side=1)))] * 2,
        )
    )


@row("F.pad")
def _(draw):
    mode = one_of(draw, "constant", "reflect", "replicate", "circular")
    amounts = ints(draw, 0 if mode == "circular" else -1, 2, 4)
    value = 1.5 if mode == "constant" else None
    return call("F.pad", amounts, mode, value), [Input((2, 1, *ints(draw, 3, 4, 2)))]


@row("F.interpolate")
def _(draw):
    mode = one_of(draw, "nearest", "nearest-exact", "bilinear")
    how = one_of(
        draw, {"size": ints(draw, 1, 7, 2)}, {"scale_factor": one_of(draw, 2, 1.5, 0.7, 3)}
    )
    corners = draw(st.booleans()) if mode == "bilinear" else None
    inputs = [Input((1, 2, *ints(draw, 2, 4, 2)))]
    return call("F.interpolate", mode=mode, align_corners=corners, **how), inputs


# Indexing


def an_index(draw, shape, arrays):
    parts = []
    for size in shape[: draw(st.integers(0, len(shape)))]:
        choices = [
            st.integers(-size, size - 1),
            st.builds(
                slice,
                st.none() | st.integers(-4, 4),
                st.none() | st.integers(-4, 4),
                st.none() | st.integers(1, 3),
            ),
        ]
        if arrays:
            choices += [
                st.just([size - 1, 0] if size > 1 else [-1]),
                st.just(np.array([[0]])),
                st.just(np.arange(size) % 2 == 0),
            ]
        parts.append(draw(st.one_of(choices)))
    for extra in draw(st.lists(st.sampled_from([None, ...]), unique=True)):
        parts.insert(len(parts) if extra is ... else draw(st.integers(0, len(parts))), extra)
    return lambda module: tuple(
        module.tensor(part) if isinstance(part, np.ndarray) else part for part in parts
    )


for name, arrays, op in [("basic index", False, "Slice"), ("array index", True, "Index")]:

    @row(name, op, dtypes=ALL)
    def _(draw, arrays=arrays):
        shape = draw(shapes(int(arrays), 4, 1))
        index = an_index(draw, shape, arrays)
        return (lambda module, x: x[index(module)]), [Input(shape)]


@row("assignment", "Assign", dtypes=NUMBERS)
def _(draw):
    shape, through_view = draw(shapes(0, 4, 1)), draw(st.booleans())
    index = an_index(draw, shape, True)

    def assign(module, x, values):
        y, key = x.clone(), index(module)
        target = y.unsqueeze(0)[0] if through_view else y
        target[key] = values[key]
        return y * 2, target * 3

    return assign, [Input(shape), Input(shape)]


@row("masked_select")
def _(draw):
    x, mask = broadcastable(draw, 2)
    return call("masked_select"), [Input(x), Input(mask, dtype="bool")]


def by_index(name, *ops, source):
    @row(name, *ops, dtypes=NUMBERS)
    def _(draw):
        shape = draw(shapes(1, side=1))
        dim = a_dim(draw, shape)
        index = [draw(st.integers(1, size)) for size in shape]
        index[dim] = 1 if name == "scatter" else 3  # a place written twice has no defined winner
        inputs = [
            Input(shape),
            Input(tuple(index), 0, shape[dim] - 1, "int64"),
            *[Input(tuple(index))] * source,
        ]
        return (lambda module, x, *rest: find(module, name)(x, dim, *rest)), inputs


by_index("gather", source=False)
by_index("scatter", source=True)
by_index("scatter_add", "IndexAdd", source=True)
row("index_select")(
    lambda draw: (
        (lambda m, x, i: m.index_select(x, 1, i)),
        [Input((2, 3, 2)), Input((4,), 0, 2, "int64")],
    )
)
row("index_add")(
    lambda draw: (
        (lambda m, x, i, s: m.index_add(x, 1, i, s)),
        [Input((2, 3)), Input((4,), 0, 2, "int64"), Input((2, 4))],
    )
)


@row("F.embedding")
def _(draw):
    return call("F.embedding"), [Input(draw(shapes()), 0, 3, "int64"), Input((4, 2))]


row("F.one_hot", dtypes=("int64",))(
    lambda draw: (call("F.one_hot", one_of(draw, -1, 3, 6)), [Input(draw(shapes(side=1)), 0, 3)])
)

# Products


@row("matmul", "MatMul", dtypes=(*FLOATS, "int64"))
def _(draw):
    pair = draw(
        hnp.mutually_broadcastable_shapes(
            signature=np.matmul.signature, max_dims=2, min_side=0, max_side=3
        )
    )
    return call("matmul"), [*map(Input, pair.input_shapes)]


for name, pattern in {
    "mm": "ij jk",
    "bmm": "bij bjk",
    "mv": "ij j",
    "dot": "i i",
    "outer": "i j",
    "addmm": "k ij jk",
    "baddbmm": "k bij bjk",
    "tensordot": "bij ijk",
    "cdist": "bij kj",
    "F.triplet_margin_loss": "ij ij ij",
    "F.cosine_similarity": "ij ij",
    "F.pairwise_distance": "ij ij",
}.items():

    @row(name)
    def _(draw, name=name, pattern=pattern):
        sizes = dict(zip("bijk", ints(draw, 1, 3, 4), strict=True))
        return call(name), [Input(tuple(map(sizes.get, word))) for word in pattern.split()]


row("tensordot listed")(
    lambda draw: (call("tensordot", ([2, 0], [0, -1])), [Input((2, 4, 3)), Input((3, 1, 2))])
)


def invertible(name, *ops, others=()):
    @row(name, *ops)
    def _(draw):
        batch, side = draw(shapes(0, 2, 1)), draw(st.integers(1, 3))

        def f(module, x, *rest):
            matrix = x + 4 * module.eye(side, dtype=x.dtype)
            return getattr(module.linalg if others else module, name)(matrix, *rest)

        right = one_of(draw, (side,), (*batch, side), (side, 2), (*batch, side, 4))
        return f, [Input((*batch, side, side), -1, 1), *[Input(right)] * len(others)]


invertible("inverse")
invertible("det", "Det")
invertible("solve", "Solve", others=["b"])


@row("diagonal", "Diagonal", dtypes=NUMBERS)
def _(draw):
    shape = draw(shapes(2))
    options = draw(st.integers(-4, 4)), a_dim(draw, shape), a_dim(draw, shape)
    return call("diagonal", *options), [Input(shape)]


@row("diagonal written")
def _(draw):
    def write(module, x, values):
        y = x.clone().fill_diagonal_(2.0)
        y.diagonal(1).mul_(values)
        return y

    return write, [Input((3, 4)), Input((3,))]


@row("diff")
def _(draw):
    shape = draw(shapes(1))
    return call("diff", draw(st.integers(0, 3)), a_dim(draw, shape)), [Input(shape)]


row("argwhere", dtypes=INTEGERS)(lambda draw: (call("argwhere"), [Input(draw(shapes()))]))


@row("F.embedding_bag")
def _(draw):
    mode, offsets = one_of(draw, "mean", "sum"), one_of(draw, None, [0], [0, 2, 2, 5], [0, 6])

    def f(module, indices, weight):
        starts = offsets and module.tensor(offsets)
        return module.nn.functional.embedding_bag(indices, weight, starts, mode=mode)

    return f, [Input((6,) if offsets else (2, 3), 0, 3, "int64"), Input((4, 2))]


@row("einsum")
def _(draw):
    equation = one_of(
        draw,
        "ij,jk->ik",
        "bij,bkj->bik",
        "ii->i",
        "ii",
        "ij->",
        "i,j",
        "ij,ij,jk->k",
        "...ij,...j->...i",
        "ji",
        "bij,k->kb",
    )
    sizes = dict(zip("bijk.", ints(draw, 1, 3, 5), strict=True))
    words = equation.partition("->")[0].replace("...", ".").split(",")
    inputs = [Input(tuple(map(sizes.get, word))) for word in words]
    return (lambda module, *xs: module.einsum(equation, *xs)), inputs


@row("F.linear", "Linear")
def _(draw):
    shape, outputs = draw(shapes(1)), draw(st.integers(1, 3))
    inputs = [Input(shape), Input((outputs, shape[-1])), Input((outputs,))]
    return call("F.linear"), inputs[: one_of(draw, 2, 3)]


@row("F.scaled_dot_product_attention")
def _(draw):
    rows, columns, how = *ints(draw, 1, 3, 2), one_of(draw, "plain", "causal", "bool", "float")
    mask = {
        "bool": [Input((rows, columns), dtype="bool")],
        "float": [Input((rows, columns), grad=False)],
    }.get(how, [])
    f = call("F.scaled_dot_product_attention", is_causal=how == "causal")
    return f, [Input((2, rows, 2)), Input((2, columns, 2)), Input((2, columns, 3)), *mask]


@row("lstm", "Lstm")
def _(draw):
    steps, batch, width = ints(draw, 1, 3, 3)

    def run(module, x, h, c, *weights):
        layer = module.nn.LSTM(2, width, bias=False).to(x.dtype)
        layer._parameters.update(weight_ih_l0=weights[0], weight_hh_l0=weights[1])
        y, state = layer(x, (h, c))
        return y, *state

    state = Input((1, batch, width), -1, 1)
    inputs = [
        Input((steps, batch, 2)),
        state,
        state,
        Input((4 * width, 2), -1, 1),
        Input((4 * width, width), -1, 1),
    ]
    return run, inputs


def recurrence(kind, op, gates, **options):
    @row(" ".join([kind, *options.values()]), op)
    def _(draw):
        (steps, batch, width), bias = ints(draw, 1, 3, 3), draw(st.booleans())

        def run(module, x, h, *weights):
            layer = getattr(module.nn, kind)(2, width, bias=bias, **options).to(x.dtype)
            names = "weight_ih_l0", "weight_hh_l0", "bias_ih_l0", "bias_hh_l0"
            layer._parameters.update(zip(names, weights, strict=False))
            return layer(x, h)

        weights = [(gates * width, 2), (gates * width, width), *[(gates * width,)] * (2 * bias)]
        return run, [
            Input(shape, -1, 1) for shape in [(steps, batch, 2), (1, batch, width), *weights]
        ]


recurrence("GRU", "Gru", 3)
recurrence("RNN", "Elman", 1)
recurrence("RNN", "Elman", 1, nonlinearity="relu")

# Convolution and pooling

for rank in (1, 2):

    @row(f"F.conv{rank}d", "Convolution", "ConvTranspose", "ConvWeight")
    def _(draw, rank=rank):
        groups, inputs, outputs = ints(draw, 1, 2, 3)
        stride, dilation, size = (ints(draw, 1, high, rank) for high in (3, 2, 3))
        padding = one_of(draw, ints(draw, 0, 2, rank), "same", "valid")
        f = call(
            f"F.conv{rank}d",
            stride=1 if padding == "same" else stride,
            padding=padding,
            dilation=dilation,
            groups=groups,
        )
        x = (*one_of(draw, (1,), (2,), (0,), ()), groups * inputs, *ints(draw, 2, 5, rank))
        return f, [Input(x), Input((groups * outputs, inputs, *size)), Input((groups * outputs,))][
            : one_of(draw, 2, 3)
        ]

    @row(f"F.conv_transpose{rank}d")
    def _(draw, rank=rank):
        groups, inputs, outputs = ints(draw, 1, 2, 3)
        stride, dilation, size = (ints(draw, 1, 2, rank) for _ in range(3))
        extra = tuple(draw(st.integers(0, step - 1)) for step in stride)
        f = call(
            f"F.conv_transpose{rank}d", stride, ints(draw, 0, 1, rank), extra, groups, dilation
        )
        return f, [
            Input((1, groups * inputs, *ints(draw, 3, 4, rank))),
            Input((groups * inputs, outputs, *size)),
            Input((groups * outputs,)),
        ]

    def images(draw, rank=rank):
        return [Input((*one_of(draw, (1,), (2,), ()), 2, *ints(draw, 3, 6, rank)))]

    @row(f"F.max_pool{rank}d", "MaxPool", "Unpool")
    def _(draw, rank=rank, images=images):
        stride = one_of(draw, None, ints(draw, 1, 3, rank))
        options = ints(draw, 1, 3, rank), stride, ints(draw, 0, 1, rank), ints(draw, 1, 2, rank)
        inputs = images(draw)
        return call(
            f"F.max_pool{rank}d",
            *options,
            ceil_mode=draw(st.booleans()),
            return_indices=draw(st.booleans()),
        ), inputs

    @row(f"F.avg_pool{rank}d", "SumPool")
    def _(draw, rank=rank, images=images):
        options = (
            ints(draw, 1, 3, rank),
            ints(draw, 1, 3, rank),
            ints(draw, 0, 1, rank),
            draw(st.booleans()),
            draw(st.booleans()),
        )
        inputs = images(draw)
        return call(f"F.avg_pool{rank}d", *options, *[one_of(draw, None, 3)] * (rank - 1)), inputs

    for name in (f"F.adaptive_avg_pool{rank}d", f"F.adaptive_max_pool{rank}d"):
        row(name)(
            lambda draw, name=name, rank=rank, images=images: (
                call(name, ints(draw, 1, 5, rank)),
                images(draw),
            )
        )


@row("F.unfold")
def _(draw):
    options = ints(draw, 1, 3, 2), ints(draw, 1, 2, 2), ints(draw, 0, 1, 2), ints(draw, 1, 2, 2)
    return call("F.unfold", *options), [Input((*one_of(draw, (2,), ()), 2, *ints(draw, 2, 4, 2)))]


@row("F.pixel_shuffle")
def _(draw):
    shape = (*draw(shapes(0, 1, 1)), one_of(draw, 4, 8, 6), *ints(draw, 1, 2, 2))
    return call("F.pixel_shuffle", one_of(draw, 1, 2)), [Input(shape)]


# Normalisation and dropout


@row("F.instance_norm")
def _(draw):
    return call("F.instance_norm", eps=0.1), [Input(draw(shapes(3, 4, 1)))]


@row("F.rms_norm")
def _(draw):
    shape = draw(shapes(1, side=1))
    inputs = [Input(shape), *[Input(shape[-1:])] * one_of(draw, 0, 1)]
    return (lambda m, x, *w: m.nn.functional.rms_norm(x, shape[-1:], *w, eps=0.1)), inputs


@row("F.local_response_norm")
def _(draw):
    f = call("F.local_response_norm", draw(st.integers(1, 5)), 0.3, 0.6, 2.0)
    return f, [Input(draw(shapes(3, 4, 1)))]


@row("F.batch_norm", "BatchNorm", "FrozenBatchNorm")
def _(draw):
    shape, training = (3, *draw(shapes(1, 3, 1))), draw(st.booleans())
    channels = shape[1:2]

    def normalise(module, x, mean, var, *affine):
        # PyTorch misreads a strided weight in its backward pass.
        mean, var, *affine = (vector.clone() for vector in (mean, var, *affine))
        y = module.nn.functional.batch_norm(
            x, mean, var, *affine, training=training, momentum=0.3, eps=0.01
        )
        return y if x.requires_grad else (y, mean, var)

    running = [Input(channels, grad=False), Input(channels, 0.5, grad=False)]
    return normalise, [Input(shape), *running, *[Input(channels)] * one_of(draw, 0, 2)]


@row("F.layer_norm", "LayerNorm")
def _(draw):
    shape = draw(shapes(1, side=1))
    last = shape[draw(st.integers(0, len(shape) - 1)) :]
    inputs = [Input(shape), *[Input(last)] * one_of(draw, 0, 1, 2)]
    return (lambda m, x, *affine: m.nn.functional.layer_norm(x, last, *affine, eps=0.1)), inputs


@row("F.group_norm")
def _(draw):
    groups = one_of(draw, 1, 2)
    inputs = [Input((2, 4, *draw(shapes(0, 2, 1)))), *[Input((4,))] * one_of(draw, 0, 2)]
    return (lambda m, x, *affine: m.nn.functional.group_norm(x, groups, *affine, eps=0.1)), inputs


for name, least in [("F.dropout", 0), ("F.dropout2d", 4)]:

    @row(name)
    def _(draw, name=name, least=least):
        p = one_of(draw, 0, 0.3, 1)

        def drop(module, x):
            module.manual_seed(3)
            return find(module, name)(x, p)

        return drop, [Input(draw(shapes(least, 4)))]


# Losses


def reductions(draw):
    return one_of(draw, "mean", "sum", "none")


def loss(name, *ops, low=-3, high=3, **options):
    @row(name, *ops)
    def _(draw):
        shape = draw(shapes(side=1))
        inputs = [Input(shape, low, high), Input(shape, 0.1, 0.9)]
        return call(name, reduction=reductions(draw), **options), inputs


loss("F.mse_loss", "MseLoss")
loss("F.l1_loss")
loss("F.smooth_l1_loss", beta=0.7)
loss("F.huber_loss", delta=0.7)
loss("F.kl_div")
loss("F.binary_cross_entropy", "BinaryCrossEntropy", low=0.1, high=0.9)
loss("F.binary_cross_entropy_with_logits", "BinaryCrossEntropyWithLogits")


@row("F.binary_cross_entropy_with_logits weighted")
def _(draw):
    how = reductions(draw)

    def f(module, x, target, weight, gain):
        return module.nn.functional.binary_cross_entropy_with_logits(
            x, target, weight, pos_weight=gain, reduction=how
        )

    inputs = [
        Input((2, 3)),
        Input((2, 3), 0, 1),
        Input((2, 1), 0.5, grad=False),
        Input((3,), 0.5, grad=False),
    ]
    return f, inputs


@row("F.cross_entropy plain", "CrossEntropy")
def _(draw):
    rows, classes = draw(shapes(2, 2, 1))
    inputs = [Input((rows, classes)), Input((rows,), 0, classes - 1, "int64")]
    return call("F.cross_entropy", reduction=reductions(draw)), inputs


for name in ["F.nll_loss", "F.cross_entropy", "F.cross_entropy of probabilities"]:

    @row(name, *["NllLoss"] * (name == "F.nll_loss"))
    def _(draw, name=name):
        batch, rest = one_of(draw, ((), ()), ((3,), ()), ((2,), (2,)), ((1,), (2, 2)))
        options = {"reduction": reductions(draw)}
        if name != "F.nll_loss":
            options["label_smoothing"] = one_of(draw, 0.0, 0.2)
        if "probabilities" in name:
            target = Input((*batch, 4, *rest), 0, 1)
        else:
            target = Input((*batch, *rest), 0, 3, "int64")
            if batch == (3,) or options["reduction"] != "mean":
                options["ignore_index"] = one_of(draw, -100, 1)
            else:
                options["ignore_index"] = -100
        inputs = [Input((*batch, 4, *rest)), target, Input((4,), 0.5, grad=False)]
        return call(name, **options), inputs[: one_of(draw, 2, 3)]
