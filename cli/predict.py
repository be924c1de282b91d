"""``gramzoo predict``."""

from typing import Annotated, Literal

from typer import Argument, Option

from gramzoo.cli.options import Format, Out, Run, Threads, announce_compilation, check_output
from gramzoo.cli.own_model import OwnModel, open_run


def predict(
    run: Run,
    text: Annotated[str, Argument(metavar="INPUT", help="The text to analyse; - is standard input.")],
    out: Out = "-",
    format: Format = None,
    decoding: Annotated[
        Literal["marginal", "best"] | None,
        Option(help="The most choices expected to be right, or the single best analysis (Viterbi)."),
    ] = None,
    threads: Threads = None,
    model: OwnModel = None,
) -> None:
    """Analyse text with a fitted model."""
    from gramzoo.structures.threads import use_threads

    check_output(out, text, run)
    announce_compilation()
    result = open_run(run, model)
    with use_threads(threads):
        result.model.write(result.predict(result.model.read_input(text, format), decoding), out)
