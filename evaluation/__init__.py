"""Scores, baselines and experiments. Importing this package loads neither torch nor any kernel."""

from gramzoo.evaluation.tags import TagScores, score_tags

__all__ = ["TagScores", "score_tags"]
