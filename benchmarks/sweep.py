"""Single ops, forward and backward, on shapes that no workload has."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np


class Case(NamedTuple):
    function: Callable[..., Any]  # (torch, *tensors) -> tensor
    shapes: tuple[tuple[int, ...], ...]
    target: float = 0  # how many times as fast as PyTorch it should be, if that is promised
    dtype: str = "float32"
    backward: bool = True

    @property
    def images(self):
        return [len(shape) for shape in self.shapes] in ([4], [4, 1, 1], [4, 4, 1])


def functional(name, *args, **kwargs):
    return lambda torch, *tensors: getattr(torch.nn.functional, name)(*tensors, *args, **kwargs)


def method(name, *args, **kwargs):
    return lambda torch, x, *others: getattr(x, name)(*others, *args, **kwargs)


def conv(batch, inputs, outputs, side, size, dtype="float32", backward=True, **options):
    words = [f"conv {inputs}-{outputs} {size}x{size} on {batch}x{side}x{side}"]
    words += [f"{key}={value}" for key, value in options.items()]
    words += ["float64"] * (dtype != "float32") + ["no_grad"] * (not backward)
    filters = (outputs, inputs // options.get("groups", 1), size, size)
    shapes = (batch, inputs, side, side), filters, (outputs,)
    return " ".join(words), Case(functional("conv2d", **options), shapes, 0.7, dtype, backward)


def batch_norm(torch, x, weight, bias):
    return torch.nn.functional.batch_norm(x, None, None, weight, bias, training=True)


def batch_norm_eval(torch, x, weight, bias):
    return torch.nn.functional.batch_norm(x, bias, weight * weight, weight, bias)


def chain(torch, x, w):
    for _ in range(250):
        x = (x * w + 0.1).tanh() * 1.01
    return x


CASES = dict(
    [
        conv(2, 3, 4, 8, 3),
        conv(64, 1, 1, 28, 3),
        conv(32, 1, 10, 29, 5),
        conv(32, 3, 7, 33, 3, padding=1),
        conv(32, 10, 20, 12, 5),
        conv(16, 37, 53, 17, 3),
        conv(16, 50, 3, 31, 3, padding=1),
        conv(8, 129, 250, 9, 3, padding=1),
        conv(4, 512, 512, 7, 3, padding=1),
        conv(32, 256, 256, 2, 3, padding=1),
        conv(32, 48, 96, 15, 3, stride=2, padding=1),
        conv(16, 24, 24, 27, 3, dilation=2, padding=2),
        conv(32, 100, 60, 14, 1),
        conv(32, 64, 128, 16, 1, stride=2),
        conv(8, 3, 64, 112, 7, stride=2, padding=3),
        conv(8, 20, 20, 21, 7, padding=3),
        conv(16, 48, 48, 15, 3, groups=4, padding=1),
        conv(16, 128, 128, 14, 3, groups=32, padding=1),
        conv(32, 60, 60, 19, 3, groups=60, padding=1),
        conv(32, 96, 96, 16, 5, groups=96, stride=2, padding=2),
        conv(16, 16, 32, 28, 3, groups=16, padding=1),
        conv(32, 3, 3, 32, 3, groups=3, padding=1),
        conv(1, 3, 32, 400, 3, padding=1),
        conv(1, 32, 32, 250, 3, padding=1),
        conv(16, 20, 30, 19, 3, "float64"),
        conv(1, 64, 64, 28, 3, backward=False, padding=1),
        conv(64, 32, 64, 14, 3, backward=False),
    ]
)

for shape in [
    (4, 3, 8, 8),
    (64, 1, 28, 28),
    (32, 10, 25, 25),
    (32, 100, 14, 14),
    (1, 16, 300, 300),
]:
    on = " on " + "x".join(map(str, shape))
    CASES |= {
        "max_pool 2" + on: Case(functional("max_pool2d", 2), (shape,), 0.7),
        "max_pool 3 stride=2 padding=1" + on: Case(
            functional("max_pool2d", 3, 2, 1), (shape,), 0.7
        ),
        "avg_pool 2" + on: Case(functional("avg_pool2d", 2), (shape,), 0.7),
        "avg_pool 3 stride=1" + on: Case(functional("avg_pool2d", 3, 1), (shape,), 0.7),
        "adaptive_avg_pool 1" + on: Case(functional("adaptive_avg_pool2d", 1), (shape,), 0.7),
        "batch_norm" + on: Case(batch_norm, (shape, shape[1:2], shape[1:2]), 0.7),
    }
CASES |= {
    "max_pool 2 on 32x10x25x25 float64": Case(
        functional("max_pool2d", 2), ((32, 10, 25, 25),), 0.7, "float64"
    ),
    "batch_norm on 256x300": Case(batch_norm, ((256, 300), (300,), (300,)), 0.7),
    "batch_norm on 32x20x500": Case(batch_norm, ((32, 20, 500), (20,), (20,)), 0.7),
    "batch_norm on 32x50x14x14 float64": Case(
        batch_norm, ((32, 50, 14, 14), (50,), (50,)), 0.7, "float64"
    ),
    "batch_norm on 32x50x14x14 no_grad": Case(
        batch_norm_eval, ((32, 50, 14, 14), (50,), (50,)), 0.7, backward=False
    ),
}

for a, b in [
    ((8, 8), (8, 8)),
    ((70, 50), (50, 30)),
    ((333, 257), (257, 129)),
    ((1024, 1024), (1024, 1024)),
    ((20000, 30), (30, 5)),
    ((1, 2000), (2000, 1000)),
    ((2000, 1000), (1000,)),
    ((10, 50000), (50000, 10)),
    ((64, 50, 32), (64, 32, 50)),
    ((1000, 4, 4), (1000, 4, 4)),
    ((8, 4, 128, 64), (8, 4, 64, 128)),
    ((32, 60, 100), (100, 70)),
]:
    CASES[f"matmul {'x'.join(map(str, a))} @ {'x'.join(map(str, b))}"] = Case(
        method("matmul"), (a, b), 0.7
    )
CASES |= {
    "matmul 500x300.T @ 500x200": Case(lambda _, a, b: a.T @ b, ((500, 300), (500, 200)), 0.7),
    "matmul 32x64x40 @ 32x64x40.mT": Case(
        lambda _, a, b: a @ b.mT, ((32, 64, 40), (32, 64, 40)), 0.7
    ),
    "matmul 400x400 @ 400x400 float64": Case(
        method("matmul"), ((400, 400), (400, 400)), 0.7, "float64"
    ),
    "linear 1x1000 to 1000 no_grad": Case(
        functional("linear"), ((1, 1000), (1000, 1000), (1000,)), 0.7, backward=False
    ),
    "chain of 1000 ops on 8": Case(chain, ((8,), (8,)), 1),
}

for rows, columns in [(8, 10), (1000, 500)]:
    on, x = f" on {rows}x{columns}", (rows, columns)
    CASES |= {
        name + on: Case(functional(name), (x,))
        for name in ["relu", "leaky_relu", "tanh", "sigmoid", "silu", "gelu", "dropout"]
    }
    CASES |= {
        name + on: Case(method(name), (x,))
        for name in ["exp", "sin", "abs", "sum", "var", "max", "norm"]
    }
    CASES |= {
        name + on: Case(method(name, 1), (x,))
        for name in ["softmax", "log_softmax", "logsumexp", "mean", "cumsum"]
    }
    CASES |= {name + on: Case(method(name), (x, x)) for name in ["add", "mul", "div", "maximum"]}
    CASES |= {
        name + on: Case(functional(name), (x, x))
        for name in ["mse_loss", "l1_loss", "binary_cross_entropy_with_logits"]
    }
    CASES |= {
        "add a row" + on: Case(method("add"), (x, (columns,))),
        "pow 3" + on: Case(method("pow", 3), (x,)),
        "clamp" + on: Case(method("clamp", -1, 1), (x,)),
        "masked_fill" + on: Case(lambda _, x: x.masked_fill(x > 0, 0), (x,)),
        "transposed copy" + on: Case(lambda _, x: x.T.contiguous(), (x,)),
        "cat" + on: Case(lambda torch, a, b: torch.cat([a, b], 1), (x, x)),
        "slice" + on: Case(lambda _, x: x[:, 2:] * 2, (x,)),
        "embedding" + on: Case(
            lambda torch, x: torch.nn.functional.embedding(torch.arange(len(x)) // 2, x), (x,)
        ),
        "sort" + on: Case(lambda _, x: x.sort().values, (x,)),
        "layer_norm" + on: Case(
            lambda torch, x, w, b: torch.nn.functional.layer_norm(x, w.shape, w, b),
            (x, (columns,), (columns,)),
        ),
        "cross_entropy" + on: Case(
            lambda torch, x: torch.nn.functional.cross_entropy(x, torch.arange(len(x)) % 10), (x,)
        ),
        "randn" + on: Case(lambda torch, x: torch.randn(x.shape), (x,), backward=False),
    }
for name in ("dropout on 1000x500", "randn on 1000x500"):
    CASES[name] = CASES[name]._replace(target=1)


def one_pass(torch, case, tuned=False):
    """A function that runs the op, and its backward if it has one.

    Tuned means channels-last images.
    """
    rng = np.random.default_rng(0)

    def tensor(shape, image):
        x = torch.tensor(rng.standard_normal(shape).astype(case.dtype))
        # Our `Module.to` leaves filters as they are, so only PyTorch's are converted.
        convert = tuned and len(shape) == 4 and case.images and (image or torch.__name__ == "torch")
        return x.contiguous(memory_format=torch.channels_last) if convert else x

    inputs = [
        tensor(shape, i == 0).requires_grad_(case.backward) for i, shape in enumerate(case.shapes)
    ]
    if not case.backward:
        return torch.no_grad()(lambda: case.function(torch, *inputs))
    dy = tensor(tuple(case.function(torch, *inputs).shape), True)

    def run():
        for x in inputs:
            x.grad = None
        case.function(torch, *inputs).backward(dy)

    return run
