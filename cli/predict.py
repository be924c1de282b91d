"""``gramzoo predict``."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from gramzoo.cli.options import Format, Threads, announce_compilation


def predict(
    run: Annotated[str, Argument(metavar="RUN", help="A folder that gramzoo fit wrote.")],
    text: Annotated[str, Argument(metavar="INPUT", help="The text to analyse; - is standard input.")],
    out: Annotated[str, Option(metavar="FILE", help="Write here instead of to standard output.")] = "-",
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

    if "-" not in (text, out) and Path(out).exists() and Path(out).samefile(text):
        raise ValueError(f"--out {out} is the input, whose own annotation would be lost; choose another file")
    announce_compilation()
    result = load(run)
    with use_threads(threads):
        write(result.predict(read(text, format=format), decoding), out)
