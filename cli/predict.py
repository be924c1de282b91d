"""``gramzoo predict``."""

from dataclasses import replace
from typing import Annotated, Literal

from typer import Argument, Option

from gramzoo.cli.compilation import announce_compilation
from gramzoo.cli.options import (
    Format,
    Lines,
    Out,
    Reading,
    Run,
    Threads,
    Tokenize,
    WordCharacters,
    check_output,
)
from gramzoo.cli.own_model import OwnModel, open_run


def predict(
    run: Run,
    text: Annotated[str, Argument(metavar="INPUT", help="The text to analyse, of any size; - is standard input.")],
    out: Out = "-",
    format: Format = None,
    tokenize: Tokenize = None,
    word_characters: WordCharacters = None,
    lines: Lines = None,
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
    reading = Reading(format=format, tokenize=tokenize, word_characters=word_characters, lines=lines)
    result = replace(result, model=replace(result.model, tokenizer=reading.tokenizer(result.model.tokenizer)))
    batches = enumerate(result.model.batches(text, format))
    checked = (batch if number else reading.checked(batch) for number, batch in batches)
    with use_threads(threads):
        result.model.write((result.predict(batch, decoding) for batch in checked), out)
