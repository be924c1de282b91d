"""``gramzoo reproduce selective-sharing``."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from gramzoo.cli.options import Threads


def selective_sharing(
    data: Annotated[Path, Argument(metavar="DATA", help="A folder with ud/LANGUAGE/*.conllu.gz and wals.")],
    variant: Annotated[str, Option(help="'paper' is the model as published.")] = "paper",
    length_factor: Annotated[bool, Option(help="Parse with arcs weighted by 1 / length.")] = True,
    split: Annotated[Literal["dev", "test"], Option(help="The files to score; choose settings on dev.")] = "test",
    language: Annotated[list[str] | None, Option(help="Only these targets. Repeatable.")] = None,
    source: Annotated[list[str] | None, Option(help="Only these languages and the targets as sources.")] = None,
    threads: Threads = None,
) -> None:
    """Parse each of 17 languages from the other 16, as Naseem, Barzilay and Globerson (2012) did."""
    from gramzoo.evaluation.transfer import LANGUAGES, Experiment, Outcome, tables
    from gramzoo.programs.model import require_choice
    from gramzoo.structures.threads import map_threads, use_threads

    for code in (*(language or ()), *(source or ())):
        require_choice("the language", code, LANGUAGES)
    used = [code for code in LANGUAGES if not source or code in (*source, *(language or ()))]
    experiment = Experiment.read(data, used, variant=variant, length_factor=length_factor)
    targets = list(
        dict.fromkeys(language or (code for code in used if split == "test" or experiment.can_score(code, split)))
    )

    def run(code: str) -> Outcome:
        print(f"Parsing {code}", file=sys.stderr)
        return experiment.run(code, split)

    with use_threads(threads):
        print(tables(dict(zip(targets, map_threads(run, targets), strict=True))))
