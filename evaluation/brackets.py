"""Labelled bracket scores, as evalb gives them under its COLLINS settings."""

from dataclasses import dataclass
from itertools import accumulate

from gramzoo.corpora.treebank import ROOT, Step, Treebank, canonical_leaf
from gramzoo.evaluation.matches import Matches, require_same, require_same_number

PUNCTUATION = frozenset({",", ":", "``", "''", "."})
TOP_LABELS = frozenset({ROOT, "TOP", "VROOT", "S1"})
SAME_LABEL = {"PRT": "ADVP"}


@dataclass(frozen=True)
class BracketScores:
    """Brackets matched over the corpus, and the numbers of sentences scored, wholly right, and left unparsed."""

    brackets: Matches
    sentences: int
    exact: int
    failed: int


@dataclass(frozen=True)
class _Bracketing:
    words: list[str]
    tags: list[str]
    phrases: list[tuple[str, int, int]]

    @staticmethod
    def of(treebank: Treebank, tree: int | None) -> "_Bracketing":
        found = _Bracketing([], [], [])
        unclosed: list[tuple[str, int]] = []
        previous = Step.OPEN
        for step, name in treebank.walk(tree) if tree is not None else ():
            if step is Step.OPEN:
                unclosed.append((name, len(found.words)))
            elif step is Step.WORD:
                found.words.append(canonical_leaf(name))
                found.tags.append(unclosed[-1][0])
            else:
                _, start = unclosed.pop()
                is_tag = previous is Step.WORD and start == len(found.words) - 1
                if not is_tag and (unclosed or name not in TOP_LABELS):
                    found.phrases.append((SAME_LABEL.get(name, name), start, len(found.words)))
            previous = step
        return found

    def without_punctuation(self, tags: list[str]) -> list[tuple[str, int, int]]:
        before = [0, *accumulate(tag not in PUNCTUATION for tag in tags)]
        spans = ((label, before[start], before[end]) for label, start, end in self.phrases)
        return [(label, start, end) for label, start, end in spans if start < end]


def _with_gaps(treebank: Treebank) -> list[int | None]:
    """The number of each tree that was read, or None where one had no words."""
    trees, skipped = iter(range(len(treebank))), set(treebank.skipped)
    return [None if place in skipped else next(trees) for place in range(len(treebank) + len(skipped))]


def _predictions(gold: Treebank, predicted: Treebank) -> list[int | None]:
    """The predicted tree for each gold tree. A parser may or may not have kept the places of wordless trees."""
    gold_places, places = _with_gaps(gold), _with_gaps(predicted)
    if len(gold) == len(predicted):
        return list(range(len(gold)))
    if len(places) == len(gold_places):
        return [tree for wanted, tree in zip(gold_places, places, strict=True) if wanted is not None]
    return places


def score_brackets(gold: Treebank, predicted: Treebank, max_length: int | None = None) -> BracketScores:
    """Compare labelled brackets in the sentences of at most ``max_length`` tokens, punctuation included.

    Tags and a top node such as ``ROOT`` are no brackets, words that the gold trees tag as punctuation are removed,
    and PRT equals ADVP. A predicted tree with no words, such as ``(())``, is a failed parse and lowers recall.
    """
    predictions = _predictions(gold, predicted)
    scored, failed = [], 0
    for tree, prediction in enumerate(predictions[: len(gold)]):
        wanted, found = _Bracketing.of(gold, tree), _Bracketing.of(predicted, prediction)
        if prediction is not None:
            require_same(wanted.words, found.words, f"tree {tree + 1}", "word")
        if max_length is None or len(wanted.words) <= max_length:
            failed += prediction is None
            scored.append(
                Matches.between(wanted.without_punctuation(wanted.tags), found.without_punctuation(wanted.tags))
            )
    require_same_number(len(gold), len(predictions), "tree")
    if not scored:
        raise ValueError("no tree to score" + (f" has at most {max_length} words" if len(gold) else ""))
    exact = sum(matches.gold == matches.predicted == matches.correct for matches in scored)
    return BracketScores(sum(scored, Matches()), len(scored), exact, failed)
