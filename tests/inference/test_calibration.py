"""Each sampler keeps the joint distribution of parameters and data, and stops doing so if one count is off by one."""

import contextlib
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from gramzoo.corpora import Corpus, TagDictionary
from gramzoo.evaluation.diagnosis import mixing
from gramzoo.inference import NUTS, Gibbs, fit
from gramzoo.inference.gibbs_moves import Blocked
from gramzoo.inference.hamiltonian import Hamiltonian
from gramzoo.inference.problem import Problem
from gramzoo.models import DMV, BayesianHMM, SelectiveSharing, dmv, tree_growth
from gramzoo.programs import Trace
from gramzoo.structures.chains import Chains
from gramzoo.structures.dependency import Valence
from support.calibration import FAILS, PASSES, worst_drift

HMM = BayesianHMM(2, variant="paper", transition_concentration=2.0, emission_concentration=3.0)
TEXT = HMM.prepare(Corpus.from_tokens([["a", "b", "a", "b"], ["a", "b"]]))[1]


def off_by(error, structure, name):
    """Make a structure count one use too many of the first cell of a potential, in every way that it counts."""

    class Miscounting(type(structure)):
        def sweeper(self, assignment):
            sweeper = super().sweeper(assignment)
            sweeper.counts[name][0] += error
            return sweeper

        def expected_counts(self, potentials):
            totals, counts = super().expected_counts(potentials)
            counts[name][0] += error
            return totals + error * potentials[name][0] / len(totals), counts

    class MiscountingTrees(dmv.Text):
        def count(self, assignment):
            counts = super().count(assignment)
            counts[name][0] += error
            return counts

    structure.__class__ = Miscounting if isinstance(structure, Chains) else MiscountingTrees
    return structure


def statistics(values, likelihood):
    """The first cell of each table, its square, and the likelihood, which ties parameters to the data."""
    cells = [np.exp(value.flat[0]) for value in values.values() if value.ndim]
    return [*cells, *np.square(cells), likelihood(values)]


def hmm_worlds(count, random):
    for _ in range(count):
        trace = Trace(HMM.program, TEXT, random=random)
        yield trace.values, trace.target.structure.generate(trace.target.potentials, random)[0]


def dmv_worlds(count, random):
    model = DMV(variant="paper", concentration=3.0)
    inventory, like = model.prepare(Corpus.from_tokens([["A"]], upos=[["A"]]))
    while count:
        trace = Trace(model.program, like, random=random)
        # Giving up on parameters and tree together conditions only on the data, which keeps the posterior.
        with contextlib.suppress(ValueError):
            tags = inventory.tags.encode(model.generate(inventory, trace.target, random).column("upos"))
            yield trace.values, Valence([len(tags)], tags, 2, valences=2)
            count -= 1


def drift(model, worlds, data_of, move, error, first_table):
    before, after = [], []
    for values, structure in worlds:

        def likelihood(values, honest=structure.select(np.arange(len(structure)))):  # noqa: B008
            return honest.log_partition({name: value for name, value in values.items() if value.ndim}).sum()

        problem = Problem(model, data_of(off_by(error, structure, first_table)))
        before.append(statistics(values, likelihood))
        after.append(statistics(move(problem, problem.run(values)), likelihood))
    return worst_drift(before, after)


def gibbs_move(collapsed, random):
    def move(problem, start):
        method = Gibbs(collapsed, warmup=0).resolve(problem, 3)
        state = method.init(problem, start, random)
        for _ in range(3):
            state = method.step(problem, state, random)[0]
        return method.snapshot(problem, state, random).values

    return move


def judge(found, error):
    assert found > FAILS if error else found < PASSES


@pytest.mark.parametrize("error", [0, 1])
@pytest.mark.parametrize("collapsed", [True, False])
def test_gibbs_on_the_hmm(collapsed, error):
    random = np.random.default_rng(0)
    worlds = hmm_worlds(600, random)
    judge(
        drift(HMM, worlds, lambda chains: replace(TEXT, chains=chains), gibbs_move(collapsed, random), error, "start"),
        error,
    )


@pytest.mark.parametrize("error", [0, 1])
def test_gibbs_on_the_dmv(error, monkeypatch):
    monkeypatch.setattr(tree_growth, "_ATTEMPTS", 1)
    monkeypatch.setattr(tree_growth, "LONGEST", 6)
    random, model = np.random.default_rng(0), DMV(variant="paper", concentration=3.0)
    judge(drift(model, dmv_worlds(600, random), lambda trees: trees, gibbs_move(False, random), error, "root"), error)


@pytest.mark.parametrize("error", [0, 1])
def test_nuts_on_the_hmm(error):
    # Compiling for each data set would take minutes, so one sampler is pointed at each in turn.
    random, current = np.random.default_rng(0), [TEXT.chains]

    class Current(SimpleNamespace):
        __hash__ = object.__hash__

        def unconstrained(self):
            return self

        def expected_counts(self, potentials):
            return current[0].expected_counts(potentials)

    shared = Problem(HMM, replace(TEXT, chains=Current()))
    sampler = Hamiltonian(shared, shared.first, 0, 3, 0.8, random)

    sampler._state = sampler._state._replace(adapt_state=sampler._state.adapt_state._replace(step_size=np.float64(0.4)))

    def move(problem, start):
        current[0] = problem.data.chains
        position = {}
        for name in ("start", "transition", "emission"):
            totals = random.gamma(start.sites[name].pseudo_counts.sum(axis=-1, keepdims=True))
            position[name] = start.values[name] + np.log(totals)
        energy, gradient = sampler._evaluate(position, {})
        sampler._state = sampler._state._replace(z=position, potential_energy=energy, z_grad=gradient)
        return {**start.values, **[sampler.advance(start)[0] for _ in range(3)][-1]}

    judge(drift(HMM, hmm_worlds(400, random), lambda chains: replace(TEXT, chains=chains), move, error, "start"), error)


@pytest.mark.parametrize("error", [0, 1])
def test_gibbs_on_selective_sharing(error, monkeypatch):
    monkeypatch.setattr(tree_growth, "_ATTEMPTS", 1)
    monkeypatch.setattr(tree_growth, "LONGEST", 6)
    one = Corpus.from_tokens([["A"]], upos=[["A"]], head=[[0]])
    settings = {"typology": "latent", "latent_features": 1, "most_dependents": 2, "precision": 1.0, "length_bound": 0}
    model = SelectiveSharing(language="en", sources={"ja": one}, **settings)
    languages, evidence = model.prepare(one)
    evidence, random = replace(evidence, treebanks=None), np.random.default_rng(0)
    problem = Problem(model, evidence)
    tuned = Blocked(problem.first, random)
    tuned.tune(problem, random)

    def summary(trace, trees):
        values = trace.values
        return [
            *np.exp(values["root"][:1]),
            values["selection"][0, 0],
            values["typology"][0, 0],
            trees.log_partition(trace.target.potentials)[0],
        ]

    before, after = [], []
    while len(before) < 300:
        world = Trace(model.program, evidence, random=random)
        with contextlib.suppress(ValueError):
            tags = languages.tags.encode(model.generate(languages, world.target, random).column("upos"))
            before.append(summary(world, Valence([len(tags)], tags, 2, sizes=(4, 4))))
        if len(before) > len(after):
            trees = off_by(error, Valence([len(tags)], tags, 2, sizes=(4, 4)), "root")
            problem.data = replace(evidence, text=trees)
            move = Blocked(problem.run({**tuned.trace.values, **world.values}), random)
            move.advance(problem, 1.0, random)
            after.append(summary(move.trace, trees))
    judge(worst_drift(before, after), error)


def test_collapsed_gibbs_blocked_gibbs_and_nuts_agree():
    model = BayesianHMM(
        variant="paper",
        dictionary=TagDictionary.of({"a": "X", "b": "Y"}),
        transition_concentration=3.0,
        emission_concentration=4.0,
    )
    text = [list(word) for word in ("acb", "abc", "ccab", "acc", "ab")]
    runs = [(Gibbs(True), 3000), (Gibbs(False), 3000), (NUTS(warmup=150, depth=4), 650)]
    tables = [[chain.draws.tables for chain in fit(model, text, method, steps=steps).chains] for method, steps in runs]
    for name, cell in (("start", (0,)), ("transition", (0, 0)), ("transition", (1, 0)), ("emission", (0, 2))):
        draws = [np.array([own[name][(slice(None), *cell)] for own in chains], float) for chains in tables]
        errors = [own.std() / np.sqrt(mixing(name, own).bulk_ess) for own in draws]
        for other in (1, 2):
            assert abs(draws[0].mean() - draws[other].mean()) < 4 * np.hypot(errors[0], errors[other]) < 0.06
