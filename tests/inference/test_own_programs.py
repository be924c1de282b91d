"""Programs that the package does not ship, on the shared backends."""

from dataclasses import dataclass

import numpy as np
import pytest

from gramzoo.corpora.synthetic import synthetic
from gramzoo.inference import Gibbs, fit
from gramzoo.models.parser import Parser, Tagged, TagSet, training_tags
from gramzoo.models.tagger import Tagger
from gramzoo.storage import load, save
from gramzoo.structures.dependency import Valence

CORPUS = synthetic(60)


@dataclass(frozen=True)
class Unigram(Tagger):
    """One tag distribution, tied across all contexts."""

    def program(self, p, text):
        tags = p.rows("tags", 3.0, text.bases["start"])
        emission = p.rows("emission", 50.0, text.bases["emission"])
        p.observe("words", text.chains, start=tags, transition=tags[np.tile(range(3), (3, 1))], emission=emission)


def test_tied_rows_gather_all_their_counts():
    before = fit(Unigram(3), CORPUS, "em", steps=1).values
    after = fit(Unigram(3), CORPUS, "em", steps=1, start=before).values
    joint = np.exp(before["tags"][:, None] + before["emission"][:, Unigram(3).prepare(CORPUS)[1].chains.words])
    np.testing.assert_allclose(np.exp(after["tags"]), (joint / joint.sum(axis=0)).mean(axis=1), atol=1e-8)


@pytest.mark.parametrize("method", ["em", "gibbs", "svi", "cd"])
def test_a_users_model_is_fitted_saved_and_opened_only_with_its_class(method, tmp_path):
    result = fit(Unigram(3), CORPUS, method, steps=10)
    save(result, tmp_path)
    with pytest.raises(ValueError, match="your own class Unigram"):
        load(tmp_path)
    np.testing.assert_array_equal(load(tmp_path, Unigram).log_likelihood(CORPUS), result.log_likelihood(CORPUS))


def test_tied_rows_are_not_collapsed():
    assert fit(Unigram(3), CORPUS, steps=2).method.collapsed is False
    with pytest.raises(ValueError, match="blocked Gibbs works"):
        fit(Unigram(3), CORPUS, Gibbs(collapsed=True))


@pytest.mark.parametrize(
    "change",
    [
        lambda p, rows: 0.5 * rows,
        lambda p, rows: 2 * rows,
        lambda p, rows: rows + rows.T,
        lambda p, rows: np.logaddexp(rows, -1.0),
        lambda p, rows: p.factor("bonus", rows[0, 0]) or rows,
        lambda p, rows: p.rows("child", 1 + np.exp(rows[0, 0]), np.full((3, 3), 1 / 3)),
    ],
)
def test_a_conjugate_update_is_refused_where_it_would_be_wrong(change):
    class Changed(Tagger):
        def program(self, p, text):
            tables = {name: p.rows(name, 1.0, base) for name, base in text.bases.items()}
            p.observe("words", text.chains, **{**tables, "transition": change(p, tables["transition"])})

    with pytest.raises(ValueError, match="no conjugate update"):
        fit(Changed(3), CORPUS, "em")


@dataclass(frozen=True)
class FirstOrder(Parser):
    """A parser with nothing but what the docs ask for."""

    def program(self, p, trees):
        tables = {name: p.rows(name, 1.0, np.full(shape, 1 / shape[-1])) for name, shape in trees.shapes.items()}
        p.observe("tags", trees, **tables)

    def prepare(self, corpus):
        inventory = TagSet(training_tags(corpus))
        return inventory, self.encode(inventory, corpus)

    def encode(self, inventory, corpus):
        tagged = Tagged.of(corpus)
        return Valence(tagged.lengths, inventory.tags.encode(tagged.tags), inventory.classes)


def test_a_users_parser_is_sampled_saved_and_opened(tmp_path):
    result = fit(FirstOrder(), CORPUS, steps=6)
    save(result, tmp_path)
    assert load(tmp_path, FirstOrder).predict(CORPUS).sentences("head") == result.predict(CORPUS).sentences("head")
