"""Formulas as MathML, which browsers draw with no script and no network."""

import re

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.util.logging import getLogger


def markup(node, display):
    mathml = convert(node.astext(), display=display)
    if "\\" in mathml:
        getLogger(__name__).warning("a command in %r is unknown", node.astext(), location=node)
    # The converter takes these operators for variables, and so leaves no space around them.
    mathml = re.sub(r"<mi>(log|exp)</mi>", r'<mo lspace="0.1em" rspace="0.2em">\1</mo>', mathml)
    mathml = mathml.replace("<mi>&#x0007E;</mi>", "<mo>&#x0223C;</mo>")
    return mathml.replace("<mo>&#x02016;</mo>", '<mo stretchy="false">&#x02016;</mo>')  # Or a norm's bars differ.


def inline(writer, node):
    writer.body.append(markup(node, "inline"))
    raise nodes.SkipNode


def block(writer, node):
    writer.body.append(f'<div class="formula">{markup(node, "block")}</div>')
    raise nodes.SkipNode


def setup(app):
    app.add_html_math_renderer("mathml", (inline, None), (block, None))
    return {"parallel_read_safe": True}
