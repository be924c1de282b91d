"""Precision, recall and F1, and the check that two files are about the same sentences."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest


@dataclass(frozen=True)
class Matches:
    """How many items are in the gold standard, in the prediction, and in both. Scores are fractions of 1."""

    gold: int = 0
    predicted: int = 0
    correct: int = 0

    @staticmethod
    def between(gold: Iterable[Hashable], predicted: Iterable[Hashable]) -> "Matches":
        """Compare two bags of items: a repeated item matches as often as both have it."""
        wanted, found = Counter(gold), Counter(predicted)
        return Matches(wanted.total(), found.total(), (wanted & found).total())

    def __add__(self, other: "Matches") -> "Matches":
        return Matches(self.gold + other.gold, self.predicted + other.predicted, self.correct + other.correct)

    @property
    def precision(self) -> float:
        return self._share_of(self.predicted)

    @property
    def recall(self) -> float:
        return self._share_of(self.gold)

    @property
    def f1(self) -> float:
        return self._share_of((self.gold + self.predicted) / 2)

    def percentages(self) -> dict[str, float]:
        return {"f1": 100 * self.f1, "precision": 100 * self.precision, "recall": 100 * self.recall}

    def _share_of(self, total: float) -> float:
        # Finding nothing where there is nothing to find is a perfect answer.
        return self.correct / total if total else float(self.gold == self.predicted)


def require_same(gold: Sequence[str], predicted: Sequence[str], place: str, unit: str) -> None:
    """Raise at the first of the ``unit``s of the sentence at ``place`` on which the two differ."""
    for number, pair in enumerate(zip_longest(gold, predicted), 1):
        if pair[0] != pair[1]:
            wanted, found = ("nothing" if item is None else repr(item) for item in pair)
            raise ValueError(f"{place}, {unit} {number}: the gold file has {wanted}, the prediction has {found}")


def require_same_number(gold: int, predicted: int, unit: str) -> None:
    """Raise unless both files hold the same number of ``unit``s."""
    if gold != predicted:
        raise ValueError(
            f"{unit} {min(gold, predicted) + 1} is in only one file: "
            f"the gold file has {gold} {unit}s, the prediction has {predicted}"
        )
