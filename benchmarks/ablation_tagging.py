"""What each part of the default tagger gives, what labels give, and the way from a word list to trees."""

from collections import Counter
from pathlib import Path

import numpy as np
from seeds import SEEDS, spread

from gramzoo.corpora import Corpus, TagDictionary, read
from gramzoo.evaluation import score_heads, score_tags
from gramzoo.inference import fit
from gramzoo.inference.methods import EVERYWHERE
from gramzoo.models import DMV, BayesianHMM
from gramzoo.programs import Trace

INDUCED = ("en", "pt", "id", "tr", "ko")
LISTED = ("en", "tr")


def _read(data: Path, language: str, part: str) -> Corpus:
    return read(data / "ud" / language / f"{part}.conllu.gz")


def _tagged(model: BayesianHMM, text: Corpus, method: str = "gibbs") -> list[Corpus]:
    return [fit(model, text, method, seed=seed, progress=False).predict(text) for seed in SEEDS]


def _induction(data: Path) -> list[list[str]]:
    systems = {
        "paper": (BayesianHMM(17, variant="paper"), "gibbs"),
        "a tag for each type": (BayesianHMM(17, traits=()), "gibbs"),
        "with shape and ending": (BayesianHMM(17, traits=("shape", "ending")), "gibbs"),
        "the default": (BayesianHMM(17), "gibbs"),
        "the default under em": (BayesianHMM(17), "em"),
    }
    texts, rows = [_read(data, language, "train") for language in INDUCED], []
    for name, (model, method) in systems.items():
        scores = np.array([[score_tags(t, own).many_to_one for own in _tagged(model, t, method)] for t in texts])
        each = " ".join(f"{language} {mean:.1f}" for language, mean in zip(INDUCED, scores.mean(axis=1), strict=True))
        rows.append([f"17 classes, {name}", spread(scores.mean(axis=0)), each])
    return rows


def _full_dictionary(data: Path) -> list[list[str]]:
    text, rows = _read(data, "en", "dev"), []
    for column in ("upos", "xpos"):
        dictionary = TagDictionary.read(*data.glob("ud/en/*.conllu.gz"), column=column)
        for variant, method in [("types", "gibbs"), *(("paper", method) for method in EVERYWHERE)]:
            tagged = _tagged(BayesianHMM(dictionary=dictionary, variant=variant), text, method)
            scores = [score_tags(text, each).accuracy for each in tagged]
            rows.append([f"{column} dictionary, {variant}, {method}", spread(scores), ""])
        paper = BayesianHMM(dictionary=dictionary, variant="paper")
        even = fit(paper, text, "em", start=Trace(paper.program, paper.prepare(text)[1]).values, progress=False)
        accuracy = score_tags(text, even.predict(text)).accuracy
        rows.append([f"{column} dictionary, paper, em from the uniform start", f"{accuracy:.1f}", ""])
    return rows


def _commonest(train: Corpus, size: int = 1000) -> TagDictionary:
    entries = TagDictionary.from_corpus(train).entries
    counts = Counter(word for word in train.column("form").tolist() if word in entries and any(map(str.isalpha, word)))
    return TagDictionary.of({word: entries[word] for word, _ in counts.most_common(size)})


def _field_work(data: Path, language: str) -> list[list[str]]:
    train, test = _read(data, language, "train"), _read(data, language, "test")
    text, words = Corpus.from_tokens(test.sentences()), _commonest(train)
    drawn = train[np.random.default_rng(0).permutation(len(train))]

    def heads(tagged: Corpus) -> float:
        return score_heads(test, fit(DMV(), tagged, progress=False).predict(tagged), max_length=40).directed

    rows = [[f"{language}, gold tags", "100", f"heads {heads(test):.1f}"]]
    systems = {
        "1,000 words, paper": BayesianHMM(dictionary=words, variant="paper"),
        "1,000 words": BayesianHMM(dictionary=words),
        **{f"1,000 words, {n} sentences": BayesianHMM(dictionary=words, examples=drawn[:n]) for n in (10, 50)},
        **{f"no list, {n} sentences": BayesianHMM(examples=drawn[:n]) for n in (10, 50)},
    }
    for name, model in systems.items():
        tagged = _tagged(model, text)
        scores = [score_tags(test, each).accuracy for each in tagged]
        rows.append([f"{language}, {name}", spread(scores), f"heads {spread([heads(each) for each in tagged])}"])
    return rows


def report(data: Path) -> list[list[str]]:
    rows = [*_induction(data), *_full_dictionary(data), *(row for code in LISTED for row in _field_work(data, code))]
    return [["System", "Tags: mean (range over seeds)", "More"], *rows]
