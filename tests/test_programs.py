"""Random programs of ops, views, writes and backward passes: we give PyTorch's numbers, or raise.

`python tests/test_programs.py 100000` runs that many fresh programs, and reports how often we raise
where PyTorch does not.
"""

import sys
import warnings
from collections import Counter

import numpy as np
import torch
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test
from oracle import BAD_INPUT, ours

SIDE = 2  # every dimension has this size, so that most tensors fit most others

OPS = {
    "add": lambda m, a, b: a + b,
    "mul": lambda m, a, b: a * b,
    "scale": lambda m, a, b: a * 0.5 - 1,
    "tanh": lambda m, a, b: a.tanh(),
    "sin": lambda m, a, b: a.sin(),
    "relu": lambda m, a, b: (a - 0.123).relu(),
    "matmul": lambda m, a, b: a @ b,
    "sum": lambda m, a, b: a.sum(0),
    "softmax": lambda m, a, b: a.softmax(-1),
    "clone": lambda m, a, b: a.clone(),
    "stack": lambda m, a, b: m.stack([a, b]),
    "pick": lambda m, a, b: a[[1, 1]],
    "where": lambda m, a, b: m.where(a > 0.123, a, b),
    # Its result is channels-last in our memory.
    "conv": lambda m, a, b: m.nn.functional.conv2d(
        a.expand([SIDE] * 4).contiguous(), b.expand([SIDE] * 4).contiguous()[..., :1, :1].clone()
    ),
}
VIEWS = {
    "row": lambda a: a[1],
    "column": lambda a: a[..., 0],
    "slice": lambda a: a[:1],
    "transpose": lambda a: a.transpose(0, -1),
    "flat": lambda a: a.view(-1)[1 : 1 + SIDE],
    "unsqueeze": lambda a: a.unsqueeze(0),
    "expand": lambda a: a.expand(SIDE, *a.shape),
    "unbind": lambda a: a.unbind()[0],
    "detach": lambda a: a.detach(),
    "data": lambda a: a.data,
}
WRITES = {
    "add_": lambda a, b: a.add_(b),
    "mul_": lambda a, b: a.mul_(b),
    "scale_": lambda a, b: a.mul_(0.5),
    "tanh_": lambda a, b: a.tanh_(),
    "sin_": lambda a, b: a.sin_(),
    "zero_": lambda a, b: a.zero_(),
    "copy_": lambda a, b: a.copy_(b),
    "set row": lambda a, b: a.__setitem__(0, b),
    "set picked": lambda a, b: a.__setitem__([1], b.sum()),
    "set masked": lambda a, b: a.__setitem__(a.detach() > 0.123, 0.25),
}

places, recorded = st.integers(0, 11), st.sampled_from([True, True, True, False])
TALLY = Counter()


def same(mine, theirs):
    assert [(x.shape, x.dtype) for x in mine] == [(x.shape, x.dtype) for x in theirs]
    assert np.allclose(np.concatenate(mine, None), np.concatenate(theirs, None), 1e-9, 1e-10), (
        mine,
        theirs,
    )


class Programs(RuleBasedStateMachine):
    @initialize(seed=st.integers(0, 2**16))
    def start(self, seed):
        rng = np.random.default_rng(seed)
        arrays = [rng.uniform(-1, 1, [SIDE] * ndim) for ndim in (2, 1, 2, 2)]
        self.worlds = {
            m: [m.tensor(array, requires_grad=i < 3) for i, array in enumerate(arrays)]
            for m in (torch, ours)
        }
        self.optimizers = {
            m: m.optim.SGD(tensors[:3], lr=0.1, momentum=0.5) for m, tensors in self.worlds.items()
        }
        for tensors in self.worlds.values():
            tensors += [tensors[0] * 1, tensors[2].exp()]
        self.over = False
        TALLY["programs"] += 1

    def run(self, name, action, i=0, j=0, record=True, harmless=False):
        """`harmless` actions change nothing when they fail, so the program can go on."""
        if self.over:
            return
        results = {}
        for m, tensors in self.worlds.items():
            try:
                with m.set_grad_enabled(record), warnings.catch_warnings():
                    warnings.simplefilter("ignore")
                    results[m] = action(
                        m, tensors[-1 - i % len(tensors)], tensors[-1 - j % len(tensors)]
                    )
            except BAD_INPUT as error:
                self.over = m is ours or not harmless
                if m is ours:
                    TALLY[f"only we raise: {name}: {str(error)[:70]}"] += 1
                return
        TALLY["steps"] += 1
        if isinstance(results[torch], list):
            return same(results[ours], results[torch])
        if isinstance(results[torch], torch.Tensor) and results[torch].ndim <= 4:
            for m, tensors in self.worlds.items():
                tensors.append(results[m])
        self.compare()

    def compare(self):
        def numbers(tensors, read):
            # Whether a path of zeros leaves zeros or None is no difference in the gradient.
            return [
                *map(read, tensors),
                *(np.zeros(x.shape) if x.grad is None else read(x.grad) for x in tensors[:3]),
            ]

        # Reading ours through numpy() would change its layout, and so hide faults.
        same(
            numbers(self.worlds[ours], lambda x: x._array),
            numbers(self.worlds[torch], lambda x: x.data.numpy()),
        )

    @rule(name=st.sampled_from(list(OPS)), i=places, j=places, record=recorded)
    def op(self, name, i, j, record):
        self.run(name, OPS[name], i, j, record, harmless=True)

    @rule(name=st.sampled_from(list(VIEWS)), i=places, record=recorded)
    def view(self, name, i, record):
        self.run(name, lambda m, a, b: VIEWS[name](a), i, 0, record, harmless=True)

    @rule(name=st.sampled_from(list(WRITES)), i=places, j=places, record=recorded)
    def write(self, name, i, j, record):
        theirs = self.worlds[torch]
        a, b = (theirs[-1 - place % len(theirs)] for place in (i, j))
        # Between tensors that overlap in part, PyTorch's result is undefined.
        overlap = a is not b and a.untyped_storage().data_ptr() == b.untyped_storage().data_ptr()
        # These refusals come before PyTorch changes anything.
        base = a if a._base is None else a._base
        if not (record and base.is_leaf and base.requires_grad):
            self.run(
                name,
                lambda m, a, b: WRITES[name](a, b.clone() if overlap else b) is None,
                i,
                j,
                record,
            )

    @rule(i=places, retain=st.booleans(), second_order=st.booleans())
    def backward(self, i, retain, second_order):
        def action(m, a, b):
            loss = (a * m.arange(1.0, a.numel() + 1).view(a.shape)).sum()
            if second_order:
                slopes = m.autograd.grad(
                    loss, self.worlds[m][:3], create_graph=True, materialize_grads=True
                )
                loss = loss + sum((slope * slope).sum() for slope in slopes)
            loss.backward(retain_graph=retain)

        if not self.over and self.worlds[torch][-1 - i % len(self.worlds[torch])].requires_grad:
            self.run("backward", action, i)

    @rule(clear=st.booleans())
    def step(self, clear):
        def action(m, a, b):
            for p in self.worlds[m][:3]:
                p.grad = m.zeros_like(p) if p.grad is None else p.grad
            self.optimizers[m].step()
            if clear:
                self.optimizers[m].zero_grad()

        self.run("step", action)

    def teardown(self):
        """Whatever the program did, every tensor's history must still give PyTorch's gradient."""

        def slopes(m, a, b):
            weights = m.arange(1.0, a.numel() + 1).view(a.shape)
            found = m.autograd.grad(
                (a * weights).sum(), self.worlds[m][:3], retain_graph=True, materialize_grads=True
            )
            return [slope.detach().numpy() for slope in found]

        for i in range(len(self.worlds[torch]) if hasattr(self, "worlds") else 0):
            self.run("gradient", slopes, i, harmless=True)


def search(count, **options):
    TALLY.clear()
    options |= {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
    run_state_machine_as_test(
        Programs, settings=settings(max_examples=count, stateful_step_count=14, **options)
    )
    return (
        sum(count for name, count in TALLY.items() if name.startswith("only")) / TALLY["programs"]
    )


def test_random_programs_give_pytorchs_numbers_and_seldom_raise():
    assert search(400, derandomize=True) < 0.01
    assert TALLY["steps"] > 5 * TALLY["programs"]


if __name__ == "__main__":
    torch.set_num_threads(1)
    rate = search(int(sys.argv[1]))
    print(
        *(f"{count:8} {name}" for name, count in TALLY.most_common()),
        f"only we raise in {rate:.3%} of programs",
        sep="\n",
    )
