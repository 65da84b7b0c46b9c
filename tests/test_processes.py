"""Threads, forks, signals, memory, and the compile cache."""

import shutil
import signal
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest
from oracle import ROOT, run_python, started_python

TRAIN = """
import tinygrad_edu as torch
from tinygrad_edu import nn

def make_step(seed=0):
    source = torch.Generator().manual_seed(seed)
    model = nn.Sequential(nn.Conv2d(1, 16, 3), nn.BatchNorm2d(16), nn.ReLU(), nn.AdaptiveAvgPool2d(2), nn.Flatten(), nn.Linear(64, 10))
    for p in model.parameters():
        nn.init.normal_(p, 0, 0.1, source)
    optimizer = torch.optim.Adam(model.parameters())

    def step(batch=16, height=20, width=20):
        optimizer.zero_grad()
        loss = nn.functional.cross_entropy(model(torch.rand(batch, 1, height, width, generator=source)), torch.arange(batch) % 10)
        loss.backward()
        optimizer.step()
        with torch.no_grad():
            return model(torch.ones(2, 1, 20, 20)).sum().item()

    return step

def train(seed):
    step = make_step(seed)
    return [step() for _ in range(15)]
"""
ONE_KERNEL = (
    "import tinygrad_edu as torch; print(torch.__file__, torch.ones(100_000).relu().tolist()[-1])"
)


def script(folder, code):
    (folder / "script.py").write_text(TRAIN + textwrap.dedent(code))
    return folder / "script.py"


def test_threads_and_children_train_as_the_parent_does(tmp_path):
    code = """
        import multiprocessing
        from concurrent.futures import ThreadPoolExecutor
        if __name__ == "__main__":
            with ThreadPoolExecutor(4) as pool:
                together = list(pool.map(train, range(4)))
            assert together == [train(seed) for seed in range(4)]
            for method in multiprocessing.get_all_start_methods()[:2]:
                with multiprocessing.get_context(method).Pool(2) as pool:
                    assert pool.map(train, range(2)) == together[:2]
                print(method)
    """
    assert "spawn" in run_python(script(tmp_path, code)).stdout


def test_ctrl_c_stops_training(tmp_path):
    code = """
        import signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        step = make_step()
        print(step(64, 64, 64), flush=True)
        while True:
            step(64, 64, 64)
    """
    with started_python(script(tmp_path, code)) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[1].endswith("\nKeyboardInterrupt\n")


@pytest.mark.parametrize("place", ["ObjectRef.__del__", "OutputString.__del__"])
def test_ctrl_c_is_not_lost_while_a_kernel_loads(tmp_path, place):
    """It strikes in a finalizer, the first time in each step that one runs."""
    code = f"""
        import signal
        from llvmlite.binding.ffi import ObjectRef, OutputString
        signal.signal(signal.SIGINT, signal.default_int_handler)
        finalize, pressed, stops = {place}, False, 0
        def press(self):
            global pressed
            if not pressed:
                pressed = True
                signal.raise_signal(signal.SIGINT)
            finalize(self)
        {place} = press
        while True:
            try:
                losses = train(0)
                break
            except KeyboardInterrupt:
                pressed, stops = False, stops + 1
        {place} = finalize
        print(pressed, stops > 5, losses == train(0))
    """
    assert run_python(script(tmp_path, code)).stdout == "False True True\n"


@pytest.mark.parametrize(
    ("steps", "shape"), [(10_000, "2, 6, 6"), (3_000, "2 + i % 7, 4 + i % 41, 4 + i % 43")]
)
def test_nothing_piles_up_without_the_cycle_collector(tmp_path, steps, shape):
    code = f"""
        import gc, sys
        from tinygrad_edu.kernels import buffers
        step, marks = make_step(), []
        step(), step(9, 45, 47)
        gc.disable()
        for i in range({steps}):
            step({shape})
            if i in ({steps} * 2 // 3, {steps} - 1):
                marks.append(gc.collect() * bool(marks) + sys.getallocatedblocks())  # cycles count
        print(marks[1] - marks[0], sum(buffers.held_bytes()) / 2**20)
    """
    objects, megabytes = map(float, run_python(script(tmp_path, code)).stdout.split())
    assert objects < steps / 3 and megabytes < 12  # a leak would be at least an object a step


def test_fitting_a_line_imports_neither_numba_nor_pytorch():
    code = """
        import sys, tinygrad_edu as torch
        x, model = torch.randn(1000, 1), torch.nn.Linear(1, 1)
        optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
        for loss in (torch.nn.MSELoss(), lambda a, b: ((a - b) ** 2).mean()):
            optimizer.zero_grad(), loss(model(x), 2 * x).backward(), optimizer.step()
        print({"numba", "torch", "scipy", "matplotlib", "PIL"} & set(sys.modules))"""
    assert run_python(code).stdout == "set()\n"


def test_the_default_thread_count():
    code = "import tinygrad_edu as torch; print(torch.get_num_threads())"
    assert run_python(code, env={"OMP_NUM_THREADS": "1"}).stdout == "1\n"
    assert (
        run_python(
            "import os; os.sched_getaffinity = lambda _: {1, 4, 5}; " + code,
            env={"OMP_NUM_THREADS": ""},
        ).stdout
        == "3\n"
    )


@pytest.fixture
def installed(tmp_path):
    """A folder with a copy of the package, which has no compile cache."""
    shutil.copytree(
        ROOT / "tinygrad_edu",
        tmp_path / "tinygrad_edu",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    return tmp_path


def test_the_cache_is_filled_together_then_used_and_never_stale(installed):
    def run(_=None):
        done = run_python(ONE_KERNEL, cwd=installed, env={"NUMBA_CACHE_DIR": ""})
        assert done.stdout.startswith(str(installed))
        return float(done.stdout.split()[-1]), done.stderr.count("compiling")

    with ThreadPoolExecutor(2) as pool:
        values, notices = zip(*pool.map(run, range(2)), strict=True)
    assert values == (1, 1) and max(notices) == 1
    assert run() == (1, 0)
    helper = (
        installed / "tinygrad_edu/kernels/jit/symbols.py"
    )  # Numba alone would miss an edit here
    helper.write_text(helper.read_text().replace("(a != a), a, b)", "(a != a), a + 1, b)"))
    assert run() == (2, 1)


def test_it_runs_where_no_folder_is_writable(installed):
    # Permissions do not stop root, but nobody can make a folder where a file is.
    (blocker := installed / "tinygrad_edu/kernels/jit/__pycache__").touch()
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocker / "below"))
    assert run_python(ONE_KERNEL, cwd=installed, env=nowhere).stdout.split()[-1] == "1.0"
    assert not list(installed.rglob("*.nbi"))


def test_the_bounds_checking_mode_catches_a_vector_overrun():
    code = """
        import numpy as np
        from tinygrad_edu.kernels import jit
        memory = np.ones(999, "f")
        jit.copy.pad(2, memory[:64], memory[100:164], (1, 64), (1, 64), (0, 1))"""
    assert "IndexError" in run_python(code, env={"NUMBA_BOUNDSCHECK": "1"}, check=False).stderr


def test_the_kernels_stay_in_bounds_on_a_generic_cpu():
    """`make test-kernels` runs all of the kernels' tests so, and on this machine's CPU too."""
    chosen = "test_direct_conv or test_depthwise or test_pooling or winograd and 3-1"
    env = {
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CPU_FEATURES": "",
        "NUMBA_BOUNDSCHECK": "1",
        "HYPOTHESIS_PROFILE": "glance",
    }
    done = run_python(
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        ROOT / "tests/test_kernels.py",
        "-k",
        chosen,
        env=env,
        check=False,
    )
    assert "4 passed" in done.stdout, done.stdout
