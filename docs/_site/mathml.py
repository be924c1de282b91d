"""Formulas as MathML, which browsers draw with no script and no network."""

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.util.logging import getLogger


def markup(node, display):
    mathml = convert(node.astext(), display=display)
    if "\\" in mathml:
        getLogger(__name__).warning("a command in %r is unknown", node.astext(), location=node)
    return mathml


def inline(writer, node):
    writer.body.append(markup(node, "inline"))
    raise nodes.SkipNode


def block(writer, node):
    writer.body.append(f'<div class="formula">{markup(node, "block")}</div>')
    raise nodes.SkipNode


def setup(app):
    app.add_html_math_renderer("mathml", (inline, None), (block, None))
    return {"parallel_read_safe": True}
