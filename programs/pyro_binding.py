"""Programs as ordinary Pyro models. Importing this module loads torch; the zoo's other modules do not need it."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import numpy as np
import pyro
import pyro.distributions
import torch
from pyro.distributions import TorchDistribution
from torch.distributions import Gamma, constraints

from gramzoo.corpora import Corpus
from gramzoo.programs.energy import Matrix
from gramzoo.programs.model import Model
from gramzoo.programs.namespace import Namespace
from gramzoo.programs.sites import HYPERPRIOR_SCALE, one_hot
from gramzoo.structures.compiled import Floats
from gramzoo.structures.structure import Structure


class LogGamma(TorchDistribution):
    """The logarithm of a Gamma(concentration, 1) variable. Normalised, a row of these is a Dirichlet draw."""

    arg_constraints: ClassVar = {"concentration": constraints.positive}
    support = constraints.real
    has_rsample = True

    def __init__(self, concentration: torch.Tensor) -> None:
        self.concentration = concentration
        super().__init__(concentration.shape)

    @property
    def mean(self) -> torch.Tensor:
        return self.concentration.digamma()

    def rsample(self, sample_shape: Any = ()) -> torch.Tensor:
        # torch's own Gamma and Dirichlet samplers clamp what underflows, which is wrong under sparse priors.
        boosted = Gamma(self.concentration + 1.0, 1.0).rsample(sample_shape)
        return boosted.log() - torch.empty_like(boosted).exponential_() / self.concentration

    def log_prob(self, value: torch.Tensor) -> torch.Tensor:
        return self.concentration * value - value.exp() - self.concentration.lgamma()


class _LogPartition(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, structure: Structure, names: list[str], *tables: torch.Tensor) -> torch.Tensor:
        potentials = {name: table.detach().numpy() for name, table in zip(names, tables, strict=True)}
        log_partition, counts = structure.expected_counts(potentials)
        context.counts = [torch.from_numpy(counts[name]) for name in names]
        return torch.tensor(log_partition.sum())

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(context: Any, gradient: torch.Tensor) -> Any:
        return None, None, *(gradient * counts for counts in context.counts)


class Summed(TorchDistribution):
    """The sentences of a structure, with their analyses summed out.

    The structure holds the sentences, laid out for its kernels, so the site's value is an empty tensor.
    """

    arg_constraints: ClassVar = {}
    support = constraints.real_vector

    def __init__(self, structure: Structure, potentials: dict[str, torch.Tensor]) -> None:
        self.structure, self.potentials = structure, potentials
        super().__init__(event_shape=torch.Size([0]))

    def log_prob(self, value: torch.Tensor) -> torch.Tensor:
        tables = self.potentials.values()
        total = _LogPartition.apply(self.structure, list(self.potentials), *tables)
        # Pyro finds a site's parents by following torch operations, which a kernel is not.
        return total + sum(table.reshape(-1)[:0].sum() for table in tables)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, matrix: Matrix, vector: torch.Tensor) -> torch.Tensor:
        context.matrix = matrix
        return torch.from_numpy(matrix @ vector.detach().numpy())

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> Any:
        return None, _Product.apply(context.matrix.T, gradient)


class PyroNamespace(Namespace):
    """Each statement is a Pyro sample site of the same name, in float64.

    The site of some rows holds log-gamma variables, of which the statement returns the normalised form. So to
    condition on rows, give their log-probabilities, with any finite number in forbidden cells.

    The site of a choice holds Gumbel noise, and the option with the highest noise plus log-probability is taken.
    That is an exact draw, and leaves every site continuous, as autoguides need. Gradients pass straight through.
    """

    def __init__(self, sample_hyperparameters: bool = False) -> None:
        self.sample_hyperparameters = sample_hyperparameters

    def rows(self, name: str, concentration: float | torch.Tensor, base: Floats) -> torch.Tensor:
        forbidden = torch.from_numpy(np.asarray(base) == 0)
        pseudo_counts = (self.array(concentration)[..., None] * self.array(base)).masked_fill(forbidden, 1.0)
        draws = pyro.sample(name, LogGamma(pseudo_counts).to_event(pseudo_counts.dim()))
        return draws.double().masked_fill(forbidden, -torch.inf).log_softmax(-1)

    def weights(self, name: str, shape: tuple[int, ...], precision: float) -> torch.Tensor:
        prior = pyro.distributions.Normal(self.array(np.zeros(shape)), precision**-0.5)
        return pyro.sample(name, prior.to_event(len(shape)))

    def choice(self, name: str, probabilities: Floats) -> torch.Tensor:
        prior = pyro.distributions.Gumbel(self.array(np.zeros(probabilities.shape)), 1.0)
        scores = self.array(probabilities).log() + pyro.sample(name, prior.to_event(probabilities.ndim))
        soft = scores.softmax(-1)
        return self.array(one_hot(scores.detach().numpy())) + (soft - soft.detach())

    def hyperparameter(self, name: str, value: float) -> float | torch.Tensor:
        if not self.sample_hyperparameters:
            return value
        return pyro.sample(name, pyro.distributions.LogNormal(self.array(value).log(), HYPERPRIOR_SCALE))

    def observe(self, name: str, structure: Structure, **potentials: torch.Tensor) -> None:
        tables = {key: self.array(table) for key, table in potentials.items()}
        pyro.sample(name, Summed(structure.unconstrained(), tables), obs=torch.empty(0))

    def factor(self, name: str, log_weight: float | torch.Tensor) -> None:
        pyro.factor(name, self.array(log_weight))

    def array(self, constant: float | Floats | torch.Tensor) -> torch.Tensor:
        return constant if isinstance(constant, torch.Tensor) else torch.as_tensor(constant, dtype=torch.float64)

    def product(self, matrix: Matrix, vector: torch.Tensor) -> torch.Tensor:
        return _Product.apply(matrix, vector) + vector[:0].sum()  # The empty sum is for Pyro, as in `Summed`.

    def logsumexp(self, array: torch.Tensor, axis: int = -1) -> torch.Tensor:
        return array.logsumexp(axis, keepdim=True)


def pyro_model(
    model: Model[Any, Any], corpus: Corpus | Sequence[Sequence[str]], sample_hyperparameters: bool = False
) -> Callable[[], None]:
    """A model's program on a corpus, as a function for ``pyro.infer.SVI``, ``poutine`` or ``render_model``.

    >>> from gramzoo.models import BayesianHMM
    >>> program = pyro_model(BayesianHMM(states=2, variant="paper"), [["dogs", "bark"]])
    >>> pyro.poutine.trace(program).get_trace().stochastic_nodes
    ['start', 'transition', 'emission']
    """
    _, data = model.prepare(model.usable(corpus))
    namespace = PyroNamespace(sample_hyperparameters)
    return lambda: model.program(namespace, data)
