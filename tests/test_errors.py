"""Bad input gets an error that names the operation, the cause and a fix, and changes nothing."""

import numpy as np
import pytest
from oracle import BAD_INPUT, ours

from tinygrad_edu import nn, ones, tensor, zeros
from tinygrad_edu.nn import functional as F

ERRORS = [
    (lambda: ones(2, 3) + ones(2), r"add: shapes \(2, 3\) and \(2,\) do not broadcast.*unsqueeze"),
    (lambda: ones(2) + [1, 2], r"add: .*list.*torch.tensor"),
    (lambda: ones(2, 3) @ ones(2, 3), r"matmul: shapes \(2, 3\) and \(2, 3\).*transpose"),
    (lambda: ours.exp(3.0), r"exp: `input` must be a tensor, not float"),
    (lambda: ones(6).view(4, -1), r"view: shape '\[4, -1\]' is invalid for input of size 6"),
    (lambda: ones(2, 3).T.view(6), r"view: .*reshape"),
    (lambda: ones(4).view(4 / 2, 2), r"view: expected integers.*//"),
    (lambda: np.max(ones(2, 2), axis=1), r"max: NumPy.*amax"),
    (lambda: ones(2).sum(1), r"sum: Dimension out of range"),
    (lambda: tensor([1, 2]).mean(), r"mean: .*int64.*\.float\(\)"),
    (lambda: tensor([1, 2]).div_(2), r"div_: a float32 result.*int64"),
    (lambda: tensor([1], requires_grad=True), r"only floating-point"),
    (lambda: tensor([[1], [1, 2]]), r"rows must all have one length"),
    (lambda: tensor(["1"]), r"cannot make a tensor from str"),
    (lambda: ones(3)[::-1], r"index: step must be greater than zero.*flip"),
    (lambda: ones(3)[tensor([0.0])], r"index: .*float32.*\.long\(\)"),
    (lambda: ones(3)[[3]], r"index: index 3 is out of bounds"),
    (
        lambda: ones(3).__setitem__(slice(2), ones(3)),
        r"shape \(3,\) does not broadcast to the \(2,\)",
    ),
    (lambda: ones(1).expand(3).add_(1), r"add_: .*expanded.*clone"),
    (lambda: bool(ones(2)), r"ambiguous.*any"),
    (lambda: ones(2, requires_grad=True).backward(), r"scalar outputs.*\(2,\).*sum"),
    (lambda: ones(1).backward(), r"does not require grad"),
    (lambda: ones(1, requires_grad=True).numpy(), r"detach\(\)"),
    (lambda: ones(1).to("cuda"), r"only on the CPU"),
    (lambda: ours.cat([ones(2, 3), ones(2, 4)]), r"cat: .*\(2, 3\).*\(2, 4\)"),
    (lambda: nn.Linear(3, 2)(ones(1, 3).double()), r"linear: .*float64 and float32.*\.float\(\)"),
    (lambda: nn.Linear(3, 2)(np.ones((1, 3))), r"linear: `input` must be a tensor, not ndarray"),
    (lambda: nn.Conv2d(3, 4, 3)(ones(1, 8, 8, 3)), r"conv2d: .*expects 3 input channels.*permute"),
    (lambda: nn.Conv2d(1, 4, 5)(ones(1, 1, 3, 3)), r"conv2d: .*\(5, 5\).*does not fit.*\(3, 3\)"),
    (
        lambda: nn.Conv2d(1, 4, 3)(ones(8, 8)),
        r"conv2d: expected an input of shape \(batch, channels",
    ),
    (
        lambda: F.conv2d(ones(1, 1, 4, 4), ones(1, 1, 2, 2), stride=0),
        r"`stride` must be at least 1",
    ),
    (lambda: F.max_pool2d(ones(1, 1, 4, 4), 2, padding=2), r"max_pool2d: padding.*half"),
    (lambda: nn.BatchNorm1d(3)(ones(2, 4)), r"batch_norm: the layer has 3 channels.*\(2, 4\)"),
    (lambda: nn.MSELoss()(ones(5, 1), ones(5)), r"mse_loss: .*\(5, 1\).*\(5,\).*\(5, 5\).*view_as"),
    (lambda: F.l1_loss(ones(5), ones(5, 1)), r"l1_loss: .*view_as"),
    (lambda: F.smooth_l1_loss(ones(5), ones(5, 1)), r"smooth_l1_loss: .*view_as"),
    (lambda: nn.MSELoss(ones(2), ones(2)), r"make the loss first"),
    (
        lambda: F.cross_entropy(ones(2, 3), tensor([0, 3])),
        r"cross_entropy: Target 3 is out of bounds.*0 to 2",
    ),
    (
        lambda: F.cross_entropy(ones(2, 3), tensor([0, -2]), reduction="none"),
        r"Target -2 is out of bounds",
    ),
    (lambda: F.cross_entropy(ones(2, 3), zeros(2)), r"cross_entropy: .*\.long\(\)"),
    (lambda: F.cross_entropy(ones(2, 3), zeros(2, 1).long()), r"Squeeze"),
    (lambda: F.binary_cross_entropy(tensor([2.0]), ones(1)), r"between 0 and 1.*BCEWithLogitsLoss"),
    (lambda: nn.Embedding(3, 2)(tensor([-1])), r"embedding: index -1 is out of range"),
    (lambda: nn.LSTM(2, 3)(ones(4, 1, 2), zeros(1, 1, 3)), r"LSTM: expected a pair"),
    (lambda: nn.Sequential([nn.ReLU()]), r"Sequential\(\*layers\)"),
    (lambda: ours.optim.SGD(nn.Linear(1, 1)), r"model.parameters\(\)"),
    (lambda: ours.optim.Adam([ones(1)], lr=-1), r"Invalid lr"),
]


@pytest.mark.parametrize(("call", "message"), ERRORS, ids=[message for _, message in ERRORS])
def test_message(call, message):
    with pytest.raises(BAD_INPUT, match=message):
        call()


def test_a_refused_batch_leaves_batch_norm_as_it_was():
    layer = nn.BatchNorm2d(2)
    with pytest.raises(ValueError, match="more than 1 value per channel.*drop_last"):
        layer(ones(1, 2, 1, 1))
    assert (layer.num_batches_tracked, layer.running_mean.tolist()) == (0, [0, 0])


def test_a_refused_write_changes_neither_the_tensor_nor_the_random_stream():
    x, state = tensor([1, 2, 3]), ours.get_rng_state()
    for write in (
        lambda: x.__setitem__([0, 5], 9),
        lambda: x.add_(ones(3)),
        lambda: x.normal_(),
        lambda: x.copy_(ones(2)),
    ):
        with pytest.raises(BAD_INPUT):
            write()
    assert x.tolist() == [1, 2, 3] and ours.equal(state, ours.get_rng_state())


def test_an_allocation_that_cannot_fit_leaves_the_model_usable():
    model = nn.Sequential(nn.Conv2d(1, 8, 3), nn.BatchNorm2d(8), nn.ReLU())
    x = ours.randn(2, 1, 64, 64)
    before = model.eval()(x)
    with pytest.raises(MemoryError):
        model(x[:1].expand(2**36, 1, 64, 64))
    assert ours.equal(model(x), before)
