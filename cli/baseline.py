"""``gramzoo baseline``."""

from typing import Annotated, Literal

from typer import Argument

from gramzoo.cli.options import Out, RulesOption, check_output, read_rules


def baseline(
    kind: Annotated[Literal["left", "right", "rules"], Argument(metavar="left|right|rules")],
    text: Annotated[str, Argument(metavar="INPUT", help="Tagged CoNLL; - is standard input.")],
    rules: RulesOption = None,
    out: Out = "-",
) -> None:
    """Parse without training: each word under its left or right neighbour, or rules plus shortest arcs."""
    from gramzoo.corpora import read, write
    from gramzoo.evaluation import baselines

    check_output(out, text)
    write(baselines.baseline(read(text), kind, read_rules(rules)), out)
