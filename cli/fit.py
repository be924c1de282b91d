"""What ``gramzoo fit`` does for every model: the shared options, the choice of method, fitting and saving."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from gramzoo.cli.options import Format, Quiet, Threads, announce_compilation

if TYPE_CHECKING:
    from gramzoo.corpora import Corpus
    from gramzoo.inference import Result
    from gramzoo.inference.backend import Backend
    from gramzoo.programs import Model

_METHOD_SETTINGS = (
    "map",
    "collapsed",
    "warmup",
    "anneal",
    "resample",
    "batch_size",
    "forgetting",
    "tolerance",
)


@dataclass
class Fitting:
    train: Annotated[list[str], Argument(metavar="TRAIN...", help="Files to learn from; - is standard input.")]
    out: Annotated[str, Option(metavar="RUN", help="The folder to save the run in.")]
    variant: Annotated[str | None, Option(help="'paper' is the model as published.")] = None
    method: Annotated[Literal["em", "gibbs", "svi", "cd"] | None, Option(help="By default the model's own.")] = None
    seed: Annotated[int, Option(min=0, help="One seed gives one result.")] = 0
    chains: Annotated[int | None, Option(min=1, help="Chains, or an optimiser's restarts.")] = None
    steps: Annotated[int | None, Option(min=1, help="Run exactly this many steps, warm-up included.")] = None
    max_length: Annotated[int | None, Option(min=1, help="Leave longer sentences out of training.")] = None
    format: Format = None
    threads: Threads = None
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a run that is in the folder.")] = False
    quiet: Quiet = False
    map: Annotated[bool | None, Option("--map", help="em: the posterior mode, not maximum likelihood.")] = None
    collapsed: Annotated[bool | None, Option("--collapsed/--blocked", help="gibbs: the kind of move.")] = None
    warmup: Annotated[int | None, Option(help="gibbs: steps that are not draws; by default half.")] = None
    anneal: Annotated[float | None, Option(help="gibbs: the temperature that warm-up cools from.")] = None
    resample: Annotated[bool | None, Option("--resample", help="gibbs: sample the hyperparameters too.")] = None
    batch_size: Annotated[str | None, Option(metavar="N|full", help="svi: sentences in a minibatch.")] = None
    forgetting: Annotated[float | None, Option(help="svi: how fast the step size decays.")] = None
    tolerance: Annotated[float | None, Option(help="em, svi, cd: when to call the fit converged.")] = None

    def settings(self, **own: Any) -> dict[str, Any]:
        """A model's keyword arguments: those of its options that were given."""
        given = {"variant": self.variant, "max_length": self.max_length, **own}
        return {name: value for name, value in given.items() if value is not None}

    def backend(self, model: "Model[Any, Any]") -> "Backend[Any]":
        from gramzoo.inference.methods import METHODS

        chosen = METHODS[self.method or model.defaults.method]
        given = {name: getattr(self, name) for name in _METHOD_SETTINGS if getattr(self, name) is not None}
        for name, value in given.items():
            takers = [method.name for method in METHODS.values() if name in {f.name for f in fields(method)}]
            if chosen.name not in takers:
                option = "blocked" if value is False else name.replace("_", "-")
                raise ValueError(f"--{option} is for --method {' or '.join(takers)}, not {chosen.name}")
        if self.steps and self.tolerance is not None:
            raise ValueError("--steps runs exactly that many steps, so --tolerance would have no effect")
        if self.batch_size == "full" and self.forgetting is not None:
            raise ValueError("--forgetting has no effect with --batch-size full")
        if self.batch_size and self.batch_size.isdecimal():
            given["batch_size"] = int(self.batch_size)
        return chosen(**given)

    def read(self) -> "Corpus":
        from gramzoo.corpora import read

        return read(*self.train, format=self.format)

    def fit(self, model: "Model[Any, Any]", corpus: "Corpus") -> "Result":
        from gramzoo.inference import fit

        counts = {"chains": self.chains, "steps": self.steps, "seed": self.seed, "threads": self.threads}
        return fit(model, corpus, self.backend(model), progress=False if self.quiet else None, **counts)  # type: ignore[arg-type]


def fit_command(function: Callable[..., "Result"]) -> Callable[..., None]:
    """Make a command of a function that takes a ``Fitting`` and then one model's own options."""
    shared = inspect.signature(Fitting).parameters
    own = list(inspect.signature(function).parameters.values())[1:]

    def command(**options: Any) -> None:
        from gramzoo.storage import save
        from gramzoo.storage.folders import check_destination

        fitting = Fitting(**{name: options.pop(name) for name in shared})
        check_destination(fitting.out, fitting.overwrite)
        if not fitting.quiet:
            announce_compilation()
        result = function(fitting, **options)
        save(result, fitting.out, fitting.overwrite)
        if not fitting.quiet:
            print(result.summary())

    train, out, *rest = shared.values()
    parameters = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in (train, out, *own, *rest)]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    command.__doc__ = function.__doc__
    return command
