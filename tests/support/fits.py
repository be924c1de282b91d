"""Small fits of every model, and what it means for two of them to agree."""

import numpy as np

from gramzoo.corpora import TagDictionary
from gramzoo.corpora.synthetic import synthetic, synthetic_dictionary, synthetic_trees
from gramzoo.models import DMV, TSG, BayesianHMM, ConvexMST, Segmenter, SelectiveSharing
from support.languages import TREEBANKS, others

TEXT, TREES, WORDS = synthetic(40), synthetic_trees(30), TagDictionary.of(synthetic_dictionary())

MODELS = {
    "hmm": (BayesianHMM(3), TEXT),
    "hmm-revised": (BayesianHMM(dictionary=WORDS, variant="paper", emission_base="estimated"), TEXT),
    "dmv": (DMV(), TEXT),
    "convex-mst": (ConvexMST(variant="paper"), TEXT),
    "bilingual": (ConvexMST(variant="paper", source=synthetic(20, seed=1), regularizer="trees", strength=0.1), TEXT),
    "selective-sharing": (
        SelectiveSharing(variant="paper", language="tr", sources=others("tr"), typology="latent", latent_features=1),
        TREEBANKS["tr"][:10],
    ),
    "tsg": (TSG(variant="treebank"), TREES),
    "refined": (TSG(), TREES),
    "unigram": (Segmenter(order=1), TEXT),
    "bigram": (Segmenter(order=2), TEXT[:15]),
}


def arrays_of(result):
    """Everything that its chains hold, by name."""
    found = {}
    for number, chain in enumerate(result.chains):
        parts = {"values": chain.values, "history": chain.history, "chain": {"analysis": chain.analysis}}
        if draws := chain.draws:
            thinned = {"numbers": draws.numbers, "log_likelihood": draws.log_likelihood}
            parts |= {"tables": draws.tables, "replicated": draws.replicated, "draws": thinned}
        found |= {(number, part, name): array for part in parts for name, array in parts[part].items()}
    return {key: array for key, array in found.items() if array is not None}


def assert_same(result, expected, tolerance=0.0):
    """Bit for bit, unless a tolerance is given."""
    arrays, wanted = arrays_of(result), arrays_of(expected)
    assert arrays.keys() == wanted.keys()
    for key, array in arrays.items():
        np.testing.assert_allclose(array, wanted[key], tolerance, tolerance, err_msg=str(key), strict=True)
