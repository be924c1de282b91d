"""Classes of spelling that stand in for the rare and unseen words of a treebank."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gramzoo.corpora.treebank import Treebank, canonical
from gramzoo.corpora.word_classes import WordClasses

_OPEN, _CLOSE = "<unk:", ">"


def replace_rare_words(treebank: Treebank, rare: int = 1) -> Treebank:
    """Spell words canonically, and replace those seen at most ``rare`` times by classes such as ``<unk:aing>``."""
    spellings = [canonical(word) for word in treebank.words]
    tokens = [spellings[word] for word in (treebank.symbols[treebank.is_word] - len(treebank.labels)).tolist()]
    rare_words = [word for word, count in Counter(tokens).items() if count <= rare]
    classes = WordClasses.of(rare_words)
    names = [f"{_OPEN}{classes.signatures[number]}{_CLOSE}" for number in classes.classify(rare_words).tolist()]
    replacements = dict(zip(rare_words, names, strict=True))
    return treebank.with_words(replacements.get(word, word) for word in tokens)


def encode_words(sentences: Sequence[Sequence[str]], words: Sequence[str]) -> list[NDArray[np.int32]]:
    """For each token, the numbers in ``words`` of the token and of its narrowest class there; -1 for none.

    An unseen first word of a sentence is also looked up in lower case.
    """
    numbers = {word: number for number, word in enumerate(words)}
    in_use = {word[len(_OPEN) : -len(_CLOSE)]: number for word, number in numbers.items() if word.startswith(_OPEN)}
    in_use.setdefault("", -1)
    classes, class_numbers = WordClasses(tuple(in_use)), np.array([*in_use.values()])

    def encode(sentence: list[str]) -> NDArray[np.int32]:
        known = [numbers.get(word, -1) for word in sentence]
        if known[:1] == [-1]:
            known[0] = numbers.get(sentence[0].lower(), -1)
        return np.column_stack([known, class_numbers[classes.classify(sentence)]]).astype(np.int32)

    return [encode([canonical(word) for word in sentence]) for sentence in sentences]
