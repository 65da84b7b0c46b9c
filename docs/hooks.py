"""MkDocs hooks: quote source, fill in the reference, and turn formulas into MathML."""

import ast
import contextlib
import html
import importlib
import inspect
import re
import textwrap
from pathlib import Path

from latex2mathml.converter import convert

DOCS = Path(__file__).parent


def _definition(path, dotted_name):
    text = path.read_text()
    node = ast.parse(text)
    for name in dotted_name.split("."):
        (node,) = (child for child in node.body if getattr(child, "name", None) == name)
    first = min(each.lineno for each in (node, *node.decorator_list))
    return textwrap.dedent("\n".join(text.splitlines()[first - 1 : node.end_lineno]))


def _entry(path, item):
    """By inspection, since many functions come from factories that a parser cannot follow."""
    parameters = []
    with contextlib.suppress(ValueError):  # a subclass of a builtin has no signature
        parameters = inspect.signature(item).parameters.values()
    call = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    doc = html.escape(inspect.getdoc(item) or "").replace("\n\n", "<br>")
    doc = re.sub(r"`([^`]+)`", r"<code>\1</code>", doc)
    name = path.rpartition(".")[2]
    return f'<dl><dt id="{path}">{name}{html.escape(str(call))}</dt><dd>{doc}</dd></dl>'


def _reference(module_name):
    module, entries = importlib.import_module(module_name), [f"## {module_name}"]
    for name in module.__all__:
        path, item = f"{module_name}.{name}", getattr(module, name)
        if callable(item):
            entries.append(_entry(path, item))
        if name in ("Tensor", "Module", "Optimizer", "Generator", "History"):
            methods = inspect.getmembers(item, inspect.isfunction)
            listing = (_entry(f"{path}.{key}", value) for key, value in methods if key[0] != "_")
            entries.append(f'<div class="methods">{"".join(listing)}</div>')
    return "\n\n".join(entries)


def on_page_markdown(markdown, page, **_):
    """A link titled "quote" becomes the definition that it names. Other links out of docs/ go."""
    markdown = re.sub(r"^::: (.*)$", lambda line: _reference(line[1]), markdown, flags=re.MULTILINE)

    def replace(link):
        label, target, quoted = link.groups()
        path = (DOCS / page.file.src_uri).parent.joinpath(target).resolve(strict=True)
        if quoted:
            where = path.relative_to(DOCS.parent.resolve())
            return f"```python\n# {where}\n{_definition(path, label.strip('`'))}\n```"
        return link[0] if path.is_relative_to(DOCS.resolve()) else label

    return re.sub(r'\[([^\]]+)\]\((\.\./[^ )#]+)( "quote")?\)', replace, markdown)


def on_page_content(content, **_):
    """Browsers draw MathML themselves, so the site needs no script and no network."""

    def replace(formula):
        return convert(
            html.unescape(formula[2]), display="block" if formula[1] == "div" else "inline"
        )

    return re.sub(
        r'<(div|span) class="arithmatex">\\[\[(](.*?)\\[\])]</\1>',
        replace,
        content,
        flags=re.DOTALL,
    )
