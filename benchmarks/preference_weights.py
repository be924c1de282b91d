"""Find the weights of ``models/preferences.py`` again: python benchmarks/preference_weights.py DATA [ud|udt].

They make the development trees of all languages together likeliest. No test file is read, nor any of id, ko or fr.
The weights that both schemes share are those found for UD.
"""

import sys
from pathlib import Path

import numpy as np
from scipy import optimize

from gramzoo.corpora import Corpus, read
from gramzoo.corpora.heads import known_heads, word_counts
from gramzoo.evaluation.transfer import LANGUAGES
from gramzoo.models import DMV
from gramzoo.models.parser import Tagged
from gramzoo.models.preferences import BOUNDARIES, FURTHER_RULES, ORDER, preference_scores, preference_table
from gramzoo.models.word_order import EstimatedOrder
from gramzoo.structures.dependency import Projective

WORDS = 2500
"""From each language."""


def _arcs(corpus: Corpus, preferences: list) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A sample's lengths, the projective trees nearest its own, and each plain bias and preference at weight one."""
    order, lengths = EstimatedOrder.of(Tagged.of(corpus)), word_counts(corpus)
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero((lengths > 0) & (lengths <= 40)))
    sample = corpus[shuffled[lengths[shuffled].cumsum() <= WORDS]]
    text, guidance = Tagged.of(sample), DMV(variant="guided").prepare(sample)[0]
    columns = [
        DMV(variant="paper", **{f"{name}_bias": 1}).bonuses(guidance, text) for name in ("rule", "length", "leaf")
    ]
    tables = (preference_table([each._replace(weight=1.0)], text.tags.types, order) for each in preferences)
    columns += [preference_scores(table, text) for table in tables]
    trees = Projective(text.lengths)
    nearest = trees.count(trees.best(trees.count(known_heads(sample)))[1])["arcs"]
    return text.lengths, nearest, np.array(columns, np.float32)


def fitted_weights(corpora: list[Corpus], preferences: list) -> np.ndarray:
    parts = zip(*(_arcs(corpus, preferences) for corpus in corpora), strict=True)
    lengths, gold, features = (np.concatenate(part, axis=-1) for part in parts)
    trees, observed = Projective(lengths), features @ gold
    scale = (features**2 @ gold + 30) ** -0.5

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        weights = scaled * scale
        totals, counts = trees.expected_counts({"arcs": weights.astype(np.float32) @ features})
        gradient = features @ counts["arcs"].astype(np.float32) - observed + 2 * weights
        return totals.sum() - observed @ weights + weights @ weights, gradient * scale

    return optimize.minimize(loss, np.zeros(len(scale)), jac=True, method="L-BFGS-B").x * scale


def main(data: str, scheme: str = "ud") -> None:
    codes = [code for code in LANGUAGES if code != "ar"] if scheme == "ud" else ["de", "es", "ja", "pt-br", "sv"]
    corpora = [read(*Path(data, scheme, code).glob("dev.*")) for code in codes]
    groups = {"rule": FURTHER_RULES[scheme], "order": ORDER[scheme], "boundary": BOUNDARIES}
    rule, length, leaf, *rest = fitted_weights(corpora, [each for group in groups.values() for each in group])
    print(f"rule {rule:.2f}, length {length:.3f}, leaf {leaf:.2f}")
    for name, group in groups.items():
        weights, rest = rest[: len(group)], rest[len(group) :]
        bias = rule if name == "rule" else np.abs(weights).max()
        print(f"In multiples of a {name} bias of {bias:.2f}, as found and as shipped:")
        for weight, each in zip(weights, group, strict=True):
            print(f"{weight / bias:5.2f} {each.weight:4.1f}  {each.heads}: {each.dependents}, {each.when.name}")


if __name__ == "__main__":
    main(*sys.argv[1:])
