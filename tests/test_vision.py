"""Dataset files as they really arrive, downloads from a local server, and transforms."""

import functools
import gzip
import hashlib
import http.server
import io
import pickle
import struct
import tarfile
import threading
import tracemalloc

import numpy as np
import pytest
import torch
from oracle import assert_same, ours
from PIL import Image

from tinygrad_edu.utils.data import DataLoader
from tinygrad_edu.vision import datasets, transforms, utils
from tinygrad_edu.vision.datasets.cifar import read_batch
from tinygrad_edu.vision.datasets.mnist import read_idx

rng = np.random.default_rng(0)
IMAGES, LABELS = rng.integers(0, 256, (6, 28, 28), np.uint8), rng.integers(0, 10, 6, np.uint8)
PHOTOS = rng.integers(0, 256, (2, 3072), np.uint8)
WEB_PAGE = b"<!DOCTYPE html><html><body>503 Service Unavailable</body></html>"


def idx(array):
    return struct.pack(f">{1 + array.ndim}I", 0x800 + array.ndim, *array.shape) + array.tobytes()


def mnist_files():
    return {
        name: idx(IMAGES if "images" in name else LABELS) for name, _ in datasets.MNIST.resources
    }


def cifar_batch(protocol=2):
    return pickle.dumps({b"data": PHOTOS, b"labels": [3, 9]}, protocol)


def write(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)


@pytest.mark.parametrize("suffix", ["", ".gz"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_idx_files_plain_or_gzipped_under_either_name(tmp_path, suffix, pack):
    write(
        tmp_path / "FashionMNIST/raw",
        {name[:-3] + suffix: pack(content) for name, content in mnist_files().items()},
    )
    data = datasets.FashionMNIST(tmp_path, train=False)
    image, label = data[2]
    assert (len(data), image.mode, label, data.classes[1]) == (6, "L", LABELS[2], "Trouser")
    assert_same(
        [np.asarray(image), data.data.numpy(), data.targets.numpy()],
        [IMAGES[2], IMAGES, LABELS.astype(np.int64)],
    )


@pytest.mark.parametrize(
    "converting",
    [[transforms.ToTensor()], [transforms.v2.ToImage(), transforms.v2.ToDtype(ours.float32, True)]],
)
def test_whole_batches_are_what_single_examples_give(tmp_path, converting):
    write(tmp_path / "MNIST/raw", mnist_files())
    write(tmp_path / "cifar-10-batches-py", {"test_batch": cifar_batch()})

    def first_batch(kind, *steps):
        dataset = kind(tmp_path, False, transforms.Compose(steps), lambda label: label + 1)
        return next(iter(DataLoader(dataset, 6)))

    for kind, channels in [(datasets.MNIST, 1), (datasets.CIFAR10, 3)]:
        steps = [*converting, transforms.Normalize([0.1, 0.2, 0.3][:channels], 0.7)]
        images, labels = first_batch(kind, *steps)
        one_by_one = first_batch(kind, *steps, transforms.Lambda(lambda x: x))
        assert all(map(ours.equal, (images, labels), one_by_one))
    assert images[1, 2, 0, 1] == pytest.approx((PHOTOS[1, 2049] / 255 - 0.3) / 0.7)
    assert labels.tolist() == [4, 10]


@pytest.fixture
def server(tmp_path):
    """The address of a server on this machine, and the folder that it serves."""
    folder = tmp_path / "served"
    folder.mkdir()
    with http.server.ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    ) as httpd:
        threading.Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{httpd.server_port}/", folder
        httpd.shutdown()


def test_downloads_are_checked_and_atomic(server, tmp_path, monkeypatch, capsys):
    (url, served) = server
    files = {name: gzip.compress(content) for name, content in mnist_files().items()}
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(datasets.MNIST, "mirrors", [url + "gone/", url])
    monkeypatch.setattr(
        datasets.MNIST,
        "resources",
        [(name, hashlib.md5(content).hexdigest()) for name, content in files.items()],
    )
    write(served, dict.fromkeys(files, WEB_PAGE))
    with pytest.raises(
        RuntimeError, match=r"404.*checksum.*train-images-idx3-ubyte.gz.*put that in .*MNIST.raw"
    ):
        datasets.MNIST(tmp_path, download=True)
    assert not list((tmp_path / "MNIST/raw").iterdir())
    with pytest.raises(RuntimeError, match="download=True"):
        datasets.MNIST(tmp_path)
    write(served, files)
    assert (
        len(datasets.MNIST(tmp_path, download=True))
        == len(datasets.MNIST(tmp_path, train=False))
        == 6
    )
    assert "100%" in capsys.readouterr().err


def test_cifar_is_downloaded_and_unpacked_only_where_expected(server, tmp_path, monkeypatch):
    with tarfile.open(archive := server[1] / datasets.CIFAR10.filename, "w:gz") as tar:
        for name in [*(f"cifar-10-batches-py/data_batch_{i}" for i in range(1, 6)), "../stray"]:
            (member := tarfile.TarInfo(name)).size = len(cifar_batch())
            tar.addfile(member, io.BytesIO(cifar_batch()))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(datasets.CIFAR10, "mirrors", [server[0]])
    monkeypatch.setattr(datasets.CIFAR10, "tgz_md5", hashlib.md5(archive.read_bytes()).hexdigest())
    data = datasets.CIFAR10(tmp_path / "root", download=True)
    assert (data.data.shape, data.targets[:3], data[0][0].mode) == (
        (10, 32, 32, 3),
        [3, 9, 3],
        "RGB",
    )
    assert not (tmp_path / "stray").exists()


@pytest.mark.parametrize("protocol", [2, 4, 5])
def test_cifar_batches_of_any_pickle_protocol(tmp_path, protocol):
    write(tmp_path, {"batch": cifar_batch(protocol)})
    assert_same(read_batch(tmp_path / "batch"), (PHOTOS.reshape(2, 3, 32, 32), [3, 9]))


def read_images(path):
    return read_idx(path, 3)


HUGE = struct.pack(">4I", 0x803, 2**20, 2**10, 2**10) + bytes(100)
DAMAGED = [
    (read_images, WEB_PAGE, "web page"),
    (read_images, b"", "empty"),
    (read_images, idx(IMAGES)[:-1], "less data"),
    (read_images, idx(IMAGES) + b"!", "more data"),
    (read_images, idx(IMAGES)[:9], "truncated"),
    (read_images, idx(IMAGES[0]), "not an IDX"),
    (read_images, gzip.compress(idx(IMAGES))[:-20], "truncated"),
    (read_images, HUGE, "claims"),
    (read_images, gzip.compress(HUGE), "claims"),
    (read_batch, WEB_PAGE, "web page"),
    (read_batch, cifar_batch()[:-99], "truncated"),
    (read_batch, pickle.dumps(print), "could run code"),
    (read_batch, b"\x80\x05\x96" + struct.pack("<Q", 2**33), "truncated"),
]


@pytest.mark.parametrize(
    ("read", "content", "cause"), DAMAGED, ids=[cause for *_, cause in DAMAGED]
)
def test_a_damaged_file_is_named_with_its_cause(tmp_path, read, content, cause):
    write(tmp_path, {"some-file": content})
    tracemalloc.start()
    with pytest.raises(RuntimeError, match=f"some-file: .*{cause}"):
        read(tmp_path / "some-file")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**22


@pytest.mark.parametrize(
    ("read", "content"),
    [
        (read_images, idx(IMAGES[:1])),
        (read_images, gzip.compress(idx(IMAGES[:1]))),
        (read_batch, cifar_batch(4)),
    ],
    ids=["idx", "gzip", "cifar"],
)
def test_fuzzed_files_are_read_or_named(tmp_path, read, content):
    rng, refused = np.random.default_rng(0), 0
    for _ in range(300):
        mutant = bytearray(content)
        for place in rng.integers(-60, 160, 2):
            mutant[place] = rng.integers(256)
        write(tmp_path, {"mutant": mutant})
        try:
            read(tmp_path / "mutant")
        except RuntimeError as error:
            assert "mutant" in str(error)
            refused += 1
    assert refused > 10


def test_an_image_folder_of_every_kind_of_file(tmp_path):
    grey = Image.fromarray(np.full((4, 5), 100, np.uint8))
    (see_through := grey.convert("P")).info["transparency"] = bytes(256)
    kinds = {
        "a.png": grey,
        "b.PNG": grey.convert("P"),
        "c.png": grey.convert("RGBA"),
        "deep/d.JPG": grey.convert("RGB"),
        "e.png": Image.fromarray(np.full((4, 5), 100 * 257, np.uint16)),
        "f.tif": grey.convert("LA"),
        "g.png": see_through,
    }
    for name, image in kinds.items():
        (tmp_path / "cat" / name).parent.mkdir(parents=True, exist_ok=True)
        image.save(tmp_path / "cat" / name)
    write(
        tmp_path / "ant", {"x.bmp": b"broken", "notes.txt": b"", "._x.bmp": b"", ".DS_Store": b""}
    )
    for stray in (".ipynb_checkpoints", "__MACOSX", "cat/.ipynb_checkpoints"):
        write(tmp_path / stray, {"a.png": b""})
    write(tmp_path, {"README": b""})
    data = datasets.ImageFolder(tmp_path, transforms.ToTensor())
    assert (data.classes, data.targets) == (["ant", "cat"], [0] + [1] * 7)
    assert all(ours.equal(data[i][0], ours.full((3, 4, 5), 100) / 255) for i in range(1, 8))
    with pytest.raises(OSError, match=r"cannot read the image .*x.bmp"):
        data[0]


PICTURE = Image.fromarray(rng.integers(0, 256, (9, 12, 3), np.uint8))
GEOMETRY = [
    transforms.CenterCrop(5),
    transforms.CenterCrop((12, 15)),
    transforms.Pad((1, 2), 0),
    transforms.Pad((1, 2, 3, 0), padding_mode="reflect"),
    transforms.RandomCrop(8, 2),
    transforms.RandomCrop(14, pad_if_needed=True, padding_mode="edge"),
    transforms.RandomHorizontalFlip(1),
    transforms.RandomVerticalFlip(1),
    transforms.Resize(6),
    transforms.Resize((20, 5)),
    transforms.RandomResizedCrop(7),
    transforms.Grayscale(3),
]


@pytest.mark.parametrize("transform", GEOMETRY, ids=repr)
def test_a_transform_treats_images_and_tensors_alike(transform):
    results = []
    for steps in ([transform, transforms.ToTensor()], [transforms.ToTensor(), transform]):
        ours.manual_seed(0)
        results.append(transforms.Compose(steps)(PICTURE).numpy())
    np.testing.assert_allclose(*results, atol=1.01 / 255, strict=True)  # Pillow rounds to bytes


def test_resizing_and_random_choices_are_pytorchs():
    x = transforms.ToTensor()(PICTURE)
    expected = torch.nn.functional.interpolate(
        torch.tensor(x.numpy())[None], (6, 8), mode="bilinear", antialias=True
    )[0]
    assert_same(transforms.Resize(6)(x), expected)
    ours.manual_seed(5), torch.manual_seed(5)
    for _ in range(10):
        top = torch.randint(6, (1,)).item()
        left = torch.randint(9, (1,)).item()
        flipped = torch.rand(1).item() < 0.5
        part = x[:, top : top + 4, left : left + 4]
        assert ours.equal(
            transforms.RandomHorizontalFlip()(transforms.RandomCrop(4)(x)),
            part.flip(2) if flipped else part,
        )
    turned = transforms.RandomRotation((90, 90), expand=True)(PICTURE)
    assert_same(np.asarray(turned), np.rot90(PICTURE))
    assert_same(
        np.asarray(transforms.ToPILImage()(transforms.PILToTensor()(PICTURE))), np.asarray(PICTURE)
    )


def test_grids_and_saved_images(tmp_path):
    images = ours.arange(3.0).view(3, 1, 1, 1).expand(3, 1, 2, 2)
    grid = utils.make_grid(images, nrow=2, padding=1, normalize=True, pad_value=0.2)
    assert grid.shape == (3, 7, 7)
    sampled = grid[1, [0, 1, 1, 4, 4], [0, 1, 4, 1, 4]]
    assert sampled.tolist() == pytest.approx([0.2, 0, 0.5, 1, 0.2])
    utils.save_image(list(images / 2), tmp_path / "grid.png", nrow=3, padding=0)
    assert np.asarray(Image.open(tmp_path / "grid.png"))[0, ::2, 0].tolist() == [0, 128, 255]
