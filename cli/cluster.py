"""The option that sends a command's work to a cluster."""

from typing import Annotated

from typer import Option

Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Work on the Dask cluster that has this scheduler, not on threads.")
]
