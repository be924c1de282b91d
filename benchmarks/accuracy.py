"""Accuracy of the tagger and of the parsers that see no trees, as the docs report it."""

from pathlib import Path

import numpy as np

from gramzoo.corpora import TagDictionary, read
from gramzoo.evaluation import score_heads, score_tags
from gramzoo.evaluation.baselines import baseline
from gramzoo.evaluation.transfer import LANGUAGES
from gramzoo.inference import fit
from gramzoo.inference.methods import EVERYWHERE
from gramzoo.models import DMV, BayesianHMM, ConvexMST
from gramzoo.programs import Trace

SEEDS = range(3)


def _row(title: str, scores: list[float]) -> list[str]:
    return [title, f"{np.mean(scores):.1f}", " ".join(f"{score:.1f}" for score in scores)]


def _tagging(data: Path) -> list[list[str]]:
    text, rows = read(data / "ud/en/dev.conllu.gz"), []
    for column in ("upos", "xpos"):
        model = BayesianHMM(dictionary=TagDictionary.read(*data.glob("ud/en/*.conllu.gz"), column=column))
        for method in EVERYWHERE:
            fits = (fit(model, text, method, seed=seed, progress=False) for seed in SEEDS)
            rows.append(_row(f"{column}, {method}", [score_tags(text, each.predict(text)).accuracy for each in fits]))
        uniform = fit(model, text, "em", start=Trace(model.program, model.prepare(text)[1]).values, progress=False)
        rows.append(
            _row(f"{column}, em from the exactly uniform start", [score_tags(text, uniform.predict(text)).accuracy])
        )
    for method in EVERYWHERE:
        fits = (fit(BayesianHMM(17), text, method, seed=seed, progress=False) for seed in SEEDS)
        rows.append(_row(f"17 classes, {method}", [score_tags(text, each.predict(text)).many_to_one for each in fits]))
    return rows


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
    return [["System", "Mean", f"Each seed, or each of {' '.join(LANGUAGES)}"], *_tagging(data), *_parsing(data)]
