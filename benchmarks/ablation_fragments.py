"""What each part of the default TSG adds on GUM, in labelled F1 on sentences of up to 40 tokens.

Fragments and states are sampled independently, so the rows of one treebank leave parts out of the same fit. The dev
figures are on every second sentence.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
from seeds import SEEDS

from gramzoo.corpora import Treebank, read_trees
from gramzoo.corpora.tree_corpus import TreeCorpus
from gramzoo.evaluation import score_brackets
from gramzoo.inference import fit
from gramzoo.models import TSG
from gramzoo.models.tsg_parser import FragmentParser

PLAIN = TSG(variant="treebank")


def _f1(parser: FragmentParser, gold: Treebank) -> float:
    return 100 * score_brackets(gold, parser.predict(TreeCorpus.of(gold), "marginal").trees).brackets.f1


def _scores(train: Treebank, dev: Treebank, test: Treebank, seed: int) -> dict[str, float]:
    result = fit(TSG(), train, seed=seed, progress=False)
    parser = result.predictor
    small = train.select(np.arange(0, len(train), 9))
    remembering = fit(TSG(siblings=1), small, seed=seed, progress=False)
    on_dev = {
        "default": parser,
        "one chain": replace(result, chains=result.chains[:1]).predictor,
        "no fragments": replace(parser, fragment_share=0.0),
        "no states": replace(parser, state_counts=[]),
        "expected rules, not brackets": replace(parser, decoder="expected-rules"),
        "`--variant treebank`": replace(result, model=PLAIN).predictor,
        "a ninth of train, default": fit(TSG(), small, seed=seed, progress=False).predictor,
        "a ninth of train, `--siblings 1`": remembering.predictor,
        "a ninth of train, `--variant treebank`": replace(remembering, model=PLAIN).predictor,
    }
    return {"test: default": _f1(parser, test), **{f"dev: {name}": _f1(each, dev) for name, each in on_dev.items()}}


def report(data: Path) -> list[list[str]]:
    train, dev, test = (read_trees(data / f"constituency/gum/{part}.ptb.gz") for part in ("train", "dev", "test"))
    dev, test = dev.select(np.flatnonzero(dev.lengths <= 40)[::2]), test.select(np.flatnonzero(test.lengths <= 40))
    runs = [_scores(train, dev, test, seed) for seed in SEEDS]
    rows = {name: [scores[name] for scores in runs] for name in runs[0]}
    return [
        ["System", "Mean", "Each seed"],
        *([name, f"{np.mean(each):.1f}", " ".join(f"{score:.1f}" for score in each)] for name, each in rows.items()),
    ]
