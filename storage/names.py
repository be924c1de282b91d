"""The fixed table of model names. A saved run can name only these, or a class that the caller supplies."""

from typing import Any

from gramzoo.models import DMV, TSG, BayesianHMM, ConvexMST, Segmenter, SelectiveSharing
from gramzoo.programs import Model

MODELS: dict[str, type[Model[Any, Any]]] = {
    "hmm": BayesianHMM,
    "convex-mst": ConvexMST,
    "dmv": DMV,
    "selective-sharing": SelectiveSharing,
    "tsg": TSG,
    "segmenter": Segmenter,
}
