"""NumPyro's NUTS kernel on a problem, one transition at a time. Importing this module loads JAX."""

from typing import Any

import jax
import numpy as np
from numpyro.infer.hmc import hmc
from numpyro.infer.util import log_density

from gramzoo.inference.problem import Problem
from gramzoo.programs.numpyro_binding import NumPyroNamespace
from gramzoo.programs.sites import Choice, Rows, Values, Weights
from gramzoo.programs.tracing import Trace
from gramzoo.structures.compiled import Floats


class _GivenChoices(NumPyroNamespace):
    def __init__(self, choices: Values) -> None:
        super().__init__()
        self._choices = choices

    def choice(self, name: str, probabilities: Floats) -> Any:
        return self._choices[name]


class Hamiltonian:
    """One chain. Rows move as log-gamma variables and weights as they are; discrete choices are held fixed."""

    def __init__(
        self, problem: Problem, start: Trace, warmup: int, depth: int, acceptance: float, random: np.random.Generator
    ) -> None:
        self._sites = problem.first.sites

        def energy_given(choices: Values) -> Any:
            def program() -> None:
                problem.model.program(_GivenChoices(choices), problem.data)

            return lambda position: -log_density(program, (), {}, position)[0]

        initialise, transition = hmc(potential_fn_gen=energy_given, algo="NUTS")
        self._choices = self._choices_in(start)
        first = initialise(
            self._position(start),
            warmup,
            step_size=0.1,
            target_accept_prob=acceptance,
            max_tree_depth=depth,
            model_args=(self._choices,),
            rng_key=jax.random.PRNGKey(random.integers(2**32)),
        )
        self._state = jax.device_get(first)  # As NumPy arrays, which a checkpoint can hold.
        self._transition = jax.jit(lambda state, choices: transition(state, (choices,)))
        self._evaluate = jax.jit(lambda position, choices: jax.value_and_grad(energy_given(choices))(position))

    def advance(self, trace: Trace) -> tuple[Values, dict[str, float]]:
        """One transition given the trace's choices. Returns the new values and the sampler's statistics."""
        choices = self._choices_in(trace)
        if any(not np.array_equal(choices[name], self._choices[name]) for name in choices):
            energy, gradient = self._evaluate(self._state.z, choices)
            self._state, self._choices = self._state._replace(potential_energy=energy, z_grad=gradient), choices
        self._state = state = jax.device_get(self._transition(self._state, choices))
        values = {name: np.asarray(value) for name, value in state.z.items()}
        for name, site in self._sites.items():
            if isinstance(site, Rows):
                logs = np.where(site.base > 0, values[name], -np.inf)
                values[name] = logs - np.logaddexp.reduce(logs, axis=-1, keepdims=True)
        return values, {
            "log_joint": -float(state.potential_energy),
            "diverging": bool(state.diverging),
            "acceptance_rate": float(state.accept_prob),
            "energy": float(state.energy),
            "n_steps": int(state.num_steps),
            "step_size": float(state.adapt_state.step_size),
        }

    def _choices_in(self, trace: Trace) -> Values:
        return {name: trace.values[name] for name, site in self._sites.items() if isinstance(site, Choice)}

    def _position(self, trace: Trace) -> Values:
        position = {name: trace.values[name] for name, site in self._sites.items() if isinstance(site, Weights)}
        for name, site in self._sites.items():
            if isinstance(site, Rows):
                # The total of a row's gamma variables is about its concentration, whatever the data.
                scaled = trace.values[name] + np.log(site.concentration)[..., None]
                position[name] = np.where(np.isfinite(scaled), scaled, 0.0)
        return position
