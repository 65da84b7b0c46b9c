"""Explanations, pictures, summaries and anomalies."""

import xml.etree.ElementTree as XML

import numpy as np
import pytest
from oracle import ours

from tinygrad_edu import nn, teach
from tinygrad_edu.autograd import detect_anomaly, set_detect_anomaly


def texts(drawing):
    return [
        element.text
        for element in XML.fromstring(drawing.svg).iter("{http://www.w3.org/2000/svg}text")
    ]


def small_cnn():
    return nn.Sequential(
        nn.Conv2d(1, 4, 3),
        nn.BatchNorm2d(4),
        nn.ReLU(),
        nn.Dropout(),
        nn.Flatten(),
        nn.Linear(4 * 6 * 6, 10),
    )


def test_explain_shows_lines_formulas_and_paths_and_changes_nothing():
    w = ours.tensor(3.0, requires_grad=True)
    hub = w * 2
    loss = hub * hub + hub
    text = str(teach.explain(loss))
    for part in (
        "test_teach.py:",
        "hub = w * 2",
        "y = a * b, so da = dy * b and db = dy * a.",
        "3 paths add up",
        "dy = 13",
        "da = 26 -> w",
    ):
        assert part in text
    assert w.grad is None
    loss.backward()
    assert w.grad == 26
    with pytest.raises(RuntimeError, match="second time"):
        teach.explain(loss)


def test_values_are_kept_only_under_record():
    def graph():
        return (ours.tensor([1.0, 2.0], requires_grad=True) + 40).sum()

    with teach.record():
        recorded = graph()
    assert "y = [41, 42]" in str(teach.explain(recorded))
    assert "y = shape (2,)" in str(teach.explain(graph())) and "41" not in str(
        teach.explain(graph())
    )


def test_explain_covers_models_pieces_and_functions():
    class Halve(ours.autograd.Function):
        """Half of it."""

        forward = backward = staticmethod(lambda ctx, x: x / 2)

    model = nn.Sequential(small_cnn(), nn.LSTM(10, 3))
    with teach.record():
        first, second = Halve.apply(model(ours.randn(2, 1, 8, 8))[0])
    text = str(teach.explain((first * second).sum()))
    for part in (
        "(convolution in 0.0)",
        "model.0.0.weight (leaf)",
        "shape (2, 4, 6, 6), norm",
        "Half of it.",
        "(lstm in 1)",
    ):
        assert part in text


def test_draw_shows_names_values_and_gradients(tmp_path):
    w = ours.tensor([1.0, 2.0], requires_grad=True)
    loss = (w * w).sum()
    drawing = teach.draw(loss)
    assert {"w", "loss", "value [1, 2]", "grad [2, 4]", "value 5"} <= set(
        texts(drawing)
    ) and w.grad is None
    drawing.save(tmp_path / "graph.svg")
    assert (tmp_path / "graph.svg").read_text() == drawing._repr_svg_()


def test_a_big_graph_folds_by_module_or_by_line():
    model = nn.Sequential(
        *(nn.Sequential(nn.Linear(2, 2), nn.Tanh(), nn.Linear(2, 2)) for _ in range(20))
    )
    with teach.record():
        loss = model(ours.ones(1, 2)).sum()
    assert [text for text in texts(teach.draw(loss)) if "Sequential" in text] == [
        f"{i}: Sequential" for i in reversed(range(20))
    ]
    unrecorded = model(ours.ones(1, 2)).sum()
    assert any("unrecorded = model" in text for text in texts(teach.draw(unrecorded)))


@pytest.mark.parametrize("name", ['<script>alert("&")</script>', "a\\N\\nb}{|", "$x^$"])
def test_names_stay_text(name):
    model = nn.Sequential({name: nn.Linear(1, 1)})
    with teach.record():
        loss = model(ours.ones(1, 1)).sum()
    assert f"model.{name}.weight" in texts(teach.draw(loss))
    for report in (
        teach.explain(loss),
        teach.summary(model, (1, 1)),
        ours.training.History({name: [1.0]}),
    ):
        assert name in "".join(XML.fromstring(report._repr_html_()).itertext())
    loss.backward()
    assert teach.plot_gradients(model)._repr_png_().startswith(b"\x89PNG")


def test_summary_counts_and_leaves_the_model_alone():
    model = small_cnn()
    state = ours.get_rng_state()
    rows = [line.split() for line in str(teach.summary(model, (2, 1, 8, 8))).splitlines()]
    assert rows[1] == ["0", "Conv2d", "(2,", "4,", "6,", "6)", "40", f"{2 * 4 * 36 * 9:,}"]
    assert rows[-1] == ["total", f"{40 + 8 + 1450:,}", f"{2592 + 2 * 1440:,}"]
    assert (
        model.training
        and model[1].num_batches_tracked == 0
        and ours.equal(state, ours.get_rng_state())
    )
    assert str(teach.summary(model, (1, 8, 8))) == str(teach.summary(model, (1, 1, 8, 8)))
    words = nn.Sequential(nn.Embedding(9, 4), nn.LSTM(4, 5))
    assert str(teach.summary(words, (7, 1))).split()[-1] == f"{7 * 20 * (4 + 5):,}"


def test_plots_show_the_right_numbers():
    model, image = small_cnn(), ours.randn(1, 8, 8)
    model(image.expand(2, 1, 8, 8)).square().sum().backward()
    bars = teach.plot_gradients(model).axes[0].patches
    assert len(bars) == 3 and bars[2].get_width() == pytest.approx(
        model[5].weight.grad.square().mean().sqrt().item()
    )
    maps = teach.plot_feature_maps(model, model[0], image)
    np.testing.assert_allclose(
        maps.axes[3].images[0].get_array(), model[0](image)[3].detach(), atol=1e-6
    )
    assert teach.plot_filters(nn.Conv2d(3, 5, 4)).axes[4].images[0].get_array().shape == (4, 4, 3)
    curves = teach.plot_history({"loss": [3, 2], "val_loss": [4, 1], "seconds": [1, 2]})
    assert [line.get_ydata().tolist() for axes in curves.axes for line in axes.lines] == [
        [3, 2],
        [4, 1],
    ]
    descent = teach.plot_descent(lambda x, y: x * x + y, [(1, 2), ours.tensor([0.5, 1.0])])
    assert descent.axes[0].lines[0].get_xydata().tolist() == [[1, 2], [0.5, 1]]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (
            lambda x: (x - 1).log(),
            r"log returned nan values in the forward pass, at test_teach.py:\d+: .*\(x - 1\).log",
        ),
        (lambda x: (x + 100).exp(), "exp returned inf values in the forward pass"),
        (
            lambda x: x.sqrt().sum().backward(),
            r"SqrtBackward0 returned inf values in the backward pass.*test_teach.py:\d+: .*x.sqrt",
        ),
        (lambda x: x * ours.tensor(float("nan")), "mul was given nan"),
    ],
)
def test_detect_anomaly_names_the_op_and_the_line(make, message):
    x = ours.zeros(2, requires_grad=True)
    with detect_anomaly(), pytest.raises(RuntimeError, match=message):
        make(x)
    make(x)  # and only inside the block


def test_detect_anomaly_lets_an_attention_mask_pass():
    layer, x = nn.TransformerEncoderLayer(4, 2, 8), ours.randn(3, 2, 4)
    set_detect_anomaly(True)
    try:
        y = layer(
            x,
            nn.Transformer.generate_square_subsequent_mask(3),
            ours.tensor([[False, False, True]] * 2),
        )
        y.masked_fill(ours.arange(4) == 3, -ours.inf).softmax(-1)[..., 0].sum().backward()
    finally:
        set_detect_anomaly(False)
    assert layer.linear1.weight.grad.isfinite().all() and ours.zeros(1).log().isinf()


@pytest.mark.parametrize(("kind", "gates"), [("RNN", 1), ("GRU", 3), ("LSTM", 4)])
@pytest.mark.parametrize("steps", [1, 5])
def test_a_recurrent_layer_counts_both_of_its_products(kind, gates, steps):
    table = str(teach.summary(getattr(nn, kind)(3, 4), (steps, 2, 3)))
    assert table.split()[-1] == f"{steps * 2 * gates * 4 * (3 + 4):,}"


def test_explain_names_each_gradient_of_a_whole_sequence():
    y = nn.GRU(3, 4)(ours.randn(2, 1, 3))[0]
    text = str(teach.explain(ours.cat([y, y * 2]).sum()))
    assert "dz = shape (2, 1, 12)" in text and "dweight = shape (12, 4)" in text
    assert "dxs" not in text and "daxis" not in text
