"""Plain text: a sentence on each line with white space between words, or running text and a tokenizer."""

import re

import numpy as np

from gramzoo.corpora.corpus import Corpus, Origin
from gramzoo.corpora.tokenizer import Tokenizer, split_words
from gramzoo.corpora.vocabulary import Column

_FILLED = re.compile(r"[^\s\u200b\ufeff]")
_UP_TO_LAST_LINE = re.compile(r"(?s:.*)\n(?=.*[^\s\u200b\ufeff])")
_UP_TO_LAST_PARAGRAPH = re.compile(r"(?s:.*)\n[^\S\n]*\n(?=.*[^\s\u200b\ufeff])")
_WITH_PUNCTUATION = re.compile(r"[^\W\d]{3}[,.;!?،।።]$|[^\W\d][、，。]")


def parse(text: str, file: str, first_line: int = 1, tokenizer: Tokenizer | None = None) -> Corpus:
    """A blank line is a sentence of no words."""
    text = text.removeprefix("\ufeff").replace("\n\ufeff", "\n")  # The byte-order marks of joined files.
    lines = text.removesuffix("\n").split("\n")
    words: list[str] = []
    offsets, origins = [0], []
    for line, sentence in tokenizer.numbered(text) if tokenizer else enumerate(map(split_words, lines)):
        words += sentence
        offsets.append(len(words))
        origins.append(Origin(file, first_line + line))
    return Corpus(np.array(offsets), {"form": Column.of(words)}, origins, file, tokenizer=tokenizer)


def last_break(text: str, tokenizer: Tokenizer | None = None) -> int:
    before = (_UP_TO_LAST_PARAGRAPH if tokenizer and tokenizer.lines == "wrapped" else _UP_TO_LAST_LINE).match(text)
    return before.end() if before and _FILLED.search(text, 0, before.end()) else 0


def untokenised_word(corpus: Corpus) -> str | None:
    """If a file of plain text seems never to have been tokenised, one of the many words that have punctuation."""
    if corpus.tokenizer or not corpus.size or corpus.origins[0].rows or not corpus.origins[0].file:
        return None
    forms = corpus.column("form")
    marked = forms.isin(filter(_WITH_PUNCTUATION.search, forms.types))
    return forms.types[forms.ids[marked.argmax()]] if marked.mean() > 0.02 else None
