"""Every Python block in the docs runs, and prints what the text block after it shows.

`python tests/test_docs.py` rewrites those text blocks, and the pictures.
"""

import contextlib
import io
import linecache
import re
import shutil
import tempfile
from pathlib import Path

import nbclient
import nbformat
import pytest
from oracle import ROOT, ours, run_python

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"```python\n(.*?)```(?:\n\n```text\n(.*?)```)?", re.DOTALL)


def with_fresh_outputs(text):
    names, threads = {"__name__": "example"}, ours.get_num_threads()

    def run(block):
        code, shown = block.groups()
        linecache.cache["example.py"] = len(code), None, code.splitlines(True), "example.py"
        with contextlib.redirect_stdout(printed := io.StringIO()):
            exec(compile(code, "example.py", "exec"), names)
        if shown is None:
            return block[0]
        return f"```python\n{code}```\n\n```text\n{printed.getvalue().rstrip()}\n```"

    ours.manual_seed(0)
    try:
        return BLOCK.sub(run, text)
    finally:
        ours.set_num_threads(threads)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert with_fresh_outputs(text := page.read_text()) == text
    for target in re.findall(
        r"\]\((?!http)([^ )#]+)", re.sub(r"```.*?```", "", text, flags=re.DOTALL)
    ):
        assert (page.parent / target).exists()


def test_the_site_builds_with_its_quotes_formulas_and_reference(tmp_path):
    run_python("-m", "mkdocs", "build", "--strict", "--site-dir", tmp_path, cwd=ROOT)
    chapter = (tmp_path / "book/1-chain-rule.html").read_text()
    reference = (tmp_path / "reference.html").read_text()
    assert (
        "<mfrac>" in chapter
        and ours.ops.Sigmoid.__doc__ in chapter
        and "# tinygrad_edu/ops/activation.py" in chapter
    )
    assert all(
        f'id="tinygrad_edu.{name}"' in reference
        for name in ("teach.explain", "nn.Conv2d", "nn.functional.conv2d", "Tensor.sum", "zeros")
    )


def test_the_tour_runs_and_shows_tables_and_pictures(tmp_path):
    shutil.copytree(ROOT / "examples/data", tmp_path / "data")
    notebook = nbformat.read(ROOT / "examples/tour.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=tmp_path, timeout=200)
    kinds = {
        kind
        for cell in notebook.cells
        for output in cell.get("outputs", ())
        for kind in output.get("data", ())
    }
    assert {"text/html", "image/svg+xml", "image/png"} <= kinds


if __name__ == "__main__":
    for page in PAGES:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            page.write_text(with_fresh_outputs(page.read_text()))
            for picture in (*Path().glob("*.svg"), *Path().glob("*.png")):
                shutil.copy(picture, page.parent)
