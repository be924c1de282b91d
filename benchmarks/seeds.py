"""The seeds that ablations run with, and how their spread is shown."""

import numpy as np
from numpy.typing import ArrayLike

SEEDS = range(3)


def spread(scores: ArrayLike) -> str:
    """The mean of one score for each seed, with the lowest and the highest."""
    return f"{np.mean(scores):.1f} ({np.min(scores):.1f} to {np.max(scores):.1f})"
