"""The demo and the lessons do what they say, with no warning."""

import re

import pytest
from oracle import ROOT, run_python


@pytest.fixture
def run(tmp_path):
    def run(name, *args):
        done = run_python(ROOT / "examples" / f"{name}.py", *args, cwd=tmp_path)
        assert "Warning" not in done.stderr
        assert all(
            (tmp_path / picture).stat().st_size > 5000
            for picture in re.findall(r"\w+\.png", done.stdout)
        )
        return done.stdout

    return run


def percentages(text):
    return [float(number) for number in re.findall(r"([\d.]+)%", text)]


def test_the_demo_passes_83_percent(run):
    assert len(accuracies := percentages(run("fashion_mnist"))) == 3 and accuracies[-1] > 83


def test_hello_world(run):
    assert 18.97 < float(run("hello_world").split()[-1]) < 18.99


def test_gradient_descent(run):
    rows = [
        [float(cell) for cell in line.split()[1:]]
        for line in run("gradient_descent").splitlines()[1:-1]
    ]
    assert rows[1][:2] == [0.803883864861816, 4.01941932430908]
    for step in range(5, 13):
        assert rows[step][:2] == pytest.approx(
            [0.0194, 0.0971] if step % 2 else [-0.1767, -0.8835], abs=1e-4
        )
    assert max(rows[-1][2:]) < 0.02


def test_linear_regression(run):
    assert [
        *map(float, re.search(r"y = (.*) x \+ (.*)", run("linear_regression")).groups())
    ] == pytest.approx([1.5, 2], abs=0.1)


@pytest.mark.parametrize(
    ("flags", "least"), [((), 88), (("--activation", "swish", "--optimizer", "Adagrad"), 60)]
)
def test_classifier(run, flags, least):
    assert (
        len(accuracies := percentages(run("classifier", *flags))) == 16 and accuracies[-1] > least
    )


def test_curse_of_dimension(run):
    rows = [percentages(line) for line in run("curse_of_dimension").splitlines()[1:-1]]
    assert len(rows) == 14 and all(row == sorted(row) for row in rows)
    assert all(few > many + 3 for few, many in zip(rows[0], rows[-1], strict=True))
