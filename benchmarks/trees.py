"""The dependency kernels against torch-struct and ufal.chu_liu_edmonds, on random arc scores."""

import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from timing import best_time
from torch_struct import DependencyCRF
from ufal.chu_liu_edmonds import chu_liu_edmonds

from gramzoo.corpora import read
from gramzoo.structures.compiled import Floats
from gramzoo.structures.dependency import NonProjective, Projective, Valence

MAX_LENGTH = 40
SIZES = (10, 10)  # Selective sharing's default: up to eight dependents, and an edge that forbids more.
PEER_BATCH = 128
# A call of a few milliseconds is spoiled by one interruption, so it gets more tries.
QUICK_REPEATS = 50
# ufal allows several words under the root. Lowering all root arcs this much leaves it the best tree with one.
ROOT_PENALTY = 1000.0


def _sentences(data: Path) -> list[list[str]]:
    tagged = read(data / "ud" / "en" / "dev.conllu.gz").sentences("upos")
    stripped = ([tag for tag in tags if tag != "PUNCT"] for tags in tagged)
    return sorted((tags for tags in stripped if 1 <= len(tags) <= MAX_LENGTH), key=len)


def _torch_struct(matrices: list[Floats], query: str) -> Callable[[], list[torch.Tensor]]:
    """A timed call of torch-struct on batches in the order given, which are padded beforehand."""
    batches = []
    for start in range(0, len(matrices), PEER_BATCH):
        members = matrices[start : start + PEER_BATCH]
        padded = np.stack([np.pad(matrix, (0, max(map(len, members)) - len(matrix))) for matrix in members])
        batches.append((torch.tensor(padded, requires_grad=True), torch.tensor([len(m) for m in members])))

    def run() -> list[torch.Tensor]:
        with warnings.catch_warnings(action="ignore"):
            # It writes to its input, which torch allows only for a tensor that is not a leaf.
            trees = (DependencyCRF(scores.clone(), lengths, multiroot=False) for scores, lengths in batches)
            return [getattr(batch, query).detach() for batch in trees]

    return run


def _unpadded(batches: list[torch.Tensor], lengths: list[int]) -> Floats:
    matrices = (matrix for batch in batches for matrix in batch.numpy())
    return np.concatenate([matrix[:n, :n].ravel() for matrix, n in zip(matrices, lengths, strict=True)])


def _ufal(matrices: list[Floats]) -> Callable[[], list[list[int]]]:
    """A timed call of ufal, on matrices already in its layout: ``[dependent, head]``, root first."""
    prepared = []
    for matrix in matrices:
        scores = np.pad(matrix.T, (1, 0), constant_values=np.nan)
        scores[1:, 0] = matrix.diagonal() - ROOT_PENALTY
        np.fill_diagonal(scores, np.nan)
        prepared.append(np.ascontiguousarray(scores))
    return lambda: [chu_liu_edmonds(scores)[0] for scores in prepared]


def measure(data: Path) -> list[tuple[str, float, str, float]]:
    """For each kind of work: its name, our seconds, the peer's name and the peer's seconds."""
    sentences, random = _sentences(data), np.random.default_rng(0)
    lengths = [len(tags) for tags in sentences]
    matrices = [random.normal(size=(length, length)) for length in lengths]
    arcs = {"arcs": np.concatenate([matrix.ravel() for matrix in matrices])}
    tags, classes = np.unique(np.concatenate(sentences), return_inverse=True)
    projective, non_projective = Projective(lengths), NonProjective(lengths)
    valence = Valence(lengths, classes, len(tags), sizes=SIZES, offsets=arcs["arcs"])
    tables = {name: random.normal(size=shape) for name, shape in valence.shapes.items()}

    marginals, argmax, ufal = (
        _torch_struct(matrices, "marginals"),
        _torch_struct(matrices, "argmax"),
        _ufal(matrices),
    )
    expected = _unpadded(marginals(), lengths)
    np.testing.assert_allclose(projective.marginals(arcs), expected, atol=1e-9)
    # No peer has valence, but under tables of zeros the whole valence recursion must give first-order
    # marginals.
    zeros = {name: np.zeros(shape) for name, shape in valence.shapes.items()}
    np.testing.assert_allclose(valence.marginals(zeros), expected, atol=1e-9)
    np.testing.assert_array_equal(projective.count(projective.best(arcs)[1])["arcs"], _unpadded(argmax(), lengths))
    np.testing.assert_array_equal(non_projective.best(arcs)[1], np.concatenate([heads[1:] for heads in ufal()]))

    shuffled = [matrices[number] for number in random.permutation(len(matrices))]
    peer = {
        "marginals": ("torch-struct, batches sorted by length", best_time(marginals)),
        "unsorted": ("torch-struct, batches in any order", best_time(_torch_struct(shuffled, "marginals"), 2)),
        "argmax": ("torch-struct, batches sorted by length", best_time(argmax)),
        "ufal": ("ufal.chu_liu_edmonds", best_time(ufal, QUICK_REPEATS)),
    }
    work = [
        ("projective marginals", lambda: projective.marginals(arcs), "marginals"),
        ("projective marginals", lambda: projective.marginals(arcs), "unsorted"),
        ("best projective trees", lambda: projective.best(arcs), "argmax"),
        ("best non-projective trees", lambda: non_projective.best(arcs), "ufal"),
        ("marginals with selective sharing's valence", lambda: valence.marginals(tables), "marginals"),
    ]
    return [(name, best_time(ours, QUICK_REPEATS), *peer[rival]) for name, ours, rival in work]
