"""Real ranks, started by mpiexec."""

import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from oracle import ROOT, assert_same, ours, run_python

PRELUDE = """
import sys, tinygrad_edu as torch
from tinygrad_edu import distributed as dist, nn, training
dist.init_process_group()
rank, ranks = dist.get_rank(), dist.get_world_size()
torch.manual_seed(0)
x, y = torch.randn(21, 1, 6, 6).double(), torch.randint(3, (21,))
torch.manual_seed(rank)
model = nn.Sequential(nn.Conv2d(1, 2, 3), nn.Tanh(), nn.Flatten(), nn.Linear(32, 3)).double()
optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
"""


def mpiexec(ranks, *args, **options):
    launcher = Path(sys.executable).with_name("mpiexec")
    return subprocess.run(
        [launcher, "-n", str(ranks), sys.executable, *args],
        capture_output=True,
        text=True,
        timeout=200,
        **options,
    )


def job(ranks, code, folder, check=True):
    done = mpiexec(ranks, "-c", PRELUDE + textwrap.dedent(code), cwd=folder)
    assert done.returncode == 0 or not check, done.stderr
    return done


def weights(folder, name):
    return [x.numpy() for x in ours.load(folder / f"{name}.pt").values()]


def test_collectives_and_shared_cores(tmp_path):
    job(
        2,
        """
        t = torch.arange(6.0).view(2, 3).T + rank
        dist.all_reduce(t)
        assert t.T.tolist() == [[1, 3, 5], [7, 9, 11]]
        for op, expected in [("MAX", 3), ("AVG", 2.5), ("PRODUCT", 6), ("MIN", 2)]:
            dist.all_reduce(t := torch.tensor(2.0 + rank), getattr(dist.ReduceOp, op))
            assert t == expected
        dist.broadcast(t := torch.tensor([rank, 7]), 1)
        dist.barrier()
        assert t.tolist() == [1, 7]
        assert torch.get_num_threads() <= max(len(torch.kernels.threads.usable_cores()) // 2, 1)
    """,
        tmp_path,
    )


def test_two_ranks_get_the_weights_of_one_on_the_joined_batch(tmp_path):
    code = """
        wrapped = nn.parallel.DistributedDataParallel(model)
        for step in range(4):
            optimizer.zero_grad()
            with wrapped.no_sync():
                nn.functional.cross_entropy(wrapped(x[rank:8:ranks]), y[rank:8:ranks]).backward()
            nn.functional.cross_entropy(wrapped(x[8 + rank : 20 : ranks]), y[8 + rank : 20 : ranks]).backward()
            optimizer.step()
        torch.save(model.state_dict(), f"{rank}-of-{ranks}.pt")
    """
    job(1, code, tmp_path), job(2, code, tmp_path)
    assert_same(
        [weights(tmp_path, "0-of-2"), weights(tmp_path, "1-of-2")],
        [weights(tmp_path, "0-of-1")] * 2,
    )


@pytest.mark.parametrize("reduction", ["mean", "sum"])
def test_fit_on_data_that_does_not_divide_evenly(tmp_path, reduction):
    code = """
        for epochs in (2, 3):  # the second call resumes
            history = training.fit(model, (x, y), loss=nn.CrossEntropyLoss(), optimizer=optimizer, epochs=epochs, batch_size=5,
                                   validation=(x[:1], y[:1]), callbacks=[training.Checkpoint(f"run-{ranks}.pt")])
        torch.save(model.state_dict(), f"{rank}-of-{ranks}.pt")
    """
    code = code.replace("CrossEntropyLoss()", f"CrossEntropyLoss(reduction={reduction!r})")
    one, two = (
        [line.split()[:5] for line in job(ranks, code, tmp_path).stdout.splitlines()]
        for ranks in (1, 2)
    )
    assert one == two and len(one) == 6
    assert_same(
        [weights(tmp_path, "0-of-2"), weights(tmp_path, "1-of-2")],
        [weights(tmp_path, "0-of-1")] * 2,
    )


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("raise KeyError('out of luck')", "KeyError: 'out of luck'"),
        ("sys.exit(1)", "rank 1 is at exit"),
        ("dist.all_reduce(torch.ones(3))", r"\(2,\).*\(3,\)|\(3,\).*\(2,\)"),
    ],
)
def test_a_fault_on_one_rank_ends_the_job_with_that_error(tmp_path, fault, message):
    done = job(2, f"if rank: {fault}\ndist.all_reduce(torch.ones(2))", tmp_path, check=False)
    assert done.returncode != 0 and re.search(message, done.stderr)


def test_the_example_trains():
    done = mpiexec(2, ROOT / "examples" / "distributed.py")
    assert (
        done.returncode == 0 and len(done.stdout.splitlines()) == 3 and "Warning" not in done.stderr
    ), done.stderr
    assert float(re.findall(r"([\d.]+)%", done.stdout)[-1]) > 80


def test_a_missing_extra_names_its_install_command():
    code = "import sys, tinygrad_edu; sys.modules['mpi4py'] = None; tinygrad_edu.distributed.init_process_group()"
    assert 'pip install ".[mpi]"' in run_python(code, check=False).stderr
