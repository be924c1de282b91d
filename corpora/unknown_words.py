"""Classes of spelling that stand in for the rare and unseen words of a treebank."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gramzoo.corpora.treebank import Treebank, canonical_leaf
from gramzoo.corpora.word_classes import WordClasses

_OPEN, _CLOSE = "<unk:", ">"


def replace_rare_words(treebank: Treebank, rare: int = 1) -> Treebank:
    """Spell words canonically, and replace those seen at most ``rare`` times by classes such as ``<unk:aing>``."""
    spellings = [canonical_leaf(word) for word in treebank.words]
    tokens = [spellings[word] for word in (treebank.symbols[treebank.is_word] - len(treebank.labels)).tolist()]
    rare_words = [word for word, count in Counter(tokens).items() if count <= rare]
    classes = WordClasses.of(rare_words)
    names = [f"{_OPEN}{classes.signatures[number]}{_CLOSE}" for number in classes.classify(rare_words).tolist()]
    replacements = dict(zip(rare_words, names, strict=True))
    return treebank.with_words(replacements.get(word, word) for word in tokens)


class WordEncoder:
    """Looks tokens up among the ``words`` of a treebank whose rare words were replaced."""

    def __init__(self, words: Sequence[str]) -> None:
        self._numbers = {word: number for number, word in enumerate(words)}
        in_use = {word[len(_OPEN) : -len(_CLOSE)]: n for word, n in self._numbers.items() if word.startswith(_OPEN)}
        in_use.setdefault("", -1)
        self._classes, self._class_numbers = WordClasses(tuple(in_use)), np.array([*in_use.values()])

    def encode(self, sentences: Sequence[Sequence[str]]) -> list[NDArray[np.int32]]:
        """For each token, the numbers of the token and of its narrowest class; -1 for none.

        An unseen first word of a sentence is also looked up in lower case.
        """
        spellings = {word: canonical_leaf(word) for word in {word for sentence in sentences for word in sentence}}
        classes = self._class_numbers[self._classes.classify(spellings.values())].tolist()
        rows = {
            word: (self._numbers.get(spelling, -1), word_class)
            for (word, spelling), word_class in zip(spellings.items(), classes, strict=True)
        }
        encoded = [np.array([rows[word] for word in sentence], np.int32).reshape(-1, 2) for sentence in sentences]
        for sentence, tokens in zip(sentences, encoded, strict=True):
            if len(tokens) and tokens[0, 0] < 0:
                tokens[0, 0] = self._numbers.get(spellings[sentence[0]].lower(), -1)
        return encoded
