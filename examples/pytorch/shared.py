"""Data for the scripts here, which are plain PyTorch: python -m tinygrad_edu run
examples/pytorch/mlp.py
"""

import argparse
import itertools
from pathlib import Path

import numpy as np
import torch
from torch.utils.data import DataLoader, TensorDataset

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
EXAMPLES = Path(__file__).parents[1]


def steps(default):
    """Seed the run, and return how many steps the command line asks for."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--steps", type=int, default=default)
    torch.manual_seed(1)
    return parser.parse_args().steps


def clothes(count, batch_size=64):
    """So many shuffled batches of Fashion-MNIST."""
    with np.load(EXAMPLES / "data" / "fashion_mnist_sample.npz") as sample:
        images = torch.from_numpy(sample["train_images"]).unsqueeze(1) / 255
        dataset = TensorDataset(images, torch.from_numpy(sample["train_labels"]).long())
    epochs = itertools.repeat(DataLoader(dataset, batch_size, shuffle=True, drop_last=True))
    for x, y in itertools.islice(itertools.chain.from_iterable(epochs), count):
        yield x.to(DEVICE), y.to(DEVICE)


class Text:
    """This project's licence, as a small corpus of characters."""

    def __init__(self):
        text = (EXAMPLES.parent / "LICENSE").read_text()
        self.alphabet = sorted(set(text))
        self.codes = torch.tensor(
            [self.alphabet.index(character) for character in text], device=DEVICE
        )

    def batch(self, size, length):
        """Random stretches, and the same one character later."""
        starts = torch.randint(len(self.codes) - length, (size,))
        windows = torch.stack([self.codes[start : start + length + 1] for start in starts])
        return windows[:, :-1], windows[:, 1:]

    @torch.no_grad()
    def sample(self, scores_of, length, context):
        codes = self.codes[None, :1]
        for _ in range(length):
            chances = scores_of(codes[:, -context:])[:, -1].softmax(-1)
            codes = torch.cat([codes, torch.multinomial(chances, 1)], dim=1)
        return "".join(self.alphabet[code] for code in codes[0])


def report(step, **losses):
    if step < 5 or step % 50 == 49:
        print(
            f"step {step + 1}:",
            ", ".join(f"{name} {loss.item():.4f}" for name, loss in losses.items()),
        )
