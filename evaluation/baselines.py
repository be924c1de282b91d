"""Parsers that learn nothing. A model that does not beat them has learned nothing useful."""

from typing import Literal, get_args

import numpy as np

from gramzoo.corpora import Corpus
from gramzoo.corpora.heads import upos, with_word_heads
from gramzoo.corpora.ragged import positions
from gramzoo.corpora.rules import Rules, fitting_rules
from gramzoo.models.parser import Tagged
from gramzoo.programs.checks import require_choice
from gramzoo.structures.dependency import Projective

Baseline = Literal["left", "right", "rules"]

_PER_WORD_OF_LENGTH = 0.01


def baseline(corpus: Corpus, kind: Baseline, rules: Rules | str | None = None) -> Corpus:
    """Parse tagged text without training.

    "left" puts each word under the word to its left, and "right" under the word to its right. "rules" takes the
    projective tree with the most arcs that are rules, less 0.01 for each word of arc length.

    >>> text = Corpus.from_tokens([["the", "dog", "barks"]], upos=[["DET", "NOUN", "VERB"]])
    >>> [baseline(text, kind).sentences("head") for kind in ("left", "rules")]
    [[['0', '1', '2']], [['2', '3', '0']]]
    """
    require_choice("the baseline", kind, get_args(Baseline))
    if rules is not None and kind != "rules":
        raise ValueError(f"the {kind} chain uses no rules")
    tagged = Tagged.of(corpus)
    if kind == "rules":
        scores = tagged.matches(fitting_rules(rules, upos(corpus).used(), corpus.name))
        heads = Projective(tagged.lengths).best({"arcs": scores - _PER_WORD_OF_LENGTH * tagged.distances})[1]
    else:
        position = positions(tagged.lengths)
        heads = position if kind == "left" else (position + 2) % np.repeat(tagged.lengths + 1, tagged.lengths)
    return with_word_heads(corpus, heads)
