"""One headline figure for any fitted model."""

from typing import Any

from gramzoo.corpora import Corpus
from gramzoo.corpora.vocabulary import BLANK
from gramzoo.evaluation.heads import score_heads
from gramzoo.evaluation.tags import score_tags
from gramzoo.inference import Result
from gramzoo.models.parser import Parser
from gramzoo.models.tagger import Tagger


def accuracy(result: Result, gold: Any) -> float | None:
    """Tag accuracy, many-to-one for induced classes, or directed accuracy; ``None`` without gold annotation."""
    model = result.model
    if isinstance(model, Tagger) and _has(gold, model.dictionary.column if model.dictionary else "upos"):
        scores = score_tags(gold, result.predict(gold))
        return scores.many_to_one if scores.accuracy is None else scores.accuracy
    if isinstance(model, Parser) and _has(gold, "head"):
        return score_heads(gold, result.predict(gold), model.max_length).directed
    return None


def _has(gold: Any, column: str) -> bool:
    return isinstance(gold, Corpus) and gold.column(column).used() != [BLANK]
