"""Dependency trees with a single root: projective, non-projective, and projective with valence."""

from gramzoo.structures.dependency.first_order import NonProjective, Projective
from gramzoo.structures.dependency.grammar import CONTINUE, LEFT, RIGHT, STOP
from gramzoo.structures.dependency.layout import arc_cells, arc_lengths, arc_words
from gramzoo.structures.dependency.valence import Valence

__all__ = [
    "CONTINUE",
    "LEFT",
    "RIGHT",
    "STOP",
    "NonProjective",
    "Projective",
    "Valence",
    "arc_cells",
    "arc_lengths",
    "arc_words",
]
