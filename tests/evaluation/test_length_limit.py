"""Which sentences a limit on length leaves to be scored."""

import pytest

from gramzoo.corpora import Corpus
from gramzoo.evaluation.heads import HeadScores, score_heads

WORDS = [["dogs", "bark", "!"], ["cats", "chase", "mice"], ["go"]]
TAGS = [["NOUN", "VERB", "PUNCT"], ["NOUN", "VERB", "NOUN"], ["VERB"]]


@pytest.mark.parametrize(
    ("punctuation", "expected"), [(False, HeadScores(2, 3, 100.0, 100.0)), (True, HeadScores(2, 4, 75.0, 75.0))]
)
def test_punctuation_adds_nothing_to_a_length_even_when_it_is_scored(punctuation, expected):
    gold = Corpus.from_tokens(WORDS, upos=TAGS, head=[[2, 0, 2], [2, 0, 2], [0]])
    predicted = Corpus.from_tokens(WORDS, head=[[2, 0, 1], [0, 1, 1], [0]])
    assert score_heads(gold, predicted, max_length=2, punctuation=punctuation) == expected
