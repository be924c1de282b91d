"""``gramzoo demo``."""

from gramzoo.cli.options import announce_compilation


def demo() -> None:
    """Fit each model under each method on a built-in synthetic corpus. Needs no network."""
    announce_compilation()
    print("The corpus is synthetic: English words, put together by a small grammar, so the truth is known.\n")
    _tagging()
    _parsing()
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


def _parsing() -> None:
    from gramzoo.corpora.synthetic import synthetic
    from gramzoo.evaluation import score_heads
    from gramzoo.evaluation.baselines import baseline
    from gramzoo.inference import fit
    from gramzoo.inference.methods import EVERYWHERE
    from gramzoo.models import DMV, ConvexMST

    train, test = synthetic(300, seed=0), synthetic(300, seed=1)
    print(f"\nParsers: learn from the tags of {len(train)} sentences with no trees, then find heads in new ones.\n")
    print(f"{'':12}" + "".join(f"{method:>8}" for method in EVERYWHERE))
    for name, model in (("convex-mst", ConvexMST()), ("dmv", DMV())):
        scores = (score_heads(test, fit(model, train, method).predict(test)) for method in EVERYWHERE)
        print(f"{name:12}" + "".join(f"{score.directed:>7.1f}%" for score in scores))
    chain, rules = (score_heads(test, baseline(test, kind)).directed for kind in ("right", "rules"))
    print(f"Untrained: each word under the next {chain:.1f}%, rules plus shortest arcs {rules:.1f}%.")
