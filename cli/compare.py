"""``gramzoo compare``."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from gramzoo.cli.fit import Training

if TYPE_CHECKING:
    from gramzoo.evaluation.comparison import Comparison, Trial
    from gramzoo.inference.backend import Backend
    from gramzoo.programs import Model


@dataclass(kw_only=True)
class Comparing(Training):
    """``gramzoo compare``: several methods, each with several seeds, for the same time."""

    out: Annotated[Path, Option(metavar="FOLDER", help="Where to write comparison.csv and comparison.svg.")]
    method: Annotated[list[str] | None, Option(help="Repeatable; by default em, gibbs, svi and cd.")] = None
    test: Annotated[str | None, Option(metavar="FILE", help="Held-out text, best with gold annotation.")] = None
    budget: Annotated[float, Option(help="Seconds for each method and seed.")] = 5.0
    seeds: Annotated[int, Option(min=1, help="How many seeds to try.")] = 3
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an earlier comparison.")] = False

    def _backends(self) -> "list[Backend[Any]]":
        from gramzoo.inference.methods import EVERYWHERE, METHODS
        from gramzoo.programs.checks import require_choice

        for name in self.method or ():
            require_choice("--method", name, list(METHODS))
        return self.configure(*self.method or EVERYWHERE)

    def backend(self, model: "Model[Any, Any]") -> "Backend[Any]":
        """A model's option counts as used if any method uses it, and a sampler uses the most."""
        return max(self._backends(), key=lambda backend: (backend.sampler, backend.name == "svi"))

    def fit(self, model: "Model[Any, Any]", corpus: Any) -> "Comparison":
        from gramzoo.evaluation.comparison import compare
        from gramzoo.inference.cluster import connect
        from gramzoo.structures.threads import use_threads

        def report(trial: "Trial") -> None:
            if not self.quiet:
                print(
                    f"{trial.method}, seed {trial.seed}: {trial.steps:,} steps in {trial.seconds:.1f} s",
                    file=sys.stderr,
                )

        test = None if self.test is None else model.read(self.test)
        settings: dict[str, Any] = {"test": test, "budget": self.budget, "seeds": self.seeds, "report": report}
        with use_threads(self.threads), connect(self.scheduler) as client:
            return compare(model, corpus, self._backends(), **settings, client=client)

    def run(self, train: "Callable[[Any], Comparison]") -> None:
        table, picture = self.out / "comparison.csv", self.out / "comparison.svg"
        if (table.exists() or picture.exists()) and not self.overwrite:
            raise ValueError(f"{self.out} holds a comparison already; choose another folder, or add --overwrite")
        self.out.mkdir(parents=True, exist_ok=True)
        comparison = train(self)
        comparison.write_csv(table)
        comparison.plot().save(picture)
        print(comparison)
