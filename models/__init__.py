"""The models of the zoo."""

from gramzoo.models.convex_mst import ConvexMST
from gramzoo.models.dmv import DMV
from gramzoo.models.hmm import BayesianHMM
from gramzoo.models.segmenter import Segmenter
from gramzoo.models.selective_sharing import SelectiveSharing
from gramzoo.models.tsg import TSG

__all__ = ["DMV", "TSG", "BayesianHMM", "ConvexMST", "Segmenter", "SelectiveSharing"]
