"""What each edge of a forest is worth to a decoder that wants the most parts of a tree to be right.

The forests here have the items of ``prune``: a label, a span and a number of unary rules above, as one number.
"""

import numpy as np
from numpy.typing import NDArray

from gramzoo.structures.compiled import Floats, Ints, kernel
from gramzoo.structures.count_table import add, count_of, empty_table, extend, with_room
from gramzoo.structures.fragments.rules import Rules
from gramzoo.structures.hypergraph import HEAD, LEFT, NONE, RIGHT

BRACKET_COST = 0.4
"""A bracket raises the expected F1 if its probability is above half that F1."""

TAG_WORTH = 0.1
"""Tags are no brackets, and count mainly where the brackets leave a choice."""


def rule_gains(forest: Ints, posteriors: Floats, words: int, rules: Rules) -> Floats:
    """What each edge adds to the expected number of right rules."""
    layer = words * (words + 1) // 2 * rules.labels
    heads, lefts, rights = (forest[:, column].astype(np.int64) for column in (HEAD, LEFT, RIGHT))
    unary = (lefts != NONE) & (rights == NONE)
    # A rule's right child follows from its head and left child, up to the label.
    keys = np.where(unary, heads, heads % layer) * (layer + 1) + np.where(lefts == NONE, layer, lefts % layer)
    keys = keys * rules.labels + rights % rules.labels
    # All trees have equally many other rules, but a unary rule must be likelier right than wrong to pay.
    return _pooled(np.where(unary, ~keys, keys), posteriors) - 0.5 * unary


def bracket_gains(forest: Ints, posteriors: Floats, words: int, brackets: Ints, is_tag: NDArray[np.bool_]) -> Floats:
    """What each edge adds to the expected number of right brackets, less a cost for each that it opens.

    ``brackets`` numbers the labels as they will be written, with ``NONE`` for those that will not. A phrase that is
    stacked on another over the same words counts only at its own depth, so that no tree earns one bracket twice.
    """
    labels, cells = len(brackets), words * (words + 1) // 2
    places, label = np.divmod(forest[:, HEAD].astype(np.int64), labels)
    lexical = forest[:, LEFT] == NONE
    stacked = ~lexical & (forest[:, RIGHT] == NONE) & ~is_tag[forest[:, LEFT] % labels]
    kind = np.where(stacked, 2 + places // cells, lexical)
    right = _pooled((kind * cells + places % cells) * (labels + 1) + brackets[label], posteriors)
    return np.where(lexical, TAG_WORTH * right, right - BRACKET_COST) * (brackets[label] != NONE)


@kernel
def _pooled(keys: Ints, values: Floats) -> Floats:
    """For each entry, the sum of the values that have its key."""
    table, sums = with_room(empty_table(), len(keys)), np.empty(len(keys))
    for entry in range(len(keys)):
        add(table, extend(keys[entry], keys[entry]), values[entry])
    for entry in range(len(keys)):
        sums[entry] = count_of(table, extend(keys[entry], keys[entry]))
    return sums
