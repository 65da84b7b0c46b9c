"""`draw`: the graph as a picture."""

import html
import sys
from collections import defaultdict
from collections.abc import Callable, Hashable
from pathlib import Path

from .._errors import describe_line, optional
from .._files import PathLike, replacing
from .._tensor import Tensor
from ..autograd.node import Leaf
from .recording import NOTES
from .tracing import Step, trace

LIMIT = 500  # boxes; Graphviz needs minutes for many more


class Drawing:
    """Shows itself in Jupyter. `svg` is its text, and `save` writes it."""

    def __init__(self, svg: str) -> None:
        self.svg = svg

    def _repr_svg_(self) -> str:
        return self.svg

    def save(self, path: PathLike) -> None:
        if Path(path).suffix.lower() != ".svg":
            raise ValueError(f"a drawing is saved as .svg, not as {Path(path).name}")
        with replacing(path) as file:
            file.write(self.svg.encode())

    def __repr__(self) -> str:
        return '<a drawing: call .save("graph.svg"), and open that in a browser>'


def _folded(steps: list[Step], most: int) -> dict[Step, Hashable]:
    """The box of each step: the finest grouping that needs at most `most` boxes."""

    def by_module(depth: int) -> Callable[[Step], Hashable]:
        return lambda step: (step.node in NOTES and NOTES[step.node].modules[:depth]) or step

    deepest = max(
        (len(NOTES[step.node].modules) for step in steps if step.node in NOTES), default=0
    )
    boxes: dict[Step, Hashable] = {step: step for step in steps}
    for key in (
        [*map(by_module, range(deepest, min(deepest - 1, 1), -1))]
        if deepest
        else [lambda step: describe_line(step.node.line)]
    ):
        if len(set(boxes.values())) > most:
            boxes = {step: key(step) for step in steps if not isinstance(step.node, Leaf)}
            # A weight goes into the box of the layer that uses it.
            boxes |= {
                step: boxes[step.parts[0][0]] if step.parts else step
                for step in steps
                if step not in boxes
            }
    return boxes


def _lines(box: Hashable, steps: list[Step]) -> list[str]:
    last, leaves = steps[0], [step for step in steps if isinstance(step.node, Leaf)]
    title = [last.name, last.op]
    if not isinstance(box, Step):
        title = [": ".join(filter(None, box[-1])) if isinstance(box, tuple) else str(box)]
        title += [f"ops: {len(steps) - len(leaves)}, leaves: {len(leaves)}"] * (len(steps) > 1)
    shown = last.value and not last.value.startswith("shape")
    return [
        *title,
        f"value {last.value}" if shown else last.value or f"shape {last.node.shape}",
        f"grad {last.gradient.rpartition('), ')[2]}",
    ]


def draw(loss: Tensor, gradient: Tensor | None = None, *, boxes: int = 40) -> Drawing:
    """The graph behind `loss`, with names, shapes, values and gradients.

    A graph of more than `boxes` tensors is folded: by module if it was made under `record`, and
    otherwise by line of code. No .grad changes, and the graph stays usable.
    """
    graphviz = optional("graphviz", "teach")
    steps = trace(loss, gradient, sys._getframe(1))
    home, members = _folded(steps, boxes), defaultdict(list)
    for step in steps:
        members[home[step]].append(step)
    if len(members) > LIMIT:
        raise ValueError(
            f"the graph needs {len(members)} boxes, and draw stops at {LIMIT}: draw a smaller "
            "part, or fold it further"
        )

    font = {"fontname": "Helvetica", "fontsize": "11"}
    graph = graphviz.Digraph(
        graph_attr={"ranksep": "0.3"}, node_attr=font | {"shape": "box", "style": "rounded,filled"}
    )
    ids = {box: str(i) for i, box in enumerate(members)}
    for box, inside in members.items():
        # An HTML-like label, in which escaping keeps any name as text.
        printable = (
            "".join(c if c.isprintable() else " " for c in line) for line in _lines(box, inside)
        )
        title, *lines, grad = (html.escape(line).replace("\\", "\\\\") or " " for line in printable)
        label = (
            f'<<b>{title}</b><br/>{"<br/>".join(lines)}<br/><font color="#b03020">{grad}</font>>'
        )
        graph.node(
            ids[box], label, fillcolor="#dcebf7" if isinstance(inside[0].node, Leaf) else "#f4f4f4"
        )
    arrows = [
        (home[source], home[step]) for step in steps for _, source, _ in step.sent if source in home
    ]
    pieces = {step.node.edges[0]: step for step in steps if step.sent and not step.node.recipe.op}
    arrows += [
        (home[source], home[step])
        for step in steps
        if not step.sent and step.node.edges and step.node.edges[0] in pieces
        for _, source, _ in pieces[step.node.edges[0]].sent
    ]
    graph.edges((ids[tail], ids[head]) for tail, head in dict.fromkeys(arrows) if tail != head)
    try:
        return Drawing(graph.pipe(format="svg", encoding="utf-8"))
    except graphviz.ExecutableNotFound as error:
        raise RuntimeError(
            "draw needs Graphviz's `dot` program: `apt install graphviz`, `brew install "
            "graphviz` or `winget install graphviz`"
        ) from error
