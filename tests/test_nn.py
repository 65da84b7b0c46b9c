"""Every layer: its initial weights, repr, outputs and gradients, in training and in evaluation."""

import copy
import inspect
import pickle
from collections import OrderedDict

import pytest
from oracle import agree, ours, pull_back

IMAGES, SIGNALS, ROWS = "r(3, 4, 7, 6)", "r(3, 4, 9)", "r(5, 4)"
CLASSES = "r(5, 4), m.tensor([0, 3, 1, 1, 2])"
CHANCES = "m.rand(5, 4).requires_grad_(), m.rand(5, 4)"
CAUSAL = "nn.Transformer.generate_square_subsequent_mask(4)"
PADDING = "m.arange(4) >= m.tensor([[4], [2], [3]])"

# A layer, and its arguments; r(...) makes a random input.
LAYERS = {
    **dict.fromkeys(
        [
            "Linear(4, 3)",
            "Linear(4, 2, bias=False)",
            "LazyLinear(3)",
            "BatchNorm1d(4)",
            "LazyBatchNorm1d(affine=False)",
            "InstanceNorm1d(5)",
            "RMSNorm(4)",
            "Hardswish()",
            "Mish()",
            "Identity(1, a=2)",
            "Unflatten(1, (2, 2))",
        ],
        ROWS,
    ),
    **dict.fromkeys(
        [
            "ReLU()",
            "ReLU6()",
            "LeakyReLU(0.2)",
            "PReLU(4)",
            "ELU()",
            "SELU()",
            "GELU()",
            "GELU('tanh')",
            "SiLU()",
            "Sigmoid()",
            "LogSigmoid()",
            "Tanh()",
            "Hardtanh()",
            "Softplus()",
            "Softmax(1)",
            "LogSoftmax(dim=0)",
            "Dropout(0.3)",
        ],
        ROWS,
    ),
    **dict.fromkeys(
        [
            "Conv2d(4, 6, 3)",
            "Conv2d(4, 6, (3, 2), 2, (1, 0), 2, 2, False)",
            "Conv2d(4, 2, 4, padding='same')",
            "Conv2d(4, 2, 3, padding=1, padding_mode='reflect')",
            "LazyConv2d(3, 3, padding=1)",
            "ConvTranspose2d(4, 6, 3, 2, 1, 1, groups=2)",
            "MaxPool2d(2)",
            "MaxPool2d(3, 2, 1, ceil_mode=True)",
            "AvgPool2d(3, 2, 1)",
            "AdaptiveAvgPool2d(1)",
            "AdaptiveAvgPool2d((None, 4))",
            "AdaptiveMaxPool2d(3)",
            "BatchNorm2d(4)",
            "BatchNorm2d(4, momentum=None, affine=False)",
            "BatchNorm2d(4, track_running_stats=False, bias=False)",
            "GroupNorm(2, 4)",
            "LazyBatchNorm2d()",
            "InstanceNorm2d(4)",
            "InstanceNorm2d(4, affine=True)",
            "LocalResponseNorm(3, 0.5)",
            "PixelShuffle(2)",
            "UpsamplingNearest2d(scale_factor=2)",
            "UpsamplingBilinear2d((5, 9))",
            "ReplicationPad2d(2)",
            "LayerNorm((7, 6))",
            "LayerNorm(6, bias=False)",
            "Dropout2d()",
            "Flatten()",
            "Upsample(scale_factor=2)",
            "Upsample((5, 9), mode='bilinear')",
            "ZeroPad2d(1)",
            "ReflectionPad2d((1, 2, 0, 1))",
            "Sequential(nn.Conv2d(4, 4, 1), nn.ReLU(inplace=True), "
            "nn.Sequential(nn.Dropout(inplace=False), nn.Flatten()))",
            "DataParallel(nn.Conv2d(4, 1, 1))",
        ],
        IMAGES,
    ),
    **dict.fromkeys(
        [
            "Conv1d(4, 5, 3, 2, 1)",
            "ConvTranspose1d(4, 2, 3, 2)",
            "MaxPool1d(2)",
            "AvgPool1d(2)",
            "AdaptiveAvgPool1d(2)",
            "AdaptiveMaxPool1d(2)",
            "BatchNorm1d(4, 0.1, 0.5)",
        ],
        SIGNALS,
    ),
    **dict.fromkeys(
        ["Embedding(5, 3)", "Embedding(5, 3, padding_idx=-1)"], "m.tensor([[4, 1], [1, 0]])"
    ),
    **dict.fromkeys(
        [
            "RNN(9, 5)",
            "RNN(9, 5, 2, 'relu', bidirectional=True)",
            "GRU(9, 5, 2, batch_first=True, dropout=0.3)",
            "GRU(9, 5, bias=False)",
            "GRU(9, 21, bidirectional=True)",
            "LSTM(9, 5, 2, bidirectional=True, batch_first=True, dropout=0.3)",
            "LSTM(9, 20, bias=False)",
        ],
        SIGNALS,
    ),
    "EmbeddingBag(5, 3)": "m.tensor([4, 1, 1, 0]), m.tensor([0, 3])",
    "CosineSimilarity(0)": f"{ROWS}, {ROWS}",
    "TripletMarginLoss(0.5, 1)": f"{ROWS}, {ROWS}, {ROWS}",
    "LSTM(9, 5, 2)": f"{SIGNALS}, (r(2, 4, 5), r(2, 4, 5))",
    "GRU(4, 3)": f"{ROWS}, r(1, 3)",
    "RNNCell(4, 3, nonlinearity='relu')": f"{ROWS}, r(5, 3)",
    "GRUCell(4, 3)": "r(4)",
    "LSTMCell(4, 3)": f"{ROWS}, (r(5, 3), r(5, 3))",
    "MultiheadAttention(6, 2, 0.2)": f"r(4, 3, 6), r(4, 3, 6), r(4, 3, 6), {PADDING}, True, {CAUSAL} < 0",
    "MultiheadAttention(6, 3, bias=False, kdim=2, vdim=5, batch_first=True)": "r(3, 4, 6), r(3, 2, 2), r(3, 2, 5), None, True, m.randn(9, 4, 2), False",
    "MultiheadAttention(4, 2)": f"{ROWS}, {ROWS}, {ROWS}",
    "TransformerEncoderLayer(6, 2, 8)": f"r(4, 3, 6), {CAUSAL}",
    "TransformerDecoderLayer(6, 2, 8, batch_first=True)": "r(3, 4, 6), r(3, 2, 6)",
    "TransformerEncoder(nn.TransformerEncoderLayer(6, 2, 8, activation='gelu', batch_first=True), 2)": f"r(3, 4, 6), None, {PADDING}",
    "TransformerEncoder(nn.TransformerEncoderLayer(6, 3, 8, batch_first=True, norm_first=True), 2, nn.LayerNorm(6))": f"r(3, 4, 6), {CAUSAL}",
    "TransformerDecoder(nn.TransformerDecoderLayer(6, 2, 8), 2)": f"r(4, 3, 6), r(2, 3, 6), {CAUSAL}",
    "Transformer(6, 2, 1, 1, 8)": f"r(2, 3, 6), r(4, 3, 6), None, {CAUSAL}",
    **dict.fromkeys(
        [
            "MSELoss()",
            "MSELoss(size_average=False)",
            "L1Loss(reduction='none')",
            "SmoothL1Loss(beta=0.3)",
            "HuberLoss(delta=0.3)",
            "KLDivLoss(reduction='batchmean')",
            "BCELoss(m.rand(4))",
            "BCEWithLogitsLoss(pos_weight=m.rand(4))",
            "CrossEntropyLoss(label_smoothing=0.1)",
        ],
        CHANCES,
    ),
    **dict.fromkeys(
        [
            "CrossEntropyLoss()",
            "CrossEntropyLoss(m.rand(4), ignore_index=1)",
            "NLLLoss(m.rand(4), reduction='sum')",
        ],
        CLASSES,
    ),
}


def flat(values):
    if isinstance(values, tuple | list):
        return [x for value in values for x in flat(value)]
    return [values] * hasattr(values, "shape")


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("source", LAYERS)
def test_layer(source):
    def program(m):
        names = {"m": m, "nn": m.nn, "r": lambda *shape: m.randn(shape, requires_grad=True)}
        layer = eval(f"nn.{source}", names)
        results = [repr(layer)]
        for training, recording in [(True, True), (True, True), (False, True), (False, False)]:
            inputs = eval(f"[{LAYERS[source]}]", names)
            with m.set_grad_enabled(recording):
                outputs = flat(layer.train(training)(*inputs))
            results += [
                [y.detach() for y in outputs],
                recording and pull_back(m, outputs, [*flat(inputs), *layer.parameters()]),
            ]
        return results, repr(layer), dict(layer.state_dict())

    agree(program)


def test_every_layer_is_tested():
    layers = {
        name
        for name, kind in vars(ours.nn).items()
        if inspect.isclass(kind) and issubclass(kind, ours.nn.Module)
    }
    assert layers - {source.partition("(")[0] for source in LAYERS} == {
        "Module",
        "ModuleList",
        "ModuleDict",
        "ParameterList",
    }


def tree(m):
    nn = m.nn

    class Tree(nn.Module):
        def __init__(self):
            super().__init__()
            self.late = None
            self.scale = nn.Parameter(m.ones(1))
            self.stack = nn.Sequential(
                OrderedDict(first=nn.Linear(2, 2), norm=nn.BatchNorm1d(2), second=nn.Linear(2, 2))
            )
            self.stack.second.weight = self.stack.first.weight
            self.many = nn.ModuleList([nn.ReLU(), nn.ReLU(), nn.Linear(2, 2), self.stack.norm])
            self.named = nn.ModuleDict({"b": nn.Tanh(), "a": nn.Linear(2, 1)})
            self.extra = nn.ParameterList([nn.Parameter(m.ones(2, 3))])
            self.register_buffer("kept", m.zeros(1))
            self.register_buffer("scratch", m.zeros(1), persistent=False)
            self.late = nn.Identity()

        def forward(self, x):
            return self.named["a"](self.many[2](self.stack(x))) * self.scale

    return Tree()


def test_walking_a_tree_of_modules():
    def program(m):
        model, visited = tree(m), []
        model.apply(lambda module: visited.append(type(module).__name__))
        names = [
            [name for name, _ in getattr(model, f"named_{kind}")()]
            for kind in ("parameters", "buffers", "modules", "children")
        ]
        return (
            repr(model),
            names,
            visited,
            dict(model.state_dict()),
            repr(model.load_state_dict(model.state_dict())),
        )

    agree(program)


def test_editing_containers():
    def program(m):
        model = tree(m)
        model.many.insert(1, m.nn.Tanh())
        del model.many[0], model.named["b"], model.scale
        model.many += [m.nn.Sigmoid()]
        model.stack[1] = m.nn.Identity()
        model.kept = m.ones(2)
        return (
            repr(model),
            repr(model.stack[1:]),
            repr(model.many[:2]),
            len(model.many),
            "a" in model.named,
            list(model.state_dict()),
        )

    agree(program)


def test_hooks_copies_and_conversion():
    def program(m):
        model, x, seen = tree(m), m.randn(3, 2), []
        with (
            model.stack.register_forward_hook(lambda _, inputs, y: seen.append(y) or y * 2),
            model.register_forward_pre_hook(lambda _, inputs: inputs[0] + 1),
        ):
            hooked = model(x)
        hooked.sum().backward()
        twin = copy.deepcopy(model.eval())
        model.double().zero_grad(set_to_none=False)
        tied = twin.stack.first.weight is twin.stack.second.weight
        return (
            hooked,
            seen,
            model(x.double()),
            twin(x),
            tied,
            twin.scale.grad,
            model.scale.grad,
            pickle.loads(pickle.dumps(twin.stack))(x),
        )

    agree(program)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda state: state.pop("kept"), "Missing key.*kept"),
        (lambda state: state.update(odd=state["kept"]), "Unexpected key.*odd"),
        (
            lambda state: state.update({"extra.0": ours.ones(3)}),
            r"size mismatch for extra.0.*\(3,\).*\(2, 3\)",
        ),
        (lambda state: state.update({"extra.0": 1}), "must be a tensor"),
    ],
)
def test_a_failed_load_changes_nothing(damage, message):
    model = tree(ours)
    before = copy.deepcopy(model.state_dict())
    state = {name: x + 1 for name, x in model.state_dict().items()}
    damage(state)
    with pytest.raises(RuntimeError, match=message):
        model.load_state_dict(state)
    assert all(ours.equal(x, before[name]) for name, x in model.state_dict().items())


def test_a_lazy_layer_trains_under_an_earlier_optimizer_and_loads():
    layer = ours.nn.LazyLinear(2)
    optimizer = ours.optim.SGD(layer.parameters(), lr=1)
    layer(ours.ones(1, 3)).sum().backward()
    before = layer.weight.clone()
    optimizer.step()
    fresh = ours.nn.LazyLinear(2)
    fresh.load_state_dict(layer.state_dict())
    assert ours.allclose(layer.weight, before - 1) and ours.equal(
        fresh(ours.ones(3)), layer(ours.ones(3))
    )


def test_gradient_clipping_and_padding():
    def program(m):
        model = m.nn.Linear(3, 2)
        (model(m.randn(4, 3)) ** 2).sum().backward()
        norms = [
            m.nn.utils.clip_grad_norm_(model.parameters(), limit, order)
            for limit, order in ((1e3, 2), (0.5, 2), (0.1, "inf"))
        ]
        m.nn.utils.clip_grad_value_(model.parameters(), 0.05)
        padded = m.nn.utils.rnn.pad_sequence([m.ones(1, 2), m.ones(3, 2)], padding_value=-1)
        return (
            norms,
            [p.grad for p in model.parameters()],
            m.nn.utils.parameters_to_vector(model.parameters()),
            padded,
        )

    agree(program)


@pytest.mark.parametrize("name", ["Hardswish", "Mish", "SELU", "SiLU", "ELU", "ReLU6"])
def test_an_activation_in_place(name):
    def program(m):
        x = m.linspace(-7, 7, 12, requires_grad=True)
        y = x * 1
        return getattr(m.nn, name)(inplace=True)(y) is y, y, pull_back(m, y, [x])

    agree(program)


@pytest.mark.parametrize("kind", ["RNN", "GRU", "LSTM"])
@pytest.mark.parametrize("lengths", [[5, 3, 3, 1], [2, 5, 1, 4], [3, 3, 3, 3]])
@pytest.mark.parametrize("both", [False, True])
def test_packed_sequences(kind, lengths, both):
    def program(m):
        rnn, is_sorted = m.nn.utils.rnn, lengths == sorted(lengths, reverse=True)
        layer = getattr(m.nn, kind)(2, 3, 2, dropout=0.2, bidirectional=both)
        x, h = m.randn(4, 6, 2, requires_grad=True), m.randn(2 + 2 * both, 4, 3, requires_grad=True)
        packed = rnn.pack_padded_sequence(x, lengths, True, is_sorted)
        output, last = layer(packed, (h, h * 2) if kind == "LSTM" else h)
        padded = rnn.pad_packed_sequence(output, True, -1.0, 7)
        again = rnn.pack_sequence([row[:n] for row, n in zip(x, lengths, strict=True)], is_sorted)
        results = flat([padded, last, layer(again)[0].data, rnn.pad_packed_sequence(packed)])
        return packed, results, pull_back(m, results, [x, h, *layer.parameters()])

    agree(program)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_backward_hooks():
    def program(m):
        model, seen = m.nn.Sequential(m.nn.Linear(3, 4), m.nn.Tanh(), m.nn.Linear(4, 2)), []
        handles = [
            layer.register_full_backward_hook(lambda _, *grads: seen.append(grads))
            for layer in model
        ]
        model[1].register_full_backward_hook(lambda _, grad_input, __: (grad_input[0] * 3,))
        for _ in range(2):
            model(m.randn(5, 3)).square().sum().backward()
            handles[2].remove()
        with m.no_grad():
            model(m.randn(5, 3))
        return seen, [p.grad for p in model.parameters()]

    agree(program)


def test_a_lazy_batch_norm_takes_its_size_from_a_state_dict():
    def program(m):
        donor, lazy = m.nn.BatchNorm1d(3), m.nn.LazyBatchNorm1d()
        donor(m.randn(4, 3))
        lazy.load_state_dict(donor.state_dict())
        return lazy.eval()(m.randn(2, 3)), dict(lazy.state_dict())

    agree(program)


@pytest.mark.parametrize("kind", ["RNN", "GRU", "LSTM"])
@pytest.mark.parametrize(("steps", "batch"), [(1, 2), (3, 0), (4, 70)])
def test_a_recurrent_layers_output_can_be_written_to(kind, steps, batch):
    def program(m):
        layer = getattr(m.nn, kind)(3, 67, bidirectional=steps == 1).double()
        x = m.randn(steps, batch, 3, dtype=m.float64, requires_grad=True)
        y, last = layer(x)
        results = flat([y.mul_(2).relu_(), last])
        return results, pull_back(m, results, [x, *layer.parameters()])

    agree(program)
