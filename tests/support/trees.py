"""Dependency trees by brute force. A tree is a tuple of heads, 1-based with 0 for the root."""

from functools import cache
from itertools import combinations, product

import numpy as np
from scipy.special import logsumexp


def is_tree(heads):
    """Whether exactly one word is under the root and every word leads up to it."""
    ancestors = np.array([0, *heads])
    for _ in range(len(heads).bit_length()):
        ancestors = ancestors[ancestors]
    return list(heads).count(0) == min(1, len(heads)) and not ancestors.any()


def is_projective(heads):
    """Whether no arcs cross, counting the one from the root at position 0."""
    spans = sorted(sorted((head, word)) for word, head in enumerate(heads, start=1))
    return not any(a < c < b < d for (a, b), (c, d) in combinations(spans, 2))


@cache
def all_trees(length, projective=True):
    """Every tree over ``length`` words; quick up to six."""
    choices = [[head for head in range(length + 1) if head != word] for word in range(1, length + 1)]
    trees = [heads for heads in product(*choices) if heads.count(0) <= 1 and is_tree(heads)]
    return [heads for heads in trees if not projective or is_projective(heads)]


def arc_counts(heads):
    """The tree as a flat ``[head, dependent]`` matrix of zeros and ones, root arcs on the diagonal."""
    used = np.zeros((len(heads), len(heads)))
    for word, head in enumerate(heads):
        used[head - 1 if head else word, word] = 1
    return used.ravel()


def valence_counts(heads, classes, shapes):
    """How often the tree uses each cell of the tables that ``shapes`` names, by the generative story."""
    counts = {name: np.zeros(shape) for name, shape in shapes.items()}
    for word, own in enumerate(classes):
        counts["root"][own] += heads[word] == 0
        dependents = [other for other, head in enumerate(heads) if head == word + 1]
        sides = (
            [other for other in dependents if other < word],
            [other for other in dependents if other > word],
        )
        for side, members in enumerate(sides):
            for other in members:
                counts["attach"][own, side, classes[other]] += 1
            if "decision" in shapes:
                for taken in range(len(members) + 1):
                    goes_on = int(taken < len(members))
                    counts["decision"][own, side, min(taken, shapes["decision"][2] - 1), goes_on] += 1
        if "size" in shapes:
            left, right = np.minimum([len(members) for members in sides], np.array(shapes["size"][1:]) - 1)
            counts["size"][own, left, right] += 1
    return counts


def total_score(counts, potentials):
    """The sum of the log-potentials used, in which an unused minus infinity counts for nothing."""
    return sum(used[used > 0] @ potentials[name][used > 0] for name, used in counts.items())


def posterior(scores):
    """The log-partition of the trees' scores, and each tree's probability."""
    log_partition = logsumexp(scores)
    return log_partition, np.exp(np.asarray(scores) - log_partition)
