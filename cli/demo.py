"""``gramzoo demo``."""

from gramzoo.cli.options import announce_compilation


def demo() -> None:
    """Fit each model under each method on a built-in synthetic corpus. Needs no network."""
    announce_compilation()
    print("The corpus is synthetic: English words, put together by a small grammar, so the truth is known.\n")
    _tagging()


def _tagging() -> None:
    from gramzoo.corpora import TagDictionary
    from gramzoo.corpora.synthetic import synthetic, synthetic_dictionary
    from gramzoo.evaluation import score_tags
    from gramzoo.inference import fit
    from gramzoo.inference.methods import METHODS
    from gramzoo.models import BayesianHMM

    train, test = synthetic(600, seed=0), synthetic(300, seed=1)
    dictionary = TagDictionary.of(synthetic_dictionary())
    print(f"Bayesian HMM: learn from {train.size:,} untagged words, then tag {test.size:,} new ones.\n")
    print(f"{'':8}{'with a tag dictionary':^38}{'with no dictionary':>20}")
    print(f"{'method':8}{'accuracy':>10}{'log-likelihood / word':>24}{'many-to-one':>22}")
    results = {}
    for method in METHODS:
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
    print("\nOn your own text:  gramzoo fit hmm TEXT --states 17 --out RUN && gramzoo predict RUN TEXT")
