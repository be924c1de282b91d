"""Giving the same state the same number in every chain."""

from typing import TYPE_CHECKING

import numpy as np

from gramzoo.structures.compiled import Floats, Ints

if TYPE_CHECKING:
    from gramzoo.inference.result import Result


def state_orders(result: "Result") -> list[Ints] | None:
    """For each chain, its states in the order of the best chain's; ``None`` if labels are fixed anyway.

    States are matched so that the chains' analyses of a sample of the training text agree as often as possible.
    """
    from scipy.optimize import linear_sum_assignment  # Slow to load, and prediction never needs it.

    reference = result.best.analysis
    if result.model.labelled or reference is None or reference.min(initial=0) < 0:
        return None
    analyses = np.array([chain.analysis for chain in result.chains])
    states = max(len(result.labels), analyses.max(initial=0) + 1)
    orders = []
    for analysis in analyses:
        shared = np.zeros((states, states))
        np.add.at(shared, (reference, analysis), 1.0)
        orders.append(linear_sum_assignment(shared, maximize=True)[1])
    return orders


def agreement(result: "Result") -> Floats | None:
    """For each pair of chains, the share of choices on which their best analyses agree, once states are aligned."""
    analyses = [chain.analysis for chain in result.chains if chain.analysis is not None and chain.analysis.size]
    if len(analyses) < 2:
        return None
    if orders := state_orders(result):
        analyses = [np.argsort(order)[analysis] for order, analysis in zip(orders, analyses, strict=True)]
    return np.array([[np.mean(one == other) for other in analyses] for one in analyses])
