"""The arithmetic of Dirichlet rows, kept in log space with minus infinity for forbidden cells."""

import math

import numpy as np

from gramzoo.structures.compiled import Floats, bare_kernel

_SHIFT = 10
"""From this number up, digamma's asymptotic series is good to 1e-13."""


def row_totals(table: Floats) -> Floats:
    """Sums along the last axis, which stays. A product is several times faster than ``sum`` in Fortran order."""
    return (table @ np.ones(table.shape[-1]))[..., None]


def log_normalised(weights: Floats) -> Floats:
    rows = weights * (1.0 / row_totals(weights))
    with np.errstate(divide="ignore"):
        return np.log(rows, out=rows)


def draw_log_dirichlet(pseudo_counts: Floats, random: np.random.Generator) -> Floats:
    """Draw through log Gamma(a + 1) - Exponential(1) / a, since Gamma(a) itself underflows for small a."""
    flat = _flat(pseudo_counts, pseudo_counts)
    allowed = np.flatnonzero(flat)
    shapes = flat[allowed]
    draws = np.full_like(pseudo_counts, -np.inf)
    _flat(draws, draws)[allowed] = (
        np.log(random.standard_gamma(shapes + 1.0)) - random.standard_exponential(len(shapes)) / shapes
    )
    draws -= draws.max(axis=-1, keepdims=True)
    return draws - np.log(row_totals(np.exp(draws)))


def expected_log(pseudo_counts: Floats) -> Floats:
    """The mean of a row's log-probabilities."""
    means = digamma(pseudo_counts)
    means -= digamma(row_totals(pseudo_counts))
    return means


def digamma(table: Floats) -> Floats:
    """For numbers from 0 up. It vectorises, and so is several times faster than SciPy's."""
    out = table + _SHIFT
    _finish_digamma(_flat(table, out), _flat(np.log(out, out=out), out))
    return out


def log_marginal(counts: Floats, pseudo_counts: Floats) -> float:
    """The log-probability of a sequence with these counts, with the rows integrated out.

    It is the product, over the sequence, of (cached count + pseudo-count) / (cached total + concentration).
    """
    cells = log_rising(_flat(counts, pseudo_counts), _flat(pseudo_counts, pseudo_counts))
    return cells - log_rising(row_totals(counts).ravel(), row_totals(pseudo_counts).ravel())


def total_score(counts: Floats, log_weights: Floats) -> float:
    """The sum of count x log-weight, to which a forbidden cell that is never used adds nothing."""
    return _total_score(_flat(counts, log_weights), _flat(log_weights, log_weights))


def _flat(table: Floats, like: Floats) -> Floats:
    return table.ravel("F" if np.isfortran(like) else "C")


@bare_kernel
def log_rising(counts: Floats, bases: Floats) -> float:
    """The sum over cells of log base (base + 1) ... (base + count - 1)."""
    total, product = 0.0, 1.0
    for cell, count in enumerate(counts):
        if count == 1.0:  # Most words occur once, and a product is far cheaper than two log-gammas.
            product *= bases[cell]
            if not 1e-100 < product < 1e100:
                total, product = total + math.log(product), 1.0
        elif count > 0.0:
            total += math.lgamma(bases[cell] + count) - math.lgamma(bases[cell])
    return total + math.log(product)


@bare_kernel
def _total_score(counts: Floats, log_weights: Floats) -> float:
    total = 0.0
    for cell in range(len(counts)):
        total += counts[cell] * (log_weights[cell] if counts[cell] != 0.0 else 0.0)
    return total


@bare_kernel
def _finish_digamma(numbers: Floats, logs: Floats) -> None:
    for cell in range(len(numbers)):
        inverse = 1.0 / (numbers[cell] + _SHIFT)
        square = inverse * inverse
        rest = inverse / 2 + square * (
            1 / 12 - square * (1 / 120 - square * (1 / 252 - square * (1 / 240 - square / 132)))
        )
        for step in range(0, _SHIFT, 2):  # Two reciprocals for one division.
            rest += (2 * (numbers[cell] + step) + 1) / ((numbers[cell] + step) * (numbers[cell] + step + 1))
        logs[cell] -= rest
