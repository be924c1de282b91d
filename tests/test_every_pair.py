"""The four main models, as their papers have them, each learn generated data under each of the four methods."""

from dataclasses import replace

import pytest

from gramzoo.corpora import TagDictionary
from gramzoo.corpora.synthetic import synthetic, synthetic_dictionary, synthetic_trees
from gramzoo.evaluation.accuracy import accuracy
from gramzoo.inference import fit
from gramzoo.inference.methods import EVERYWHERE
from gramzoo.inference.problem import Problem
from gramzoo.models import TSG, BayesianHMM, ConvexMST, Segmenter, SelectiveSharing
from support.languages import TREEBANKS, others

TEXT, TREES = synthetic(200), synthetic_trees(200)


def accuracy_gain(result, corpus):
    """Over the same model at the centre of its prior."""
    centre = Problem(result.model, result.model.prepare(corpus)[1]).first.values
    return accuracy(result, corpus) - accuracy(replace(result, chains=(replace(result.best, values=centre),)), corpus)


def objective_gain(result, corpus):
    history = result.best.history[result.method.objective]
    return history[-1] - history[0]


CASES = {
    "hmm": (BayesianHMM(dictionary=TagDictionary.of(synthetic_dictionary())), TEXT, accuracy_gain, 5),
    # In this word order the rules leave much to learn. In English order they alone are as good as the model.
    "convex-mst": (ConvexMST(variant="paper"), TREEBANKS["eu"], accuracy_gain, 5),
    "selective-sharing": (
        SelectiveSharing(variant="paper", language="tr", sources=others("tr"), typology="latent", latent_features=1),
        TREEBANKS["tr"],
        accuracy_gain,
        20,
    ),
    "tsg": (TSG(variant="paper", candidates=500), TREES, objective_gain, 500),
}


@pytest.mark.parametrize("method", EVERYWHERE)
@pytest.mark.parametrize("name", CASES)
def test_each_pair_gains_a_margin_on_its_starting_point(name, method):
    model, corpus, gain, margin = CASES[name]
    assert gain(fit(model, corpus, method, steps=10 if name == "selective-sharing" else 30, chains=1), corpus) > margin


@pytest.mark.parametrize(
    ("model", "corpus", "method", "works"),
    [
        (TSG(), TREES, "nuts", "gibbs, em, svi or cd"),
        (Segmenter(order=2), TEXT, "em", "gibbs"),
        (Segmenter(order=1), TEXT, "nuts", "gibbs"),
    ],
)
def test_a_pair_that_cannot_work_names_one_that_does(model, corpus, method, works):
    with pytest.raises(ValueError, match=works):
        fit(model, corpus, method)
