"""Install a wheel, and a git URL, each into a clean environment, and train the CNN from outside the
checkout.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def run(*command, **options):
    return subprocess.run(
        [*map(str, command)], check=True, stdout=subprocess.PIPE, text=True, **options
    ).stdout


def check(folder, source):
    run(sys.executable, "-m", "venv", folder)
    python = folder / "bin" / "python"
    run(python, "-m", "pip", "install", "--quiet", "--only-binary", "numpy,numba,llvmlite", source)
    assert not re.search(r"^(torch|scipy)==", run(python, "-m", "pip", "freeze"), re.MULTILINE)
    bare = {
        "cwd": folder.parent,
        "env": os.environ | {"PATH": str(python.parent), "PYTHONPATH": ""},
    }  # no compiler in reach
    home = Path(
        run(python, "-c", "import tinygrad_edu; print(tinygrad_edu.__file__)", **bare).strip()
    ).parent
    assert home.is_relative_to(folder) and (home / "py.typed").exists()
    accuracy = float(
        re.findall(
            r"([\d.]+)%",
            run(python, "examples/fashion_mnist.py", **bare, stderr=subprocess.DEVNULL),
        )[-1]
    )
    assert accuracy > 83
    print(f"{folder.name} on Python {sys.version.split()[0]}: {accuracy}% test accuracy")


with tempfile.TemporaryDirectory() as name:
    work = Path(name).resolve()
    shutil.copytree(ROOT / "examples", work / "examples")
    run("git", "clone", "--quiet", ROOT, work / "source")
    run(
        sys.executable,
        "-m",
        "pip",
        "wheel",
        "--quiet",
        "--no-deps",
        "--wheel-dir",
        work,
        work / "source",
    )
    check(work / "wheel", next(work.glob("*.whl")))
    check(work / "git", f"git+{(work / 'source').as_uri()}")
