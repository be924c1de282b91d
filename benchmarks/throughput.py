"""The arithmetic that the chain and projective kernels achieve on one core, against a large matrix product's.

Only the multiply-adds of the recursions count, without padding. The time is that of the whole query.
"""

from pathlib import Path

import numpy as np
from timing import best_time

from gramzoo.corpora import read
from gramzoo.structures.chains import Chains
from gramzoo.structures.dependency import Projective
from gramzoo.structures.threads import use_threads

SIDE = 1500


def report(data: Path) -> list[list[str]]:
    corpus, random, rates = read(data / "ud/en/train.conllu.gz"), np.random.default_rng(0), {}
    forms = corpus.column("form")
    with use_threads(1):
        matrix = random.random((SIDE, SIDE))
        peak = 2 * SIDE**3 / best_time(lambda: matrix @ matrix, 10)
        for states in (17, 45, 128):
            chains = Chains(forms.ids, corpus.offsets, states, len(forms.types))
            shapes = {"start": states, "transition": (states, states), "emission": (states, len(forms.types))}
            tables = {name: np.asfortranarray(random.normal(size=shape)) for name, shape in shapes.items()}
            # Forward, backward and the transitions' counts are each one product with the transition matrix.
            work = 3 * 2 * states**2 * (corpus.size - len(corpus))
            rates[f"chain counts, {states} states"] = work / best_time(lambda: chains.expected_counts(tables))  # noqa: B023
        for name, lengths in {"up to 40 words": corpus.lengths[corpus.lengths <= 40], "60 words": [60] * 512}.items():
            trees, sizes = Projective(lengths), np.asarray(lengths, float)
            arcs = {"arcs": random.normal(size=trees.layout.cells)}
            # Each split of each span is in three sums on the way in, and each sum is two on the way out.
            work = 9 * 2 * ((sizes**3 - sizes) / 6).sum()
            rates[f"projective marginals, {name}"] = work / best_time(lambda: trees.marginals(arcs))  # noqa: B023
    rows = [
        [name, f"{rate / 1e9:.1f}", f"{rate / peak:.0%}"] for name, rate in {"matrix product": peak, **rates}.items()
    ]
    return [["Work", "GFLOP/s", "Share of the peak"], *rows]
