"""The chart of training speed."""

from matplotlib.figure import Figure


def draw_chart(ratios, machine, path):
    """`ratios` has (median, lowest, highest, target) for each workload."""
    names, (middle, low, high, targets) = list(ratios), zip(*ratios.values(), strict=True)
    axes = Figure((7.5, 4.8), layout="constrained").subplots()
    spread = [
        [m - v for m, v in zip(middle, low, strict=True)],
        [v - m for m, v in zip(middle, high, strict=True)],
    ]
    axes.barh(
        names,
        middle,
        xerr=spread,
        color="#6aa5d0",
        error_kw={"linewidth": 1},
        label="median, and range of our rounds",
    )
    axes.plot(
        targets, names, "|", color="tab:red", markersize=14, markeredgewidth=2, label="target"
    )
    for i, value in enumerate(middle):
        axes.text(0.04, i, f"{value:.2f}x", va="center")
    axes.axvline(1, color="grey", linewidth=1)
    axes.invert_yaxis()
    axes.set(
        xlabel="times as fast as PyTorch (the faster of usual and tuned)",
        title=f"One training step\n{machine}",
    )
    axes.legend(loc="lower right")
    path.parent.mkdir(exist_ok=True)
    axes.figure.savefig(path, dpi=110)
    print(f"chart: {path}\n")
