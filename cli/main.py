"""The ``gramzoo`` command, and the turning of a user's mistake into one line."""

import io
import sys
from collections.abc import Sequence

import typer

from gramzoo.cli import baseline, demo, evaluate, fit_hmm, fit_parsers, predict, reproduce_bilingual

app = typer.Typer(
    help="Learn linguistic structure with few or no labels.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
fit = typer.Typer(help="Fit a model to a corpus and save the run.", rich_markup_mode=None)
fit.command("hmm")(fit_hmm.hmm)
fit.command("convex-mst")(fit_parsers.convex_mst)
fit.command("dmv")(fit_parsers.dmv)
reproduce = typer.Typer(help="Rerun a paper's experiments on real corpora.", rich_markup_mode=None)
reproduce.command()(reproduce_bilingual.bilingual)

app.command()(demo.demo)
app.add_typer(fit, name="fit")
app.command()(predict.predict)
app.add_typer(evaluate.app, name="evaluate")
app.command()(baseline.baseline)
app.add_typer(reproduce, name="reproduce")


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    if arguments in ([], ["fit"], ["evaluate"], ["reproduce"]):
        arguments.append("--help")
    try:
        return app(arguments, prog_name="gramzoo", standalone_mode=False) or 0
    except typer.TyperException as error:
        return _fail(error.format_message(), status=2)
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except ValueError as error:
        return _fail(str(error))
    except MemoryError:
        return _fail("out of memory; try a smaller corpus or model, or fewer chains")


def _fail(message: str, status: int = 1) -> int:
    print(f"gramzoo: error: {' '.join(message.split())}", file=sys.stderr)
    return status
