"""Fitting a model's discriminative terms, by AdaGrad (Duchi, Hazan and Singer 2011) on the conditional likelihood."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gramzoo.programs.model import Model
from gramzoo.programs.regression import Discriminative, Regression
from gramzoo.programs.sites import Values
from gramzoo.structures.compiled import Floats, Ints, kernel

Singles = NDArray[np.float32]

_NEGLIGIBLE = 0.03
"""Most parts are unused and improbable. Leaving out slopes this small saves most of the work."""


def fit_regressions(model: Model[Any, Any], data: Any, values: Values, random: np.random.Generator) -> Values:
    """The weights of each of the model's discriminative terms, if it has any."""
    terms = model.regressions(data, values, random) if isinstance(model, Discriminative) else {}
    return {name: regress(term, random) for name, term in terms.items()}


def regress(regression: Regression, random: np.random.Generator) -> Floats:
    """One step for each batch, in random order. There is no prior: stopping this early is what keeps weights small."""
    table, squares = np.zeros((2, len(regression.rates), regression.features), np.float32)
    for stage in regression.stages:
        for step, number in enumerate(random.permutation(len(stage))):
            batch = stage[number]()
            potentials = {"arcs": _scores(_mixed(table, batch.loadings).ravel(), batch.features)}
            slopes = batch.allowed.marginals(potentials) - batch.analyses.marginals(potentials)
            cooling = min(1.0, 2 * (1 - step / len(stage)))  # Or else the last batches would count most.
            _ascend(table, squares, cooling * regression.rates, batch.loadings, batch.features, slopes, _NEGLIGIBLE)
    return _mixed(table, regression.loadings).astype(np.float64)


@kernel
def _mixed(table: Singles, loadings: Floats) -> Singles:
    """``loadings @ table``, where most loadings are zero."""
    weights = np.zeros((len(loadings), table.shape[1]), np.float32)
    for column in range(len(table)):
        for view in np.flatnonzero(loadings[:, column]):
            loading = np.float32(loadings[view, column])
            for feature in range(table.shape[1]):
                weights[view, feature] += loading * table[column, feature]
    return weights


@kernel
def _scores(weights: Singles, features: Ints) -> Floats:
    scores = np.zeros(len(features))
    for part in range(len(features)):
        for slot in range(features.shape[1]):
            scores[part] += weights[features[part, slot]]
    return scores


@kernel
def _ascend(
    table: Singles, squares: Singles, rates: Floats, loadings: Floats, features: Ints, slopes: Floats, least: float
) -> None:
    flat = np.zeros(len(loadings) * table.shape[1], np.float32)
    for part in np.flatnonzero(np.abs(slopes) > least / 10):
        for slot in range(features.shape[1]):
            flat[features[part, slot]] += slopes[part]
    for view, gradient in enumerate(flat.reshape(len(loadings), -1)):
        steep = np.flatnonzero(np.abs(gradient) > least)
        steepness = gradient[steep]
        for column in np.flatnonzero(loadings[view]):
            weights, sums = table[column], squares[column]
            loading, rate = np.float32(loadings[view, column]), np.float32(rates[column])
            for place, feature in enumerate(steep):
                slope = loading * steepness[place]
                sums[feature] += slope * slope
                weights[feature] += rate * slope / np.sqrt(np.float32(1.0) + sums[feature])
