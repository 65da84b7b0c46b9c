"""Plots. Each returns a matplotlib figure, which Jupyter shows and `figure.savefig(path)` saves."""

import io
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from .. import nn
from .._creation import tensor
from .._errors import optional
from .._tensor import Tensor
from ..autograd import Array, no_grad
from .layers import evaluating


def new_figure(width: float, height: float, *grid: int) -> tuple[Any, Any]:
    """A figure and its axes. pyplot does not hold it, so making many leaks nothing."""
    figure = optional("matplotlib.figure", "teach").Figure((width, height), layout="constrained")

    def png() -> bytes:
        figure.savefig(buffer := io.BytesIO(), format="png")
        return buffer.getvalue()

    figure._repr_png_ = png
    return figure, figure.subplots(*grid, squeeze=False).ravel()


def _literal(text: str) -> str:
    """Keep matplotlib from reading a name as mathematics."""
    return text.replace("$", r"\$")


def plot_history(history: Mapping[str, Sequence[float]]) -> Any:
    """Training curves: a panel for each measure, with its `val_` twin dashed."""
    names = [
        name for name in history if name not in ("epoch", "seconds") and not name.startswith("val_")
    ]
    if not names:
        raise ValueError("the history is empty: train for at least one epoch")
    figure, panels = new_figure(4.5 * len(names), 3.2, 1, len(names))
    for name, axes in zip(names, panels, strict=True):
        for key, label, style in ((name, "training", "-"), (f"val_{name}", "validation", "--")):
            if values := list(history.get(key, ())):
                axes.plot(
                    range(1, len(values) + 1),
                    values,
                    style,
                    marker="." if len(values) < 30 else None,
                    label=label,
                )
        wide = min(history[name]) > 0 and max(history[name]) > 100 * min(history[name])
        axes.set(xlabel="epoch", ylabel=_literal(name), yscale="log" if wide else "linear")
        axes.xaxis.get_major_locator().set_params(integer=True)
        axes.legend()
    return figure


def plot_descent(
    loss: Callable[[Tensor, Tensor], Any], paths: Any, labels: tuple[str, str] = ("x", "y")
) -> Any:
    """A path of (x, y) points, or a dict of named paths, over the contours of loss(x, y)."""
    named = paths if isinstance(paths, Mapping) else {"descent": paths}
    points = {
        name: np.array([[tensor(value).item() for value in point] for point in path])
        for name, path in named.items()
    }
    every = np.concatenate(list(points.values()))
    if every.shape[1:] != (2,) or not np.isfinite(every).all():
        raise ValueError("a path must be a list of finite (x, y) points")
    low, high = every.min(0), every.max(0)
    margin = np.maximum(0.15 * (high - low), 0.4 * (high - low).max() - (high - low) / 2) + 1e-3
    xs, ys = np.linspace(low - margin, high + margin, 50).T
    with no_grad():
        heights = [[float(loss(x, y)) for x in tensor(xs)] for y in tensor(ys)]
    figure, panels = new_figure(1 + 4 * len(points), 4, 1, len(points))
    # Levels crowd toward the bottom, where a bowl is flat.
    levels = (
        np.nanmin(heights)
        + (np.nanmax(heights) - np.nanmin(heights) or 1) * np.linspace(0, 1, 21) ** 2
    )
    for (name, path), axes in zip(points.items(), panels, strict=True):
        surface = axes.contourf(
            xs,
            ys,
            heights,
            levels,
            cmap="Blues",
            norm=optional("matplotlib.colors", "teach").BoundaryNorm(levels, 256),
        )
        axes.plot(*path.T, ".-", color="tab:red", linewidth=1)
        axes.set(xlabel=_literal(labels[0]), ylabel=_literal(labels[1]), title=_literal(name))
    figure.colorbar(surface, label="loss", format="%.3g")
    return figure


def plot_gradients(model: nn.Module) -> Any:
    """The size of each weight's gradient, to show it vanishing or exploding with depth."""
    sizes = {
        name: float(p.grad.double().square().mean()) ** 0.5
        for name, p in model.named_parameters()
        if p.grad is not None
    }
    if not sizes:
        raise ValueError("no parameter has a gradient: call loss.backward() first")
    sizes = {
        name: size for name, size in sizes.items() if "bias" not in name.rpartition(".")[2]
    } or sizes
    figure, (axes,) = new_figure(6, 1 + 0.3 * len(sizes))
    axes.barh([*map(_literal, sizes)], list(sizes.values()), log=max(sizes.values()) > 0)
    axes.invert_yaxis()
    axes.set(xlabel="root mean square of the gradient")
    return figure


def _tiles(images: Array, title: str, most: int, **style: Any) -> Any:
    shown = images[:most]
    columns = min(len(shown), 8)
    rows = math.ceil(len(shown) / columns)
    figure, panels = new_figure(max(1.1 * columns, 3), 0.4 + 1.1 * rows, rows, columns)
    for axes in panels:
        axes.set_axis_off()
    for axes, image in zip(panels, shown, strict=False):
        axes.imshow(image, **style)
    figure.suptitle(f"{title}: {len(shown)} of {len(images)}")
    return figure


def plot_filters(layer: nn.Conv2d, most: int = 64) -> Any:
    """A convolution's filters: in colour if they have 3 channels, or else the first channel."""
    weight = layer.weight.numpy(force=True)
    if weight.ndim != 4:
        raise ValueError(f"plot_filters takes a Conv2d, but this weight has shape {weight.shape}")
    weight = weight / (abs(weight).max() or 1)
    if weight.shape[1] == 3:
        return _tiles(weight.transpose(0, 2, 3, 1) / 2 + 0.5, "filters", most)
    return _tiles(weight[:, 0], "filters (red is positive)", most, cmap="RdBu_r", vmin=-1, vmax=1)


def plot_feature_maps(model: nn.Module, layer: nn.Module, image: Tensor, most: int = 64) -> Any:
    """What each channel of `layer` gives when `model` sees one (channels, height, width) image."""
    seen: list[Array] = []
    with (
        layer.register_forward_hook(lambda _, inputs, y: seen.append(y.numpy(force=True).copy())),
        evaluating(model),
    ):
        model(image if image.ndim == 4 else image.unsqueeze(0))
    if not seen or seen[0].ndim != 4:
        raise ValueError("`layer` must be a part of `model` that gives images")
    return _tiles(seen[0][0], "feature maps", most, cmap="viridis")
