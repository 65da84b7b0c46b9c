"""`python -m tinygrad_edu run script.py [args]` runs a PyTorch script on tinygrad_edu."""

import argparse
import runpy
import sys
from pathlib import Path

from .compat.redirect import redirect_imports


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tinygrad_edu", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    run = commands.add_parser(
        "run", help="run a script with torch and torchvision redirected to tinygrad_edu"
    )
    run.add_argument("script", type=Path)
    run.add_argument("args", nargs=argparse.REMAINDER, help="passed on to the script")
    script = parser.parse_args(sys.argv[1:3]).script
    if not script.is_file():
        parser.error(f"there is no file {script}")
    redirect_imports()
    sys.argv, sys.path[0] = sys.argv[2:], str(script.resolve().parent)
    runpy.run_path(str(script), run_name="__main__")


if __name__ == "__main__":
    main()
