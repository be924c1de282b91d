"""Whole parser fits. No installable package has these models, so hmmlearn's step is the yardstick."""

from pathlib import Path

from tagging import hmmlearn_step
from timing import Comparison, best_time

from gramzoo.corpora import read
from gramzoo.inference import fit
from gramzoo.models import DMV, ConvexMST


def measure(data: Path) -> list[Comparison]:
    corpus, yardstick = read(data / "udt/ja/train.conll.gz"), hmmlearn_step(data, 45)
    models = {"Convex-MST": ConvexMST(variant="paper", max_length=10), "DMV": DMV(max_length=10)}
    return [
        (
            f"fit {name}, udt/ja up to 10 words",
            best_time(lambda model=model: fit(model, corpus, progress=False), 3),
            "three of hmmlearn's 45-state steps",
            3 * yardstick,
        )
        for name, model in models.items()
    ]
