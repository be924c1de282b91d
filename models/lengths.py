"""Refusing a sentence that is longer than a model can work on."""

from gramzoo.corpora import Corpus
from gramzoo.corpora.corpus import UNNAMED

_QUOTED = 8


def require_lengths(corpus: Corpus, most: int, unit: str) -> None:
    """The sentence is named by how it starts, since the corpus may be a selection or a batch."""
    if len(corpus) and (longest := corpus.lengths.max()) > most:
        (tokens,) = corpus[int(corpus.lengths.argmax())].sentences()
        opening = ("" if unit == "characters" else " ").join(tokens[:_QUOTED])
        source = "" if corpus.name == UNNAMED else f"{corpus.name}: "
        raise ValueError(
            f"{source}the sentence that starts {opening!r} has {longest:,} {unit}, and the limit is {most:,}; split it"
        )
