"""What each part of the graded parsers adds, and what a few labelled sentences add, as the docs report them.

Each seed draws its own sample of a language's learning text, and its own labelled sentences, so the spread is real
even for a fit that has one optimum. Scores are on the whole test files, up to 40 words.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from seeds import SEEDS, spread

from gramzoo.corpora import Corpus, read
from gramzoo.corpora.heads import word_counts
from gramzoo.corpora.rules import BUILT_IN
from gramzoo.evaluation import score_heads
from gramzoo.evaluation.transfer import LANGUAGES
from gramzoo.inference import fit
from gramzoo.models import DMV, ConvexMST
from gramzoo.models.parser import Tagged
from gramzoo.structures.dependency import Projective

WORDS, LONGEST = 5000, 40
OTHERS = ("fr", "id", "ko")
"""No weight was fitted to their trees."""

MODELS = {"dmv": DMV, "convex-mst": ConvexMST}
ABLATIONS = {
    "graded": {},
    "without word order": {"order_bias": 0},
    "without boundaries": {"boundary_bias": 0},
    "without the further rules": {"rules": replace(BUILT_IN["ud"], name="plain")},
    "guided": {"variant": "guided"},
}


def _unlearned(text: Corpus, test: Corpus) -> Corpus:
    """The graded DMV's bonuses alone. Only the word order comes from the text."""
    model, tagged = DMV(), Tagged.of(test)
    guidance = model.prepare(text)[0]
    trees = Projective(tagged.lengths)
    return model.annotate(guidance, test, trees.decode(trees.marginals({"arcs": model.bonuses(guidance, tagged)})))


def _parses(learning: Corpus, test: Corpus, seed: int, labels: bool) -> Iterator[tuple[str, Corpus]]:
    shuffled = learning[np.random.default_rng(seed).permutation(len(learning))]
    text = shuffled[word_counts(shuffled).cumsum() <= WORDS]
    yield "bonuses alone, nothing fitted", _unlearned(text, test)
    labelled = {f"{count} labelled": {"examples": shuffled[:count]} for count in (10, 50) if labels}
    for name, model in MODELS.items():
        for title, settings in (ABLATIONS | labelled).items():
            yield f"{name}, {title}", fit(model(**settings), text, seed=seed, progress=False).predict(test)


def _short(path: Path) -> Corpus:
    corpus = read(path)
    return corpus[(word_counts(corpus) > 0) & (word_counts(corpus) <= LONGEST)]


def _cell(scores: dict[str, list[float]], languages: tuple[str, ...]) -> str:
    return spread(np.mean([scores[language] for language in languages], axis=0))


def report(data: Path) -> list[list[str]]:
    scores: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for language in (*LANGUAGES, *OTHERS):
        test, has_dev = _short(data / "ud" / language / "test.conllu.gz"), language != "ar"
        learning = _short(data / "ud" / language / "dev.conllu.gz") if has_dev else test
        for seed in SEEDS:
            for name, parse in _parses(learning, test, seed, labels=has_dev):
                scores[name][language].append(score_heads(test, parse).directed)
    with_dev = tuple(language for language in LANGUAGES if language != "ar")
    groups = {"17 languages": tuple(LANGUAGES), "The 16 with a dev file": with_dev, " ".join(OTHERS): OTHERS}
    rows = [
        [name, *(_cell(found, group) if set(group) <= set(found) else "" for group in groups.values())]
        for name, found in scores.items()
    ]
    return [["System", *groups], *rows]
