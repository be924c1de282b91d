"""Weights of a quadratic energy: given the analyses they are Gaussian, so every update is one linear solve."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from gramzoo.inference.blocks.block import Block, Guide
from gramzoo.inference.blocks.factorisation import Factorisation
from gramzoo.programs.energy import Energy, Matrix, Term
from gramzoo.programs.model import Counts
from gramzoo.programs.sites import Values, Weights
from gramzoo.programs.tracing import Trace
from gramzoo.structures.compiled import Floats
from gramzoo.structures.indicators import Indicators


class _Regression(NamedTuple):
    """A term as ``precision * |y - sum of matrix @ weights - constant|^2 / 2``."""

    term: Term
    precision: float
    size: int


def _gram(left: Matrix, right: Matrix) -> sparse.csc_array:
    return left.gram() if left is right and isinstance(left, Indicators) else sparse.csc_array(left.T @ right)


class QuadraticBlock(Block):
    """The precision matrix does not depend on the analyses, so it is factorised once, as a sparse matrix."""

    def __init__(self, energy: Energy, first: Trace) -> None:
        self.names = list(energy.values)
        self._sites = {name: site for name in self.names if isinstance(site := first.sites[name], Weights)}
        self._potentials = {name: potential for name, (_, potential) in energy.latents.items()}
        self._regressions = [
            _Regression(term, 2 * energy.scale * term.coefficient, self._matrix(*term.vector.parts[0][1:]).shape[0])
            for term in energy.terms.values()
            if term.quadratic and term.vector.parts and term.coefficient
        ]
        precision = self._precision()
        self._diagonal = precision.diagonal()
        self._factors = Factorisation(precision)

    def _matrix(self, matrix: Matrix | None, weights: str) -> Matrix:
        return sparse.eye_array(self._sites[weights].shape[0], format="csc") if matrix is None else matrix

    def _precision(self) -> Matrix:
        blocks = {(name, name): site.precision * self._matrix(None, name) for name, site in self._sites.items()}
        grams: dict[tuple[int, int, str], Matrix] = {}
        for term, precision, _ in self._regressions:
            for left in term.vector.parts:
                for right in term.vector.parts:
                    key = id(left.matrix), id(right.matrix), left.weights if left.matrix is None else ""
                    if key not in grams:
                        grams[key] = _gram(self._matrix(*left[1:]), self._matrix(*right[1:]))
                    place, gram = (
                        (left.weights, right.weights),
                        precision * left.sign * right.sign * grams[key],
                    )
                    blocks[place] = blocks[place] + gram if place in blocks else gram
        grid = [[blocks.get((row, column)) for column in self.names] for row in self.names]
        return sparse.block_array(grid, format="csc") if len(grid) > 1 else sparse.csc_array(grid[0][0])

    def _solve(self, counts: Counts, random: np.random.Generator | None = None) -> Values:
        """The mean or, by adding to each term the noise that it stands for, an exact draw."""
        pulls = {
            name: site.precision * site.draw(random) if random else site.centre() for name, site in self._sites.items()
        }
        for term, precision, size in self._regressions:
            target = counts[term.latent][self._potentials[term.latent]] if term.latent else np.zeros(size)
            if random:
                target = target + random.standard_normal(size) / np.sqrt(precision)
            if np.ndim(term.vector.constant) or term.vector.constant:
                target = target - term.vector.constant
            elif not (term.latent or random):
                continue
            for sign, matrix, weights in term.vector.parts:
                pulls[weights] += sign * precision * (target if matrix is None else matrix.T @ target)
        solution: Floats = self._factors.solve(np.concatenate(list(pulls.values())))
        ends = np.cumsum([len(pull) for pull in pulls.values()])
        return dict(zip(self.names, np.split(solution, ends[:-1]), strict=True))

    def scatter(self, trace: Trace, random: np.random.Generator) -> Values:
        return {}

    def maximize(self, trace: Trace, counts: Counts, prior: bool) -> Values:
        return self._solve(counts)

    def log_prior(self, trace: Trace, prior: bool) -> float:
        return sum(site.log_density(trace.values[name]) for name, site in self._sites.items())

    def draw(self, trace: Trace, counts: Counts, random: np.random.Generator) -> Values:
        return self._solve(counts, random)

    def approximate(self, trace: Trace, counts: Counts, random: np.random.Generator) -> Guide:
        """Independent Normals. Their best variances are the precision's inverse diagonal, whatever the counts."""
        mean = self._solve(counts)
        return Guide(mean, mean)

    def divergence(self, trace: Trace, counts: Counts) -> float:
        prior = sum(site.shape[0] * np.log(site.precision) for site in self._sites.values())
        return 0.5 * float(np.log(self._diagonal).sum() - prior) - self.log_prior(trace, prior=True)
