"""Completes the pages on the command line and the API from the code, so that they cannot go stale."""

import re

from typer.main import get_command

from gramzoo.cli.main import app as typer_app

FIRST_COMMANDS = ("demo", "fit", "predict", "evaluate")
PACKAGES = ("corpora", "models", "inference", "evaluation", "storage", "programs")
MODULES = (
    "corpora.synthetic",
    "corpora.stories",
    "evaluation.drawings",
    "evaluation.tree_drawings",
    "evaluation.picture",
    "evaluation.diagnosis",
    "evaluation.comparison",
    "inference.backend",
    "structures.dependency",
)


def plain(text):
    """Help, which is not Markdown, as Markdown on one line."""
    return re.sub(r"([\\|*_<>$\[\]])", r"\\\1", " ".join(text.split()))


def rows(command, context):
    """A row of a table for each argument and option."""
    records = filter(None, (parameter.get_help_record(context) for parameter in command.params))
    # An argument's name says more than its type.
    forms = ((re.sub(r"^([A-Z]+) <.*", r"\1", form).replace("|", "\\|"), meaning) for form, meaning in records)
    return [f"| `{form}` | {plain(meaning)} |" for form, meaning in forms]


def table(lines):
    return "\n".join(["| Argument or option | Meaning |", "|---|---|", *lines]) if lines else ""


def describe(command, context, level, explained=()):
    """A command's section. What all of a group's commands share stands once, above them."""
    yield f"{'#' * level} `{context.command_path.removeprefix('gramzoo ')}`"
    yield plain(command.help or "")
    if not hasattr(command, "commands"):
        yield f"```text\n{' '.join([context.command_path, *command.collect_usage_pieces(context)])}\n```"
        yield table([row for row in rows(command, context) if row not in explained])
        return
    children = list(below(command, context))
    first, *others = (rows(*child) for child in children)
    shared = [row for row in first if all(row in other for other in others)]
    yield table(shared)
    if command.name == "compare":
        yield "It also takes each model's own options, as under [`fit`](#fit)."
        return
    for child in children:
        yield from describe(*child, level + 1, shared)


def below(group, context):
    for name in dict.fromkeys((*FIRST_COMMANDS, *group.commands)):
        if command := group.commands.get(name):
            yield command, command.context_class(command, context, name)


def commands():
    root = get_command(typer_app)
    for child in below(root, root.context_class(root, info_name="gramzoo")):
        yield from describe(*child, level=2)


def api():
    for name in sorted(PACKAGES + MODULES, key=lambda name: (*PACKAGES, "structures").index(name.split(".")[0])):
        yield f"## `{name}`"
        yield f"```{{eval-rst}}\n.. automodule:: gramzoo.{name}\n```"


def skip(app, what, name, member, skipped, options):
    """A member is shown if it has a docstring, or is a method of a class that every user handles."""
    owner = getattr(getattr(member, "fget", member), "__qualname__", "").partition(".")[0]
    return False if what == "class" and owner in ("Result", "Picture") and not name.startswith("_") else None


def shorten(app, what, name, member, options, *annotations):
    """NumPy's types, which are spelled out at great length."""
    array = r"ndarray\[tuple\[[^]]*\], [~\w.]*dtype\[[~\w.]*(\[[^]]*\])?\]\]"
    return tuple(text and re.sub(array, "ndarray", text) for text in annotations)


def keep_formulas(app, what, name, member, options, lines):
    """An indented block in a docstring is a formula or a story, to be shown as it is written."""
    lines[:] = re.sub(r"(?m)^(\S.*?):*\n\n(?= {4})", r"\1::\n\n", "\n".join(lines)).split("\n")


def complete(app, page, source):
    parts = {"docs/commands": commands, "docs/api": api}.get(page)
    if parts:
        source[0] = "\n\n".join([source[0], *parts()])


def setup(app):
    app.connect("source-read", complete)
    app.connect("autodoc-process-signature", shorten)
    app.connect("autodoc-process-docstring", keep_formulas)
    app.connect("autodoc-skip-member", skip)
    return {"parallel_read_safe": True}
