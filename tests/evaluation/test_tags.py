from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import v_measure_score

from gramzoo.corpora import Corpus
from gramzoo.evaluation import score_tags


@given(st.lists(st.tuples(st.sampled_from("ABC"), st.sampled_from("ABC")), min_size=1))
def test_scores_equal_their_definitions(pairs):
    truth, guess = zip(*pairs, strict=True)
    scores = score_tags(*(Corpus.from_tokens([["w"] * len(pairs)], upos=[tags]) for tags in (truth, guess)))
    share = 100 / len(pairs)
    assert scores.accuracy == pytest.approx(share * sum(left == right for left, right in pairs))
    assert scores.many_to_one == pytest.approx(share * sum(max(pairs.count((g, p)) for g in "ABC") for p in "ABC"))
    matchings = (sum(map(pairs.count, zip(order, "ABC", strict=True))) for order in permutations("ABC"))
    assert scores.one_to_one == pytest.approx(share * max(matchings))
    assert scores.v_measure == pytest.approx(100 * v_measure_score(truth, guess), abs=1e-9)


def test_the_taggers_note_chooses_the_columns():
    gold = Corpus.from_tokens([["a", "b"], ["c"]], upos=[["X", "Y"], ["_"]], xpos=[["x", "x"], ["z"]])
    guess = Corpus.from_tokens([["a", "b"], [], ["c"]], xpos=[["x", "y"], [], ["z"]])
    assert score_tags(gold, guess).accuracy == pytest.approx(200 / 3)
    assert score_tags(gold, guess, max_length=1).accuracy == 100
    classes = score_tags(gold, guess.annotated({"tags": "classes"}))
    assert (classes.column, classes.words, classes.accuracy, classes.many_to_one) == ("upos", 2, None, 100)
    with pytest.raises(ValueError, match="UPOS column is all _"):
        score_tags(gold, guess, "upos")


@pytest.mark.parametrize(
    ("sentences", "message"),
    [
        ([["a", "x"], ["c"]], "sentence 1: the word is 'x'"),
        ([["a"], ["b", "c"]], "sentence 2: the sentence boundary"),
        ([["a", "b"]], "sentence 2: .* ends before"),
        ([["a", "b"], ["c"], ["d"]], "sentence 3: .* ends before"),
    ],
)
def test_texts_that_do_not_line_up_are_refused(sentences, message):
    with pytest.raises(ValueError, match=message):
        score_tags(Corpus.from_tokens([["a", "b"], ["c"]]), Corpus.from_tokens(sentences))
