"""Tree-substitution grammars: samplers, tree cuts over candidate fragments, parsing and generation."""

from gramzoo.structures.fragments.cuts import candidate_fragments, tree_cuts
from gramzoo.structures.fragments.grammar import Grammar
from gramzoo.structures.fragments.parser import Parser, Parses
from gramzoo.structures.fragments.rules import Preorder, Rules, RuleTrees
from gramzoo.structures.fragments.sampler import FragmentSampler

__all__ = [
    "FragmentSampler",
    "Grammar",
    "Parser",
    "Parses",
    "Preorder",
    "RuleTrees",
    "Rules",
    "candidate_fragments",
    "tree_cuts",
]
