"""How close ``--tokenize`` comes to treebanks' own tokens and sentences, on their dev text in paragraphs."""

from collections.abc import Iterable
from itertools import accumulate, chain, pairwise
from pathlib import Path

import conllu

from gramzoo.corpora import Tokenizer
from gramzoo.corpora.files import read_text
from gramzoo.evaluation.matches import Matches

LANGUAGES = ["bg", "de", "el", "en", "es", "eu", "fr", "hu", "id", "ja", "ko", "tr", "zh"]
SENTENCES_IN_A_PARAGRAPH = 8


def _written_tokens(sentence: conllu.TokenList) -> list[str]:
    """A multiword token counts once, as it is written."""
    ranges = [token["id"] for token in sentence if isinstance(token["id"], tuple) and token["id"][1] == "-"]
    inner = {number for first, _, last in ranges for number in range(first, last + 1)}
    whole = set(range(1, len(sentence) + 1)) - inner
    return [token["form"] for token in sentence if token["id"] in ranges or token["id"] in whole]


def _f1(gold: Iterable[str], found: Iterable[str]) -> str:
    spans = (pairwise(accumulate((len("".join(each.split())) for each in units), initial=0)) for units in (gold, found))
    return f"{100 * Matches.between(*spans).f1:.0f}"


def report(data: Path) -> list[list[str]]:
    columns = [["F1", "Tokens", "Tokens, by spaces alone", "Sentences"]]
    for language in LANGUAGES:
        sentences = conllu.parse(read_text(data / "ud" / language / "dev.conllu.gz"))
        texts, step = [sentence.metadata["text"] for sentence in sentences], SENTENCES_IN_A_PARAGRAPH
        text = "\n".join(" ".join(texts[first : first + step]) for first in range(0, len(texts), step))
        gold, found = [token for sentence in sentences for token in _written_tokens(sentence)], Tokenizer()(text)
        scores = _f1(gold, chain.from_iterable(found)), _f1(gold, text.split()), _f1(texts, map("".join, found))
        columns.append([language, *scores])
    return [list(row) for row in zip(*columns, strict=True)]
