"""The engine: order, accumulation, hooks, user functions, and what it refuses."""

import gc
import threading
import weakref

import numpy as np
import pytest
from oracle import agree, ours, pull_back

from tinygrad_edu.autograd import Function, GradcheckError, gradcheck, gradgradcheck


def leaf(m, values, dtype="float64"):
    return m.tensor(np.array(values, dtype), requires_grad=True)


@pytest.fixture
def no_collector():
    gc.disable()
    yield
    gc.enable()


def test_a_graph_100000_deep_runs_backward_and_is_freed(no_collector):
    h = x = leaf(ours, [1.0])
    for i in range(100_000):
        h = h * 1.00001
        if not i:
            first = weakref.ref(h.grad_fn)
    h.backward()
    assert x.grad.item() == pytest.approx(1.00001**100_000)
    del h
    assert first() is None


def test_a_long_chain_of_views_is_freed_and_replayed():
    base = leaf(ours, np.ones(3001)) * 1
    view = base
    for _ in range(3000):
        view = view[1:]
    base.mul_(3)
    assert ours.autograd.grad(view.sum(), base)[0][-1] == 1


@pytest.mark.parametrize("name", ["exp", "tanh", "sigmoid", "relu"])
def test_an_op_that_saves_its_output_makes_no_cycle(name, no_collector):
    y = getattr(leaf(ours, [0.1]), name)()
    watchers = weakref.ref(y), weakref.ref(y.grad_fn)
    del y
    assert [watcher() for watcher in watchers] == [None, None]


def test_paths_of_different_length_add_up_once():
    def program(m):
        x = leaf(m, [0.4, -1.1])
        hub = x.sin()
        (hub * (hub.exp() * hub).cos() + hub).sum().backward()
        return x.grad

    agree(program)


def test_a_retained_graph_runs_again_and_a_freed_one_raises():
    x = leaf(ours, [2.0])
    y = (x * 3).sum()
    y.backward(retain_graph=True)
    y.backward()
    with pytest.raises(RuntimeError, match="second time.*retain_graph"):
        y.backward()
    assert x.grad.item() == 6


@pytest.mark.parametrize("size", [2, 5000])
def test_gradients_share_no_memory(size):
    a, b, seed = leaf(ours, np.ones(size)), leaf(ours, np.ones(size)), ours.ones(size).double()
    (a + b.view(-1)).backward(seed)
    a.backward(seed)
    assert (a.grad.mean(), b.grad.mean(), seed.mean()) == (2, 1, 1)


@pytest.mark.parametrize("transposed", [False, True])
def test_a_large_leafs_grad_is_an_ordinary_array(transposed):
    def program(m):
        x, w = m.randn(2, 8, 30, 30), m.randn(8, 8, 1, 1)
        x = (x.mT if transposed else x).requires_grad_()
        x.mean().backward()
        x.grad[0, 0] = 1
        first, x.grad = x.grad, None
        (m.nn.functional.conv2d(x, w).sum() + (x * x).sum()).backward()
        return first, x.grad, transposed or x.grad.is_contiguous()

    agree(program)


def test_changing_a_saved_value_raises_and_changes_no_grad():
    w, v, x = leaf(ours, np.ones((2, 2))), leaf(ours, [1.0]), ours.ones(2, 3).double()
    loss = (x.T @ w).sum() + v.sum()
    x[0, 0] = 5
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
    assert v.grad is None


def test_only_what_a_needed_derivative_reads_is_watched():
    def program(m):
        x, constant = leaf(m, [1.0, 2.0]), m.tensor([3.0, 4.0])
        h = x + 1
        y = h * constant
        h += 5
        (y.sum() + h.sum()).backward()
        return x.grad

    agree(program)


def test_writes_through_data_and_numpy_are_not_tracked():
    def program(m):
        w, x = leaf(m, [1.0]), leaf(m, [2.0])
        y = (w * x).sum()
        w.data += 1
        x.detach().numpy()[0] = 7
        y.backward()
        return w.grad, x.grad

    agree(program)


def test_a_leaf_refuses_in_place_change_outside_no_grad():
    w = leaf(ours, [1.0, 2.0])
    for change in (
        lambda: w.add_(1),
        lambda: w[0].zero_(),
        lambda: w.__setitem__(0, 3),
        lambda: w.normal_(),
    ):
        with pytest.raises(RuntimeError, match="leaf Variable.*no_grad"):
            change()
    assert w.tolist() == [1, 2]


def test_hooks_and_retain_grad():
    def program(m):
        x, seen = leaf(m, [1.0, 2.0]), []
        h = x * x
        h.retain_grad()
        h.register_hook(lambda g: g * 10)
        x.register_hook(lambda g: seen.append(g.clone()))
        x.register_hook(lambda g: g * 0).remove()
        h.mul_(2)
        h.sum().backward()
        return x.grad, h.grad, seen

    agree(program)


def test_freezing_a_leaf_stops_its_gradient_and_keeps_its_hooks():
    def program(m):
        a, b = leaf(m, 2.0), leaf(m, 3.0)
        a.register_hook(lambda g: g * 10)
        y = a.requires_grad_(False).requires_grad_() * b
        b.requires_grad_(False)
        y.backward()
        return a.grad, b.grad

    agree(program)


def test_grad_and_backward_with_chosen_inputs():
    def program(m):
        a, b, unused = leaf(m, 2.0), leaf(m, 3.0), leaf(m, 1.0)
        h = a * b
        found = m.autograd.grad(h * h, [h, a, unused], allow_unused=True, retain_graph=True)
        (h * a).backward(inputs=[b])
        return found, a.grad, b.grad

    agree(program)
    with pytest.raises(RuntimeError, match="allow_unused"):
        ours.autograd.grad(leaf(ours, 1.0) * 2, leaf(ours, 1.0))


def test_the_fourth_derivative_of_a_small_network():
    def program(m):
        F = m.nn.functional
        x = m.randn(3, 2, 6, 6, dtype=m.float64).requires_grad_()
        w = m.randn(2, 2, 3, 3, dtype=m.float64).requires_grad_()
        hidden = F.max_pool2d(F.batch_norm(F.conv2d(x, w), None, None, training=True).tanh(), 2)
        value = F.cross_entropy(hidden.flatten(1), m.tensor([0, 7, 3]))
        for _ in range(2):  # PyTorch's own batch norm is right only to order 2
            value = sum((g * g).sum() for g in m.autograd.grad(value, [x, w], create_graph=True))
        return value

    agree(program, slack=100)
    x = ours.randn(3, 1, 4, 4).double().requires_grad_()

    def second_derivative(x):
        y = ours.nn.functional.batch_norm(
            ours.nn.functional.conv2d(x, x[:1, :, :2, :2]), None, None, training=True
        )
        value = ours.nn.functional.avg_pool2d(y, 2).tanh().sum()
        for _ in range(2):
            value = ours.autograd.grad(value, x, create_graph=True)[0].sin().sum()
        return value

    assert gradgradcheck(second_derivative, x)


def test_backward_with_create_graph_leaves_a_differentiable_grad():
    x = leaf(ours, 2.0)
    (x**3).backward(create_graph=True)
    assert ours.autograd.grad(x.grad, x)[0].item() == 12


def test_grad_modes():
    x = leaf(ours, [1.0])

    @ours.no_grad()
    def stream():
        yield (x * 2).requires_grad

    assert [(quiet, (x * 2).requires_grad) for quiet in stream()] == [(False, True)]
    with ours.inference_mode():
        assert not ours.is_grad_enabled() and ours.enable_grad()(ours.is_grad_enabled)()
        elsewhere = []
        (thread := threading.Thread(target=lambda: elsewhere.append((x * 2).requires_grad))).start()
        thread.join()
    assert elsewhere == [True]
    with ours.set_grad_enabled(False):
        assert not (x * 2).requires_grad
    assert ours.is_grad_enabled()


def polar(m):
    class Polar(m.autograd.Function):
        @staticmethod
        def forward(ctx, r, angle, label):
            x, y, negative = r * angle.cos(), r * angle.sin(), r < 0
            ctx.save_for_backward(r, x, y)
            return x, y, negative

        @staticmethod
        def backward(ctx, dx, dy, _):
            r, x, y = ctx.saved_tensors
            return (dx * x + dy * y) / r, dy * x - dx * y, None

    return Polar.apply


def test_a_function_with_several_outputs():
    def program(m):
        r, angle = leaf(m, [1.0, 2.0]), leaf(m, [0.3, 0.8])
        x, _, negative = polar(m)(r, angle, "label")
        x.sum().backward()
        return r.grad, angle.grad, negative, x.grad_fn.name()

    agree(program)
    assert gradgradcheck(
        lambda r, angle: polar(ours)(r, angle, ""), (leaf(ours, [1.0, 2.0]), leaf(ours, [0.3, 0.8]))
    )


def test_a_function_is_freed_and_notices_changed_inputs(no_collector):
    r = leaf(ours, [1.0]) * 1
    x = polar(ours)(r, r.cos(), "")[0]
    r += 1
    with pytest.raises(RuntimeError, match="inplace"):
        x.backward()
    watcher = weakref.ref(x.grad_fn)
    del x
    assert watcher() is None


def cube(slope):
    class Cube(Function):
        @staticmethod
        def forward(x):
            return x**3

        @staticmethod
        def setup_context(ctx, inputs, output):
            ctx.save_for_backward(*inputs)

        @staticmethod
        def backward(ctx, dy):
            return slope(dy, *ctx.saved_tensors)

    return Cube.apply


def test_the_checks_catch_wrong_derivatives():
    x = leaf(ours, [1.0, 2.0])
    assert gradgradcheck(cube(lambda dy, x: dy * 3 * x * x), x)
    with pytest.raises(GradcheckError, match="backward gives 2 but finite differences give 3"):
        gradcheck(cube(lambda dy, x: dy * 2 * x * x), x)
    constant = cube(lambda dy, x: dy * 3 * x.detach() ** 2)
    assert gradcheck(constant, x) and not gradgradcheck(constant, x, raise_exception=False)
    assert not gradcheck(cube(lambda dy, x: dy * float("nan")), x, raise_exception=False)


@pytest.mark.parametrize(
    ("slope", "message"),
    [(lambda dy, x: dy.sum(), "shape"), (lambda dy, x: (dy, dy), "2 gradients for 1")],
)
def test_a_function_that_returns_the_wrong_thing(slope, message):
    with pytest.raises(RuntimeError, match=message):
        cube(slope)(leaf(ours, [1.0, 2.0])).sum().backward()


def test_next_functions():
    def program(m):
        w = leaf(m, [[1.0]])
        node = (w @ w * 2).relu().sum().grad_fn.next_functions[0][0].next_functions[0][0]
        return (
            node.name(),
            [edge and edge.name() for edge, _ in node.next_functions],
            node.next_functions[0][0].next_functions[0][0].variable is w,
        )

    agree(program)


@pytest.mark.parametrize("create_graph", [False, True])
def test_jacobians_and_hessians(create_graph):
    def program(m):
        jacobian, hessian = m.autograd.functional.jacobian, m.autograd.functional.hessian
        a, b = m.randn(2, 3, requires_grad=True), m.randn(3)
        results = [
            jacobian(m.tanh, a, create_graph),
            *jacobian(lambda a, b: (a @ b).sin(), (a, b), create_graph),
            *jacobian(lambda a, b: (a.exp(), b * a.sum()), (a, b), create_graph)[1],
            hessian(lambda a: a.logsumexp((0, 1)), a, create_graph),
            *hessian(lambda a, b: (a @ b).cos().sum(), (a, b), create_graph)[0],
        ]
        constant = hessian(m.sum, b), jacobian(lambda a, b: a * 2, (a, b))[1]
        return results, constant, pull_back(m, results, [a])

    agree(program)


IN_PLACE = """abs_() exp_() sqrt_() rsqrt_() square_() reciprocal_() log_() sin_() cos_() tanh_() sigmoid_()
mul_(z) div_(z) pow_(z) pow_(3) add_(z,alpha=2) addcmul_(x,z) addcdiv_(z,x) lerp_(z,0.3) lerp_(z,z)
clamp_(0.9,1.2) clamp_min_(1) masked_fill_(y>1,0) remainder_(0.7) tril_() index_add_(0,m.tensor([1,1]),z)"""


@pytest.mark.parametrize("call", IN_PLACE.split())
def test_an_in_place_method_has_a_gradient_wherever_pytorchs_has(call):
    def program(m):
        x, z = ((m.rand(2, 3) + 0.5).requires_grad_() for _ in range(2))
        y = eval(f"y.{call}", {"m": m, "x": x, "y": x * 1, "z": z})
        return y, pull_back(m, y, [x, z])

    agree(program)


def test_an_in_place_op_saves_its_result_in_the_tensors_own_memory():
    """So that an untracked write reaches the gradient, as it does in PyTorch."""

    def program(m):
        x = m.rand(2, 2, requires_grad=True)
        y = x * 1
        alias = y.data
        y.tanh_()
        alias[1] *= 2
        return pull_back(m, y, [x])

    agree(program)
