"""``gramzoo reproduce bilingual``."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gramzoo.cli.options import Scheduler, Threads


def bilingual(
    data: Annotated[Path, Argument(metavar="DATA", help="A folder with udt/LANGUAGE/*.conll.gz and ud/en.")],
    figure: Annotated[Path, Option(metavar="FILE", help="Where to draw Figure 2.")] = Path("strengths.png"),
    language: Annotated[list[str] | None, Option(help="Only these languages. Repeatable.")] = None,
    strength: Annotated[list[float] | None, Option(help="These strengths, not the paper's ten. Repeatable.")] = None,
    threads: Threads = None,
    scheduler: Scheduler = None,
) -> None:
    """Tables 1, 3 and 4 and Figure 2 of Jiang, Han and Tu (2019), beside the published figures."""
    from gramzoo.evaluation.bilingual import LANGUAGES, Pairing, run_pairing
    from gramzoo.evaluation.bilingual_report import plot_strengths, tables
    from gramzoo.evaluation.picture import picture_format
    from gramzoo.inference.cluster import connect, map_jobs
    from gramzoo.models.convex_mst import STRENGTHS
    from gramzoo.programs.checks import require_choice
    from gramzoo.structures.threads import use_threads

    picture_format(figure)
    data = data.resolve()
    languages = language or LANGUAGES
    for code in languages:
        require_choice("the language", code, LANGUAGES)

    def run(code: str) -> Pairing:
        print(f"English and {code}", file=sys.stderr)
        return run_pairing(data, code, strength or STRENGTHS)

    with use_threads(threads), connect(scheduler) as client:
        pairings = dict(zip(languages, map_jobs(run, languages, client), strict=True))
    print(tables(pairings))
    drawn = "sv" if "sv" in pairings else languages[0]
    plot_strengths(drawn, pairings[drawn]).save(figure)
    print(f"Figure 2 is in {figure}", file=sys.stderr)
