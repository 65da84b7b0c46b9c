"""Hundred-step trajectories, schedules, and saved states."""

import copy

import pytest
import torch
from oracle import agree, assert_same, ours

OPTIMIZERS = [
    ("SGD", {}),
    ("SGD", {"weight_decay": 0.2}),
    ("SGD", {"momentum": 0.8, "dampening": 0.4}),
    ("SGD", {"momentum": 0.9, "nesterov": True, "maximize": True}),
    ("Adam", {}),
    ("Adam", {"betas": (0.5, 0.9), "weight_decay": 0.1, "amsgrad": True}),
    ("AdamW", {"weight_decay": 0.3}),
    ("RMSprop", {}),
    ("RMSprop", {"momentum": 0.5, "centered": True, "weight_decay": 0.1}),
    ("Adagrad", {"lr_decay": 0.05, "initial_accumulator_value": 0.2}),
    ("Adadelta", {"weight_decay": 0.1}),
]


def descend(m, optimizer, steps):
    """Gradients from 1e-9 to 1, since where eps goes shows only on tiny ones."""
    params = [p for group in optimizer.param_groups for p in group["params"]]
    for step in range(steps):
        optimizer.zero_grad()
        for p in params[
            : len(params) - (step % 3 == 1)
        ]:  # the last is sometimes left without a gradient
            ((p * (1 + step % 2)).sin() * m.logspace(-9, 0, len(p), dtype=p.dtype)).sum().backward()
        optimizer.step()
    return params


@pytest.mark.parametrize("size", [5, 9000], ids=["numpy", "kernel"])
@pytest.mark.parametrize(("name", "options"), OPTIMIZERS)
def test_trajectory(name, options, size):
    def program(m):
        a, b, c = (m.randn(n, dtype=m.float64, requires_grad=True) for n in (size, 3, 2))
        optimizer = getattr(m.optim, name)(
            [{"params": [a, b]}, {"params": c, "lr": 0.003}], lr=0.001, **options
        )
        descend(m, optimizer, 50)
        optimizer.param_groups[0]["lr"] *= 2
        return descend(m, optimizer, 50), optimizer.state_dict(), repr(optimizer)

    agree(program, slack=10)


@pytest.mark.parametrize(("name", "options"), OPTIMIZERS)
def test_a_state_moves_between_the_frameworks(name, options, tmp_path):
    ends = []
    for first, second in [(torch, torch), (ours, torch), (torch, ours), (ours, ours)]:
        optimizer = getattr(first.optim, name)(
            [first.arange(1.0, 4, requires_grad=True), first.ones(2, requires_grad=True)],
            lr=0.01,
            **options,
        )
        first.save([descend(first, optimizer, 5), optimizer.state_dict()], tmp_path / "state.pt")
        params, state = second.load(tmp_path / "state.pt")
        optimizer = getattr(second.optim, name)(params, lr=9.0)
        optimizer.load_state_dict(state)
        ends.append(descend(second, optimizer, 5)[0].detach().numpy())
    assert_same(ends[1:], ends[:1] * 3)


def test_a_state_that_does_not_fit_changes_nothing():
    donor = ours.optim.Adam([ours.ones(3, requires_grad=True)], lr=0.5)
    descend(ours, donor, 1)
    for optimizer, message in [
        (ours.optim.Adam([ours.ones(2)]), r"shape \(3,\)"),
        (ours.optim.SGD([ours.ones(3)]), "another kind"),
    ]:
        before = copy.deepcopy(optimizer.state_dict())
        with pytest.raises(ValueError, match=message):
            optimizer.load_state_dict(donor.state_dict())
        assert optimizer.state_dict() == before


def test_a_tied_weight_is_stepped_once_and_a_closure_is_run():
    def program(m):
        model = m.nn.Sequential(m.nn.Linear(2, 2), m.nn.Linear(2, 2))
        model[1].weight = model[0].weight
        x = m.randn(3, 2)

        def closure():
            (loss := model(x).square().sum()).backward()
            return loss

        with m.no_grad():
            return m.optim.SGD(model.parameters(), lr=0.1).step(closure), list(model.parameters())

    agree(program)


SCHEDULES = [
    ("StepLR", (3, 0.5)),
    ("MultiStepLR", ([2, 2, 7],)),
    ("ExponentialLR", (0.9,)),
    ("CosineAnnealingLR", (6, 0.01)),
    ("LambdaLR", (lambda epoch: 1 / (1 + epoch),)),
    ("LinearLR", (0.2, 0.9, 6)),
    ("CosineAnnealingWarmRestarts", (4,)),
    ("CosineAnnealingWarmRestarts", (2, 2, 0.01)),
    ("OneCycleLR", (1.0, 20)),
    ("ReduceLROnPlateau", ("min", 0.5, 1, 0.01, "rel", 1, 0.02)),
    ("ReduceLROnPlateau", ("max", 0.5, 2, 0.1, "abs")),
]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("name", "args"), SCHEDULES)
def test_schedule(name, args):
    def program(m):
        optimizer = m.optim.SGD([{"params": m.ones(1)}, {"params": m.ones(1), "lr": 0.3}], lr=0.1)
        rates = []
        schedule = getattr(m.optim.lr_scheduler, name)(optimizer, *args)
        for epoch in range(19):
            schedule.step(*[float(abs(epoch - 4))] * (name == "ReduceLROnPlateau"))
            schedule.load_state_dict(schedule.state_dict())
            rates.append(
                [
                    *schedule.get_last_lr(),
                    optimizer.param_groups[1]["lr"],
                    float(optimizer.param_groups[0]["momentum"]),
                ]
            )
        return rates

    agree(program)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("name", "args"), [each for each in SCHEDULES if each[0][0] not in "OR"])
@pytest.mark.parametrize("order", [1, -1])
def test_one_schedule_after_another(name, args, order):
    def program(m):
        optimizer, kinds, rates = m.optim.SGD([m.ones(1)], lr=0.1), m.optim.lr_scheduler, []
        parts = [kinds.LinearLR(optimizer, 0.1, 1.0, 3), getattr(kinds, name)(optimizer, *args)]
        schedule = kinds.SequentialLR(optimizer, parts[::order], [5])
        for _ in range(15):
            rates.append([*schedule.get_last_lr(), optimizer.param_groups[0]["lr"]])
            schedule.step()
            schedule.load_state_dict(schedule.state_dict())
        return rates

    agree(program)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "options", [{}, {"lr": 0.3, "history_size": 2, "max_iter": 6}, {"max_eval": 3}, {"max_iter": 1}]
)
def test_lbfgs(options):
    def program(m):
        a, b, unused = (m.randn(n, dtype=m.float64, requires_grad=True) for n in (4, 1, 2))
        losses, optimizer = [], m.optim.LBFGS([a, b, unused], **options)

        def closure():
            optimizer.zero_grad()
            loss = ((a * m.arange(1, 5) - b).square() + (a - 1).cosh()).sum() + b.square().sum()
            loss.backward()
            losses.append(loss.item())
            return loss

        firsts = []
        for _ in range(4):
            firsts.append(optimizer.step(closure))
            optimizer.load_state_dict(optimizer.state_dict())
        return firsts, losses, a, b, unused, repr(optimizer)

    agree(program, slack=10)
