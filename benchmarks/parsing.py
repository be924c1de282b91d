"""Whole parser fits. No installable package has these models, so hmmlearn's step is the yardstick."""

from pathlib import Path

from tagging import hmmlearn_step
from timing import Comparison, best_time

from gramzoo.corpora import Corpus, read, read_trees
from gramzoo.evaluation.transfer import LANGUAGES
from gramzoo.inference import fit
from gramzoo.models import DMV, TSG, ConvexMST, SelectiveSharing


def _sources(data: Path, but: str) -> dict[str, Corpus]:
    files = {code: data / "ud" / code / f"{'test' if code == 'ar' else 'dev'}.conllu.gz" for code in LANGUAGES}
    return {code: read(file) for code, file in files.items() if code != but}


def measure(data: Path) -> list[Comparison]:
    corpus, yardstick = read(data / "udt/ja/train.conll.gz"), hmmlearn_step(data, 45)
    models = {"Convex-MST": ConvexMST(variant="paper", max_length=10), "DMV": DMV(max_length=10)}
    text, sources = read(data / "ud/ca/dev.conllu.gz"), _sources(data, but="ca")
    defaults = {
        "DMV, Catalan dev": (DMV(), text),
        "Convex-MST, Catalan dev": (ConvexMST(), text),
        "selective sharing, Catalan dev": (SelectiveSharing(language="ca", sources=sources, wals=data / "wals"), text),
        "TSG, GUM train": (TSG(), read_trees(data / "constituency/gum/train.ptb.gz")),
    }
    whole = [
        (
            f"the default fit of {name}",
            best_time(lambda pair=pair: fit(*pair, progress=False), 1),
            "a hundred of hmmlearn's 45-state steps",
            100 * yardstick,
        )
        for name, pair in defaults.items()
    ]
    return whole + [
        (
            f"fit {name}, udt/ja up to 10 words",
            best_time(lambda model=model: fit(model, corpus, progress=False), 3),
            "three of hmmlearn's 45-state steps",
            3 * yardstick,
        )
        for name, model in models.items()
    ]
