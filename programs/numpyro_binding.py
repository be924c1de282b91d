"""Programs as ordinary NumPyro models. Importing this module loads JAX and switches it to float64."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ClassVar

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions
from numpyro.distributions import constraints

from gramzoo.corpora import Corpus
from gramzoo.programs.energy import Matrix
from gramzoo.programs.model import Model
from gramzoo.programs.namespace import Namespace
from gramzoo.programs.sites import HYPERPRIOR_SCALE
from gramzoo.structures.compiled import Floats
from gramzoo.structures.structure import Structure

# The log joint of a corpus has seven digits before the point, and samplers need those after it.
numpyro.enable_x64()


class LogGamma(numpyro.distributions.Distribution):
    """The logarithm of a Gamma(concentration, 1) variable. Normalised, a row of these is a Dirichlet draw."""

    arg_constraints: ClassVar = {"concentration": constraints.positive}
    support = constraints.real
    reparametrized_params: ClassVar = ["concentration"]

    def __init__(self, concentration: jax.Array) -> None:
        self.concentration = concentration
        super().__init__(jnp.shape(concentration))

    def sample(self, key: Any, sample_shape: tuple[int, ...] = ()) -> jax.Array:
        return jax.random.loggamma(key, self.concentration, sample_shape + self.batch_shape)

    def log_prob(self, value: Any, intermediates: Any = None) -> jax.Array:
        return self.concentration * value - jnp.exp(value) - jax.scipy.special.gammaln(self.concentration)


def _ask_kernel(structure: Structure, potentials: dict[str, Any]) -> tuple[Floats, dict[str, Floats]]:
    tables = {name: np.asarray(table) for name, table in potentials.items()}
    try:
        log_partition, counts = structure.expected_counts(tables)
    except ValueError:  # A diverging trajectory overflows. Density zero lets the sampler reject it.
        return np.array(-np.inf), {name: np.zeros_like(table) for name, table in tables.items()}
    return np.array(log_partition.sum()), dict(counts)


def _with_counts(structure: Structure, potentials: dict[str, jax.Array]) -> Any:
    shapes = {name: jax.ShapeDtypeStruct(table.shape, jnp.float64) for name, table in potentials.items()}
    outputs = jax.ShapeDtypeStruct((), jnp.float64), shapes
    return jax.pure_callback(partial(_ask_kernel, structure), outputs, potentials, vmap_method="sequential")


@partial(jax.custom_vjp, nondiff_argnums=(0,))
def _log_partition(structure: Structure, potentials: dict[str, jax.Array]) -> jax.Array:
    return _with_counts(structure, potentials)[0]


_log_partition.defvjp(_with_counts, lambda _, counts, slope: ({name: slope * counts[name] for name in counts},))


class NumPyroNamespace(Namespace):
    """The sites are those of ``PyroNamespace``, so that one point has the same log joint in both libraries."""

    def __init__(self, sample_hyperparameters: bool = False) -> None:
        self.sample_hyperparameters = sample_hyperparameters

    def rows(self, name: str, concentration: Any, base: Floats) -> jax.Array:
        allowed = np.asarray(base) > 0
        pseudo_counts = jnp.where(allowed, self.array(concentration)[..., None] * base, 1.0)
        draws = numpyro.sample(name, LogGamma(pseudo_counts).to_event(pseudo_counts.ndim))
        return jax.nn.log_softmax(jnp.where(allowed, draws, -jnp.inf))

    def weights(self, name: str, shape: tuple[int, ...], precision: float) -> Any:
        return numpyro.sample(
            name, numpyro.distributions.Normal(jnp.zeros(shape), precision**-0.5).to_event(len(shape))
        )

    def choice(self, name: str, probabilities: Floats) -> jax.Array:
        prior = numpyro.distributions.Gumbel(jnp.zeros(probabilities.shape), 1.0)
        scores = jnp.log(probabilities) + numpyro.sample(name, prior.to_event(probabilities.ndim))
        soft = jax.nn.softmax(scores)
        return jax.nn.one_hot(scores.argmax(-1), scores.shape[-1]) + (soft - jax.lax.stop_gradient(soft))

    def hyperparameter(self, name: str, value: float) -> Any:
        if not self.sample_hyperparameters:
            return value
        return numpyro.sample(name, numpyro.distributions.LogNormal(np.log(value), HYPERPRIOR_SCALE))

    def observe(self, name: str, structure: Structure, **potentials: Any) -> None:
        numpyro.factor(
            name,
            _log_partition(structure.unconstrained(), {key: self.array(table) for key, table in potentials.items()}),
        )

    def factor(self, name: str, log_weight: Any) -> None:
        numpyro.factor(name, log_weight)

    def array(self, constant: Any) -> jax.Array:
        return jnp.asarray(constant, jnp.float64)

    def product(self, matrix: Matrix, vector: Any) -> jax.Array:
        # A sparse matrix traced as a constant would be folded, slowly, at compile time.
        def multiply(by: Matrix, factor: jax.Array) -> jax.Array:
            shape = jax.ShapeDtypeStruct(by.shape[:1], jnp.float64)
            return jax.pure_callback(lambda array: by @ np.asarray(array), shape, factor, vmap_method="sequential")

        product = jax.custom_vjp(partial(multiply, matrix))
        product.defvjp(lambda factor: (multiply(matrix, factor), None), lambda _, slope: (multiply(matrix.T, slope),))
        return product(vector)

    def logsumexp(self, array: Any, axis: int = -1) -> jax.Array:
        return jax.nn.logsumexp(array, axis, keepdims=True)


def numpyro_model(
    model: Model[Any, Any], corpus: Corpus | Sequence[Sequence[str]], sample_hyperparameters: bool = False
) -> Callable[[], None]:
    """A model's program on a corpus, as a function for ``numpyro.infer.MCMC``, ``SVI`` or ``handlers``.

    Run chains with ``chain_method="sequential"``: parallel ones can deadlock when they call the kernels.

    >>> from gramzoo.models import BayesianHMM
    >>> program = numpyro_model(BayesianHMM(states=2, variant="paper"), [["dogs", "bark"]])
    >>> list(numpyro.handlers.trace(numpyro.handlers.seed(program, 0)).get_trace())
    ['start', 'transition', 'emission', 'words']
    """
    _, data = model.prepare(model.usable(corpus))
    return partial(model.program, NumPyroNamespace(sample_hyperparameters), data)
