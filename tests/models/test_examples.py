"""Labelled sentences as observations of the DMV and Convex-MST."""

import numpy as np
import pytest
from scipy.special import logsumexp

from gramzoo.corpora import Corpus
from gramzoo.corpora.heads import coarsened
from gramzoo.corpora.synthetic import synthetic
from gramzoo.inference import fit
from gramzoo.models import DMV, ConvexMST
from gramzoo.models.examples import Examples, ExampleUse
from gramzoo.programs import Trace
from gramzoo.storage import load, save
from support.trees import all_trees, arc_counts, total_score, valence_counts

TEXT = synthetic(30)
TAGS = "DET NOUN VERB ADP NOUN"


def labelled(*heads, tags=TAGS):
    sentences = [tags.split()] * len(heads)
    return Corpus.from_tokens(sentences, upos=sentences, head=[each.split() for each in heads])


def agreeing(heads, projective=True):
    trees = all_trees(len(heads.split()), projective)
    return [tree for tree in trees if all(cell in ("_", str(h)) for cell, h in zip(heads.split(), tree, strict=True))]


@pytest.mark.parametrize("variant", DMV.variants)
@pytest.mark.parametrize("heads", ["_ 3 _ _ _", "_ _ 0 _ 4", "2 3 0 5 3"])
def test_the_dmv_sums_over_just_the_trees_that_agree(heads, variant):
    model = DMV(variant=variant, examples=labelled(heads), example_weight=2.5)
    inventory, data = model.prepare(TEXT)
    seen = Trace(model.program, data, random=np.random.default_rng(0)).observations["examples"]
    free = model.encode(inventory, model.examples)
    trees = agreeing(heads)
    counts = [valence_counts(tree, free.classes, free.shapes) for tree in trees]
    scores = 2.5 * np.array(
        [total_score(used, seen.potentials) + free.offset(tree) for used, tree in zip(counts, trees, strict=True)]
    )
    total, expected = seen.structure.expected_counts(seen.potentials)
    assert total == pytest.approx([logsumexp(scores)])
    for name, table in expected.items():
        exact = np.tensordot(np.exp(scores - total), [used[name] for used in counts], 1)
        np.testing.assert_allclose(table, 2.5 * exact, atol=1e-9)
    assert tuple(seen.structure.best(seen.potentials)[1]) == trees[scores.argmax()]
    assert tuple(seen.structure.select([0]).sample(seen.potentials, np.random.default_rng(0))[1]) in trees


@pytest.mark.parametrize(("heads", "projective"), [("_ 3 _ _ _", True), ("4 _ 0 _ _", False)])
def test_convex_mst_sums_over_just_the_trees_that_agree(heads, projective):
    model = ConvexMST(examples=labelled(heads), projective=projective, example_weight=2.0, temperature=3.0)
    data = model.prepare(TEXT)[1]
    trace = Trace(model.program, data, random=np.random.default_rng(0))
    seen, text = trace.observations["example_trees"], data.target.examples
    arcs, predicted = np.array([*map(arc_counts, agreeing(heads, projective))]), text.features @ trace.values["weights"]
    scores = -2.0 / 3.0 * (((arcs - predicted) ** 2).sum(axis=1) / 2 - arcs @ text.bonuses)
    exact = np.exp(scores - logsumexp(scores)) @ arcs
    np.testing.assert_allclose(seen.structure.select([0]).expected_counts(seen.potentials)[1]["arcs"], exact, atol=1e-9)


@pytest.mark.parametrize("method", ["em", "gibbs", "svi", "cd"])
@pytest.mark.parametrize("variant", ["paper", None])
@pytest.mark.parametrize("model", [DMV, ConvexMST])
def test_examples_teach_what_the_text_does_not(model, variant, method, tmp_path):
    settings, examples = {"variant": variant} if variant else {}, labelled(*["2 0 2 _"] * 3, tags="ADV ADJ VERB PUNCT")
    assert fit(model(**settings), TEXT, method, steps=6).predict(examples).sentences("head")[0][:3] != ["2", "0", "2"]
    save(fit(model(examples=examples, **settings), TEXT, method, steps=6), tmp_path)
    result = load(tmp_path)
    assert result.predict(examples).sentences("head")[0][:3] == ["2", "0", "2"]
    assert "Labelled: 9 heads in 3 sentences" in result.summary()


@pytest.mark.parametrize(
    ("heads", "projective", "kept", "freed"),
    [("4 3 0 5 3", True, 4, 1), ("4 3 0 5 3", False, 5, 0), ("2 0 0 5 3", False, 4, 1), ("_ 1 _ 1 4", True, 3, 0)],
)
def test_heads_that_no_tree_has_together_are_freed(heads, projective, kept, freed):
    examples = Examples.of(labelled("_ _ _ _ _", heads), TEXT, 1.0, projective)
    assert examples.use == ExampleUse(1, kept, freed, 1.0)
    assert any(np.isfinite(examples.offsets[arc_counts(tree) > 0]).all() for tree in all_trees(5, projective))


@pytest.mark.parametrize("model", [DMV, ConvexMST])
def test_bad_examples_are_refused(model):
    for settings, message in [
        ({"examples": labelled("2 1 _ _ _")}, "sentence 1: the heads above this word form a cycle"),
        ({"examples": labelled("_ _ 0 _ _", "1 _ _ _ _")}, "sentence 2: .* cycle"),
        ({"examples": labelled("6 _ _ _ _")}, "HEAD must be 0 or the ID"),
        ({"examples": labelled("_ _ _ _ _")}, "has no labels"),
        ({"examples": labelled("_ 1", tags="NOUN PUNCT")}, "has no labels"),
        ({"examples": labelled("0 1", tags="_ _")}, "has no tags"),
        ({"examples": labelled("0 1", tags="NN VBZ")}, "NN VBZ.* has UD tags"),
        ({"examples": coarsened(TEXT)}, "has udt tags"),
        ({"examples": TEXT[:0]}, "no sentences"),
        ({"examples": "trees.conllu"}, "must be a corpus"),
        ({"example_weight": 2.0}, "no effect"),
        ({"examples": TEXT, "example_weight": 0.0}, "positive number"),
    ]:
        with pytest.raises(ValueError, match=message):
            fit(model(**settings), TEXT, steps=1)
