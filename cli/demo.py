"""``gramzoo demo``."""

from typing import Any

from gramzoo.cli.compilation import announce_compilation


def demo() -> None:
    """Fit each model under each method on a built-in synthetic corpus. Needs no network."""
    announce_compilation()
    print("The corpus is synthetic: English words, put together by a small grammar, so the truth is known.\n")
    _tagging()
    _other_models()
    print("\nOn your own text:  gramzoo fit hmm TEXT --states 17 --out RUN && gramzoo predict RUN TEXT")


def _tagging() -> None:
    from gramzoo.corpora import TagDictionary
    from gramzoo.corpora.synthetic import synthetic, synthetic_dictionary
    from gramzoo.evaluation import score_tags
    from gramzoo.inference import fit
    from gramzoo.inference.methods import EVERYWHERE
    from gramzoo.models import BayesianHMM

    train, test = synthetic(600, seed=0), synthetic(300, seed=1)
    dictionary = TagDictionary.of(synthetic_dictionary())
    print(f"Bayesian HMM: learn from {train.size:,} untagged words, then tag {test.size:,} new ones.\n")
    print(f"{'':8}{'with a tag dictionary':^38}{'with no dictionary':>20}")
    print(f"{'method':8}{'accuracy':>10}{'log-likelihood / word':>24}{'many-to-one':>22}")
    results = {}
    for method in EVERYWHERE:
        tagger = results[method] = fit(BayesianHMM(dictionary=dictionary), train.sentences(), method)
        classes = fit(BayesianHMM(states=len(dictionary.tags)), train.sentences(), method, chains=4)
        accuracy = score_tags(test, tagger.predict(test)).accuracy
        likelihood = tagger.log_likelihood(test).sum() / test.size
        induced = score_tags(test, classes.predict(test)).many_to_one
        print(f"{method:8}{accuracy:>9.1f}%{likelihood:>24.3f}{induced:>21.1f}%")

    words = ["she", "can", "watch", "that", "light", "near", "the", "well", "."]
    (tags,), (probabilities,) = (
        results["gibbs"].predict([words]).sentences("upos"),
        results["gibbs"].probabilities([words]),
    )
    print("\nThe Gibbs tagger on ambiguous words, with its confidence:\n")
    for row in (words, tags, [f"{best:.0%}" for best in probabilities.max(axis=1)]):
        print("  " + "".join(f"{cell:8}" for cell in row).rstrip())


def _other_models() -> None:
    from gramzoo.corpora.synthetic import WordOrder, synthetic, synthetic_trees
    from gramzoo.evaluation import score_heads
    from gramzoo.evaluation.accuracy import accuracy
    from gramzoo.evaluation.baselines import baseline
    from gramzoo.inference import fit
    from gramzoo.inference.methods import EVERYWHERE
    from gramzoo.models import DMV, TSG, ConvexMST, Segmenter, SelectiveSharing

    verb_last = WordOrder("SOV", adposition_first=False)
    train, test = (synthetic(300, seed, verb_last) for seed in (0, 1))
    sources = {"verb-middle": synthetic(100, 2), "verb-first": synthetic(100, 3, WordOrder("VSO"))}
    sources["verb-last"] = synthetic(100, 4, WordOrder("SOV", adposition_first=False, adjective_first=False))
    sharing = SelectiveSharing(language="target", sources=sources, typology="latent", latent_features=2)
    rows: list[tuple[str, str, Any, Any, Any, int | None]] = [
        ("convex-mst", "heads, from tags alone", ConvexMST(), train, test, None),
        ("dmv", "heads, from tags alone", DMV(), train, test, None),
        ("selective-sharing", "heads, from other languages' trees", sharing, train, test, 6),
        ("tsg", "brackets, from a treebank", TSG(), synthetic_trees(300), synthetic_trees(100, 1), 40),
        ("segmenter", "words, from text with no spaces", Segmenter(order=1), train, test, 40),
    ]
    print("\nThe other models, on new sentences: accuracy or F1 in per cent.\n")
    print(f"{'':18}" + "".join(f"{method:>7}" for method in EVERYWHERE))
    for name, task, model, learned_from, scored_on, steps in rows:
        scores = (accuracy(fit(model, learned_from, method, steps=steps), scored_on) for method in EVERYWHERE)
        print(f"{name:18}" + "".join(f"{score:>7.1f}" for score in scores) + f"   {task}", flush=True)
    chain, rules = (score_heads(test, baseline(test, kind)).directed for kind in ("right", "rules"))
    print(f"\nHeads with no training: each word under the next {chain:.1f}, rules plus shortest arcs {rules:.1f}.")
