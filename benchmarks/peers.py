"""The same training step in JAX and in MyGrad, translated from a plain Sequential of ours."""

from itertools import cycle

import numpy as np

import tinygrad_edu
from tinygrad_edu import nn

from .models import batches


def _layers(workload):
    tinygrad_edu.manual_seed(0)
    model = workload.build(nn)
    layers = list(model) if isinstance(model, nn.Sequential) else [model]
    return layers, [[p.data.numpy() for p in layer.parameters()] for layer in layers]


def _forward(layers, weights, x, ops):
    for layer, params in zip(layers, weights, strict=True):
        if isinstance(layer, nn.Linear):
            x = x @ params[0].T + params[1]
        elif isinstance(layer, nn.Flatten):
            x = x.reshape(len(x), -1)
        else:
            x = ops[type(layer)](layer, x, *params)
    return x


def jax_step(workload):
    import jax
    import jax.numpy as jnp

    def conv(layer, x, w, b):
        return (
            jax.lax.conv(x, w, (1, 1), "SAME" if layer.padding[0] else "VALID") + b[:, None, None]
        )

    def batch_norm(layer, x, w, b):
        return jax.nn.standardize(x, (0, 2, 3)) * w[:, None, None] + b[:, None, None]

    def pool(layer, x):
        return jax.lax.reduce_window(x, -np.inf, jax.lax.max, (1, 1, 2, 2), (1, 1, 2, 2), "VALID")

    ops = {
        nn.Conv2d: conv,
        nn.BatchNorm2d: batch_norm,
        nn.MaxPool2d: pool,
        nn.ReLU: lambda _, x: jax.nn.relu(x),
    }
    layers, weights = _layers(workload)

    def loss_of(weights, x, y):
        out = _forward(layers, weights, x, ops)
        if workload.classes:
            return -jax.nn.log_softmax(out)[jnp.arange(len(y)), y].mean()
        return ((out - y) ** 2).mean()

    def update(state, x, y):
        weights, mean, square, step = state
        loss, grads = jax.value_and_grad(loss_of)(weights, x, y)
        if workload.optimizer == "Adam":
            mean = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, mean, grads)
            square = jax.tree.map(lambda s, g: 0.999 * s + 0.001 * g * g, square, grads)
            grads = jax.tree.map(
                lambda m, s: m / (1 - 0.9**step) / (jnp.sqrt(s / (1 - 0.999**step)) + 1e-8),
                mean,
                square,
            )
        return (
            jax.tree.map(lambda w, g: w - 1e-4 * g, weights, grads),
            mean,
            square,
            step + 1,
        ), loss

    update, stream = jax.jit(update, donate_argnums=0), cycle(jax.device_put(batches(workload)))
    state = (
        jax.tree.map(jnp.array, weights),
        *(jax.tree.map(jnp.zeros_like, weights) for _ in range(2)),
        1.0,
    )

    def step():
        nonlocal state
        state, loss = update(state, *next(stream))
        return float(loss)

    return step


def mygrad_step(workload):
    import mygrad
    from mygrad import nnet

    ops = {
        nn.Conv2d: lambda layer, x, w, b: (
            nnet.conv_nd(x, w, stride=1, padding=layer.padding) + b.reshape(-1, 1, 1)
        ),
        nn.BatchNorm2d: lambda _, x, w, b: nnet.batchnorm(x, gamma=w, beta=b, eps=1e-5),
        nn.MaxPool2d: lambda _, x: nnet.max_pool(x, (2, 2), 2),
        nn.ReLU: lambda _, x: nnet.relu(x),
    }
    layers, arrays = _layers(workload)
    weights = [[mygrad.tensor(array) for array in layer] for layer in arrays]
    # MyGrad has no optimizers, so ours steps its arrays.
    pairs = [(w, tinygrad_edu.from_numpy(w.data)) for layer in weights for w in layer]
    optimizer = getattr(tinygrad_edu.optim, workload.optimizer)([p for _, p in pairs], lr=1e-4)
    stream = cycle(batches(workload))

    def step():
        x, y = next(stream)
        out = _forward(layers, weights, mygrad.astensor(x, constant=True), ops)
        loss = nnet.softmax_crossentropy(out, y) if workload.classes else ((out - y) ** 2).mean()
        loss.backward()
        for w, p in pairs:
            p.grad = tinygrad_edu.tensor(w.grad, dtype=p.dtype)
        optimizer.step()
        return loss.item()

    return step
