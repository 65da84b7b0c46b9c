"""`fit`, `evaluate` and `predict`."""

import json
import random
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
import torch
from oracle import assert_same, ours

from tinygrad_edu import nn
from tinygrad_edu.training import Checkpoint, EarlyStopping, History, evaluate, fit, predict
from tinygrad_edu.utils.data import DataLoader, Dataset, TensorDataset

X = np.random.default_rng(0).standard_normal((50, 3))
Y = X.argmax(1)


def start(m=ours, seed=0):
    m.manual_seed(seed)
    model = m.nn.Sequential(
        m.nn.Linear(3, 8), m.nn.BatchNorm1d(8), m.nn.Dropout(0.2), m.nn.Linear(8, 3)
    )
    return model, {
        "loss": m.nn.CrossEntropyLoss(),
        "optimizer": m.optim.Adam(model.parameters(), lr=0.05),
    }


def tensors(m=ours):
    return m.tensor(X).float(), m.tensor(Y)


FORMS = {
    "arrays": lambda: (X, Y),
    "lists": lambda: [X.tolist(), Y.tolist()],
    "a column of int32": lambda: (X, Y.astype(np.int32)[:, None]),
    "examples": lambda: list(zip(X, Y, strict=True)),
    "examples of lists": lambda: list(zip(X.tolist(), Y.tolist(), strict=True)),
    "dataset": lambda: TensorDataset(*tensors()),
    "loader": lambda: DataLoader(TensorDataset(*tensors()), 16, shuffle=True),
}


@pytest.mark.parametrize("form", FORMS)
def test_fit_is_the_usual_loop(form):
    model, parts = start()
    history = fit(model, FORMS[form](), epochs=2, batch_size=16, **parts)
    theirs, parts = start(torch)
    for epoch in range(2):
        total = correct = 0
        for x, y in torch.utils.data.DataLoader(
            torch.utils.data.TensorDataset(*tensors(torch)), 16, shuffle=True
        ):
            parts["optimizer"].zero_grad()
            (loss := parts["loss"](scores := theirs(x), y)).backward()
            parts["optimizer"].step()
            total = total + loss.item() * len(x)
            correct = correct + (scores.argmax(1) == y).sum().item()
        assert_same(
            [history["loss"][epoch], history["accuracy"][epoch]], [total / 50, correct / 50]
        )
    assert_same(model[3].weight, theirs[3].weight)


def test_evaluate_predict_and_the_table(capsys, tmp_path):
    model, parts = start()
    history = fit(model, (X, Y), epochs=3, validation=(X[:9], Y[:9]), **parts)
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert (
        lines[0] == ["epoch", "loss", "accuracy", "val_loss", "val_accuracy", "seconds"]
        and len(lines) == 4
    )
    scores = predict(model, X[:9], batch_size=4)
    expected = {
        "loss": parts["loss"](scores, ours.tensor(Y[:9])).item(),
        "accuracy": float((scores.numpy().argmax(1) == Y[:9]).mean()),
    }
    assert_same(evaluate(model, (X[:9], Y[:9]), loss=parts["loss"], batch_size=4), expected)
    assert_same(history["val_loss"][-1], expected["loss"])
    assert model.training and ours.allclose(
        predict(model, FORMS["dataset"]())[:9], scores, atol=1e-6
    )
    assert ours.allclose(predict(model, [tuple(row) for row in X[:9]]), scores, atol=1e-6)
    history["loss"][0] = float("inf")
    history.save(tmp_path / "history.json")
    json.loads((tmp_path / "history.json").read_text(), parse_constant=pytest.fail)
    assert History.load(tmp_path / "history.json") == history and len(history.plot().axes) == 2


def test_binary_targets_and_regression():
    for loss, names in [
        (nn.BCEWithLogitsLoss(), ["loss", "accuracy", "seconds"]),
        (nn.MSELoss(), ["loss", "seconds"]),
    ]:
        model = nn.Linear(3, 1)
        history = fit(
            model,
            (X, X[:, 0] > 0),
            loss=loss,
            optimizer=ours.optim.Adam(model.parameters(), lr=0.1),
            epochs=30,
            verbose=False,
        )
        assert (
            list(history) == names
            and history["loss"][-1] < 0.25
            and history.get("accuracy", [1])[-1] > 0.9
        )


@pytest.mark.parametrize(
    ("data", "message"),
    [(X, "pair"), ((X, Y[:7]), "Size mismatch"), (iter([]), "run out"), (([], []), "empty")],
)
def test_bad_data(data, message):
    model, parts = start()
    with pytest.raises((TypeError, ValueError), match=message):
        fit(model, data, **parts)


def test_early_stopping_goes_back_to_the_best_weights():
    model, parts = start()
    misleading = X, (Y + 1) % 3
    history = fit(
        model,
        (X, Y),
        epochs=50,
        validation=misleading,
        callbacks=[EarlyStopping(patience=2)],
        **parts,
    )
    assert history.epochs == np.argmin(history["val_loss"]) + 3 < 50
    assert evaluate(model, misleading, loss=parts["loss"], batch_size=32)["loss"] == min(
        history["val_loss"]
    )


class Noisy(Dataset):
    """Draws on all three random streams."""

    def __len__(self):
        return len(X)

    def __getitem__(self, i):
        return X[i] + 0.1 * (random.random() + np.random.randn() + ours.randn(1).item()), Y[i]


def resumable(path, seed=0, callbacks=()):
    model, parts = start(seed=seed)
    random.seed(seed), np.random.seed(seed)
    schedule = ours.optim.lr_scheduler.StepLR(parts["optimizer"], 2, 0.5)
    callbacks = [
        Checkpoint(path, also=[schedule]),
        *callbacks,
        lambda run: schedule.step(),
        EarlyStopping(9),
    ]
    loader = DataLoader(Noisy(), 10, shuffle=True, generator=ours.Generator().manual_seed(seed))
    history = fit(model, loader, epochs=5, validation=(X, Y), callbacks=callbacks, **parts)
    return {name: x.tolist() for name, x in model.state_dict().items()}, history["loss"]


@pytest.mark.parametrize("when", ["between epochs", "within an epoch"])
def test_ctrl_c_loses_no_epoch_and_the_resumed_run_has_the_same_bits(tmp_path, when):
    def press(run):
        if run.history.epochs == 3 and when == "between epochs":
            signal.raise_signal(signal.SIGINT)
        elif run.history.epochs == 3:
            run.model[3].register_forward_hook(lambda *_: signal.raise_signal(signal.SIGINT))

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt) as caught:
        resumable(tmp_path / "broken.pt", callbacks=[press])
    signal.signal(signal.SIGINT, before)
    assert (
        caught.value.history.epochs
        == len(ours.load(tmp_path / "broken.pt")["history"]["loss"])
        == 3
    )
    assert resumable(tmp_path / "broken.pt", seed=1) == resumable(tmp_path / "whole.pt")


def test_a_run_saved_by_the_first_version_resumes(tmp_path, capsys):
    shutil.copy(Path(__file__).with_name("checkpoints") / "fit.pt", tmp_path)
    assert_same(resumable(tmp_path / "fit.pt", seed=1)[1], resumable(tmp_path / "whole.pt")[1])
    assert "resuming after epoch 3" in capsys.readouterr().out


def test_another_file_is_not_overwritten(tmp_path):
    ours.save({"precious": 1}, tmp_path / "other.pt")
    with pytest.raises(ValueError, match="other.pt is not a checkpoint"):
        resumable(tmp_path / "other.pt")
    assert ours.load(tmp_path / "other.pt") == {"precious": 1}
