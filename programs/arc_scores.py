"""The dependency kernels for your own arc scores, such as a neural parser's, as torch tensors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from gramzoo.structures.compiled import Floats, Ints
from gramzoo.structures.dependency import NonProjective, Projective, arc_cells
from gramzoo.structures.structure import Tables

PADDING = -1
"""The head given to positions beyond a sentence's end."""


class _LogPartition(torch.autograd.Function):
    """Each sentence's log-partition, whose gradient by its flat arc scores is their marginals."""

    @staticmethod
    def forward(context: Any, arcs: Tensor, trees: Projective | NonProjective) -> Tensor:
        log_partitions, counts = trees.expected_counts(_potentials(arcs))
        context.marginals = torch.from_numpy(counts["arcs"]).to(arcs)
        context.cells = torch.from_numpy(trees.layout.lengths**2).to(arcs.device)
        return torch.from_numpy(log_partitions).to(arcs)

    @staticmethod
    @once_differentiable
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return gradient.repeat_interleave(context.cells) * context.marginals, None


def _potentials(arcs: Tensor) -> Tables:
    return {"arcs": arcs.detach().cpu().double().numpy()}


class DependencyTrees:
    """A distribution over each sentence's single-rooted trees, by ``exp`` of their summed arc scores.

    Projective trees use Eisner's (1996) algorithm. Non-projective trees use Chu and Liu (1965), Edmonds
    (1967) and the matrix-tree theorem (Koo et al. 2007). The work is done on the CPU in float64; results have
    the scores' device and type.

    Args:
        scores: ``[batch, words, words]``. ``scores[b, h, d]`` is the arc from head ``h`` to dependent ``d``,
            and ``scores[b, d, d]`` is the arc from the root to ``d``. Minus infinity forbids an arc. Padding
            is ignored.
        lengths: ``[batch]``, the words in each sentence; by default there is no padding.
        projective: whether to rule out crossing arcs.

    A batch of trees is ``[batch, words]`` heads as in CoNLL: 1-based, 0 for the root, and -1 in the padding.
    A query raises ``ValueError`` if a score is NaN or plus infinity, or if some sentence has no allowed tree.

    >>> scores = torch.zeros(2, 3, 3)
    >>> scores[0, 1, 0] = scores[0, 1, 2] = scores[1, 0, 1] = 2.0
    >>> trees = DependencyTrees(scores.requires_grad_(), lengths=[3, 2])
    >>> trees.best()
    tensor([[ 2,  0,  2],
            [ 0,  1, -1]])
    >>> trees.log_partition().sum().backward()
    >>> torch.allclose(scores.grad, trees.marginals())
    True
    """

    def __init__(
        self, scores: Tensor, lengths: Tensor | Sequence[int] | None = None, *, projective: bool = True
    ) -> None:
        if scores.ndim != 3 or scores.shape[1] != scores.shape[2] or not scores.is_floating_point():
            raise ValueError(f"scores must be floats [batch, words, words], not {scores.dtype} {list(scores.shape)}")
        batch, words, _ = scores.shape
        sizes = torch.full((batch,), words) if lengths is None else torch.as_tensor(lengths).cpu()
        if sizes.shape != (batch,) or (sizes > words).any():
            raise ValueError(f"lengths must be {batch} numbers, none above {words}")
        self.scores = scores
        self._trees = (Projective if projective else NonProjective)(sizes.numpy())
        self._is_word = (torch.arange(words) < sizes[:, None]).to(scores.device)
        self._is_arc = self._is_word[:, :, None] & self._is_word[:, None, :]

    def _arcs(self) -> Tensor:
        return self.scores[self._is_arc]

    def _padded(self, flat: Floats | Ints, mask: Tensor, padding: Tensor) -> Tensor:
        return padding.masked_scatter_(mask, torch.from_numpy(flat).to(padding))

    def _padded_heads(self, heads: Ints) -> Tensor:
        return self._padded(heads, self._is_word, torch.full_like(self._is_word, PADDING, dtype=torch.long))

    def log_partition(self) -> Tensor:
        """``[batch]``: the log of the summed weights of each sentence's trees; differentiable once."""
        arcs = self._arcs()
        if arcs.requires_grad:
            return _LogPartition.apply(arcs, self._trees)
        return torch.from_numpy(self._trees.log_partition(_potentials(arcs))).to(arcs)

    def log_prob(self, heads: Tensor) -> Tensor:
        """``[batch]``: the log-probability of ``heads``, whose negation is a CRF's loss; differentiable once.

        It is minus infinity for heads that are not a tree of this kind, such as crossing arcs when
        projective.
        """
        if heads.shape != self._is_word.shape:
            raise ValueError(f"heads must have shape {list(self._is_word.shape)}, not {list(heads.shape)}")
        flat, lengths = heads.cpu()[self._is_word.cpu()].numpy(), self._trees.layout.lengths
        # The heads are a tree exactly when some tree has all of their arcs.
        is_tree = torch.from_numpy(self._trees.best(self._trees.count(flat))[0] == lengths).to(self.scores.device)
        used = self._arcs()[torch.from_numpy(arc_cells(lengths, flat))]
        totals = used.new_zeros(self._is_word.shape).masked_scatter(self._is_word, used).sum(dim=1)
        return torch.where(is_tree, totals - self.log_partition(), -torch.inf)

    def marginals(self) -> Tensor:
        """``[batch, words, words]``: each arc's probability, laid out as the scores; no gradient."""
        flat = self._trees.marginals(_potentials(self._arcs()))
        return self._padded(flat, self._is_arc, torch.zeros_like(self.scores))

    def best(self) -> Tensor:
        """``[batch, words]``: the heads of each sentence's highest-scoring tree."""
        return self._padded_heads(self._trees.best(_potentials(self._arcs()))[1])

    def sample(self, generator: torch.Generator | None = None) -> Tensor:
        """``[batch, words]``: one exact draw per sentence, by ``generator`` or torch's global one."""
        seed = torch.randint(2**62, (), generator=generator, device=generator.device if generator else "cpu")
        return self._padded_heads(self._trees.sample(_potentials(self._arcs()), np.random.default_rng(int(seed)))[1])
