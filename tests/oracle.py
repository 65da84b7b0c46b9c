"""Run the same code under PyTorch and under tinygrad_edu, and compare."""

import contextlib
import os
import subprocess
import sys
import textwrap
import warnings
from pathlib import Path

import numpy as np
import pytest
import torch

import tinygrad_edu as ours

ROOT = Path(__file__).parents[1]
BAD_INPUT = (RuntimeError, ValueError, TypeError, IndexError)


def assert_same(mine, theirs, slack=1):
    """Equal structure, shapes and dtypes, and values equal up to rounding."""
    if isinstance(theirs, torch.Tensor):
        assert isinstance(mine, ours.Tensor)
        assert mine.requires_grad == theirs.requires_grad
        mine, theirs = mine.clone().detach().numpy(), theirs.detach().numpy()
    if isinstance(theirs, np.ndarray):
        if theirs.dtype.kind != "f":
            return np.testing.assert_array_equal(mine, theirs, strict=True)
        tolerance = slack * (2e-5 if theirs.dtype == np.float32 else 1e-11)
        scale = abs(theirs[np.isfinite(theirs)]).max(initial=1)
        np.testing.assert_allclose(mine, theirs, tolerance, tolerance * scale / 4, strict=True)
    elif isinstance(theirs, dict):
        assert list(mine) == list(theirs)
        assert_same(list(mine.values()), list(theirs.values()), slack)
    elif isinstance(theirs, list | tuple):
        for pair in zip(mine, theirs, strict=True):
            assert_same(*pair, slack)
    elif isinstance(theirs, float):
        assert mine == pytest.approx(theirs, rel=slack * 2e-5, nan_ok=True)
    else:
        assert mine == theirs


def agree(program, slack=1):
    """program(module) returns the same under both, from the same seed."""
    results = []
    for module in (ours, torch):
        module.manual_seed(0)
        results.append(program(module))
    assert_same(*results, slack)


def agree_or_both_refuse(program, slack=1):
    """As `agree`, but if PyTorch raises, so must we. Returns whether the program ran."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        try:
            torch.manual_seed(0)
            expected = program(torch)
        except BAD_INPUT:
            with pytest.raises(BAD_INPUT):
                program(ours)
            return False
        ours.manual_seed(0)
        assert_same(program(ours), expected, slack)
    return True


def pull_back(module, outputs, inputs, **options):
    """The gradients of an uneven sum of the outputs, so that a misplaced one shows."""
    outputs = outputs if isinstance(outputs, tuple | list) else [outputs]
    outputs = [y for y in outputs if getattr(y, "requires_grad", False)]
    inputs = [x for x in inputs if x.requires_grad]
    if not outputs or not inputs:
        return []
    rng = np.random.default_rng(1)
    seeds = [module.tensor(rng.uniform(0.5, 1.5, tuple(y.shape)), dtype=y.dtype) for y in outputs]
    return module.autograd.grad(outputs, inputs, seeds, materialize_grads=True, **options)


def run_python(*args, env=(), check=True, **options):
    """Run a fresh interpreter. A first argument of several lines, or with an import, is code."""
    if "import " in str(args[0]):
        args = ("-c", textwrap.dedent(args[0]), *args[1:])
    done = subprocess.run(
        [sys.executable, *map(str, args)],
        env=os.environ | dict(env),
        capture_output=True,
        text=True,
        timeout=280,
        **options,
    )
    assert done.returncode == 0 or not check, done.stderr
    return done


@contextlib.contextmanager
def started_python(*args, **options):
    """A running interpreter. It is killed when the block ends, so a failure cannot hang."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, *args], **pipes, **options) as process:
        try:
            yield process
        finally:
            process.kill()
