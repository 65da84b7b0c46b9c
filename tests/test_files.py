"""`save` and `load`: both ways with PyTorch, safely, and atomically."""

import errno
import io
import os
import pickle
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest
import torch
from oracle import assert_same, ours, started_python

KEPT = Path(__file__).with_name("checkpoints")


def checkpoint(m):
    m.manual_seed(0)
    model = m.nn.Sequential(m.nn.Conv2d(1, 2, 2), m.nn.BatchNorm2d(2))
    x = m.arange(12.0).view(3, 4)
    return {
        "model": model.state_dict(),
        "parameter": model[0].bias,
        "tied": [x, x.detach()],
        "layouts": (
            x.T,
            x[1:, ::2],
            x[0, 0],
            x[:0],
            x[0].expand(2, 4),
            model[0](x[None, None]).detach(),
        ),
        "dtypes": [
            x.to(dtype) for dtype in (m.bool, m.uint8, m.int8, m.int16, m.int32, m.int64, m.float64)
        ],
        "plain": {"epoch": 3, 7: None, "loss": 0.5, "name": "é", "set": {1}, "bytes": b"\xff"},
        "described": [x.shape, x.dtype, x.device],
        "leaf": x.clone().requires_grad_(),
    }


def check_whole(loaded, m):
    expected = checkpoint(torch)
    assert repr(loaded.pop("described")) == repr(expected.pop("described"))
    assert (
        isinstance(loaded["parameter"], m.nn.Parameter)
        and loaded["tied"][0].data_ptr() == loaded["tied"][1].data_ptr()
    )
    if m is torch:
        loaded, expected = checkpoint(ours), loaded
        del loaded["described"]
    assert_same(loaded, expected)


@pytest.mark.parametrize(
    ("writer", "reader"), [(ours, ours), (ours, torch), (torch, ours)], ids=lambda m: m.__name__
)
def test_a_nested_checkpoint_opens_whole(writer, reader, tmp_path):
    writer.save(checkpoint(writer), tmp_path / "é.pt")
    check_whole(reader.load(str(tmp_path / "é.pt"), map_location="cpu"), reader)
    writer.save(checkpoint(writer), buffer := io.BytesIO())
    buffer.seek(0)
    check_whole(reader.load(buffer), reader)


def test_files_from_the_first_version_still_open():
    check_whole(ours.load(KEPT / "nested.pt"), ours)
    model = ours.load(KEPT / "whole_model.pt", weights_only=False)
    x, expected = ours.load(KEPT / "whole_model_example.pt")
    assert_same(model(x).detach().numpy(), expected.numpy())


@pytest.mark.parametrize("suffix", [".safetensors", ".npz"])
def test_flat_formats(suffix, tmp_path):
    import safetensors.numpy

    state = checkpoint(ours)["model"] | {"file": ours.eye(2, 3).T}
    path = tmp_path / f"weights{suffix}"
    ours.save(state, path)
    expected = {name: x.numpy() for name, x in sorted(state.items())}
    for loaded in (
        ours.load(path),
        (np.load if suffix == ".npz" else safetensors.numpy.load_file)(path),
    ):
        assert_same({name: np.asarray(loaded[name]) for name in sorted(loaded)}, expected)
    with pytest.raises(TypeError, match="flat dict"):
        ours.save({"epoch": 1}, path)
    assert len(ours.load(path)) == len(state)


class Trap:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


def test_load_runs_no_code_unless_told_to(tmp_path):
    torch.save(Trap(tmp_path / "sprung"), tmp_path / "trap.pt")
    with pytest.raises(pickle.UnpicklingError, match="trap.pt.*mkdir.*weights_only=False"):
        ours.load(tmp_path / "trap.pt")
    assert not (tmp_path / "sprung").exists()
    ours.load(tmp_path / "trap.pt", weights_only=False)
    assert (tmp_path / "sprung").exists()


def saved(obj, module=ours, **options):
    module.save(obj, buffer := io.BytesIO(), **options)
    return buffer.getvalue()


def edited(content, name, change):
    source, buffer = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for entry in source.namelist():
            archive.writestr(
                entry, change(source.read(entry)) if entry.endswith(name) else source.read(entry)
            )
    return buffer.getvalue()


GOOD = saved({"w": ours.full((77,), 1.5), "n": [1, "two"]})
DAMAGED = {
    "empty": b"",
    "web page": b"\n<html>404</html>",
    "truncated": GOOD[:-30],
    "CRC": GOOD.replace(b"\xc0\x3f", b"\xc0\x40", 1),
    "claims 77 numbers": edited(GOOD, "data/0", lambda data: data[:8]),
    "claims more data than its storage": edited(
        GOOD, "data.pkl", lambda data: data.replace(b"KM\x85", b"J\xff\xff\xff\x7f\x85")
    ),
    "sets attributes": edited(
        GOOD, "data.pkl", lambda data: b"\x80\x02ctorch\nfloat32\n}X\x05\x00\x00\x00numpyNsb."
    ),
    "before 1.6": saved(torch.ones(1), torch, _use_new_zipfile_serialization=False),
    "convert the tensors to float32": saved(torch.ones(1).half(), torch),
}


@pytest.mark.parametrize("cause", DAMAGED)
def test_a_damaged_checkpoint_is_named_with_its_cause(cause, tmp_path):
    (tmp_path / "model.pt").write_bytes(DAMAGED[cause])
    with pytest.raises((RuntimeError, pickle.UnpicklingError), match=f"model.pt: .*{cause}"):
        ours.load(tmp_path / "model.pt")


def test_an_npz_header_that_claims_too_much(tmp_path):
    ours.save({"w": ours.ones(7)}, path := tmp_path / "w.npz")
    path.write_bytes(
        edited(
            path.read_bytes(),
            ".npy",
            lambda data: data.replace(b"(7,), }" + b" " * 11, b"(700000000000,), }"),
        )
    )
    with pytest.raises(RuntimeError, match="w.npz: the header .* claims"):
        ours.load(path)


def test_fuzzed_checkpoints_load_or_raise():
    rng, refused = np.random.default_rng(0), 0

    def mutate(data):
        data = bytearray(data)
        data[rng.integers(len(data))] = rng.integers(256)
        return bytes(data)

    for trial in range(1500):
        try:
            loaded = ours.load(
                io.BytesIO(edited(GOOD, "data.pkl", mutate) if trial % 2 else mutate(GOOD))
            )
            assert trial % 2 or loaded["w"].tolist() == [1.5] * 77, "the checksum missed a change"
        except (RuntimeError, pickle.UnpicklingError) as error:
            assert "cannot load" in str(error)
            refused += 1
    assert refused > 500


def test_a_full_disk_leaves_the_old_file(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    ours.save(1, tmp_path / "model.pt")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        ours.save(2, tmp_path / "model.pt")
    assert ours.load(tmp_path / "model.pt") == 1 and len(list(tmp_path.iterdir())) == 1


def test_a_killed_save_leaves_a_whole_file(tmp_path):
    code = """import itertools, tinygrad_edu as torch
for i in itertools.count():
    torch.save(torch.full((2_000_000,), float(i)), "model.pt")
    print(flush=True)"""
    for delay in (0.002, 0.007, 0.013):
        with started_python("-c", code, cwd=tmp_path) as process:
            process.stdout.readline()
            time.sleep(delay)
        assert len(ours.load(tmp_path / "model.pt").unique()) == 1


def test_saving_keeps_a_link_and_private_permissions(tmp_path):
    (real := tmp_path / "real.pt").touch(0o600)
    (link := tmp_path / "link.pt").symlink_to(real)
    ours.save(5, link)
    assert link.is_symlink() and ours.load(real) == 5 and real.stat().st_mode & 0o777 == 0o600
