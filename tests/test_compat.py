"""`python -m tinygrad_edu run`, and what we say of names that we lack."""

import re

import pytest
from oracle import ROOT, agree, ours, run_python

NUMBER = r"-?\d+\.\d+"


@pytest.mark.parametrize("name", ["mlp", "resnet", "vae", "dcgan", "char_lstm", "gpt"])
def test_a_pytorch_script_prints_the_same(name):
    script = ROOT / "examples" / "pytorch" / f"{name}.py", "--steps", 3
    mine, theirs = run_python("-m", "tinygrad_edu", "run", *script), run_python(*script)
    assert "Warning" not in mine.stderr
    assert re.sub(NUMBER, "#", mine.stdout) == re.sub(NUMBER, "#", theirs.stdout)
    losses = [[*map(float, re.findall(NUMBER, done.stdout))] for done in (mine, theirs)]
    assert len(losses[1]) >= 3 and losses[0] == pytest.approx(losses[1], rel=1e-4, abs=2e-4)


def test_every_import_is_redirected(tmp_path):
    (tmp_path / "helper.py").write_text(
        "from torch.utils.data.dataloader import DataLoader\nimport torch.nn.functional as F\n"
    )
    (tmp_path / "script.py").write_text("""
import sys, helper, torch, torch.nn.parallel, torch.backends.cudnn as cudnn, torch.utils.data.distributed, torchvision.transforms as T
from torch.optim.lr_scheduler import StepLR
from torch.autograd import Variable
from torchvision.utils import save_image
from sklearn.metrics import accuracy_score
import tinygrad_edu
cudnn.benchmark = True
torch.set_default_device("cpu")
assert torch is tinygrad_edu and helper.F is torch.nn.functional and T is tinygrad_edu.vision.transforms
assert torch.nn.__name__ == "tinygrad_edu.nn" and accuracy_score(torch.ones(2), torch.ones(2)) == 1
class Net(torch.nn.Linear): pass
torch.save(Net(1, 1), "net.pt")
assert type(torch.load("net.pt", weights_only=False)) is Net
for name in ("torch.fft", "torch.nn.quantized.dynamic", "torchvision.models"):
    try: __import__(name)
    except ImportError as error: print(error)
print(__name__, sys.argv[1:], "torch._C" in sys.modules)
sys.exit(3)
""")
    done = run_python(
        "-m", "tinygrad_edu", "run", "script.py", "--help", "--", "x", cwd=tmp_path, check=False
    )
    assert done.returncode == 3, done.stderr
    lacking = [
        f"tinygrad_edu does not have {name}"
        for name in ("torch.fft", "torch.nn.quantized", "torchvision.models")
    ]
    assert done.stdout.splitlines() == [*lacking, "__main__ ['--help', '--', 'x'] False"]


@pytest.mark.parametrize(
    "path",
    [
        "fft",
        "nn.Conv3d",
        "nn.functional.grid_sample",
        "optim.Rprop",
        "cuda.Stream",
        "random.fork_rng",
        "vision.models",
        "ones(1).half",
        "nn.ReLU().half",
    ],
)
def test_a_name_that_we_lack_says_so(path):
    with pytest.raises(
        AttributeError, match=f"tinygrad_edu does not have .*{path.rpartition('.')[2]}"
    ):
        eval(f"ours.{path}")


def test_tensorboard_takes_tensors(tmp_path):
    from tinygrad_edu.utils.tensorboard import SummaryWriter

    with SummaryWriter(tmp_path) as writer:
        writer.add_scalar("my-loss", ours.ones((), requires_grad=True) * 2, 1)
        writer.add_histogram("my-weights", values=ours.nn.Linear(4, 4).weight)
        writer.add_image("my-image", ours.rand(3, 4, 4))
    (log,) = tmp_path.iterdir()
    assert all(tag in log.read_bytes() for tag in (b"my-loss", b"my-weights", b"my-image"))


@pytest.mark.parametrize(
    "other",
    ["x + 1e-6", "x + 1e-4", "x.double()", "x[None]", "x * m.nan", "x.clone().requires_grad_()"],
)
def test_assert_close(other):
    def program(m):
        x = m.rand(3)
        try:
            m.testing.assert_close(x, eval(other, {"m": m, "x": x}))
        except AssertionError:
            return False
        return True

    agree(program)


def test_resize_only_changes_a_shape():
    agree(lambda m: (x := m.randn(4, 1, 3), x.resize_(4, 3), x.shape))
    with pytest.raises(NotImplementedError, match="as many elements"):
        ours.ones(4).resize_(2)
