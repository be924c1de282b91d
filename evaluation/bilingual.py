"""The experiments of Jiang, Han and Tu (2019): English as the source for each language of udt."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import get_args

import numpy as np

from gramzoo.corpora import Corpus, conll, read
from gramzoo.corpora.files import read_text
from gramzoo.evaluation.baselines import Baseline, baseline
from gramzoo.evaluation.heads import Tally, tally_heads
from gramzoo.evaluation.strength import choose_strength
from gramzoo.inference import Result, fit
from gramzoo.models.convex_mst import STRENGTHS, ConvexMST, Features, Languages, Regularizer, in_tags_of

LANGUAGES = ("de", "es", "fr", "id", "it", "ja", "ko", "pt-br", "sv")
SHORT = 10
MODEL = ConvexMST(variant="paper", rules="udt", max_length=SHORT)


@dataclass
class Pairing:
    """The outcome for English and one other language. Keys name systems, such as "joint edges"."""

    short: dict[str, Tally] = field(default_factory=dict)
    """On the language's test sentences of up to ten words."""
    full: dict[str, Tally] = field(default_factory=dict)
    english: dict[str, Tally] = field(default_factory=dict)
    strengths: dict[str, float] = field(default_factory=dict)
    curves: dict[str, dict[float, float]] = field(default_factory=dict)
    """Development accuracy at each strength."""


@dataclass(frozen=True, kw_only=True)
class _Transfer(ConvexMST):
    """Transfer from source weights that are at hand, which saves fitting them again for every strength."""

    source_weights: np.ndarray

    def prepare(self, corpus: Corpus) -> tuple[Features, Languages]:
        features, languages = super().prepare(corpus)
        return features, self.revise(languages, {"weights": self.source_weights}) or languages


def source_parser(joint: Result) -> Result:
    """The source language's parser, out of a joint fit."""
    chains = (replace(chain, values={"weights": chain.values["source_weights"]}) for chain in joint.chains)
    return replace(joint, chains=tuple(chains))


def _read_udt(path: Path) -> Corpus:
    """The released Italian dev file has a stray letter before its first word's ID."""
    return conll.parse(read_text(path).removeprefix("o"), str(path))


def run_pairing(data: Path, language: str, strengths: Sequence[float] = STRENGTHS) -> Pairing:
    """Every system of the paper for one language, which learns from its dev file if it has no train file."""
    folder = data / "udt" / language
    development, test = (_read_udt(folder / f"{part}.conll.gz") for part in ("dev", "test"))
    text = read(folder / "train.conll.gz") if (folder / "train.conll.gz").exists() else development
    english, english_test = (
        MODEL.usable(in_tags_of(read(data / "ud" / "en" / f"{part}.conllu.gz"), text)) for part in ("train", "test")
    )
    pairing = Pairing()

    def record(name: str, parse: Corpus, english_parser: Result | None = None) -> None:
        pairing.short[name], pairing.full[name] = tally_heads(test, parse, SHORT), tally_heads(test, parse)
        if english_parser:
            pairing.english[name] = tally_heads(english_test, english_parser.predict(english_test))

    def train(model: ConvexMST, corpus: Corpus = text) -> Result:
        return fit(model, corpus, progress=False)

    for kind in get_args(Baseline):
        record(kind, baseline(test, kind, "udt" if kind == "rules" else None))
    direct, combined = train(MODEL, english), train(MODEL, Corpus.joined([english, text]))
    record("alone", train(MODEL).predict(test), direct)
    record("direct", direct.predict(test))
    record("combined", combined.predict(test), combined)

    joint = replace(MODEL, source=english, regularizer="weights", strength=0.0, joint=True)
    transfer = _Transfer(**{**vars(joint), "joint": False}, source_weights=train(joint).values["source_weights"])
    for setting, model in (("transfer", transfer), ("joint", joint)):
        for regularizer in get_args(Regularizer):
            name = f"{setting} {regularizer}"
            result, curve = choose_strength(replace(model, regularizer=regularizer), development, train, strengths)
            pairing.strengths[name], pairing.curves[name] = max(curve, key=curve.__getitem__), curve
            record(name, result.predict(test), source_parser(result) if model.joint else None)
    return pairing
