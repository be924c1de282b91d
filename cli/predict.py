"""``gramzoo predict``."""

from typing import Annotated, Literal

from typer import Argument, Option

from gramzoo.cli.options import Format, Out, Threads, announce_compilation, check_output


def predict(
    run: Annotated[str, Argument(metavar="RUN", help="A folder that gramzoo fit wrote.")],
    text: Annotated[str, Argument(metavar="INPUT", help="The text to analyse; - is standard input.")],
    out: Out = "-",
    format: Format = None,
    decoding: Annotated[
        Literal["marginal", "best"] | None,
        Option(help="The most choices expected to be right, or the single best analysis (Viterbi)."),
    ] = None,
    threads: Threads = None,
) -> None:
    """Analyse text with a fitted model."""
    from gramzoo.corpora import read, write
    from gramzoo.storage import load
    from gramzoo.structures.threads import use_threads

    check_output(out, text)
    announce_compilation()
    result = load(run)
    with use_threads(threads):
        write(result.predict(read(text, format=format), decoding), out)
