"""Train a small convolutional network to recognise clothes, with the loop written out."""

import argparse
import time
from pathlib import Path

import numpy as np
from tqdm import tqdm

import tinygrad_edu as torch
from tinygrad_edu import nn
from tinygrad_edu.vision.datasets.mnist import read_idx

SAMPLE = Path(__file__).parent / "data" / "fashion_mnist_sample.npz"


def read_folder(folder, stem, ndim):
    for place in (folder, folder / "FashionMNIST" / "raw"):
        for path in sorted(place.glob(f"{stem}?idx{ndim}-ubyte*")):
            if path.is_file():
                return read_idx(path, ndim)
    raise SystemExit(
        f"{folder} has no {stem}-idx{ndim}-ubyte.gz: it must hold Fashion-MNIST's four files"
    )


def load(folder=None):
    """(images, labels) to train on, and to test on."""
    for split, prefix in (("train", "train"), ("test", "t10k")):
        if folder:
            images = read_folder(folder, f"{prefix}-images", 3)
            labels = read_folder(folder, f"{prefix}-labels", 1)
        else:
            with np.load(SAMPLE) as sample:
                images, labels = sample[f"{split}_images"], sample[f"{split}_labels"]
        yield torch.tensor(images).unsqueeze(1) / 255, torch.tensor(labels).long()


def make_model():
    def block(inputs, outputs):
        return (
            nn.Conv2d(inputs, outputs, 5, padding=2),
            nn.BatchNorm2d(outputs),
            nn.ReLU(),
            nn.MaxPool2d(2),
        )

    return nn.Sequential(*block(1, 16), *block(16, 32), nn.Flatten(), nn.Linear(32 * 7 * 7, 10))


@torch.no_grad()
def accuracy(model, images, labels):
    model.eval()
    guesses = torch.cat([model(batch).argmax(1) for batch in images.split(100)])
    return (guesses == labels).float().mean().item()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data", type=Path, help="a folder with the four IDX files (default: a sample)"
    )
    parser.add_argument("--epochs", type=int, default=3)
    args = parser.parse_args()

    (images, labels), test = load(args.data)
    torch.manual_seed(0)
    model = make_model()
    optimizer = torch.optim.Adam(model.parameters(), lr=1e-3)
    criterion = nn.CrossEntropyLoss()

    for epoch in range(1, args.epochs + 1):
        model.train()
        start, losses = time.perf_counter(), []
        for batch in tqdm(torch.randperm(len(images)).split(100), f"epoch {epoch}", leave=False):
            optimizer.zero_grad()
            loss = criterion(model(images[batch]), labels[batch])
            loss.backward()
            optimizer.step()
            losses.append(loss.item())
        seconds = time.perf_counter() - start
        print(
            f"epoch {epoch}: loss {np.mean(losses):.4f}, test accuracy "
            f"{accuracy(model, *test):.1%}, {seconds:.1f} s"
        )


if __name__ == "__main__":
    main()
