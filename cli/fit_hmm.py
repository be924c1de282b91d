"""``gramzoo fit hmm``."""

import re
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from gramzoo.cli.fit import Training, fit_command
from gramzoo.cli.options import Concentration, require_prior

if TYPE_CHECKING:
    from gramzoo.inference import Result

_Base = Annotated[str | None, Option(metavar="uniform|estimated|FILE", help="The base distribution.")]


@fit_command
def hmm(
    fitting: Training,
    states: Annotated[int | None, Option(help="Induce this many word classes.")] = None,
    dictionary: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="A CoNLL file, or a table of words and tags. Repeatable."),
    ] = None,
    labelled: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Tagged CoNLL; _ where unknown. Repeatable."),
    ] = None,
    column: Annotated[
        Literal["upos", "xpos"] | None, Option(help="Where those files have their tags; upos by default.")
    ] = None,
    tag_map: Annotated[str | None, Option(metavar="FILE", help="A table from those files' tags to UPOS.")] = None,
    traits: Annotated[
        str | None, Option(metavar="LIST|none", help="Of shape,ending,beginning,frequency: what tags explain.")
    ] = None,
    transition_concentration: Concentration = None,
    emission_concentration: Concentration = None,
    transition_base: _Base = None,
    emission_base: _Base = None,
) -> "Result":
    """The Bayesian HMM tagger. Give --states or --dictionary, or just --labelled.

    The default variant, types, gives each unlisted word one tag. Methods other than collapsed Gibbs relax that tie.
    """
    from gramzoo.corpora import TagDictionary, read
    from gramzoo.corpora.weights import read_weights
    from gramzoo.corpora.word_lists import TagMap
    from gramzoo.models import BayesianHMM

    if states is not None and dictionary:
        raise ValueError("give --states or --dictionary, not both")
    if states is None and not (dictionary or labelled):
        raise ValueError("give --states or --dictionary, or at least --labelled")
    if column and not (dictionary or labelled):
        raise ValueError("--column is for --dictionary and --labelled; induced classes always go in XPOS")
    if tag_map and not dictionary:
        raise ValueError("--tag-map is for --dictionary")
    bases = {"transition_base": transition_base, "emission_base": emission_base}
    prior = {
        "transition_concentration": transition_concentration,
        "emission_concentration": emission_concentration,
        **{
            name: base if base in (None, "uniform", "estimated") else read_weights(str(base))
            for name, base in bases.items()
        },
    }
    tags = TagDictionary.read(*dictionary, column=column or "upos", tag_map=tag_map) if dictionary else None
    examples = read(*labelled) if labelled else None
    if examples and tag_map:
        examples = TagMap.read(tag_map).relabel(examples, column or "upos")
    own = {
        "examples": examples,
        "column": None if dictionary else column,
        "traits": None if traits is None else tuple(re.findall(r"[^,\s]+", traits) if traits != "none" else ()),
    }
    model = BayesianHMM(states, tags, **fitting.settings(**own, **prior))
    require_prior(fitting.backend(model), **prior)
    return fitting.fit(model, fitting.read())
