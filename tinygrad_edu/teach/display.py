"""Tables that print in a terminal, and display as HTML in Jupyter."""

import html
from collections.abc import Sequence


class Report:
    """Shows as `text` or as `html`, whichever its surroundings can."""

    def __init__(self, text: str, html: str) -> None:
        self.text, self.html = text, html

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return self.html


def html_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Every cell is escaped, so that a name stays text."""

    def row(cells: Sequence[str], tag: str) -> str:
        style = 'style="text-align: left; vertical-align: top; white-space: pre-wrap"'
        return (
            "<tr>"
            + "".join(f"<{tag} {style}>{html.escape(cell)}</{tag}>" for cell in cells)
            + "</tr>"
        )

    body = row(header, "th") + "".join(row(cells, "td") for cells in rows)
    return f'<table class="tex2jax_ignore mathjax_ignore">{body}</table>'


def text_table(header: Sequence[str], rows: Sequence[Sequence[str]], left: int) -> str:
    """The first `left` columns are aligned left, and the rest right."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if i < left else cell.rjust(width)
            for i, (cell, width) in enumerate(zip(cells, widths, strict=True))
        ).rstrip()
        for cells in (header, *rows)
    )
