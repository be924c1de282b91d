"""Options and messages that several commands share."""

import sys
from typing import Annotated, Literal

from typer import Option

Format = Annotated[
    Literal["conllu", "conll", "text"] | None,
    Option(help="The input's format, where its name and first row do not show it."),
]
Threads = Annotated[int | None, Option(min=1, help="Threads to use; by default every core. Results do not change.")]
Quiet = Annotated[bool, Option("--quiet", help="Show no progress and no summary.")]


def announce_compilation() -> None:
    """Explain the wait when a kernel is used for the first time."""
    from numba.core import event

    class Announcer(event.Listener):
        announced = False

        def on_start(self, _: object) -> None:
            if not self.announced:
                self.announced = True
                print("Compiling kernels. This happens once per installation.", file=sys.stderr)

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Announcer())
