"""One measurement, in a process of its own. It prints its result as JSON."""

import importlib
import json
import os
import resource
import signal
import statistics
import struct
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np

from . import models, sweep

SAMPLE = Path(__file__).parents[1] / "examples" / "data" / "fashion_mnist_sample.npz"


def seconds(function):
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def median_ms(function, budget):
    function(), function()
    times, end = [], time.perf_counter() + budget
    while len(times) < 5 or time.perf_counter() < end:
        times.append(seconds(function))
    return 1e3 * statistics.median(times)


def peak_memory():
    """In MiB. On Linux, getrusage would count the parent process's peak too."""
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 2**10


def step(framework, name, tuned=False, scale=1):
    workload = models.WORKLOADS[name]
    if framework in ("jax", "mygrad"):
        run = getattr(importlib.import_module("benchmarks.peers"), f"{framework}_step")(workload)
    else:
        run = models.training_step(importlib.import_module(framework), workload, tuned, scale)
    losses, ms = [run() for _ in range(3)], median_ms(run, 1)
    return {"losses": losses, "ms": ms, "MiB": peak_memory()}


def ops(framework, tuned):
    torch = importlib.import_module(framework)
    cases = {name: case for name, case in sweep.CASES.items() if case.images or not tuned}
    return {
        name: median_ms(sweep.one_pass(torch, case, tuned), 0.05) for name, case in cases.items()
    }


def first_step(framework):
    return seconds(
        models.training_step(importlib.import_module(framework), models.WORKLOADS["convnet"])
    )


def interruption(framework):
    """Seconds from Ctrl-C to the KeyboardInterrupt, while the largest workload trains."""
    run = models.training_step(
        importlib.import_module(framework), models.WORKLOADS["vgg"], scale=10
    )
    sent = []
    run()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(
        0.7, lambda: (sent.append(time.perf_counter()), os.kill(os.getpid(), signal.SIGINT))
    ).start()
    try:
        while True:
            run()
    except KeyboardInterrupt:
        return time.perf_counter() - sent[0]


def loader(framework):
    """Seconds for an epoch of 60,000 Fashion-MNIST images through ToTensor and Normalize."""
    torch = importlib.import_module(framework)
    with np.load(SAMPLE) as sample:
        images, labels = (
            np.concatenate([sample[name]] * 12) for name in ("train_images", "train_labels")
        )
    if framework == "torch":
        dataset = _by_way_of_pillow(torch, images, labels)
    else:
        dataset = _from_files(torch.vision, images, labels)
    return seconds(
        lambda: sum(len(y) for _, y in torch.utils.data.DataLoader(dataset, 100, shuffle=True))
    )


def _from_files(vision, images, labels):
    with tempfile.TemporaryDirectory() as root:
        (raw := Path(root, "FashionMNIST", "raw")).mkdir(parents=True)
        for kind, array in (("images", images), ("labels", labels)):
            header = struct.pack(f">{1 + array.ndim}I", 0x800 + array.ndim, *array.shape)
            (raw / f"train-{kind}-idx{array.ndim}-ubyte").write_bytes(header + array.tobytes())
        steps = [vision.transforms.ToTensor(), vision.transforms.Normalize((0.5,), (0.5,))]
        return vision.datasets.FashionMNIST(root, transform=vision.transforms.Compose(steps))


def _by_way_of_pillow(torch, images, labels):
    """The steps that torchvision takes for each image, without its checks."""
    from PIL import Image

    class Clothes(torch.utils.data.Dataset):
        def __len__(self):
            return len(images)

        def __getitem__(self, i):
            x = (
                torch.from_numpy(np.array(Image.fromarray(images[i])))
                .view(1, 28, 28)
                .float()
                .div(255)
            )
            mean, std = (torch.as_tensor((0.5,)).view(-1, 1, 1) for _ in range(2))
            return x.sub_(mean).div_(std), int(labels[i])

    return Clothes()


def ranks(framework):
    """Images a second over all the ranks, each with one thread and a batch of 100."""
    torch = importlib.import_module(framework)
    torch.distributed.init_process_group()
    torch.set_num_threads(1)
    workload = models.WORKLOADS["convnet"]
    if torch.distributed.get_world_size() > 1:
        workload = workload._replace(
            build=lambda nn: nn.parallel.DistributedDataParallel(models.convnet(nn))
        )
    run = models.training_step(torch, workload)
    rate = (
        100
        * torch.distributed.get_world_size()
        / statistics.median(seconds(run) for _ in range(100))
    )
    return rate if torch.distributed.get_rank() == 0 else None


if __name__ == "__main__":
    task, *args = json.loads(sys.argv[1])
    if (result := globals()[task](*args)) is not None:
        print(json.dumps(result))
