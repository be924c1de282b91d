"""``gramzoo diagnose``."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from gramzoo.cli.options import Json, Run
from gramzoo.cli.own_model import OwnModel, open_run


def diagnose(
    run: Run,
    out: Annotated[str | None, Option(metavar="FILE", help="The HTML report; by default RUN/diagnosis.html.")] = None,
    as_json: Json = False,
    model: OwnModel = None,
) -> None:
    """Say whether a run has mixed or converged, and what to do if not. Writes a report with plots."""
    import msgspec

    from gramzoo.corpora.files import write_text
    from gramzoo.evaluation import diagnosis
    from gramzoo.evaluation.report import html_report
    from gramzoo.storage.folders import REPORT

    if out is not None and not out.lower().endswith((".html", ".htm")):
        raise ValueError(f"--out {out}: the report's name must end in .html")
    result = open_run(run, model)
    found, path = diagnosis.diagnose(result), out or Path(run) / REPORT
    print(msgspec.json.encode(asdict(found)).decode() if as_json else found)
    write_text(path, html_report(result, found))
    print(f"The report is {path}", file=sys.stderr)
