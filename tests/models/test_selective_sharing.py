from dataclasses import replace
from itertools import product
from math import comb

import numpy as np
import pyro
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from pyro.infer import SVI, Trace_ELBO
from pyro.infer.autoguide import AutoNormal
from scipy.special import expit, softmax

from gramzoo.corpora import Corpus, read
from gramzoo.evaluation.direct_transfer import direct_transfer
from gramzoo.evaluation.heads import score_heads
from gramzoo.evaluation.word_order import ordering_weights, word_order
from gramzoo.inference import fit
from gramzoo.inference.problem import Problem
from gramzoo.models.selective_sharing import SelectiveSharing
from gramzoo.models.selective_sharing.mixture import SourceMixture
from gramzoo.programs import Trace, generate
from gramzoo.programs.pyro_binding import pyro_model
from support.languages import TREEBANKS, others, write_atlas
from support.trees import all_trees, arc_counts

TEXT = TREEBANKS["tr"]
HIDDEN = {"tr": {"all": "unknown"}}


def tagged(*tags, head=None):
    return Corpus.from_tokens([tags], upos=[tags], **({"head": [head]} if head else {}))


TINY = SelectiveSharing(
    variant="paper",
    language="xx",
    sources={"yy": tagged("NOUN", "VERB", head=(2, 0))},
    typology="latent",
    latent_features=2,
    most_dependents=3,
    precision=1.0,
    length_factor=False,
)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    wals = write_atlas(tmp_path_factory.mktemp("atlas") / "wals")
    return SelectiveSharing(variant="paper", language="tr", sources=others("tr"), wals=str(wals))


def accuracy(result, gold=TEXT):
    return score_heads(gold, result.predict(gold)).directed


def story(values, profiles, head, left, right):
    """The probability of a head's dependents, from the sites as the paper defines them."""
    if len(left) + len(right) >= values["number"].shape[1]:
        return 0.0
    selection = softmax(values["selection"][head])
    leftwards = expit(values["ordering"][head] @ profiles.has[values["typology"][0].argmax()])
    dependents = (selection * leftwards)[list(left)].prod() * (selection * (1 - leftwards))[list(right)].prod()
    return np.exp(values["number"][head, len(left) + len(right)]) * comb(len(left) + len(right), len(left)) * dependents


@given(st.integers(0, 2**32))
def test_the_dependent_sequences_of_a_head_sum_to_one(seed):
    languages, data = TINY.prepare(tagged("NOUN"))
    potentials = Trace(TINY.program, data, random=np.random.default_rng(seed)).target.potentials
    size, attach = np.exp(potentials["size"]), np.exp(potentials["attach"])
    total = 0.0
    for left, right in product(range(size.shape[1] + 1), repeat=2):  # Beyond the edge, the kernels use its last cell.
        edge = size[:, min(left, size.shape[1] - 1), min(right, size.shape[2] - 1)]
        for tags in product(range(languages.classes), repeat=left + right) if edge.any() else ():
            total += edge * attach[:, 0, list(tags[:left])].prod(axis=1) * attach[:, 1, list(tags[left:])].prod(axis=1)
    np.testing.assert_allclose(total, np.ones(languages.classes))


@given(st.integers(0, 2**32), st.lists(st.sampled_from(["NOUN", "VERB"]), min_size=1, max_size=5), st.booleans())
def test_marginals_and_best_trees_equal_enumeration(seed, tags, length_factor):
    model = replace(TINY, length_factor=length_factor)
    languages = model.prepare(tagged(*tags))[0]
    trace = Trace(model.program, model.encode(languages, tagged(*tags)), random=np.random.default_rng(seed))
    classes, trees = languages.tags.numbers(tags), all_trees(len(tags))

    def weight(heads):
        total = np.exp(trace.values["root"][classes[heads.index(0)]])
        for word, own in enumerate(classes):
            below = np.flatnonzero(np.array(heads) == word + 1)
            total *= story(
                trace.values, languages.profiles, own, classes[below[below < word]], classes[below[below > word]]
            )
            total /= np.abs(below - word).prod() if length_factor else 1
        return total

    weights, seen = np.array([weight(heads) for heads in trees]), trace.target
    marginals = weights @ [arc_counts(heads) for heads in trees] / weights.sum()
    assert seen.structure.log_partition(seen.potentials)[0] == pytest.approx(np.log(weights.sum()))
    np.testing.assert_allclose(seen.structure.marginals(seen.potentials), marginals, atol=1e-9)
    assert weight(tuple(seen.structure.best(seen.potentials)[1])) / weights.max() == pytest.approx(1.0)


@pytest.mark.parametrize("settings", [{}, {"features": HIDDEN}, {"typology": "latent", "wals": None}])
def test_em_never_lowers_its_constrained_objective(model, settings):
    model = replace(model, length_bound=1.4, **settings)
    result = fit(model, TEXT, "em", steps=8)
    seen = Trace(model.program, model.prepare(TEXT)[1], result.values).target
    assert seen.structure.price(seen.potentials) > 0
    assert np.diff(result.best.history["objective"]).min() > -1e-4


def test_planted_weights_are_recovered():
    features = {
        code: {"all": "unknown", "clause": value} for code, value in (("aa", "SOV"), ("bb", "SVO"), ("xx", "SOV"))
    }
    like = Corpus.joined([tagged("NOUN", "VERB", head=(2, 0))] * 3000)
    model = replace(
        TINY, sources={"aa": like, "bb": like}, typology="observed", latent_features=None, features=features
    )
    random = np.random.default_rng(0)
    planted = {
        "root": np.log([0.5, 0.5, 1e-9]),
        "number": np.log(np.tile([0.5, 0.3, 0.15, 0.05], (3, 1))),
        "selection": np.pad(random.normal(size=(3, 2)) / 2, ((0, 0), (0, 1)), constant_values=-20.0),
        "ordering": random.normal(size=(3, 3, 3)),
    }
    sources = {}
    for seed, code in enumerate(model.sources):
        choice = np.eye(2)[[seed, 0, 1]]
        sources[code] = generate(model, like, seed, {**planted, "typology": choice}).corpus
    result = fit(replace(model, sources=sources, length_bound=0), sources["aa"][:50], steps=3)

    def identified(values):
        """Weights that always occur together are known only by their sum."""
        leftwards = values["ordering"][:2, :2] @ result.inventory.profiles.has.T
        return np.concatenate([leftwards.ravel(), np.diff(values["selection"][:2, :2])[:, 0]])

    np.testing.assert_allclose(identified(result.values), identified(planted), atol=0.35)
    np.testing.assert_allclose(np.exp(result.values["number"][:2]), np.exp(planted["number"][:2]), atol=0.02)


@pytest.mark.parametrize(("method", "steps"), [("em", 4), ("cd", 4), ("svi", 3), ("gibbs", 10)])
def test_every_method_parses_by_typology_and_infers_it(model, method, steps):
    shared = accuracy(fit(replace(model, typology="none", wals=None, learn_from_text=False), TEXT, steps=1))
    result = fit(replace(model, features=HIDDEN), TEXT, method, steps=steps, chains=1)
    assert accuracy(result) > max(shared + 3, 90)
    assert word_order(result)["adposition"]["Postpositions"] > 0.9


def test_latent_typology_beats_one_ordering(model):
    latent, shared = (accuracy(fit(replace(model, typology=kind, wals=None), TEXT)) for kind in ("latent", "none"))
    assert latent > shared + 3


def test_the_baselines_learn(model):
    assert accuracy(fit(SourceMixture(sources=others("tr")), TEXT, steps=5)) > 80
    assert score_heads(TEXT, direct_transfer([TREEBANKS["ja"]], TEXT)).directed > 85


def test_crossing_and_crowded_source_trees_count_and_no_limit_blocks_a_parse():
    crossing, flat = tagged(*["NOUN"] * 4, head=(3, 4, 0, 3)), tagged("VERB", *["NOUN"] * 6, head=(0, *[1] * 6))
    model = replace(TINY, sources={"yy": Corpus.joined([crossing, flat])}, most_dependents=1)
    counts = model.prepare(flat)[1].treebanks.counts
    assert (counts["attach"].sum(), counts["number"].sum(axis=0).tolist()) == (9, [8, 3])
    (heads,) = fit(model, flat, steps=2).predict(tagged(*["NOUN", "ADJ"] * 20)).sentences("head")
    assert len(set(heads)) == 40


def test_features_override_the_atlas_and_may_be_new_to_the_sources(model):
    result = fit(replace(model, features={"tur": {"81A": "OSV"}}), TEXT, steps=2)
    assert word_order(result)["clause"] == {"OSV": 1.0}
    assert word_order(result)["adposition"] == {"Postpositions": 1.0}
    assert accuracy(result) > 70


def test_pyro_has_the_same_density_and_fits_it_with_a_stock_guide(model):
    model, random = replace(model, features=HIDDEN), np.random.default_rng(0)
    problem, program = Problem(model, model.prepare(TEXT)[1]), pyro_model(model, TEXT)
    values = {name: site.draw(random) for name, site in problem.first.sites.items()}
    noise = {**values, "typology": 20 * values["typology"]}
    conditioned = pyro.condition(program, {name: torch.from_numpy(value) for name, value in noise.items()})
    nodes = pyro.poutine.trace(conditioned).get_trace().nodes
    density = sum(nodes[name]["fn"].log_prob(nodes[name]["value"]).item() for name in ("text", "treebanks"))
    seen = problem.run(values).observations.values()  # The length bound is no part of the density.
    assert density == pytest.approx(sum(each.structure.log_partition(each.potentials).sum() for each in seen))
    with pyro.get_param_store().scope():
        pyro.set_rng_seed(0)
        svi = SVI(program, AutoNormal(program), pyro.optim.Adam({"lr": 0.1}), Trace_ELBO())
        losses = [svi.step() for _ in range(20)]
    assert losses[-1] < losses[0] - 2000


def test_real_treebanks_teach_the_side_of_adpositions(data):
    sources = {code: read(data / "ud" / code / "dev.conllu.gz")[:150] for code in ("en", "it", "el", "tr", "hu", "eu")}
    text = read(data / "ud" / "ja" / "dev.conllu.gz")[:100]
    settings = {"language": "ja", "sources": sources, "wals": str(data / "wals"), "max_length": 30}
    result = fit(SelectiveSharing(features={"ja": {"all": "unknown"}}, **settings), text, steps=2)
    weights = {each.value: each.weight for each in ordering_weights(result, "NOUN", "ADP")}
    assert weights["Prepositions"] > 1 > -1 > weights["Postpositions"]
    assert next(iter(word_order(result)["adposition"])) == "Postpositions"
    assert accuracy(result, text) > 55
