import numpy as np
import pytest

from gramzoo.corpora.synthetic import synthetic
from gramzoo.evaluation.accuracy import accuracy
from gramzoo.inference import Gibbs, fit
from gramzoo.models import Segmenter
from gramzoo.storage import load, save

TEXT = synthetic(300)
LINES = [" ".join(words) for words in TEXT.sentences()]


@pytest.mark.parametrize("method", ["em", "gibbs", "svi", "cd"])
def test_the_paper_variant_learns_under_every_method(method):
    result = fit(Segmenter(variant="paper", longest=7), TEXT, method, steps=30)
    objective = result.best.history[result.method.objective]
    assert objective[-1] > objective[0] + 100
    assert accuracy(result, TEXT) > 25


@pytest.mark.parametrize("order", [1, 2])
def test_the_default_variant_segments_new_text(order, tmp_path):
    save(fit(Segmenter(order=order), TEXT, steps=40, chains=1), tmp_path / "run")
    result, new = load(tmp_path / "run"), synthetic(50, seed=1)
    assert accuracy(result, new) > 50
    assert "the" in list(result.predictor.lexicon())[:5]
    best = result.predict(new, "best").sentences()
    assert np.mean([one == other for one, other in zip(best, result.predict(new).sentences(), strict=True)]) > 0.8
    assert [len(row) for row in result.probabilities(["the dog", "", "é"])] == [6, 0, 1]


@pytest.mark.parametrize("method", ["gibbs", "svi"])
def test_spaces_change_nothing_not_even_which_lines_are_too_long(method):
    model = Segmenter(order=1, max_length=30)
    spaced, joined = (fit(model, lines, method, steps=4) for lines in (LINES, [x.replace(" ", "") for x in LINES]))
    assert (spaced.sentences, spaced.words) == (joined.sentences, joined.words)
    assert spaced.predictor.lexicon() == joined.predictor.lexicon()


def test_the_likelihood_sums_over_segmentations():
    result = fit(Segmenter(variant="paper", concentration=3.0), ["ab", "ab", "ba"], steps=20)
    counts = result.predictor.lexicon()
    total = sum(counts.values()) + 3 + 3.0

    def word(spelling):
        return (counts.get(spelling, 0) + 3.0 * 0.5 * 0.25 ** len(spelling)) / total

    expected = (word("ab") + word("a") * word("b")) * (3 + 3.0 * 0.5) / total
    assert result.log_likelihood(["ab", ""]) == pytest.approx([np.log(expected), 0])


def test_arviz_gets_concentrations_and_where_it_is_defined_a_likelihood():
    bigram = fit(Segmenter(), TEXT[:40], steps=6).to_arviz()
    assert {"concentration", "bigram_concentration", "types", "mean_size"} < set(bigram["posterior"].data_vars)
    unigram = fit(Segmenter(variant="paper"), TEXT[:40], Gibbs(resample=True), steps=6).to_arviz()
    assert unigram["log_likelihood"]["text"].shape == (2, 3, 40)
    assert ((unigram["posterior"]["stop"] > 0) & (unigram["posterior"]["stop"] < 1)).all()


def test_no_word_is_longer_than_the_longest_even_where_every_boundary_is_doubtful():
    result = fit(Segmenter(variant="paper", longest=4), ["aaaa"] * 5 + ["b"], steps=4)
    assert (result.probabilities(["a" * 41])[0][5:-5] < 0.5).all()
    assert max(map(len, result.predict(["a" * 41]).sentences()[0])) == 4


def test_an_utterance_over_the_limit_is_refused():
    model, long = Segmenter(order=1, longest=100), "ab" * 60_001
    message = "starts 'abababab' has 120,002 characters, and the limit is 120,000"
    with pytest.raises(ValueError, match=message):
        fit(model, ["ab", long], steps=2)
    with pytest.raises(ValueError, match=message):
        fit(model, ["ab"], steps=2).predict(["ab", long])
