"""The figures that the manuals promise, on shorter runs than the defaults."""

import numpy as np
import pytest

from gramzoo.corpora import read, read_trees
from gramzoo.evaluation.accuracy import accuracy
from gramzoo.inference import fit
from gramzoo.models import TSG, Segmenter


def test_the_tsg_beats_its_pcfg_on_gum(data):
    train, test = (read_trees(data / f"constituency/gum/{part}.ptb.gz") for part in ("train", "test"))
    test = test.select(np.flatnonzero(test.lengths <= 40))
    fragments = accuracy(fit(TSG(), train, chains=1, steps=100), test)
    assert fragments >= 84
    assert fragments >= accuracy(fit(TSG(variant="pcfg"), train), test) + 8


@pytest.mark.parametrize(
    ("model", "steps", "least"),
    [(Segmenter(), 30, 78), (Segmenter(order=1), 50, 65), (Segmenter(variant="paper"), 100, 52)],
    ids=["bigram", "unigram", "paper"],
)
def test_child_directed_speech_is_segmented(data, model, steps, least):
    text = read(data / "segmentation/br-phono.txt")
    assert accuracy(fit(model, text, chains=1, steps=steps), text) >= least
