"""Options and messages that several commands share."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

if TYPE_CHECKING:
    from gramzoo.corpora.rules import Rules

Format = Annotated[
    Literal["conllu", "conll", "text", "brackets"] | None,
    Option(help="The input's format, where its name and first row do not show it. Brackets are for tsg."),
]
Threads = Annotated[int | None, Option(min=1, help="Threads to use; by default every core. Results do not change.")]
Quiet = Annotated[bool, Option("--quiet", help="Show no progress and no summary.")]
Run = Annotated[str, Argument(metavar="RUN", help="A folder that gramzoo fit wrote.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Out = Annotated[str, Option(metavar="FILE", help="Write here instead of to standard output.")]
RulesOption = Annotated[
    str | None, Option(metavar="ud|udt|none|FILE", help="Which tags head which; by default the set that fits.")
]


def read_rules(option: str | None) -> "Rules | str | None":
    from gramzoo.corpora.rules import BUILT_IN, Rules

    return option if option is None or option in BUILT_IN else Rules.read(option)


def check_output(out: str, text: str, run: str | None = None) -> None:
    """Refuse to write over what a command reads."""
    if out == "-" or not Path(out).is_file():
        return
    if os.path.samestat(Path(out).stat(), os.fstat(0) if text == "-" else Path(text).stat()):
        raise ValueError(f"--out {out} is the input, whose own annotation would be lost; choose another file")
    if run is not None:
        from gramzoo.storage.folders import FILES

        if Path(out).resolve() in {(Path(run) / name).resolve() for name in FILES}:
            raise ValueError(f"--out {out} is part of the run; choose another file")


def require_prior(method: object, **options: object) -> None:
    """Refuse options of a Dirichlet prior under the one method that ignores it."""
    from gramzoo.inference import EM

    for name, value in options.items():
        if value is not None and isinstance(method, EM) and not method.map:
            raise ValueError(f"maximum-likelihood EM has no prior; add --map for --{name.replace('_', '-')}")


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
