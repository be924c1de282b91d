"""``gramzoo fragments`` and ``gramzoo generate``: looking at a grammar."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from gramzoo.cli.compilation import announce_compilation
from gramzoo.cli.options import Out, Run, check_output

if TYPE_CHECKING:
    from gramzoo.models.tsg_parser import FragmentParser

_LISTED = 30


def fragments(
    run: Run,
    top: Annotated[int | None, Option(min=1, help=f"How many; by default {_LISTED}, or all to a text file.")] = None,
    smallest: Annotated[int, Option(min=1, help="Only fragments of at least this many rules.")] = 1,
    root: Annotated[str | None, Option(metavar="LABEL", help="Only fragments under this label.")] = None,
    out: Annotated[str, Option(metavar="FILE", help="A table, or a picture if it ends in .svg or .png.")] = "-",
) -> None:
    """List, export or draw the commonest fragments of a TSG."""
    grammar, drawn = _grammar(run, out), out.lower().endswith((".svg", ".png"))
    found = grammar.fragments(top or (_LISTED if drawn or out == "-" else None), smallest, root)
    if drawn:
        from gramzoo.evaluation.tree_drawings import draw_fragments

        draw_fragments(found).save(out)
    else:
        rows = [f"{each.count:.3f}\t{each.probability:.6g}\t{each.brackets}" for each in found]
        _write(out, ["count\tprobability\tfragment", *rows])


def generate(
    run: Run,
    sentences: Annotated[int, Option(min=1, help="How many.")] = 10,
    trees: Annotated[bool, Option("--trees", help="Write bracketed trees, not only their words.")] = False,
    seed: Annotated[int, Option(min=0, help="One seed gives one result.")] = 0,
    out: Out = "-",
) -> None:
    """Generate new sentences from a TSG."""
    generated = _grammar(run, out).generate(sentences, seed)
    _write(out, generated.lines() if trees else [" ".join(words) for words in generated.sentences()])


def _grammar(run: str, out: str) -> "FragmentParser":
    from gramzoo.models.tsg_parser import FragmentParser
    from gramzoo.storage import load

    result = load(run)
    check_output(out, run, run)
    announce_compilation()
    if not isinstance(result.predictor, FragmentParser):
        raise ValueError(f"{run} holds a {type(result.model).__name__}; this command needs a run of tsg")
    return result.predictor


def _write(out: str, lines: list[str]) -> None:
    from gramzoo.corpora.files import write_text

    write_text(out, "".join(f"{line}\n" for line in lines))
