from collections import Counter
from itertools import product

import numpy as np
import pytest
from scipy.special import expit

from gramzoo.corpora.brackets import format_trees, parse_trees
from gramzoo.corpora.synthetic import synthetic_trees
from gramzoo.evaluation import score_brackets
from gramzoo.evaluation.tree_drawings import draw_fragments, draw_trees
from gramzoo.inference import EM, SVI, Gibbs, fit
from gramzoo.inference.problem import Problem
from gramzoo.models import TSG
from gramzoo.programs import Trace
from gramzoo.programs.sites import HYPERPRIOR_SCALE
from gramzoo.storage import load, save
from gramzoo.structures.fragments import FragmentSampler

TREES = synthetic_trees(150)


def attachments(trees, seed):
    """Trees in which the preposition alone decides where its phrase attaches, which no one-level rule can see."""
    random, lines = np.random.default_rng(seed), []
    for _ in range(trees):
        subject, thing, other = (f"(NP (N n{number}))" for number in random.integers(12, size=3))
        verb = f"(V v{random.integers(5)})"
        if random.random() < 0.5:
            lines.append(f"(S {subject} (VP {verb} (NP {thing} (PP (P of) {other}))))")
        else:
            lines.append(f"(S {subject} (VP (VP {verb} {thing}) (PP (P with) {other})))")
    return parse_trees("\n".join(lines))


def exact_match(result, gold):
    return score_brackets(gold, result.predict(gold).trees).exact / len(gold)


@pytest.mark.parametrize("method", ["em", "gibbs", Gibbs(collapsed=False), "svi", "cd"])
def test_the_paper_variant_learns_what_the_pcfg_cannot(method):
    train, test = attachments(400, 0), attachments(100, 1)
    result = fit(TSG(variant="paper", candidates=300), train, method, steps=40)
    assert exact_match(fit(TSG(variant="pcfg"), train), test) < 0.6
    assert exact_match(result, test) > 0.9
    objective = result.best.history[result.method.objective]
    assert objective[-1] > objective[0] + 50


@pytest.mark.parametrize("method", [EM(), EM(map=True), SVI(batch_size="full"), "cd"])
def test_optimisers_never_lose_ground(method):
    result = fit(TSG(), TREES, method, steps=15)
    assert np.diff(result.best.history[result.method.objective]).min() > -1e-6


def test_maximum_likelihood_memorises_whole_trees_and_the_prior_does_not():
    model, new = TSG(whole_trees=True), synthetic_trees(50, seed=1)
    memorised, sampled = fit(model, TREES, "em"), fit(model, TREES, steps=50)
    repeats = np.array([*Counter(format_trees(TREES)).values()])
    assert memorised.best.final("objective") == pytest.approx(repeats @ np.log(repeats / len(TREES)), rel=0.01)
    whole = memorised.predictor.fragments(root="ROOT")
    assert sum(fragment.count * fragment.tree.lengths[0] for fragment in whole) > 0.98 * TREES.lengths.sum()
    assert sampled.log_likelihood(new).mean() > memorised.log_likelihood(new).mean() + 5


@pytest.mark.parametrize("collapsed", [True, False])
def test_resampled_hyperparameters_follow_their_posterior(collapsed):
    model = TSG(variant="paper", base="pcfg", concentration=2.0, rare=0)
    trees = parse_trees("(S (A a) (A a)) (S (A a) (A b))")
    derivations = model.prepare(model.usable(trees))[1]
    shifts, weights = np.linspace(-8, 8, 17), 0.0
    for flags in product([0, 1], repeat=4):
        sampler = FragmentSampler(derivations.trees, derivations.base, np.random.default_rng(0))
        sampler._outcomes = fragments = derivations.trees.fragments([1, *flags[:2], 1, *flags[2:]])
        sampler._totals = sampler._by_root(fragments.counts)
        priors = ({"concentration": 2 * np.exp(one), "stop": expit(other)} for one, other in product(shifts, shifts))
        weights += np.exp([sampler.log_joint(prior) for prior in priors]).reshape(17, 17)
    hyperprior = np.exp(-0.5 * (shifts / HYPERPRIOR_SCALE) ** 2)
    weights *= np.outer(hyperprior, hyperprior)
    weights /= weights.sum()

    problem, random = Problem(model, derivations, truncated=False), np.random.default_rng(0)
    method = Gibbs(collapsed, warmup=0, resample=True).resolve(problem, 3000)
    state = method.init(problem, problem.first, random)
    records = [method.step(problem, state, random)[1] for _ in range(3000)]
    drawn = np.mean([[np.log(record["concentration"] / 2), record["stop"]] for record in records], axis=0)
    assert drawn[0] == pytest.approx(weights.sum(axis=1) @ shifts, abs=0.25)
    assert drawn[1] == pytest.approx(weights.sum(axis=0) @ expit(shifts), abs=0.05)


def test_stock_pyro_sees_the_same_ragged_rows():
    import pyro
    import torch

    from gramzoo.programs.pyro_binding import pyro_model

    model = TSG(candidates=200)
    trace = Trace(model.program, model.prepare(model.usable(TREES))[1], random=np.random.default_rng(0))
    rows, cells = trace.sites["fragments"].rows, trace.values["fragments"]
    assert np.bincount(rows, np.exp(cells)) == pytest.approx(1)
    unnormalised = torch.from_numpy(np.nan_to_num(cells + rows, neginf=0.0))
    seen = pyro.poutine.trace(pyro.condition(pyro_model(model, TREES), {"fragments": unnormalised})).get_trace()
    seen.compute_log_prob()
    expected = trace.target.structure.log_partition(trace.target.potentials).sum()
    assert seen.nodes["trees"]["log_prob"].item() == pytest.approx(expected)

    program = pyro_model(model, TREES)
    with pyro.get_param_store().scope():
        start = pyro.infer.autoguide.init_to_value(values={"fragments": torch.zeros(len(cells), dtype=torch.float64)})
        guide = pyro.infer.autoguide.AutoDelta(program, init_loc_fn=start)
        svi = pyro.infer.SVI(program, guide, pyro.optim.Adam({"lr": 0.1}), pyro.infer.Trace_ELBO())
        losses = [svi.step() for _ in range(20)]
    assert losses[-1] < losses[0] - 100


def test_a_sampler_builds_no_candidates():
    model = TSG()
    derivations = model.prepare(model.usable(TREES))[1]
    problem, random = Problem(model, derivations, truncated=False), np.random.default_rng(0)
    method = Gibbs().resolve(problem, 2)
    method.step(problem, method.init(problem, problem.start(random), random), random)
    assert "candidates" not in vars(derivations)


@pytest.mark.parametrize("method", ["gibbs", "em", "svi"])
def test_a_run_is_repeatable_and_survives_saving(method, tmp_path):
    result = fit(TSG(), TREES, method, steps=10, chains=2, threads=1)
    save(fit(TSG(), TREES, method, steps=10, chains=2, threads=2), tmp_path / "run")
    sentences = [["Zed", "zorped", "a", "(", "."], [], ["she", "saw", "it", "."]]
    parsed = load(tmp_path / "run").predict(sentences)
    assert parsed.lines() == result.predict(sentences).lines()
    assert parsed.sentences() == sentences
    assert np.array_equal(load(tmp_path / "run").log_likelihood(sentences), result.log_likelihood(sentences))


def test_averaged_counts_cover_the_treebank_once():
    result = fit(TSG(), TREES, steps=100, chains=3)
    grammar = result.predictor.grammar
    rules = grammar.fragments.sum_over(grammar.fragments.symbols >= 0)
    assert rules @ grammar.fragments.counts == pytest.approx(grammar.rules.counts.sum())


def test_arviz_gets_label_free_statistics_and_a_likelihood_for_each_tree():
    exported = fit(TSG(), TREES, Gibbs(anneal=2), steps=20).to_arviz()
    names = {"log_joint", "types", "tokens", "mean_size", "median_concentration", "median_stop"}
    assert set(exported["posterior"].data_vars) == names
    assert (exported["sample_stats"]["temperature"] == 1).all()
    likelihoods = exported["log_likelihood"]["text"]
    assert likelihoods.shape == (2, 10, len(TREES))
    pcfg = fit(TSG(variant="pcfg"), TREES).best.final("objective")
    assert likelihoods.sum("sentence").mean() == pytest.approx(pcfg, rel=0.1)


def test_pictures_show_every_node_and_refuse_what_cannot_be_read():
    result = fit(TSG(), TREES, steps=10)
    assert ">$x$<" in draw_trees(result.predict([["she", "saw", "$x$"]]).trees).svg()
    assert ">ROOT<" in draw_fragments(result.predictor.fragments(5, root="ROOT")).svg()
    with pytest.raises(ValueError, match="inches"):
        draw_trees(parse_trees("(S " * 1500 + "a" + ")" * 1500))


def test_a_pcfg_lists_its_rules_with_their_relative_frequencies():
    trees = parse_trees("(S (A a) (B b)) (S (A a) (B b)) (S (B b))")
    listed = fit(TSG(variant="pcfg", rare=0), trees).predictor.fragments(root="S")
    assert [fragment.probability for fragment in listed] == pytest.approx([2 / 3, 1 / 3])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("(see (Smith 1990) for more)\n", ["(see", "(Smith", "1990)", "for", "more)"]),
        ("((S(NP(DT the))(V ran)))\n", ["the", "ran"]),
    ],
)
def test_prose_in_parentheses_is_not_taken_for_trees(text, words, tmp_path):
    (tmp_path / "input.txt").write_text(text)
    assert next(TSG().batches(tmp_path / "input.txt")).sentences() == [words]


def agreement(trees, seed):
    """Trees in which the kind of verb decides where a phrase attaches, across more words than a fragment repeats."""
    random, lines = np.random.default_rng(seed), []
    for kind in random.integers(2, size=trees):
        verb = f"(V v{kind}{random.integers(3)})"
        for adverb in random.integers(9, size=random.integers(2, 9)):
            verb = f"(V (A a{adverb}) {verb})"
        thing, place = "(NP (N it))", "(PP (P there))"
        lines.append(f"(S (VP {verb} {thing}) {place})" if kind else f"(S (VP {verb} (NP {thing} {place})))")
    return parse_trees("\n".join(lines))


def test_hidden_states_learn_what_fragments_cannot():
    train, test = agreement(300, 0), agreement(60, 1)
    assert exact_match(fit(TSG(states=1), train, steps=60, chains=1), test) < 0.8
    assert exact_match(fit(TSG(), train, steps=60), test) > 0.95


def test_a_sentence_is_parsed_alike_in_any_company():
    result, sentences = fit(TSG(parents=True), TREES, steps=6), synthetic_trees(20, seed=1).sentences()
    sentences += [["Zorp", "The", "10\u00a0000"], ["The", "Zorp"]]
    lines = result.predict(sentences).lines()
    assert lines == [result.predict([words]).lines()[0] for words in sentences]
    assert parse_trees("".join(lines)).sentences() == sentences


def test_a_sentence_over_the_limit_is_refused_unless_it_is_left_out():
    trees = parse_trees("(S (A a) (A b))" + f"(S {'(A a)' * 10_001})")
    message = "starts 'a a a a a a a a' has 10,001 words, and the limit is 10,000"
    with pytest.raises(ValueError, match=message):
        fit(TSG(), trees, steps=2)
    with pytest.raises(ValueError, match=message):
        fit(TSG(max_length=5), trees, steps=2).predict(trees)


def test_bars_remember_a_sibling_unless_the_treebank_is_small():
    def remembers(model, copies):
        trees = parse_trees(f"(S {'(A a)' * 100})" * copies)
        return "@S|A" in model.prepare(model.usable(trees))[0].labels

    assert not remembers(TSG(), 399)
    assert remembers(TSG(), 400) and remembers(TSG(siblings=1), 1) and remembers(TSG(variant="treebank"), 1)
