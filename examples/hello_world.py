"""Lesson 1. One neuron learns y = 2x - 1 from six examples."""

import tinygrad_edu as torch
from tinygrad_edu import nn
from tinygrad_edu.training import fit, predict

xs = [-1, 0, 1, 2, 3, 4]
ys = [-3, -1, 1, 3, 5, 7]

torch.manual_seed(0)
neuron = nn.Linear(1, 1)
optimizer = torch.optim.SGD(neuron.parameters(), lr=0.01)
fit(neuron, (xs, ys), loss=nn.MSELoss(), optimizer=optimizer, epochs=500)

print(f"learnt y = {neuron.weight.item():.3f} x {neuron.bias.item():+.3f}")
# Not quite 19: each step closes only a fixed share of the gap that is left.
print(f"prediction for 10: {predict(neuron, [10]).item():.3f}")
