"""Each mistake gets one warning at the user's line.

In every other test, such a warning is an error.
"""

import pytest
from oracle import ours

from tinygrad_edu import nn
from tinygrad_edu.nn import functional as F
from tinygrad_edu.teach import MistakeWarning

X, CLASSES = ours.ones(3, 2), ours.tensor([0, 1, 1])


def train(clear, steps=4, backward=True):
    model = nn.Linear(2, 2)
    optimizer = ours.optim.SGD(model.parameters(), lr=0.1)
    for _ in range(steps):
        clear(model, optimizer)
        if backward:
            model(X).sum().backward()
        optimizer.step()


class Holder(nn.Module):
    def __init__(self, layers, register=False):
        super().__init__()
        self.head, self.layers = nn.Linear(2, 2), layers
        if register:
            self.body = nn.Sequential(*layers)


def appended():
    model = Holder([])
    model.layers.append(nn.Linear(2, 2))
    return list(model.parameters()), list(model.parameters())


MISTAKES = [
    (
        lambda z: F.cross_entropy(z.softmax(1), CLASSES),
        "cross_entropy got the output of a softmax.*raw scores",
    ),
    (lambda z: nn.CrossEntropyLoss()(nn.Sigmoid()(z).view(3, 2), CLASSES), "output of a sigmoid"),
    (
        lambda z: nn.BCEWithLogitsLoss()(z.sigmoid()[:, 0], X[:, 0]),
        "applies the sigmoid itself.*BCELoss",
    ),
    (lambda z: nn.NLLLoss()(z.softmax(1), CLASSES), "log-probabilities: use log_softmax"),
    (
        lambda z: train(lambda model, optimizer: None),
        r"still contain the last step's.*zero_grad\(\)",
    ),
    (
        lambda z: train(lambda model, optimizer: optimizer.zero_grad(), backward=False),
        "none of its parameters has a gradient",
    ),
    (lambda z: appended(), "Holder.layers is a plain list.*nn.ModuleList"),
    (lambda z: list(Holder({"a": nn.Linear(1, 1)}).parameters()), "nn.ModuleDict"),
    (lambda z: list(Holder([nn.Parameter(X)]).parameters()), "nn.ParameterList"),
    (lambda z: z.grad, "not a leaf.*retain_grad"),
]


@pytest.mark.parametrize(("mistake", "message"), MISTAKES, ids=[message for _, message in MISTAKES])
def test_a_mistake_is_named_once(mistake, message):
    with pytest.warns(MistakeWarning, match=message) as caught:
        mistake(nn.Linear(2, 2)(X))
    assert [warning.filename for warning in caught] == [__file__]


def zero_by_hand(model, optimizer):
    for p in model.parameters():
        if p.grad is not None:
            p.grad.data.zero_()


def accumulate(model, optimizer):
    optimizer.zero_grad(set_to_none=False)
    model(X).sum().backward()


def gan(set_to_none):
    generator, critic = nn.Linear(2, 2), nn.Linear(2, 1)
    optimizers = [ours.optim.Adam(model.parameters()) for model in (critic, generator)]
    for optimizer in optimizers * 3:
        optimizer.zero_grad(set_to_none)
        critic(generator(X)).sum().backward()
        optimizer.step()


CORRECT = [
    lambda z: F.cross_entropy(z.log_softmax(1), CLASSES),
    lambda z: F.nll_loss(z.softmax(1).log(), CLASSES),
    lambda z: F.cross_entropy(z, z.softmax(1)),
    lambda z: F.cross_entropy(nn.Linear(2, 2)(z.sigmoid()), CLASSES),
    lambda z: (train(zero_by_hand), train(accumulate), gan(True), gan(False)),
    lambda z: list(Holder([nn.Linear(2, 2)], register=True).parameters()),
    lambda z: list(Holder([nn.ReLU(), nn.Linear(2, 2).requires_grad_(False), [1, 2]]).parameters()),
    lambda z: (z.retain_grad(), z.grad, X.grad),
]


@pytest.mark.parametrize("program", CORRECT)
def test_correct_programs_are_left_in_peace(program, recwarn):
    program(nn.Linear(2, 2)(X))
    assert not recwarn.list


def test_a_shape_error_names_the_layer_and_the_size_that_would_fit():
    class Net(nn.Module):
        def __init__(self):
            super().__init__()
            self.features = nn.Conv2d(1, 4, 3)
            self.head = nn.Sequential(nn.Flatten(), nn.Linear(100, 10))

        def forward(self, x):
            return self.head(self.features(x))

    with pytest.raises(
        RuntimeError,
        match=r"^in layer 'head.1' of Net, Linear\(in_features=100.*in_features=144 would fit",
    ):
        Net()(ours.ones(2, 1, 8, 8))
