"""Time tinygrad_edu beside PyTorch, each in processes of its own, and print the tables."""

import argparse
import compileall
import importlib.metadata
import importlib.util
import json
import os
import platform
import re
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from tinygrad_edu import get_num_threads
from tinygrad_edu.kernels.jit.cpu import TARGET, VECTOR_BYTES

from .chart import draw_chart
from .models import CORE, WORKLOADS
from .sweep import CASES

ROOT, OURS = Path(__file__).parents[1], "tinygrad_edu"
# With these, glibc keeps freed memory, as our buffer pool does.
MALLOC = {"MALLOC_TRIM_THRESHOLD_": "1000000000", "MALLOC_MMAP_THRESHOLD_": "1000000000"}
PEERS = {"jax": "JAX (jit)", "mygrad": "MyGrad"}


def python(*args, env=(), launcher=()):
    done = subprocess.run(
        [*launcher, sys.executable, *args],
        env=os.environ | dict(env),
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout.splitlines()[-1])


def measure(*task, **options):
    return python("-m", "benchmarks.worker", json.dumps(task), **options)


def in_turns(rounds, jobs):
    """Each job's results. Taking turns spreads the machine's moods over all of them."""
    results = [{name: job() for name, job in jobs.items()} for _ in range(rounds)]
    return {name: [result[name] for result in results] for name in jobs}


def table(header, rows):
    return "\n".join(
        "| " + " | ".join(cells) + " |" for cells in (header, ["---"] * len(header), *rows)
    )


def verdict(value, target, most=False):
    """A ratio and its target, as two cells."""
    missed = value > target if most else value < target
    return (
        f"{value:.2f}x",
        f"{'at most ' * most}{target:g}x{' (**missed**)' * missed}" if target else "",
    )


def steps(rounds, chart):
    rows, peer_rows, ratios = [], [], {}
    for name, workload in WORKLOADS.items():
        jobs = {
            "ours": (OURS, False, {}),
            "usual": ("torch", False, {}),
            "tuned": ("torch", True, {}),
            "malloc": ("torch", True, MALLOC),
        }
        jobs |= {
            peer: (peer, False, {})
            for peer in PEERS
            if name in CORE and importlib.util.find_spec(peer)
        }
        runs = in_turns(
            rounds,
            {
                key: partial(measure, "step", module, name, tuned, env=env)
                for key, (module, tuned, env) in jobs.items()
            },
        )
        for key in set(runs) - {
            "tuned",
            "malloc",
        }:  # channels-last changes PyTorch's own dropout masks
            if not np.allclose(runs[key][0]["losses"], runs["usual"][0]["losses"], rtol=5e-3):
                sys.exit(f"{name}: the losses of {key} differ from PyTorch's")
        times = {key: [run["ms"] for run in each] for key, each in runs.items()}
        ms = {key: median(each) for key, each in times.items()}
        cells = {
            key: f"{float(f'{ms[key]:.3g}'):g} ±{np.ptp(each) / 2 / ms[key]:.0%}"
            for key, each in times.items()
        }
        best = min(ms["usual"], ms["tuned"])
        ratios[name] = (
            best / ms["ours"],
            best / max(times["ours"]),
            best / min(times["ours"]),
            workload.target,
        )
        rows.append(
            [
                name,
                cells["ours"],
                cells["usual"],
                cells["tuned"],
                *verdict(best / ms["ours"], workload.target),
                f"{min(best, ms['malloc']) / ms['ours']:.2f}x",
            ]
        )
        peer_rows += [
            [name, cells["ours"], *(cells.get(peer, "not installed") for peer in PEERS)]
        ] * (name in CORE)
    draw_chart(ratios, machine(), chart)
    header = [
        "workload",
        "ours, ms",
        "PyTorch, ms",
        "tuned, ms",
        "speed-up",
        "target",
        "against malloc too",
    ]
    return (
        table(header, rows)
        + "\n\n"
        + table(["workload", "ours, ms", *(f"{peer}, ms" for peer in PEERS.values())], peer_rows)
    )


def ops(rounds, chart):
    runs = in_turns(
        rounds,
        {
            (module, tuned): partial(measure, "ops", module, tuned)
            for module in (OURS, "torch")
            for tuned in (False, True)
        },
    )
    rows = []
    for name, case in CASES.items():
        pairs = [
            [median(run[name] for run in runs[module, tuned]) for module in (OURS, "torch")]
            for tuned in (False, True)[: 1 + case.images]
        ]
        cells = [f"{mine:.3g} / {theirs:.3g}" for mine, theirs in pairs]
        rows.append(
            [
                name,
                *(*cells, "")[:2],
                *verdict(min(theirs / mine for mine, theirs in pairs), case.target),
            ]
        )
    return table(
        ["op", "ours / PyTorch, ms", "channels-last, ms", "lower speed-up", "target"], rows
    )


def others(rounds, chart):
    def compare(label, unit, jobs, target, most=False):
        a, b = (median(each) for each in in_turns(rounds, dict(enumerate(jobs))).values())
        return [
            label,
            f"{a:.3g} / {b:.3g} {unit}" if max(a, b) < 1000 else f"{a:.0f} / {b:.0f} {unit}",
            *verdict(a / b, target, most),
        ]

    compileall.compile_dir(ROOT / OURS, quiet=1)  # as pip has done for PyTorch

    def import_time(module):
        return python(
            "-c",
            f"import time; t = time.perf_counter(); import {module}; print(time.perf_counter() - "
            "t)",
        )

    def cold_start():
        with tempfile.TemporaryDirectory() as empty:
            return measure("first_step", OURS, env={"NUMBA_CACHE_DIR": empty})

    def of_step(key, *args):
        return lambda: measure("step", *args)[key]

    rows = [
        compare(
            "import, ours / PyTorch",
            "s",
            [partial(import_time, module) for module in (OURS, "torch")],
            0.2,
            True,
        )
    ]
    for label, job, limit in [
        ("first convnet step, empty cache", cold_start, 10),
        ("first convnet step, full cache", partial(measure, "first_step", OURS), 1),
        ("Ctrl-C during vgg at batch 640", partial(measure, "interruption", OURS), 1),
    ]:
        value = median(job() for _ in range(rounds))
        rows.append(
            [label, f"{value:.2f} s", "", f"under {limit} s{' (**missed**)' * (value >= limit)}"]
        )
    for name in ("convnet", "vgg"):
        rows.append(
            compare(
                f"{name} peak memory, ours / PyTorch",
                "MiB",
                [of_step("MiB", module, name) for module in (OURS, "torch")],
                0.75,
                True,
            )
        )
        for key, label in (("ms", "time"), ("MiB", "peak memory")):
            rows.append(
                compare(
                    f"{name} {label}, 10x / 1x batch",
                    key,
                    [of_step(key, OURS, name, False, scale) for scale in (10, 1)],
                    11,
                    True,
                )
            )
    rows.append(
        compare(
            "DataLoader epoch, PyTorch / ours",
            "s",
            [partial(measure, "loader", module) for module in ("torch", OURS)],
            5,
        )
    )
    mpiexec = Path(sys.executable).with_name("mpiexec")
    rows.append(
        compare(
            "convnet, 2 ranks / 1",
            "images/s",
            [partial(measure, "ranks", OURS, launcher=[mpiexec, "-n", count]) for count in "21"],
            1.7,
        )
    )
    return table(["measure", "values", "ratio", "target"], rows)


def machine():
    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None

    name = named[1] if named else platform.processor()
    return f"{name} ({TARGET[1]}, {8 * VECTOR_BYTES}-bit vectors), {get_num_threads()} threads"


def setting(rounds, chart):
    installed = [
        name for name in ("numpy", "numba", "torch", *PEERS) if importlib.util.find_spec(name)
    ]
    versions = ", ".join(f"{name} {importlib.metadata.version(name)}" for name in installed)
    system = f"{platform.system()}, Python {platform.python_version()}"
    return f"{machine()}; {system}, {versions}; {rounds} rounds."


SECTIONS = {section.__name__: section for section in (setting, steps, others, ops)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)} (default: all)")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--write-docs", action="store_true", help="put the results in docs/performance.md"
    )
    args = parser.parse_args()
    if unknown := set(args.sections) - set(SECTIONS):
        parser.error(f"there is no section {unknown.pop()}")
    chart = ROOT / ("docs" if args.write_docs else "build") / "speed.png"
    for name in args.sections or SECTIONS:
        print(text := SECTIONS[name](args.rounds, chart), end="\n\n", flush=True)
        if args.write_docs:
            page = ROOT / "docs" / "performance.md"
            before, _, after = page.read_text().split(marker := f"<!-- {name} -->")
            page.write_text(f"{before}{marker}\n\n{text}\n\n{marker}{after}")


main()
