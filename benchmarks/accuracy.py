"""Accuracy of the parsers that see no trees, as the docs report it."""

from pathlib import Path

import numpy as np

from gramzoo.corpora import read
from gramzoo.evaluation import score_heads
from gramzoo.evaluation.baselines import baseline
from gramzoo.evaluation.transfer import LANGUAGES
from gramzoo.inference import fit
from gramzoo.models import DMV, ConvexMST


def _row(title: str, scores: list[float]) -> list[str]:
    return [title, f"{np.mean(scores):.1f}", " ".join(f"{score:.1f}" for score in scores)]


def _parsing(data: Path) -> list[list[str]]:
    models = {
        f"{name}, {variant}": model(variant=variant, max_length=40)
        for name, model in (("dmv", DMV), ("convex-mst", ConvexMST))
        for variant in model.variants
    }
    scores: dict[str, list[float]] = {}
    for language in LANGUAGES:
        test = read(data / "ud" / language / "test.conllu.gz")
        text = test if language == "ar" else read(data / "ud" / language / "dev.conllu.gz")
        parses = {name: fit(model, text, progress=False).predict(test) for name, model in models.items()}
        parses |= {f"untrained, {kind}": baseline(test, kind) for kind in ("rules", "right", "left")}
        for name, parse in parses.items():
            scores.setdefault(name, []).append(score_heads(test, parse, max_length=40).directed)
    return [_row(name, each) for name, each in scores.items()]


def report(data: Path) -> list[list[str]]:
    return [["System", "Mean", f"Each of {' '.join(LANGUAGES)}"], *_parsing(data)]
