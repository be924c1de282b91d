"""Scores, baselines and experiments. Importing this package loads neither torch nor any kernel."""

from gramzoo.evaluation.brackets import BracketScores, score_brackets
from gramzoo.evaluation.heads import HeadScores, paired_bootstrap, score_heads
from gramzoo.evaluation.tags import TagScores, score_tags
from gramzoo.evaluation.words import WordScores, score_words

__all__ = [
    "BracketScores",
    "HeadScores",
    "TagScores",
    "WordScores",
    "paired_bootstrap",
    "score_brackets",
    "score_heads",
    "score_tags",
    "score_words",
]
