"""Energies that are quadratic in weights and in the indicator vectors of latent structures.

An energy is written with symbols, as on paper. Closing it turns the terms into ordinary statements: on whole
analyses y is zeros and ones, so |y - m|^2 = (1 - 2m).y + |m|^2, which is a potential and a factor.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from gramzoo.structures.compiled import Floats
from gramzoo.structures.long_vectors import combination
from gramzoo.structures.structure import Structure

if TYPE_CHECKING:
    from gramzoo.programs.namespace import Array, Namespace

Matrix = Any
"""A NumPy or SciPy sparse matrix, or ``Indicators``."""


class Part(NamedTuple):
    """``sign * matrix @ weights``; no matrix is the identity."""

    sign: float
    matrix: Matrix | None
    weights: str


@dataclass(frozen=True, eq=False)
class Affine:
    """A vector that is linear in the weights, plus a constant."""

    parts: tuple[Part, ...]
    constant: float | Floats = 0.0

    __array_ufunc__ = None  # Makes NumPy hand `matrix @ affine` over to this class.

    def __neg__(self) -> "Affine":
        return Affine(tuple(part._replace(sign=-part.sign) for part in self.parts), -self.constant)

    def __add__(self, other: "Affine | float | Floats") -> "Affine":
        other = _affine(other)
        return Affine(self.parts + other.parts, self.constant + other.constant)

    def __sub__(self, other: "Affine | float | Floats") -> "Affine":
        return self + -_affine(other)

    def __rmatmul__(self, matrix: Matrix) -> "Affine":
        if any(part.matrix is not None for part in self.parts):
            raise ValueError("a matrix can multiply only weights, or their sums and differences")
        constant = matrix @ np.broadcast_to(self.constant, matrix.shape[1]) if np.any(self.constant) else 0.0
        return Affine(tuple(part._replace(matrix=matrix) for part in self.parts), constant)


def _affine(vector: Affine | float | Floats) -> Affine:
    return vector if isinstance(vector, Affine) else Affine((), vector)


@dataclass(frozen=True)
class Latent:
    """The vector y, with a one for each part, such as an arc, that a latent analysis uses."""

    name: str

    def __sub__(self, prediction: Affine | Floats) -> "Residual":
        return Residual(self.name, _affine(prediction))


class Residual(NamedTuple):
    """A latent analysis, or zero, less a prediction."""

    latent: str | None
    prediction: Affine


@dataclass(frozen=True, eq=False)
class Term:
    """A coefficient times |y - vector|^2, or times vector.y if not ``quadratic``. Without a latent, y is zero."""

    quadratic: bool
    latent: str | None
    vector: Affine
    coefficient: float = 1.0

    def __mul__(self, number: float) -> Self:
        return replace(self, coefficient=self.coefficient * number)

    __rmul__ = __mul__

    def __truediv__(self, number: float) -> Self:
        return self * (1.0 / number)


def squared(vector: Residual | Affine) -> Term:
    """The squared length of ``y - scores``, or of a vector made from weights."""
    return Term(True, *vector) if isinstance(vector, Residual) else Term(True, None, vector)


def dot(constant: Floats, latent: Latent) -> Term:
    """The sum of a constant vector over the parts that an analysis uses."""
    return Term(False, latent.name, _affine(constant))


@dataclass
class Energy:
    """A sum of named terms. ``Namespace.energy`` makes one."""

    p: "Namespace"
    scale: float
    terms: dict[str, Term] = field(default_factory=dict)
    values: dict[str, "Array"] = field(default_factory=dict)
    latents: dict[str, tuple[Structure, str]] = field(default_factory=dict)
    _products: dict[tuple[int, str], "Array"] = field(default_factory=dict)

    def weights(self, name: str, size: int, ridge: float) -> Affine:
        """A weight vector w, and with it the term ridge |w|^2 / 2."""
        self.values[name] = self.p.weights(name, (size,), self.scale * ridge)
        return Affine((Part(1.0, None, name),))

    def latent(self, name: str, structure: Structure, potential: str = "arcs") -> Latent:
        """The unknown analyses of a structure that has a single potential, with one cell for each part."""
        self.latents[name] = structure, potential
        return Latent(name)

    def add(self, name: str, term: Term) -> None:
        if name in self.terms:
            raise ValueError(f"the energy has two terms named {name!r}")
        if term.quadratic and term.coefficient < 0:
            raise ValueError(f"the term {name!r} has a negative coefficient, so the energy has no minimum")
        self.terms[name] = term

    def curvature(self, latent: str) -> float:
        """The second derivative in y of the scaled energy, which matters only between whole analyses."""
        terms = [term for term in self.terms.values() if term.quadratic and term.latent == latent]
        return 2 * self.scale * sum(term.coefficient for term in terms)

    def close(self) -> None:
        multiples: dict[str, list[tuple[float, Array]]] = {name: [] for name in self.latents}
        for name, term in self.terms.items():
            weight, vector = self.scale * term.coefficient, self._evaluate(term.vector)
            if term.quadratic:
                self.p.factor(name, -weight * (vector @ vector))
            if term.latent is not None:
                multiples[term.latent].append((2 * weight if term.quadratic else -weight, vector))
        for name, (structure, potential) in self.latents.items():
            self.p.observe(name, structure, **{potential: _combined(-self.curvature(name) / 2, multiples[name])})
        del self.p  # A trace keeps its energies, and a cycle would hold every step's arrays until a full collection.
        self._products.clear()

    def _evaluate(self, vector: Affine) -> "Array":
        has_constant = np.ndim(vector.constant) or vector.constant or not vector.parts
        terms = [self.p.array(vector.constant)] if has_constant else []
        for sign, matrix, weights in vector.parts:
            key = id(matrix), weights
            if key not in self._products:
                value = self.values[weights]
                self._products[key] = value if matrix is None else self.p.product(matrix, value)
            terms.append(self._products[key] if sign > 0 else -self._products[key])
        return sum(terms[1:], terms[0])


def _combined(constant: float, multiples: Sequence[tuple[float, "Array"]]) -> "Array":
    """A constant plus multiples of vectors: by a kernel if they are NumPy's, else by their own library."""
    shapes = {vector.shape if isinstance(vector, np.ndarray) else () for _, vector in multiples}
    if [len(shape) for shape in shapes] == [1]:
        return combination(constant, multiples)
    return sum((factor * vector for factor, vector in multiples), constant)
