"""Choosing a regularizer's strength on development trees, as the bilingual paper does."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from gramzoo.corpora import Corpus
from gramzoo.corpora.heads import read_heads
from gramzoo.evaluation.heads import score_heads
from gramzoo.inference import Result
from gramzoo.models.convex_mst import STRENGTHS, ConvexMST


def choose_strength(
    model: ConvexMST,
    development: Corpus,
    fit_model: Callable[[ConvexMST], Result],
    strengths: Sequence[float] = STRENGTHS,
) -> tuple[Result, dict[float, float]]:
    """Fit a bilingual model at each strength. Returns the most accurate fit, and every strength's accuracy.

    The result is tuned on labelled data, and so no longer unsupervised. Ties go to the weaker strength.
    """
    read_heads(development)  # Refuse a file without trees before the first fit.
    development = model.usable(development)
    results = {strength: fit_model(replace(model, strength=strength)) for strength in sorted(strengths)}
    accuracies = {
        strength: score_heads(development, result.predict(development)).directed for strength, result in results.items()
    }
    return results[max(accuracies, key=accuracies.__getitem__)], accuracies
