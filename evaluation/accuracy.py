"""One headline figure for any fitted model."""

from typing import Any, cast

from gramzoo.corpora import Corpus
from gramzoo.corpora.tree_corpus import TreeCorpus
from gramzoo.evaluation.brackets import score_brackets
from gramzoo.evaluation.heads import score_heads
from gramzoo.evaluation.tags import score_tags
from gramzoo.evaluation.words import score_words
from gramzoo.inference import Result
from gramzoo.models import TSG, Segmenter
from gramzoo.models.parser import Parser
from gramzoo.models.tagger import Tagger
from gramzoo.models.word_finder import as_words, lines_of


def accuracy(result: Result, gold: Any) -> float | None:
    """Tag accuracy, many-to-one for induced classes, directed accuracy, or F1 of brackets or words, in per cent.

    It is ``None`` without gold annotation.
    """
    model = result.model
    if isinstance(model, Tagger) and _has(gold, model.dictionary.column if model.dictionary else "upos"):
        scores = score_tags(gold, result.predict(gold))
        return scores.many_to_one if scores.accuracy is None else scores.accuracy
    if isinstance(model, Parser) and _has(gold, "head"):
        return score_heads(gold, result.predict(gold), model.max_length).directed
    if isinstance(model, TSG) and isinstance(gold := model.corpus_of(gold), TreeCorpus):
        parsed = cast(TreeCorpus, result.predict(gold))
        return 100 * score_brackets(gold.trees, parsed.trees, model.max_length).brackets.f1
    if isinstance(model, Segmenter) and (spaced := as_words(gold)).lengths.max() > 1:
        return 100 * score_words(lines_of(spaced), lines_of(result.predict(spaced))).tokens.f1
    return None


def _has(gold: Any, column: str) -> bool:
    return isinstance(gold, Corpus) and not gold.column(column).is_blank
