"""``gramzoo fit selective-sharing``."""

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from gramzoo.cli.fit import Training, fit_command

if TYPE_CHECKING:
    from gramzoo.inference import Result


@fit_command
def selective_sharing(
    fitting: Training,
    language: Annotated[str, Option(metavar="CODE", help="The language of TRAIN: an ISO 639 code, or wals:ID.")],
    source: Annotated[list[str], Option(metavar="CODE=FILE", help="Another language's treebank. Repeatable.")],
    typology: Annotated[
        Literal["observed", "latent", "none"] | None,
        Option(help="What ordering is shared by: WALS's features (the default), induced ones, or nothing."),
    ] = None,
    wals: Annotated[
        str | None, Option(metavar="DIR", help="A CLDF folder of WALS; by default it is downloaded once.")
    ] = None,
    feature: Annotated[
        list[str] | None,
        Option(
            metavar="[CODE:]NAME=VALUE",
            help="State a feature, such as adposition=Postpositions; all=unknown infers all six. Repeatable.",
        ),
    ] = None,
    labelled: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Trees of TRAIN's language; HEAD _ where unknown. Repeatable."),
    ] = None,
    generative_share: Annotated[
        float | None, Option(help="product: the generative model's exponent; the discriminative one has the rest of 1.")
    ] = None,
    arc_features: Annotated[
        list[str] | None,
        Option(metavar="GROUP", help="product: only these of basic, between, context, habits, words. Repeatable."),
    ] = None,
    latent_features: Annotated[int | None, Option(help="How many binary features latent typology has.")] = None,
    sources_only: Annotated[bool, Option("--sources-only", help="Learn nothing from TRAIN but its tag set.")] = False,
    length_factor: Annotated[
        bool | None, Option("--length-factor/--no-length-factor", help="Parse with arcs weighted by 1 / length.")
    ] = None,
    length_bound: Annotated[
        float | None, Option(help="em, svi: the most that arcs may average; by default as in the sources, 0 for none.")
    ] = None,
    most_dependents: Annotated[int | None, Option(help="The most dependents that a head may take.")] = None,
    precision: Annotated[float | None, Option(help="The precision of the generative weights' Normal prior.")] = None,
) -> "Result":
    """Parse a language that has no treebank, from its tagged text and other languages' trees.

    The default variant, product, multiplies the paper's model by a discriminative parser. --method fits the former;
    the latter's weights are always a point estimate, by stochastic gradient on up to 100,000 words of the sources.
    It parses by marginals, but gives a sentence of over 200 words its best tree.
    """
    from gramzoo.corpora import read
    from gramzoo.models.selective_sharing import SelectiveSharing

    files: dict[str, list[str]] = {}
    for code, path in (_pair(option, "--source", "CODE=FILE") for option in source):
        files.setdefault(code, []).append(path)
    features: dict[str, dict[str, str]] = {}
    for key, value in (_pair(option, "--feature", "NAME=VALUE or CODE:NAME=VALUE") for option in feature or ()):
        code, _, name = key.rpartition(":")
        if features.setdefault(code or language, {}).setdefault(name, value) != value:
            raise ValueError(f"--feature gives {key} two values")
    settings = fitting.settings(
        typology=typology,
        wals=wals,
        latent_features=latent_features,
        length_factor=length_factor,
        length_bound=length_bound,
        most_dependents=most_dependents,
        precision=precision,
        examples=read(*labelled) if labelled else None,
        generative_share=generative_share,
        arc_features=tuple(arc_features) if arc_features else None,
    )
    sources = {code: read(*paths) for code, paths in files.items()}
    model = SelectiveSharing(
        language=language, sources=sources, features=features, learn_from_text=not sources_only, **settings
    )
    return fitting.fit(model, fitting.read())


def _pair(option: str, name: str, form: str) -> tuple[str, str]:
    key, _, value = option.partition("=")
    if not (key and value):
        raise ValueError(f"{name} takes {form}, not {option!r}")
    return key, value
