"""Token, boundary and lexicon scores of a word segmentation (Goldwater, Griffiths and Johnson 2009)."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from gramzoo.evaluation.matches import Matches, require_same, require_same_number


@dataclass(frozen=True)
class WordScores:
    """Words with both ends right, boundaries inside utterances, and distinct words."""

    tokens: Matches
    boundaries: Matches
    lexicon: Matches
    utterances: int


def _utterances(lines: Sequence[str]) -> list[tuple[int, list[str]]]:
    # Decomposed text has the same characters wherever it is cut, and is equal exactly where NFC is.
    split = (unicodedata.normalize("NFD", line).split() for line in lines)
    return [(number, words) for number, words in enumerate(split, 1) if words]


def score_words(gold: Sequence[str], predicted: Sequence[str], max_length: int | None = None) -> WordScores:
    """Compare lines with spaces between words, where the gold line has at most ``max_length`` words.

    Blank lines are ignored.

    >>> score_words(["the dog"], ["the d og"]).tokens
    Matches(gold=2, predicted=3, correct=1)
    """
    gold_utterances, predicted_utterances = _utterances(gold), _utterances(predicted)
    tokens, boundaries, utterances = Matches(), Matches(), 0
    gold_lexicon, predicted_lexicon = set(), set()
    for (line, wanted), (_, found) in zip(gold_utterances, predicted_utterances, strict=False):
        texts = (unicodedata.normalize("NFC", "".join(words)) for words in (wanted, found))
        require_same(next(texts), next(texts), f"line {line}", "character")
        if max_length is None or len(wanted) <= max_length:
            gold_ends, predicted_ends = ([0, *accumulate(map(len, words))] for words in (wanted, found))
            tokens += Matches.between(pairwise(gold_ends), pairwise(predicted_ends))
            boundaries += Matches.between(gold_ends[1:-1], predicted_ends[1:-1])
            gold_lexicon.update(wanted)
            predicted_lexicon.update(found)
            utterances += 1
    require_same_number(len(gold_utterances), len(predicted_utterances), "utterance")
    if not utterances:
        raise ValueError("no utterance to score" + (f" has at most {max_length} words" if gold_utterances else ""))
    return WordScores(tokens, boundaries, Matches.between(gold_lexicon, predicted_lexicon), utterances)
