"""`explain`: the backward pass, step by step."""

import sys

from .._errors import describe_line
from .._tensor import Tensor
from ..autograd.node import Leaf
from .display import Report, html_table
from .recording import NOTES
from .tracing import Step, trace


def _cells(step: Step) -> list[str]:
    """The tensor, its line, its formula, the values, the gradient in and the gradients out."""
    node, leaf = step.node, isinstance(step.node, Leaf)
    path, kind = NOTES[node].modules[-1] if node in NOTES and NOTES[node].modules else ("", "")
    values = {"value" if leaf else "y": step.value or f"shape {node.shape}"} | step.saved
    incoming = [f"{'gradient' if leaf else 'dy'} = {step.gradient}"]
    if len(step.parts) > 1:
        incoming += [
            f"{len(step.parts)} paths add up:",
            *(f"  {text} from {source.name}" for source, text in step.parts),
        ]
    return [
        f"{step.name} ({step.op}{f' in {path or kind}' if kind else ''})",
        "" if leaf else describe_line(node.line),
        step.formula,
        "\n".join(f"{name} = {text}" for name, text in values.items()),
        "\n".join(incoming),
        "\n".join(f"d{symbol} = {text} -> {target.name}" for symbol, target, text in step.sent),
    ]


def explain(loss: Tensor, gradient: Tensor | None = None) -> Report:
    """Each op that backward would visit: its line, its derivative, and the gradients.

    Print the result, or leave it last in a notebook cell. No .grad changes, and the graph stays
    usable.
    """
    rows = [_cells(step) for step in trace(loss, gradient, sys._getframe(1))]
    paragraphs = [
        "\n   ".join(
            [f"{number}. {title}", *(line for cell in cells for line in cell.splitlines())]
        )
        for number, (title, *cells) in enumerate(rows, 1)
    ]
    header = "tensor", "line", "derivative", "values", "gradient in", "gradients out"
    return Report("\n\n".join(paragraphs), html_table(header, rows))
