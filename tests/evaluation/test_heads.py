import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from udtools.udeval import evaluate, load_conllu_file

from gramzoo.corpora import Corpus, conll, read
from gramzoo.corpora.synthetic import synthetic
from gramzoo.evaluation import paired_bootstrap, score_heads
from gramzoo.evaluation.baselines import baseline
from gramzoo.evaluation.heads import tally_heads
from support.trees import all_trees

TREES = [list(map(int, heads)) for heads in all_trees(5, False)]


def parsed(heads, tags=None):
    return Corpus.from_tokens([["w"] * len(heads)], upos=[tags or ["X"] * len(heads)], head=[heads])


@given(st.sampled_from(TREES), st.sampled_from(TREES), st.lists(st.sampled_from("X."), min_size=4, max_size=4))
def test_punctuation_is_removed_and_its_dependents_move_up(gold, guess, tags):
    tags = [*tags, "X"]

    def head(heads, word):
        above = heads[word - 1]
        return head(heads, above) if above and tags[above - 1] == "." else above

    words = [word for word in range(1, 6) if tags[word - 1] == "X"]
    right = [head(gold, word) == head(guess, word) for word in words]
    flipped = [head(gold, word) > 0 and head(guess, head(gold, word)) == word for word in words]
    scores = score_heads(parsed(gold, tags), parsed(guess), max_length=len(words))
    assert scores.words == len(words)
    assert scores.directed == pytest.approx(100 * np.mean(right))
    assert scores.undirected == pytest.approx(100 * np.mean(np.logical_or(right, flipped)))


@given(st.lists(st.tuples(st.sampled_from(TREES), st.sampled_from(TREES)), min_size=1, max_size=4))
def test_with_punctuation_the_score_is_the_official_scorers(tmp_path_factory, pairs):
    paths = [tmp_path_factory.getbasetemp() / name for name in ("gold.conllu", "guess.conllu")]
    others = "3-4\tww" + "\t_" * 8 + "\n3\t", "4.1\tw" + "\t_" * 8 + "\n5\t"
    for path, trees in zip(paths, zip(*pairs, strict=True), strict=True):
        text = "".join(conll.serialise(parsed(heads, ["PUNCT", *"XXX", "PUNCT"])) for heads in trees)
        path.write_text(text.replace("\n3\t", f"\n{others[0]}").replace("\n5\t", f"\n{others[1]}"))
    official = evaluate(*(load_conllu_file(str(path)) for path in paths))["UAS"].f1
    assert score_heads(*map(read, paths), punctuation=True).directed == pytest.approx(100 * official)


@pytest.mark.parametrize(
    ("heads", "message"),
    [(["_", "_", "_"], "all _"), ([0, 4, 1], "not '4'"), ([0, "_", 1], "not '_'"), ([0, 3, 2], "cycle")],
)
def test_heads_that_are_no_tree_are_refused(heads, message):
    with pytest.raises(ValueError, match=message):
        score_heads(parsed([0, 1, 1]), parsed(heads))


def test_the_chains():
    text = parsed([0] * 4, ["NOUN", "NOUN", "NOUN", "PUNCT"])
    assert baseline(text, "left").sentences("head") == [["0", "1", "2", "1"]]
    assert baseline(text, "right").sentences("head") == [["2", "3", "0", "3"]]


def test_the_bootstrap_agrees_with_scipys():
    gold = synthetic(200)
    rules, chain = baseline(gold, "rules"), baseline(gold, "right")
    ours, theirs = tally_heads(gold, rules), tally_heads(gold, chain)
    peer = stats.bootstrap(
        (ours.directed - theirs.directed, ours.words),
        lambda gains, words, axis: 100 * gains.sum(axis) / words.sum(axis),
        paired=True,
        method="percentile",
        rng=np.random.default_rng(0),
    )
    found = paired_bootstrap(gold, rules, chain)
    assert (found.low, found.high) == pytest.approx(peer.confidence_interval, abs=0.15)
    assert found.difference == pytest.approx(score_heads(gold, rules).directed - score_heads(gold, chain).directed)
    assert found.p_value < 0.001
    assert paired_bootstrap(gold, rules, rules).p_value == 1
