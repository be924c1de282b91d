"""The objectives are written again here, from the formulas, and handed to a general solver."""

from dataclasses import replace

import cvxpy as cp
import numpy as np
import pyro
import pytest
import torch
from pyro.infer.autoguide import AutoNormal
from scipy.special import logsumexp

from gramzoo.corpora import Corpus
from gramzoo.inference import SVI, CoordinateDescent, Gibbs, fit
from gramzoo.inference.problem import Problem
from gramzoo.models import ConvexMST
from gramzoo.programs.pyro_binding import pyro_model
from support.frequencies import distance_from
from support.trees import all_trees

TARGET = [["DET", "NOUN", "VERB"], ["NOUN", "VERB", "ADP", "NOUN"], ["VERB"]]
SOURCE = [["NOUN", "DET", "VERB"], ["NOUN", "VERB"]]
RULES = {("VERB", "NOUN"), ("VERB", "ADP"), ("NOUN", "NOUN"), ("NOUN", "DET"), ("ADP", "NOUN"), ("VERB", "VERB")}
RIDGE = 0.05
MODEL = ConvexMST(variant="paper", rules="udt", ridge=RIDGE, temperature=0.3)
EXACT = {"method": CoordinateDescent(tolerance=0.0), "steps": 10_000}  # The error of Frank-Wolfe falls as 1 / steps.


def tagged(sentences):
    return Corpus.from_tokens(sentences, upos=sentences)


def features(tags, head, dependent):
    """Words count from 1, and the root is 0."""
    words = dict(enumerate(tags, 1))
    pair = words.get(head, "root"), words[dependent]
    beside = [words.get(word + step) if word else None for word in (head, dependent) for step in (-1, 1)]
    named = [("head", pair[0]), ("dependent", pair[1]), pair, *((pair, *context) for context in enumerate(beside))]
    return [(name, dependent - head if head else 0) for name in named]


def arcs_of(tags):
    return [(head, word) for word in range(1, len(tags) + 1) for head in range(len(tags) + 1) if head != word]


INDEX = sorted({f for tags in TARGET + SOURCE for arc in arcs_of(tags) for f in features(tags, *arc)}, key=str)


class Text:
    def __init__(self, sentences, projective=True):
        arcs = [(tags, *arc) for tags in sentences for arc in arcs_of(tags)]
        self.x = np.array([[name in features(*arc) for name in INDEX] for arc in arcs], float)
        self.u = np.array([head > 0 and (tags[head - 1], tags[word - 1]) in RULES for tags, head, word in arcs], float)
        self.trees = [np.array(all_trees(len(tags), projective)) for tags in sentences]
        self.corners = [
            np.array([trees[:, word - 1] == head for head, word in arcs_of(tags)], float)
            for tags, trees in zip(sentences, self.trees, strict=True)
        ]
        shares = [cp.Variable(corners.shape[1], nonneg=True) for corners in self.corners]
        self.hull = [cp.sum(share) == 1 for share in shares]
        self.y = cp.hstack([corners @ share for corners, share in zip(self.corners, shares, strict=True)])
        self.n, self.w = sum(map(len, sentences)), cp.Variable(len(INDEX))
        loss = cp.sum_squares(self.y - self.x @ self.w) / 2 - 0.1 * self.u @ self.y
        self.energy = loss / self.n + RIDGE * cp.sum_squares(self.w) / 2


def minimum(energy, hull):
    return cp.Problem(cp.Minimize(energy), hull).solve(solver=cp.CLARABEL)


def check_optimum(result, optimum, text):
    energies, gaps = -result.best.history["objective"], result.best.history["duality_gap"]
    assert energies[-1] == pytest.approx(optimum, abs=3e-5)
    assert (np.diff(energies) <= 1e-12).all()
    assert (energies - gaps <= optimum + 2e-5).all()
    scores = result.model.encode(result.inventory, tagged(TARGET)).target.features @ result.values["weights"]
    np.testing.assert_allclose(np.sort(scores), np.sort(text.x @ text.w.value), atol=5e-3)


@pytest.mark.parametrize("projective", [True, False])
def test_the_optimum_is_a_general_solvers(projective):
    text = Text(TARGET, projective)
    result = fit(replace(MODEL, projective=projective), tagged(TARGET), **EXACT)
    check_optimum(result, minimum(text.energy, text.hull), text)


@pytest.mark.parametrize("joint", [False, True])
@pytest.mark.parametrize("regularizer", ["weights", "edges", "trees"])
def test_each_regularized_optimum_is_a_general_solvers(regularizer, joint):
    target, source = Text(TARGET), Text(SOURCE)
    minimum(source.energy, source.hull)
    theirs = source.w if joint else source.w.value
    coupling = {
        "weights": cp.sum_squares(target.w - theirs) / 2,
        "edges": sum(cp.sum_squares(text.x @ (target.w - theirs)) / (4 * text.n) for text in (target, source)),
        "trees": cp.sum_squares(target.y - target.x @ theirs) / (2 * target.n)
        + joint * cp.sum_squares(source.y - source.x @ target.w) / (2 * source.n),
    }[regularizer]
    optimum = minimum(target.energy + joint * source.energy + 0.4 * coupling, target.hull + source.hull)
    model = replace(MODEL, source=tagged(SOURCE), regularizer=regularizer, strength=0.4, joint=joint)
    check_optimum(fit(model, tagged(TARGET), **EXACT), optimum, target)


@pytest.mark.parametrize("joint", [False, True])
@pytest.mark.parametrize("regularizer", ["weights", "edges", "trees"])
def test_strength_zero_gives_the_separate_model(regularizer, joint):
    model = replace(MODEL, source=tagged(SOURCE), regularizer=regularizer, strength=0.0, joint=joint)
    paired, alone = (
        fit(each, tagged(TARGET), steps=30).probabilities(tagged(TARGET + SOURCE)) for each in (model, MODEL)
    )
    for left, right in zip(paired, alone, strict=True):
        np.testing.assert_allclose(left, right, atol=1e-9)


def whole_tree_posterior():
    """With the weights integrated out: each pair of trees' log-weight, and the weights' mean given it."""
    text = Text(TARGET[:2])
    precision = text.x.T @ text.x + text.n * RIDGE * np.eye(len(INDEX))
    log_weights, means = {}, []
    for first, upper in zip(text.trees[0], text.corners[0].T, strict=True):
        for second, lower in zip(text.trees[1], text.corners[1].T, strict=True):
            y = np.concatenate([upper, lower])
            means.append(text.x @ np.linalg.solve(precision, text.x.T @ y))
            log_weights[(*first, *second)] = (y @ means[-1] / 2 - y @ y / 2 + 0.1 * text.u @ y) / MODEL.temperature
    evidence = logsumexp(list(log_weights.values())) - np.linalg.slogdet(precision / (text.n * RIDGE))[1] / 2
    return log_weights, evidence


def test_gibbs_samples_whole_trees_from_the_energys_density():
    log_weights, _ = whole_tree_posterior()
    problem = Problem(MODEL, MODEL.prepare(tagged(TARGET[:2]))[1])
    random, method = np.random.default_rng(0), Gibbs().resolve(problem, 2)
    state = method.init(problem, problem.start(random), random)
    draws = [tuple(method.step(problem, state, random)[0].move.assignments["trees"].tolist()) for _ in range(15_000)]
    for words in (slice(0, 3), slice(3, 7)):
        exact = {}
        for trees, log_weight in log_weights.items():
            exact[trees[words]] = exact.get(trees[words], 0) + np.exp(log_weight)
        assert distance_from(exact, [trees[words] for trees in draws]) < 0.06


def test_em_and_svi_climb_and_the_bound_is_a_bound():
    for method in ("em", SVI("full")):
        result = fit(MODEL, tagged(TARGET[:2]), method, steps=30)
        history = result.best.history[result.method.objective]
        assert (np.diff(history) > -1e-9).all()
        assert history[-1] > history[0]
    assert history[-1] < whole_tree_posterior()[1]


def test_pyro_reads_the_same_energy():
    model = replace(MODEL, source=tagged(SOURCE), regularizer="trees", strength=0.4, joint=True)
    program, values = pyro_model(model, tagged(TARGET)), fit(model, tagged(TARGET), "em", steps=300).values
    point = {name: torch.tensor(value, requires_grad=True) for name, value in values.items()}
    pyro.poutine.trace(pyro.poutine.condition(program, point)).get_trace().log_prob_sum().backward()
    assert max(value.grad.abs().max() for value in point.values()) < 1e-6
    pyro.clear_param_store()
    assert np.isfinite(
        pyro.infer.SVI(program, AutoNormal(program), pyro.optim.Adam({}), pyro.infer.Trace_ELBO()).step()
    )


def test_descent_stops_on_the_gap():
    chain = fit(MODEL, tagged(TARGET), CoordinateDescent(tolerance=0.01)).best
    assert chain.converged
    assert chain.history["duality_gap"][-1] <= 0.01 < chain.history["duality_gap"][:-1].min()
