"""Random transforms, held to what torchvision 0.29 gave from the same seed.

torchvision does not import beside the PyTorch that the tests use, so its results are recorded here.
"""

import numpy as np
import pytest
from oracle import ours
from PIL import Image

PICTURE = Image.fromarray(np.random.default_rng(0).integers(0, 256, (20, 24, 3), np.uint8))


def fingerprint(m, t, source):
    """An uneven sum over eight results, and the next random number."""
    transform = t.Compose(eval(f"[{source}]", {"m": m, "t": t, "v2": t.v2}))
    m.manual_seed(1)
    pixels = np.concatenate([np.asarray(transform(PICTURE), float).ravel() for _ in range(8)])
    return round(float(pixels @ np.sin(np.arange(len(pixels)))), 2), round(m.rand(1).item(), 5)


RECORDED = {
    "t.ColorJitter(0.4, 0.4, 0.4, 0.1)": (-5359.11, 0.47659),
    "t.ColorJitter(brightness=(0.5, 0.9), hue=0.5)": (-1947.99, 0.99061),
    "t.RandomAffine(20, (0.1, 0.2), (0.8, 1.2), 10)": (2545.4, 0.99061),
    "t.RandomAffine(0, shear=(-5, 5, -9, 9), fill=7)": (4110.76, 0.33978),
    "t.RandomApply([t.RandomHorizontalFlip(), t.RandomVerticalFlip()], 0.6)": (-1556.64, 0.3138),
    "t.RandomCrop(20)": (-1242.62, 0.57247),
    "v2.RandomCrop(20)": (-4874.94, 0.56951),
    "t.RandomResizedCrop(12)": (1355.07, 0.0246),
    "t.RandomRotation(30)": (-186.23, 0.56951),
    "t.ToTensor(), t.Resize(13), t.Grayscale()": (-2.75, 0.75763),
    "v2.ToImage(), v2.RandomCrop(22, 4), v2.ToDtype(m.float32, True), v2.Normalize([0.5], [0.2])": (
        -32.07,
        0.57247,
    ),
    "v2.ToImage(), v2.ToDtype(m.float32, True), v2.ToDtype(m.uint8, True)": (6248.88, 0.75763),
    "v2.ToImage(), v2.Resize(13, t.InterpolationMode.NEAREST)": (-1598.71, 0.75763),
    "v2.Grayscale(), v2.ToImage(), v2.Grayscale(3)": (412.0, 0.75763),
    "v2.ToImage(), v2.ToDtype(m.float32, True), v2.RandomResizedCrop(9)": (-1.27, 0.0246),
}


@pytest.mark.parametrize("source", RECORDED)
def test_a_transform_gives_what_torchvisions_does(source):
    got = fingerprint(ours, ours.vision.transforms, source)
    assert (
        got == pytest.approx(RECORDED[source], abs=0.011, rel=0) and got[1] == RECORDED[source][1]
    )
