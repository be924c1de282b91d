"""``gramzoo fit convex-mst`` and ``gramzoo fit dmv``."""

import sys
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from gramzoo.cli.fit import Fitting, Training, fit_command
from gramzoo.cli.options import RulesOption, read_rules, require_prior

if TYPE_CHECKING:
    from gramzoo.inference import Result

_RuleBias = Annotated[float | None, Option(help="The bonus for an arc that is a rule.")]
_LengthBias = Annotated[float | None, Option(help="The penalty for each word of an arc's length.")]
_LeafBias = Annotated[float | None, Option(help="The penalty for a function word as a head.")]
_OrderBias = Annotated[float | None, Option(help="The bonus for following the word order estimated from TRAIN.")]
_BoundaryBias = Annotated[float | None, Option(help="The penalty for crossing punctuation or into another phrase.")]
_Labelled = Annotated[list[str] | None, Option(metavar="FILE", help="Trees; HEAD _ where unknown. Repeatable.")]
_LabelledWeight = Annotated[
    float | None, Option(help="How many times each counts. 1 is exact Bayes; by default they sum to four times TRAIN.")
]


def _examples(labelled: list[str] | None, weight: float | None) -> dict[str, Any]:
    from gramzoo.corpora import read

    return {"examples": read(*labelled) if labelled else None, "example_weight": weight}


@fit_command
def dmv(
    fitting: Training,
    rules: RulesOption = None,
    rule_bias: _RuleBias = None,
    length_bias: _LengthBias = None,
    leaf_bias: _LeafBias = None,
    order_bias: _OrderBias = None,
    boundary_bias: _BoundaryBias = None,
    labelled: _Labelled = None,
    labelled_weight: _LabelledWeight = None,
    concentration: Annotated[float | None, Option(help="The total weight of each row's prior.")] = None,
) -> "Result":
    """The dependency model with valence, learned from tagged text."""
    from gramzoo.models import DMV

    biases = {"rule_bias": rule_bias, "length_bias": length_bias, "leaf_bias": leaf_bias}
    own = biases | {"order_bias": order_bias, "boundary_bias": boundary_bias} | _examples(labelled, labelled_weight)
    model = DMV(**fitting.settings(rules=read_rules(rules), concentration=concentration, **own))
    require_prior(fitting.backend(model), concentration=concentration)
    return fitting.fit(model, fitting.read())


@fit_command
def convex_mst(
    fitting: Training,
    rules: RulesOption = None,
    rule_bias: _RuleBias = None,
    length_bias: _LengthBias = None,
    leaf_bias: _LeafBias = None,
    order_bias: _OrderBias = None,
    boundary_bias: _BoundaryBias = None,
    labelled: _Labelled = None,
    labelled_weight: _LabelledWeight = None,
    ridge: Annotated[float | None, Option(help="The penalty on the weights' squared length.")] = None,
    non_projective: Annotated[bool, Option("--non-projective", help="Allow crossing arcs.")] = False,
    temperature: Annotated[float | None, Option(help="em, gibbs, svi: how soft the energy's density is.")] = None,
    source: Annotated[str | None, Option(metavar="FILE", help="Tagged text of a second language.")] = None,
    regularizer: Annotated[
        Literal["weights", "edges", "trees"] | None, Option(help="What the two languages should agree on.")
    ] = None,
    strength: Annotated[float | None, Option(help="The regularizer's strength.")] = None,
    development: Annotated[
        str | None, Option(metavar="FILE", help="Trees on which to choose the strength from the paper's grid.")
    ] = None,
    joint: Annotated[bool, Option("--joint", help="Fit both languages together, not the source first.")] = False,
) -> "Result":
    """The Convex-MST parser, learned from tagged text, alone or with a second language."""
    from gramzoo.corpora import read
    from gramzoo.evaluation.strength import choose_strength
    from gramzoo.models import ConvexMST

    if development is not None and strength is not None:
        raise ValueError("--development chooses the strength; give it or --strength, not both")
    if development is not None and not isinstance(fitting, Fitting):
        raise ValueError("--development is for gramzoo fit; give --strength")
    own: dict[str, Any] = {"rule_bias": rule_bias, "length_bias": length_bias, "leaf_bias": leaf_bias, "ridge": ridge}
    own |= {"order_bias": order_bias, "boundary_bias": boundary_bias} | _examples(labelled, labelled_weight)
    own |= {"source": None if source is None else read(source), "regularizer": regularizer, "joint": joint}
    own["strength"] = strength if development is None else 0.0
    model = ConvexMST(
        **fitting.settings(rules=read_rules(rules), projective=not non_projective, temperature=temperature, **own)
    )
    if temperature is not None and fitting.backend(model).name == "cd":
        raise ValueError("--temperature is for --method em, gibbs or svi; the minimum does not depend on it")
    corpus = fitting.read()
    if development is None:
        return fitting.fit(model, corpus)
    result, accuracies = choose_strength(model, read(development), lambda candidate: fitting.fit(candidate, corpus))
    for candidate, accuracy in {} if fitting.quiet else accuracies.items():
        print(f"strength {candidate:<7g} {accuracy:.2f}% on the development trees", file=sys.stderr)
    return result
