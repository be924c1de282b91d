"""The models of the zoo."""

from gramzoo.models.convex_mst import ConvexMST
from gramzoo.models.dmv import DMV
from gramzoo.models.hmm import BayesianHMM

__all__ = ["DMV", "BayesianHMM", "ConvexMST"]
