"""Classes that stand in for rare and unseen words, learned from shape and ending, in any script."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gramzoo.corpora.treebank import Treebank, canonical

LONGEST_ENDING = 3


def _shape(word: str) -> str:
    kinds = {unicodedata.category(character)[0] for character in word}
    case = "A" if word.isupper() else "Aa" if word[0].isupper() else "a" if word[0].islower() else "x"
    return (
        (case if "L" in kinds else "")
        + ("9" if "N" in kinds else "")
        + ("-" if "P" in kinds else "")
        + ("$" if "S" in kinds else "")
    )


def word_classes(word: str) -> list[str]:
    """The classes that a word falls in, from the narrowest to the widest.

    >>> word_classes("Walking")
    ['<unk:Aa:ing>', '<unk:Aa:ng>', '<unk:Aa:g>', '<unk:Aa>', '<unk>']
    """
    shape = _shape(word)
    # In scripts without case, one character is often a whole word or morpheme, so it may be its own ending.
    longest = min(LONGEST_ENDING, len(word) - (0 if shape == "x" else 2))
    endings = [word[-size:].lower() for size in range(longest, 0, -1) if word[-size:].isalpha()]
    return [*(f"<unk:{shape}:{ending}>" for ending in endings), f"<unk:{shape}>", "<unk>"]


def replace_rare_words(treebank: Treebank, rare: int = 1, smallest_class: int = 20) -> Treebank:
    """Spell words canonically, and replace those seen at most ``rare`` times by their classes.

    A word takes its narrowest class that gathers ``smallest_class`` tokens which no narrower class has taken.
    """
    spellings = [canonical(word) for word in treebank.words]
    tokens = [spellings[word] for word in (treebank.symbols[treebank.is_word] - len(treebank.labels)).tolist()]
    counts = Counter(tokens)
    choices = {word: word_classes(word) for word, count in counts.items() if count <= rare}
    for rank in range(LONGEST_ENDING + 2, 1, -1):
        sizes: Counter[str] = Counter()
        waiting = [word for word, classes in choices.items() if len(classes) == rank]
        for word in waiting:
            sizes[choices[word][0]] += counts[word]
        for word in waiting:
            if sizes[choices[word][0]] < smallest_class:
                del choices[word][0]
    return treebank.with_words(choices[word][0] if word in choices else word for word in tokens)


def encode_words(sentences: Sequence[Sequence[str]], words: Sequence[str]) -> list[NDArray[np.int32]]:
    """For each token, the numbers in ``words`` of the token and of its narrowest class there; -1 for none.

    An unseen first word of a sentence is also looked up in lower case.
    """
    numbers = {word: number for number, word in enumerate(words)}

    def encode(word: str, first: bool) -> tuple[int, int]:
        fallback = numbers.get(word.lower(), -1) if first else -1
        known_classes = (numbers[name] for name in word_classes(word) if name in numbers)
        return numbers.get(word, fallback), next(known_classes, -1)

    return [
        np.array([encode(canonical(word), place == 0) for place, word in enumerate(sentence)], dtype=np.int32).reshape(
            -1, 2
        )
        for sentence in sentences
    ]
