import zlib
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax

from gramzoo.corpora import Column, Corpus, Vocabulary, read
from gramzoo.evaluation.heads import score_heads
from gramzoo.inference import fit
from gramzoo.models.selective_sharing import SelectiveSharing
from gramzoo.models.selective_sharing.contexts import PROPERTIES, Habits, Words
from gramzoo.models.selective_sharing.features import TEMPLATES, ArcFeatures
from gramzoo.programs import Trace
from gramzoo.storage import load, save
from support.languages import TREEBANKS
from support.trees import all_trees, arc_counts

TEXT = TREEBANKS["tr"]
TAGS = Vocabulary.of(["ADJ", "ADP", "DET", "NOUN", "PRON", "VERB"])
SENTENCE = "PRON VERB PUNCT ADP DET ADJ NOUN ADP NOUN VERB PUNCT"
MODEL = SelectiveSharing(language="tr", sources={code: TREEBANKS[code] for code in ("en", "es")}, typology="none")


def tagged(*sentences):
    tags = [sentence.split() for sentence in sentences]
    return Corpus.from_tokens(tags, upos=tags)


def cells(corpus, size=2**18):
    words = Words(corpus, TAGS)
    return ArcFeatures(words, Habits.of(words), list(TEMPLATES), size).cells(np.arange(len(corpus)))


@pytest.fixture(scope="module")
def result():
    return fit(replace(MODEL, length_factor=False), TEXT, steps=1)


def test_a_words_surroundings_stop_at_its_sentence():
    names = [*TAGS.items, "other", "edge", "mark"]
    noun = dict(zip(PROPERTIES, Words(tagged("VERB", SENTENCE), TAGS).properties(None)[6, 0], strict=True))
    assert [names[noun[f"inner_{name}"]] for name in ("next", "second", "phrase", "clause")] == [
        "ADJ",
        "DET",
        "ADP",
        "VERB",
    ]
    assert (noun["inner_verbs"], noun["outer_verbs"]) == (1, 1)
    tokens = Words(tagged("VERB", "NOUN PUNCT ADJ"), TAGS).tokens
    assert [names[token] for token in tokens.ravel()] == ["edge", "edge", "edge", "mark", "mark", "edge"]


def test_a_mirrored_sentence_has_the_same_features_on_the_other_side():
    forwards, backwards = (cells(tagged(" ".join(SENTENCE.split()[::way]))).reshape(9, 9, -1) for way in (1, -1))
    between = ~np.eye(9, dtype=bool)
    np.testing.assert_array_equal(forwards[between], backwards[::-1, ::-1][between] ^ 2**18)
    assert len(np.unique(forwards)) > forwards.size / 3


def test_the_hash_is_the_one_that_saved_runs_were_fitted_under():
    assert zlib.crc32(cells(tagged(SENTENCE)).astype("<u4").tobytes()) == 4044544394


def test_habits_tell_a_preposition_from_a_postposition():
    forms = [["in", "town", "go"], ["go", "year", "ago"]] * 10
    words = Words(Corpus.from_tokens(forms, upos=[["ADP", "NOUN", "VERB"], ["VERB", "NOUN", "ADP"]] * 10), TAGS)
    lean = Habits.of(words).levels_of(words)[0]
    assert lean[0, 0] > lean[0, 1]
    assert lean[5, 0] < lean[5, 1]


@pytest.mark.parametrize("share", [0.0, 0.3])
def test_the_products_marginals_equal_enumeration(result, share):
    model, sentence = replace(result.model, generative_share=share, length_factor=True), tagged("DET NOUN ADP VERB")
    result, trees = replace(result, model=model), all_trees(4)
    seen = Trace(model.program, model.encode(result.inventory, sentence), result.values).target
    arcs, scores = result.predictor.arc_scores(sentence), []
    for heads in trees:
        counts = seen.structure.count(np.array(heads))
        generative = sum(table[table > 0] @ seen.potentials[name][table > 0] for name, table in counts.items())
        generative += seen.structure.offset(np.array(heads))
        scores.append(share * generative + (1 - share) * arcs @ arc_counts(heads))
    marginals = softmax(scores) @ [arc_counts(heads) for heads in trees]
    np.testing.assert_allclose(
        result.probabilities(sentence)[0], model.probabilities(sentence, marginals)[0], atol=1e-9
    )


def test_the_generative_half_is_the_papers_model(result):
    paper = fit(replace(result.model, variant="paper"), TEXT, steps=1)
    np.testing.assert_allclose(result.log_likelihood(TEXT), paper.log_likelihood(TEXT))
    assert set(result.values) - set(paper.values) == {"/arc weights"}


def test_a_parse_depends_on_neither_the_other_sentences_nor_saving(result, tmp_path):
    save(result, tmp_path / "run")
    odd = Corpus.joined([tagged("PUNCT", "INTJ"), TEXT[7], tagged("PUNCT PUNCT")])
    np.testing.assert_allclose(load(tmp_path / "run").probabilities(odd)[2], result.probabilities(TEXT)[7], atol=1e-9)
    assert result.predict(tagged("PUNCT")).sentences("head") == [["0"]]


@pytest.mark.parametrize("variant", SelectiveSharing.variants)
def test_partly_labelled_sentences_teach_an_order_that_no_source_has(variant):
    shown, hidden, model = TEXT[:40], TEXT[40:], replace(MODEL, variant=variant, learn_from_text=False)
    heads = ["_" if place % 3 == 0 else head for place, head in enumerate(shown.column("head").tolist())]
    without, helped = (
        score_heads(hidden, fit(replace(model, examples=examples), TEXT, steps=3).predict(hidden)).directed
        for examples in (None, shown.annotated(head=Column.of(heads)))
    )
    assert helped > without + 3


def test_a_labelled_head_may_have_more_dependents_than_a_parse():
    flat = tagged("VERB NOUN NOUN NOUN NOUN NOUN").annotated(head=Column.of(list("011111")))
    assert fit(replace(MODEL, examples=flat, most_dependents=2), TEXT[:9], steps=1).inventory.examples.heads == 6


def test_the_generative_share_is_larger_when_no_source_is_alike_and_nothing_is_labelled():
    near, labelled, far = (
        replace(MODEL, **settings).prepare(TEXT)[0].share
        for settings in ({"sources": {"ja": TREEBANKS["ja"]}}, {"examples": TEXT}, {})
    )
    assert near < labelled < far


def test_long_sentences_get_their_best_tree(result, monkeypatch):
    text = TREEBANKS["ar"]
    best, marginal = (result.predict(text, decoding).sentences("head") for decoding in ("best", "marginal"))
    monkeypatch.setattr("gramzoo.models.selective_sharing.product._LONGEST_SUMMED", 6)
    wanted = [best[number] if length > 6 else marginal[number] for number, length in enumerate(MODEL.lengths(text))]
    assert result.predict(text).sentences("head") == wanted != marginal


def test_absurd_sizes_are_refused():
    tags = [[f"T{number}" for number in range(90)]]
    many = Corpus.from_tokens(tags, upos=tags, head=[range(90)])
    with pytest.raises(ValueError, match="90 tags and 1,024 possible word orders"):
        fit(replace(MODEL, sources={"en": many}, typology="latent", latent_features=10), many)
    with pytest.raises(ValueError, match="600 sources need"):
        fit(replace(MODEL, sources={f"l{number}": TEXT[:1] for number in range(600)}), TEXT)


def test_the_product_beats_the_paper_on_real_text(data):
    sources = {code: read(data / "ud" / code / "dev.conllu.gz")[:200] for code in ("en", "it", "de")}
    text = read(data / "ud" / "sv" / "dev.conllu.gz")[:100]
    product = fit(replace(MODEL, language="sv", sources=sources), text, steps=1)
    paper = replace(product, model=replace(product.model, variant="paper"))
    assert score_heads(text, product.predict(text)).directed > score_heads(text, paper.predict(text)).directed + 4


def test_the_generative_half_studies_only_an_excerpt_of_a_large_text(monkeypatch):
    monkeypatch.setattr("gramzoo.models.selective_sharing.model._MOST_STUDIED", 20)
    tags = [["NOUN", "VERB"]] * 30 + [["NOUN"] * 51]
    text, source = Corpus.from_tokens(tags, upos=tags), Corpus.from_tokens(tags[:1], upos=tags[:1], head=[[2, 0]])
    for variant, studied in (("product", 10), ("paper", 31)):
        model = SelectiveSharing(language="en", sources={"sv": source}, typology="none", variant=variant)
        assert len(model.prepare(text)[1].text) == studied
