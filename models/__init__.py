"""The models of the zoo."""

from gramzoo.models.convex_mst import ConvexMST
from gramzoo.models.dmv import DMV
from gramzoo.models.hmm import BayesianHMM
from gramzoo.models.selective_sharing import SelectiveSharing

__all__ = ["DMV", "BayesianHMM", "ConvexMST", "SelectiveSharing"]
