"""Scores, baselines and experiments. Importing this package loads neither torch nor any kernel."""

from gramzoo.evaluation.heads import HeadScores, paired_bootstrap, score_heads
from gramzoo.evaluation.tags import TagScores, score_tags

__all__ = ["HeadScores", "TagScores", "paired_bootstrap", "score_heads", "score_tags"]
