"""``gramzoo fit hmm``."""

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from gramzoo.cli.fit import Training, fit_command
from gramzoo.cli.options import require_prior

if TYPE_CHECKING:
    from gramzoo.inference import Result

_Base = Annotated[str | None, Option(metavar="uniform|estimated|FILE", help="The base distribution.")]
_Concentration = Annotated[float | None, Option(help="The base distribution's total weight.")]


@fit_command
def hmm(
    fitting: Training,
    states: Annotated[int | None, Option(help="Induce this many word classes.")] = None,
    dictionary: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="A CoNLL file, or a table of words and tags. Repeatable."),
    ] = None,
    column: Annotated[Literal["upos", "xpos"] | None, Option(help="The dictionary's tags; upos by default.")] = None,
    transition_concentration: _Concentration = None,
    emission_concentration: _Concentration = None,
    transition_base: _Base = None,
    emission_base: _Base = None,
) -> "Result":
    """The Bayesian HMM tagger. Give --states or --dictionary."""
    from gramzoo.corpora import TagDictionary
    from gramzoo.corpora.tables import read_weights
    from gramzoo.models import BayesianHMM

    if (states is None) == (not dictionary):
        raise ValueError(f"give --states or --dictionary{', not both' * bool(dictionary)}")
    if column and not dictionary:
        raise ValueError("--column is for --dictionary; induced classes always go in XPOS")
    bases = {"transition_base": transition_base, "emission_base": emission_base}
    prior = {
        "transition_concentration": transition_concentration,
        "emission_concentration": emission_concentration,
        **{
            name: base if base in (None, "uniform", "estimated") else read_weights(str(base))
            for name, base in bases.items()
        },
    }
    tags = TagDictionary.read(*dictionary, column=column or "upos") if dictionary else None
    model = BayesianHMM(states, tags, **fitting.settings(**prior))
    require_prior(fitting.backend(model), **prior)
    return fitting.fit(model, fitting.read())
