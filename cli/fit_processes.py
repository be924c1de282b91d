"""``gramzoo fit tsg`` and ``gramzoo fit segmenter``."""

import sys
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from gramzoo.cli.fit import Fitting, Training, fit_command
from gramzoo.cli.options import Concentration, require_prior

if TYPE_CHECKING:
    from gramzoo.inference import Result
    from gramzoo.programs import Model

_Candidates = Annotated[int | None, Option(help="em, svi, cd: the most repeated outcomes to consider.")]


@fit_command
def tsg(
    fitting: Training,
    base: Annotated[Literal["pcfg", "poisson"] | None, Option(help="Where the base draws its rules from.")] = None,
    concentration: Concentration = None,
    stop: Annotated[float | None, Option(help="The chance that the base leaves a node open.")] = None,
    children: Annotated[float | None, Option(help="The mean of the poisson base.")] = None,
    siblings: Annotated[int | None, Option(help="Children, 0 or 1, that a binarised node remembers.")] = None,
    parents: Annotated[bool | None, Option("--parents", help="Add each phrase's parent to its label.")] = None,
    rare: Annotated[int | None, Option(help="Words seen at most this often become classes.")] = None,
    candidates: _Candidates = None,
    whole_trees: Annotated[bool | None, Option("--whole-trees", help="em, svi, cd: consider whole trees.")] = None,
    states: Annotated[int | None, Option(help="gibbs: hidden states of each label; by default 16.")] = None,
) -> "Result":
    """The tree-substitution grammar, from bracketed trees. --variant pcfg is the treebank PCFG."""
    from gramzoo.models import TSG

    prior, bounds = {"concentration": concentration, "stop": stop}, {"candidates": candidates}
    own = {"base": base, "children": children, "siblings": siblings, "parents": parents, "rare": rare}
    model = TSG(**fitting.settings(**prior, **bounds, **own, whole_trees=whole_trees, states=states))
    _check_options(fitting, model, prior, {**bounds, "whole-trees": whole_trees})
    if model.variant == "pcfg" and fitting.map:
        raise ValueError("the pcfg variant has no prior, so --map would have no effect")
    corpus = model.read(*fitting.train, format=fitting.format)
    if (skipped := int((corpus.lengths == 0).sum())) and not fitting.quiet:
        print(f"Trees skipped for having no words: {skipped:,}", file=sys.stderr)
    return fitting.fit(model, corpus)


@fit_command
def segmenter(
    fitting: Training,
    order: Annotated[int | None, Option(metavar="1|2", help="Unigram or bigram.")] = None,
    concentration: Concentration = None,
    bigram_concentration: Annotated[float | None, Option(help="The unigram's weight after each word.")] = None,
    stop: Annotated[float | None, Option(help="paper: the chance that the base ends a word.")] = None,
    longest: Annotated[int | None, Option(help="The most characters in a word.")] = None,
    length_penalty: Annotated[float | None, Option(help="A bias against long words.")] = None,
    candidates: _Candidates = None,
) -> "Result":
    """The word segmenter. Spaces in the text are ignored, and --max-length counts characters."""
    from gramzoo.models import Segmenter

    prior = {"concentration": concentration, "bigram_concentration": bigram_concentration, "stop": stop}
    own = {"order": order, "longest": longest, "length_penalty": length_penalty, "candidates": candidates}
    model = Segmenter(**fitting.settings(**prior, **own))
    _check_options(fitting, model, prior, {"candidates": candidates})
    return fitting.fit(model, fitting.read())


def _check_options(fitting: Training, model: "Model[Any, Any]", prior: dict[str, Any], bounds: dict[str, Any]) -> None:
    """Refuse, before any file is read, a method that cannot work and options that it would ignore."""
    method = fitting.backend(model)
    model.check_method(method.name)
    require_prior(method, **prior)
    for name, value in bounds.items():
        if value is not None and method.sampler and isinstance(fitting, Fitting):
            raise ValueError(f"--{name} is for --method em, svi or cd; a sampler needs no candidates")
