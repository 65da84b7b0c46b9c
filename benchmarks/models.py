"""Models to train, written once for any module with PyTorch's API."""

from collections.abc import Callable
from itertools import cycle, pairwise
from typing import Any, NamedTuple

import numpy as np


class Workload(NamedTuple):
    build: Callable[[Any], Any]  # nn -> model
    shape: tuple[int, ...]  # of a batch
    target: float  # how many times as fast as PyTorch a step should be
    classes: int = 10  # 0 for regression onto the input's shape
    optimizer: str = "Adam"


def dense(nn, *widths, activation="ReLU"):
    layers = [
        layer
        for pair in pairwise(widths)
        for layer in (nn.Linear(*pair), getattr(nn, activation)())
    ]
    return layers[:-1]


def block(nn, inputs, outputs, size=3, stride=1, groups=1):
    return [
        nn.Conv2d(inputs, outputs, size, stride, size // 2, groups=groups),
        nn.BatchNorm2d(outputs),
        nn.ReLU(),
    ]


def lenet(nn, activation="ReLU", pool="MaxPool2d"):
    def stage(conv):
        return [conv, getattr(nn, activation)(), getattr(nn, pool)(2)]

    features = *stage(nn.Conv2d(1, 6, 5, padding=2)), *stage(nn.Conv2d(6, 16, 5))
    return nn.Sequential(
        *features, nn.Flatten(), *dense(nn, 400, 120, 84, 10, activation=activation)
    )


def convnet(nn):
    features = *block(nn, 1, 16, 5), nn.MaxPool2d(2), *block(nn, 16, 32, 5), nn.MaxPool2d(2)
    return nn.Sequential(*features, nn.Flatten(), nn.Linear(1568, 10))


def vgg(nn):
    stages = [
        (*block(nn, a, b), *block(nn, b, b), nn.MaxPool2d(2)) for a, b in pairwise([3, 32, 64, 128])
    ]
    return nn.Sequential(*sum(stages, ()), nn.Flatten(), nn.Linear(2048, 10))


def head(nn, channels):
    return [nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(channels, 10)]


def resnet(nn):
    class Residual(nn.Module):
        def __init__(self, inputs, outputs):
            super().__init__()
            stride = outputs // inputs
            self.body = nn.Sequential(
                *block(nn, inputs, outputs, 3, stride), *block(nn, outputs, outputs)[:2]
            )
            self.skip = nn.Sequential(*block(nn, inputs, outputs, 1, stride)[: 2 * (stride > 1)])
            self.relu = nn.ReLU(inplace=True)

        def forward(self, x):
            out = self.body(x)
            out += self.skip(x)
            return self.relu(out)

    return nn.Sequential(
        *block(nn, 3, 16),
        *(Residual(*pair) for pair in pairwise([16, 16, 32, 32, 64, 64])),
        *head(nn, 64),
    )


def mobilenet(nn):
    stages = [
        block(nn, a, a, 3, b // a, groups=a) + block(nn, a, b, 1)
        for a, b in pairwise([32, 32, 64, 64, 128, 128])
    ]
    return nn.Sequential(*block(nn, 3, 32), *sum(stages, []), *head(nn, 128))


def strided(nn):
    stages = [
        [nn.Conv2d(a, b, 4, 2, 1), nn.BatchNorm2d(b), nn.LeakyReLU(0.2)]
        for a, b in pairwise([3, 32, 64, 128])
    ]
    return nn.Sequential(*sum(stages, []), nn.Flatten(), nn.Linear(2048, 10))


def dropout_cnn(nn):
    features = (
        nn.Conv2d(1, 32, 3),
        nn.ReLU(),
        nn.Conv2d(32, 64, 3),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.Dropout(0.25),
    )
    return nn.Sequential(
        *features,
        nn.Flatten(),
        nn.Linear(9216, 128),
        nn.ReLU(),
        nn.Dropout(0.5),
        nn.Linear(128, 10),
    )


def alexnet(nn):
    features = [
        nn.Conv2d(3, 24, 7, 2, 3),
        nn.ReLU(),
        nn.MaxPool2d(3, 2),
        nn.Conv2d(24, 50, 5, padding=2),
        nn.ReLU(),
        nn.MaxPool2d(3, 2),
    ]
    return nn.Sequential(
        *features,
        nn.Conv2d(50, 70, 3, padding=1),
        nn.ReLU(),
        nn.Flatten(),
        *dense(nn, 70 * 7 * 7, 100, 10),
    )


def autoencoder(nn):
    encoder = nn.Conv2d(1, 16, 3, 2, 1), nn.ReLU(), nn.Conv2d(16, 32, 3, 2, 1), nn.ReLU()
    decoder = (
        nn.ConvTranspose2d(32, 16, 4, 2, 1),
        nn.ReLU(),
        nn.ConvTranspose2d(16, 1, 4, 2, 1),
        nn.Sigmoid(),
    )
    return nn.Sequential(*encoder, *decoder)


def upsampler(nn):
    down = nn.Conv2d(1, 32, 3, padding=1), nn.GroupNorm(8, 32), nn.GELU(), nn.MaxPool2d(2)
    up = *block(nn, 32, 64), nn.Upsample(scale_factor=2), nn.Conv2d(64, 1, 3, padding=1)
    return nn.Sequential(*down, *up)


def sequence_classifier(nn, inputs, body, width):
    class Classifier(nn.Module):
        def __init__(self):
            super().__init__()
            self.embed, self.body, self.out = nn.Linear(inputs, width), body, nn.Linear(width, 10)

        def forward(self, x):
            states = self.body(self.embed(x))
            return self.out((states[0] if isinstance(states, tuple) else states)[:, -1])

    return Classifier()


def lstm(nn):
    return sequence_classifier(nn, 28, nn.LSTM(128, 128, 2, batch_first=True), 128)


def gru(nn):
    return sequence_classifier(nn, 28, nn.GRU(128, 128, 2, batch_first=True), 128)


def transformer(nn):
    layer = nn.TransformerEncoderLayer(128, 4, 512, dropout=0.0, batch_first=True)
    return sequence_classifier(nn, 28, nn.TransformerEncoder(layer, 2), 128)


CORE = {
    "line": Workload(lambda nn: nn.Linear(1, 1), (6, 1), 4, classes=0, optimizer="SGD"),
    "mlp_deep": Workload(
        lambda nn: nn.Sequential(*dense(nn, 10, 200, 200, 200, 10)), (256, 10), 1.5
    ),
    "mlp_wide": Workload(lambda nn: nn.Sequential(*dense(nn, 784, 500, 10)), (100, 784), 1.5),
    "lenet": Workload(lenet, (64, 1, 28, 28), 2),
    "convnet": Workload(convnet, (100, 1, 28, 28), 2),
    "vgg": Workload(vgg, (64, 3, 32, 32), 2),
}
WORKLOADS = CORE | {
    "lenet_tanh": Workload(
        lambda nn: lenet(nn, "Tanh", "AvgPool2d"), (128, 1, 28, 28), 1.5, optimizer="SGD"
    ),
    "lenet_batch_4": Workload(lenet, (4, 1, 28, 28), 1.5, optimizer="SGD"),
    "resnet": Workload(resnet, (64, 3, 32, 32), 1.5, optimizer="SGD"),
    "strided": Workload(strided, (64, 3, 32, 32), 1.5),
    "dropout_cnn": Workload(dropout_cnn, (64, 1, 28, 28), 1.5, optimizer="Adadelta"),
    "alexnet": Workload(alexnet, (32, 3, 63, 63), 1.5),
    "autoencoder": Workload(autoencoder, (128, 1, 28, 28), 1.5, classes=0),
    "upsampler": Workload(upsampler, (32, 1, 28, 28), 1.5, classes=0),
    "mobilenet": Workload(mobilenet, (32, 3, 32, 32), 1.2),
    "lstm": Workload(lstm, (64, 28, 28), 1),
    "gru": Workload(gru, (64, 28, 28), 1),
    "transformer": Workload(transformer, (32, 64, 28), 1),
}


def batches(workload, scale=1):
    """Four (input, target) pairs of NumPy arrays."""
    rng, shape = np.random.default_rng(0), (workload.shape[0] * scale, *workload.shape[1:])

    def target():
        if workload.classes:
            return rng.integers(0, workload.classes, shape[0])
        return rng.random(shape, "f")

    return [(rng.standard_normal(shape, "f"), target()) for _ in range(4)]


def training_step(torch, workload, tuned=False, scale=1):
    """A function that trains on the next batch and returns its loss.

    Tuned means what PyTorch's guides advise: channels-last images and a fused optimizer.
    """
    torch.manual_seed(0)
    model = workload.build(torch.nn)
    data = [(torch.tensor(x), torch.tensor(y)) for x, y in batches(workload, scale)]
    if tuned and len(workload.shape) == 4:
        model = model.to(memory_format=torch.channels_last)
        data = [(x.contiguous(memory_format=torch.channels_last), y) for x, y in data]
    options = {"fused": True} if tuned and workload.optimizer == "Adam" else {}
    optimizer = getattr(torch.optim, workload.optimizer)(model.parameters(), lr=1e-4, **options)
    criterion = torch.nn.CrossEntropyLoss() if workload.classes else torch.nn.MSELoss()
    stream = cycle(data)

    def step():
        x, y = next(stream)
        optimizer.zero_grad()
        loss = criterion(model(x), y)
        loss.backward()
        optimizer.step()
        return loss.item()

    return step
