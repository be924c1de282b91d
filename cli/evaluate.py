"""``gramzoo evaluate``."""

import json
from dataclasses import asdict
from typing import Annotated, Any, Literal

from typer import Argument, Option, Typer

from gramzoo.cli.options import Json

app = Typer(help="Score predictions against gold annotation, in per cent.", rich_markup_mode=None)

Gold = Annotated[str, Argument(metavar="GOLD")]
Predicted = Annotated[str, Argument(metavar="PREDICTED", help="The output of gramzoo predict; - is standard input.")]
MaxLength = Annotated[int | None, Option(min=1, help="Score only sentences of at most this many words.")]


@app.command()
def tags(
    gold: Gold,
    predicted: Predicted,
    column: Annotated[Literal["upos", "xpos"] | None, Option(help="By default the one the tagger filled.")] = None,
    max_length: MaxLength = None,
    as_json: Json = False,
) -> None:
    """Accuracy, many-to-one, one-to-one and V-measure. Punctuation counts."""
    from gramzoo.corpora import read
    from gramzoo.evaluation import score_tags

    _show(as_json, score_tags(read(gold), read(predicted), column, max_length))


@app.command()
def heads(
    gold: Gold,
    predicted: Predicted,
    max_length: MaxLength = None,
    punctuation: Annotated[bool, Option("--punctuation", help="Score punctuation too, as UD's scorer does.")] = False,
    against: Annotated[str | None, Option(metavar="FILE", help="Another parse, for a paired bootstrap.")] = None,
    as_json: Json = False,
) -> None:
    """Directed and undirected attachment accuracy. Lengths count words without punctuation."""
    from gramzoo.corpora import read
    from gramzoo.evaluation import paired_bootstrap, score_heads

    truth, guess = read(gold), read(predicted)
    comparison = [paired_bootstrap(truth, guess, read(against), max_length, punctuation)] if against else []
    _show(as_json, score_heads(truth, guess, max_length, punctuation), *comparison)


@app.command()
def brackets(gold: Gold, predicted: Predicted, max_length: MaxLength = None, as_json: Json = False) -> None:
    """Labelled bracket F1, as evalb's COLLINS settings give it. Lengths count punctuation."""
    from gramzoo.corpora import read_trees
    from gramzoo.evaluation import score_brackets

    scores = score_brackets(read_trees(gold), read_trees(predicted), max_length)
    exact = {"exact_match": 100 * scores.exact / scores.sentences}
    _print(as_json, {**scores.brackets.percentages(), **exact, "sentences": scores.sentences, "failed": scores.failed})


@app.command()
def words(gold: Gold, predicted: Predicted, max_length: MaxLength = None, as_json: Json = False) -> None:
    """Token, boundary and lexicon F1 of a segmentation. Files are text with spaces, or CoNLL."""
    from gramzoo.corpora import read
    from gramzoo.evaluation import score_words

    truth, guess = ([" ".join(words) for words in read(path).sentences()] for path in (gold, predicted))
    scores = score_words(truth, guess, max_length)
    kinds = {"token": scores.tokens, "boundary": scores.boundaries, "lexicon": scores.lexicon}
    figures = {f"{kind}_{name}": value for kind, found in kinds.items() for name, value in found.percentages().items()}
    _print(as_json, {**figures, "utterances": scores.utterances})


def _show(as_json: bool, *scores: Any) -> None:
    _print(as_json, {name: value for part in scores for name, value in asdict(part).items() if value is not None})


def _print(as_json: bool, figures: dict[str, Any]) -> None:
    if as_json:
        print(json.dumps(figures))
        return
    width = max(map(len, figures))
    for name, value in figures.items():
        print(f"{name:<{width}}  {value:{'.4f' if name == 'p_value' else '.2f' if isinstance(value, float) else ''}}")
