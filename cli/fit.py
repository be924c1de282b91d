"""What ``gramzoo fit`` and ``gramzoo compare`` share for every model: options, the choice of method, fitting."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from gramzoo.cli.compilation import announce_compilation
from gramzoo.cli.options import Quiet, Reading, Scheduler, Threads

if TYPE_CHECKING:
    from gramzoo.corpora import Corpus
    from gramzoo.inference import Result
    from gramzoo.inference.backend import Backend
    from gramzoo.programs import Model

Method = Literal["em", "gibbs", "svi", "cd", "nuts"]


@dataclass(kw_only=True)
class MethodOptions:
    """Each has the name of a setting of some methods."""

    map: Annotated[bool | None, Option("--map", help="em: the posterior mode, not maximum likelihood.")] = None
    collapsed: Annotated[bool | None, Option("--collapsed/--blocked", help="gibbs: the kind of move.")] = None
    warmup: Annotated[int | None, Option(help="gibbs, nuts: steps that are not draws; by default half.")] = None
    anneal: Annotated[float | None, Option(help="gibbs: the temperature that warm-up cools from.")] = None
    resample: Annotated[bool | None, Option("--resample/--no-resample", help="gibbs: sample hyperparameters.")] = None
    batch_size: Annotated[str | None, Option(metavar="N|full", help="svi: sentences in a minibatch.")] = None
    forgetting: Annotated[float | None, Option(help="svi: how fast the step size decays.")] = None
    depth: Annotated[int | None, Option(help="nuts: a trajectory has up to 2 to this power gradients.")] = None
    acceptance: Annotated[float | None, Option(help="nuts: the acceptance rate that warm-up aims for.")] = None


@dataclass(kw_only=True)
class Training(Reading, MethodOptions, ABC):
    """The options of any command that trains a model."""

    train: Annotated[list[str], Argument(metavar="TRAIN", help="Files to learn from; - is standard input.")]
    variant: Annotated[str | None, Option(help="'paper' is the model as published.")] = None
    max_length: Annotated[int | None, Option(min=1, help="Leave longer sentences out of training.")] = None
    threads: Threads = None
    scheduler: Scheduler = None
    quiet: Quiet = False

    def settings(self, **own: Any) -> dict[str, Any]:
        """A model's keyword arguments: those of its options that were given."""
        given = {"variant": self.variant, "max_length": self.max_length, "tokenizer": self.tokenizer(), **own}
        return {name: value for name, value in given.items() if value is not None}

    def read(self) -> "Corpus":
        from gramzoo.corpora import read

        return self.checked(read(*self.train, format=self.format, tokenizer=self.tokenizer()))

    def configure(self, *names: str, **more: Any) -> "list[Backend[Any]]":
        """The named methods, each with the options that it takes. An option that none takes is refused."""
        from gramzoo.inference.methods import METHODS

        options = {**{field.name: getattr(self, field.name) for field in fields(MethodOptions)}, **more}
        given = {name: value for name, value in options.items() if value is not None}
        takes = {name: {field.name for field in fields(method)} for name, method in METHODS.items()}
        for setting, value in given.items():
            takers = [name for name in METHODS if setting in takes[name]]
            if not set(takers) & set(names):
                option = {"collapsed": "blocked", "resample": "no-resample"}[setting] if value is False else setting
                raise ValueError(
                    f"--{option.replace('_', '-')} is for --method {' or '.join(takers)}, not {' or '.join(names)}"
                )
        if self.batch_size == "full" and self.forgetting is not None:
            raise ValueError("--forgetting has no effect with --batch-size full")
        if self.batch_size and self.batch_size.isdecimal():
            given["batch_size"] = int(self.batch_size)
        return [METHODS[name](**{key: value for key, value in given.items() if key in takes[name]}) for name in names]

    @abstractmethod
    def backend(self, model: "Model[Any, Any]") -> "Backend[Any]":
        """The method against which a model's own options are checked."""

    @abstractmethod
    def fit(self, model: "Model[Any, Any]", corpus: Any) -> Any:
        """What the command computes."""

    @abstractmethod
    def run(self, train: "Callable[[Any], Any]") -> None:
        """The whole command, around a model's function."""


@dataclass(kw_only=True)
class Fitting(Training):
    """``gramzoo fit``: one method and one seed, saved as a run."""

    out: Annotated[str, Option(metavar="RUN", help="The folder to save the run in.")]
    method: Annotated[Method | None, Option(help="By default the model's own.")] = None
    seed: Annotated[int, Option(min=0, help="One seed gives one result.")] = 0
    chains: Annotated[int | None, Option(min=1, help="Chains, or an optimiser's restarts.")] = None
    steps: Annotated[int | None, Option(min=1, help="Run exactly this many steps, warm-up included.")] = None
    tolerance: Annotated[float | None, Option(help="em, svi, cd: when to call the fit converged.")] = None
    keep: Annotated[list[str] | None, Option(metavar="TABLE", help="Samplers: export this large table too.")] = None
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a run that is in the folder.")] = False
    resume: Annotated[bool, Option("--resume", help="Go on from the folder's checkpoints, if it has any.")] = False
    checkpoint_interval: Annotated[
        float, Option(min=0, metavar="SECONDS", help="The time between a chain's checkpoints.")
    ] = 60.0

    def backend(self, model: "Model[Any, Any]") -> "Backend[Any]":
        if self.steps and self.tolerance is not None:
            raise ValueError("--steps runs exactly that many steps, so --tolerance would have no effect")
        return self.configure(self.method or model.defaults.method, tolerance=self.tolerance)[0]

    def fit(self, model: "Model[Any, Any]", corpus: Any) -> "Result":
        from gramzoo.inference import fit
        from gramzoo.inference.provenance import provenance_of

        method, destination = self.backend(model), self._destination
        asked: dict[str, Any] = {"chains": self.chains, "steps": self.steps, "seed": self.seed, "keep": self.keep or ()}
        if destination.may_have_finished and (
            finished := destination.compare(type(model), provenance_of(model, model.corpus_of(corpus), method, **asked))
        ):
            return finished
        return fit(
            model,
            corpus,
            method,
            **asked,
            threads=self.threads,
            progress=False if self.quiet else None,
            checkpoints=destination.next_checkpoints(self.checkpoint_interval),
            client=self._client,
        )

    def run(self, train: "Callable[[Any], Result]") -> None:
        from gramzoo.cli.destination import Destination
        from gramzoo.inference.cluster import connect

        self._destination = Destination(self.out, self.overwrite, self.resume, self.quiet)
        with connect(self.scheduler) as self._client:
            result = self._destination.fill(lambda: train(self))
        if not self.quiet:
            print(result.summary())


def fit_command(function: Callable[..., Any], kind: type[Training] = Fitting) -> Callable[..., None]:
    """Make a command of a function that takes the shared options and then one model's own."""
    function = getattr(function, "function", function)
    shared = inspect.signature(kind).parameters
    own = list(inspect.signature(function).parameters.values())[1:]

    def command(**options: Any) -> None:
        training = kind(**{name: options.pop(name) for name in shared})
        if not training.quiet:
            announce_compilation()
        training.run(lambda training: function(training, **options))

    # Help lists the model's options first, and those of single methods last.
    later = dict.fromkeys(Reading.__annotations__, 1) | dict.fromkeys(MethodOptions.__annotations__, 2)
    ordered = [*own, *sorted(shared.values(), key=lambda each: later.get(each.name, 0))]
    parameters = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in ordered]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    command.__doc__ = function.__doc__
    command.function = function  # type: ignore[attr-defined]
    return command
