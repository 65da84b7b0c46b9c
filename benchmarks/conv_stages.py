"""One convolution, from six loops to the kernel that the library uses: python -m
benchmarks.conv_stages
"""

import argparse
import importlib

import numba
import numpy as np

from tinygrad_edu import get_num_threads, kernels, set_num_threads

from .worker import median_ms, seconds

CONV = importlib.import_module("tinygrad_edu.kernels.conv")  # kernels.conv is its function
WINDOW = kernels.Window((3, 3), (1, 1), (0, 0))


def six_loops(x, w):
    """x is (channels, height, width), and w is (filters, channels, 3, 3)."""
    y = np.zeros((len(w), x.shape[1] - 2, x.shape[2] - 2), np.float32)
    for f in range(y.shape[0]):
        for row in range(y.shape[1]):
            for column in range(y.shape[2]):
                for c in range(len(x)):
                    for i in range(3):
                        for j in range(3):
                            y[f, row, column] += x[c, row + i, column + j] * w[f, c, i, j]
    return y


@numba.njit(fastmath={"reassoc", "contract"})
def channels_last(x, w):
    """x is (height, width, channels), and w is (3, 3, channels, filters)."""
    y = np.zeros((x.shape[0] - 2, x.shape[1] - 2, w.shape[3]), np.float32)
    for row, column, i, j in np.ndindex(y.shape[0], y.shape[1], 3, 3):
        for c in range(x.shape[2]):
            pixel = x[row + i, column + j, c]
            for f in range(w.shape[3]):  # neighbours in memory, so one instruction does several
                y[row, column, f] += pixel * w[i, j, c, f]
    return y


def library(x, w, threads, use_winograd):
    if threads != get_num_threads():
        set_num_threads(threads)
    route = CONV._route
    CONV._route = lambda *args: route(*args)._replace(by_winograd=use_winograd)
    try:
        return kernels.conv(x[None], w, None, WINDOW, 1)[0]
    finally:
        CONV._route = route


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=98, help="of the image")
    side, cores, rng = parser.parse_args().side, get_num_threads(), np.random.default_rng(0)
    pixels, w = rng.standard_normal((side, side, 64), "f"), rng.standard_normal((64, 64, 3, 3), "f")
    x = pixels.transpose(2, 0, 1)
    plain = pixels.transpose(2, 0, 1).copy()
    filters = w.transpose(2, 3, 1, 0).copy()
    exact, compiled = library(x.astype("d"), w.astype("d"), cores, False), numba.njit(six_loops)

    def report(name, ms):
        print(f"{name:34}{ms:12.2f} ms{2e-6 * exact.size * w[0].size / ms:10.3f} GFLOP/s")

    report(
        "six loops in Python (scaled up)",
        1e3 * seconds(lambda: six_loops(plain[:, :5, :5], w)) * (side - 2) ** 2 / 9,
    )
    for name, run in {
        "the same, compiled": lambda: compiled(plain, w),
        "channels last": lambda: channels_last(pixels, filters).transpose(2, 0, 1),
        "a tile in registers": lambda: library(x, w, 1, False),
        f"on {cores} threads": lambda: library(x, w, cores, False),
        "Winograd": lambda: library(x, w, cores, True),
    }.items():
        np.testing.assert_allclose(run(), exact, atol=2e-5 * abs(exact).max())
        report(name, median_ms(run, 0.3))

    import torch  # last, so that its threads disturb nothing above

    image, weight = (
        torch.tensor(array).contiguous(memory_format=torch.channels_last) for array in (x[None], w)
    )
    report(
        "PyTorch, channels last", median_ms(lambda: torch.nn.functional.conv2d(image, weight), 0.3)
    )


if __name__ == "__main__":
    main()
