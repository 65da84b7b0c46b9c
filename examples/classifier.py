"""Lesson 4. A deep classifier. Try other activations and optimizers, and compare the curves."""

import argparse
from itertools import pairwise

import tinygrad_edu as torch
from tinygrad_edu import nn
from tinygrad_edu.training import fit

ACTIVATIONS = {"relu": nn.ReLU, "tanh": nn.Tanh, "sigmoid": nn.Sigmoid, "swish": nn.SiLU}
OPTIMIZERS = {
    name.lower(): getattr(torch.optim, name) for name in ("SGD", "Adam", "RMSprop", "Adagrad")
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--activation", type=str.lower, choices=ACTIVATIONS, default="relu")
parser.add_argument("--optimizer", type=str.lower, choices=OPTIMIZERS, default="adam")
args = parser.parse_args()

# The task: which of ten numbers is the largest in size? No single hyperplane can tell.
torch.manual_seed(0)
x = torch.randn(24_000, 10)
y = x.abs().argmax(1)

layers = []
for inputs, outputs in pairwise([10, 200, 200, 200, 10]):
    layer = nn.Linear(inputs, outputs)
    # He's: it keeps the spread from layer to layer.
    nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
    nn.init.zeros_(layer.bias)
    layers += [layer, ACTIVATIONS[args.activation]()]
model = nn.Sequential(*layers[:-1])

options = {} if args.optimizer == "sgd" else {"eps": 1e-3}
optimizer = OPTIMIZERS[args.optimizer](model.parameters(), lr=0.025, **options)
history = fit(
    model,
    (x[:20_000], y[:20_000]),
    validation=(x[20_000:], y[20_000:]),
    loss=nn.CrossEntropyLoss(),
    optimizer=optimizer,
    epochs=8,
    batch_size=256,
)
history.plot().savefig("classifier.png")
print("wrote classifier.png")
