"""``gramzoo reproduce selective-sharing``."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from gramzoo.cli.options import Scheduler, Threads


def selective_sharing(
    data: Annotated[Path, Argument(metavar="DATA", help="A folder with ud/LANGUAGE/*.conllu.gz and wals.")],
    variant: Annotated[str, Option(help="'paper' is the model as published.")] = "product",
    length_factor: Annotated[bool, Option(help="Parse with arcs weighted by 1 / length.")] = True,
    split: Annotated[Literal["dev", "test"], Option(help="The files to score; choose settings on dev.")] = "test",
    language: Annotated[list[str] | None, Option(help="Only these targets. Repeatable.")] = None,
    source: Annotated[list[str] | None, Option(help="Only these languages and the targets as sources.")] = None,
    system: Annotated[list[str] | None, Option(help="Only these columns, such as Observed. Repeatable.")] = None,
    labelled: Annotated[int, Option(min=0, help="Show selective sharing this many of each text's trees.")] = 0,
    threads: Threads = None,
    scheduler: Scheduler = None,
) -> None:
    """Parse each of 17 languages from the other 16, as Naseem, Barzilay and Globerson (2012) did."""
    from gramzoo.evaluation.transfer import LANGUAGES, SYSTEMS, Experiment, Outcome, tables
    from gramzoo.inference.cluster import connect, map_jobs
    from gramzoo.programs.checks import require_choice
    from gramzoo.structures.threads import use_threads

    for code in (*(language or ()), *(source or ())):
        require_choice("the language", code, LANGUAGES)
    for name in system or ():
        require_choice("the system", name, SYSTEMS)
    used = [code for code in LANGUAGES if not source or code in (*source, *(language or ()))]
    experiment = Experiment.read(data.resolve(), used, variant=variant, length_factor=length_factor)
    targets = list(
        dict.fromkeys(language or (code for code in used if split == "test" or experiment.can_score(code, split)))
    )
    for text in (experiment.learning[code] for code in targets):
        if labelled >= len(text):
            raise ValueError(f"{text.name} has only {len(text):,} sentences, so {labelled:,} cannot be labelled")

    def run(code: str) -> Outcome:
        print(f"Parsing {code}", file=sys.stderr)
        return experiment.run(code, split, system or SYSTEMS, labelled)

    with use_threads(threads), connect(scheduler) as client:
        print(tables(dict(zip(targets, map_jobs(run, targets, client), strict=True))))
