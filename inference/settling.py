"""Where to start the discrete choices of a program that observes some analyses and leaves others latent.

A choice and the latent analyses confirm each other, so methods that update them in turn keep whichever option they
begin with. They therefore begin from the posterior with the analyses summed out.
"""

from typing import TYPE_CHECKING

import numpy as np
from scipy import special

from gramzoo.programs.sites import Choice
from gramzoo.programs.tracing import Trace
from gramzoo.structures.compiled import Floats
from gramzoo.structures.observed import Observed
from gramzoo.structures.structure import Structure

if TYPE_CHECKING:
    from gramzoo.inference.problem import Problem

_ROUNDS = 5
_SENTENCES = 100
"""Each option costs a pass over the sentences, so no more than these are drawn."""


def settle_choices(problem: "Problem", trace: Trace, random: np.random.Generator) -> Trace:
    """Fit every site to the observed analyses alone, and then weigh the options on the latent ones."""
    choices = {name: site for name, site in trace.sites.items() if isinstance(site, Choice)}
    known = {name: seen.structure for name, seen in trace.observations.items() if isinstance(seen.structure, Observed)}
    if not (choices and known):
        return trace
    counts = {name: observed.counts for name, observed in known.items()}
    samples = {}
    for name, seen in trace.observations.items():
        if name not in known:
            counts[name] = {key: np.zeros_like(table) for key, table in seen.potentials.items()}
            samples[name] = seen.structure.select(random.permutation(len(seen.structure))[:_SENTENCES])
    for _ in range(_ROUNDS):
        trace = problem.update(trace, lambda block, trace: block.ascend(trace, counts, prior=True))
    for name, site in choices.items():
        for row in np.ndindex(site.probabilities.shape[:-1]):
            trace = _weigh(problem, trace, samples, name, row)
    return trace


def _weigh(problem: "Problem", trace: Trace, samples: dict[str, Structure], name: str, row: tuple[int, ...]) -> Trace:
    def run(probabilities: Floats) -> Trace:
        value = trace.values[name].copy()
        value[row] = probabilities
        return problem.run({**trace.values, name: value})

    field = trace.values[name][row]
    options, without = np.flatnonzero(field), run(np.zeros_like(field))
    bears_on_latent = any(
        not np.array_equal(table, without.observations[sample].potentials[key])
        for sample in samples
        for key, table in trace.observations[sample].potentials.items()
    )
    if len(options) == 1 or not bears_on_latent:
        return trace
    scores = np.full_like(field, -np.inf)
    for option in options.tolist():
        seen = run(np.eye(1, len(field), option)[0]).observations
        likelihood = sum(sample.log_partition(seen[key].potentials).sum() for key, sample in samples.items())
        scores[option] = np.log(field[option]) + likelihood
    return run(special.softmax(scores))
