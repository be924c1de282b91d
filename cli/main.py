"""The ``gramzoo`` command, and the turning of a user's mistake into one line."""

import atexit
import gc
import io
import sys
from collections.abc import Sequence
from importlib.metadata import version

import typer

from gramzoo.cli import (
    baseline,
    coarsen,
    demo,
    diagnose,
    draw,
    evaluate,
    fit_hmm,
    fit_parsers,
    fit_processes,
    fit_selective_sharing,
    fragments,
    own_model,
    predict,
    reproduce_bilingual,
    reproduce_selective_sharing,
    typology,
)
from gramzoo.cli.compare import Comparing
from gramzoo.cli.fit import fit_command

MODELS = {
    "hmm": fit_hmm.hmm,
    "convex-mst": fit_parsers.convex_mst,
    "dmv": fit_parsers.dmv,
    "selective-sharing": fit_selective_sharing.selective_sharing,
    "tsg": fit_processes.tsg,
    "segmenter": fit_processes.segmenter,
    "own": own_model.own,
}

app = typer.Typer(
    help="Learn linguistic structure with few or no labels.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
fit = typer.Typer(help="Fit a model to a corpus and save the run.", rich_markup_mode=None)
compare = typer.Typer(help="Fit a model under several methods, each for the same time.", rich_markup_mode=None)
reproduce = typer.Typer(help="Rerun a paper's experiments on real corpora.", rich_markup_mode=None)
GROUPS = {"fit": fit, "evaluate": evaluate.app, "compare": compare, "reproduce": reproduce}

for name, command in MODELS.items():
    fit.command(name)(command)
    compare.command(name)(fit_command(command, Comparing))
reproduce.command()(reproduce_bilingual.bilingual)
reproduce.command()(reproduce_selective_sharing.selective_sharing)
for function in (demo.demo, predict.predict, diagnose.diagnose, baseline.baseline, typology.typology, coarsen.coarsen):
    app.command()(function)
for viewer in (fragments.fragments, fragments.generate, draw.draw):
    app.command()(viewer)
for name, group in GROUPS.items():
    app.add_typer(group, name=name)


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if arguments is None:
        gc.set_threshold(100_000)  # Importing makes millions of objects and no garbage.
        atexit.register(gc.freeze)  # Nor is there any need to search them on the way out.
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    if arguments == ["--version"]:
        print(version("gramzoo"))
        return 0
    if arguments in ([], *([name] for name in GROUPS)):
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
