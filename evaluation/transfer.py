"""The experiment of Naseem, Barzilay and Globerson (2012): each of 17 languages is parsed from the other 16."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np

from gramzoo.corpora import Corpus, read
from gramzoo.corpora.typology import FEATURES, UNKNOWN, UNORDERED, Atlas, WordOrder
from gramzoo.evaluation.direct_transfer import direct_transfer
from gramzoo.evaluation.heads import score_heads
from gramzoo.evaluation.markdown import markdown
from gramzoo.evaluation.word_order import word_order
from gramzoo.inference import Result, fit
from gramzoo.models.parser import Tagged
from gramzoo.models.selective_sharing import SelectiveSharing
from gramzoo.models.selective_sharing.mixture import SourceMixture

LANGUAGES = ("ar", "eu", "bg", "ca", "zh", "cs", "nl", "en", "de", "el", "hu", "it", "ja", "pt", "es", "sv", "tr")
NOT_INDO_EUROPEAN = ("ar", "eu", "zh", "hu", "ja", "tr")
SYSTEMS = ("Observed", "Observed, no EM", "Inferred", "Latent", "None", "Transfer", "Mixture", "Supervised")
LONGEST = 50

Split = Literal["dev", "test"]


@dataclass(frozen=True)
class Outcome:
    """One target language's results."""

    accuracies: dict[str, float]
    """Directed, by system."""
    described: WordOrder
    inferred: WordOrder
    """The likeliest values when all six features are hidden, if that was tried."""


@dataclass(frozen=True)
class Experiment:
    """A language's dev file is its treebank as a source and its text as a target; with none, its test file is."""

    folder: Path
    learning: Mapping[str, Corpus]
    settings: Mapping[str, Any]
    """Of every ``SelectiveSharing``."""

    @classmethod
    def read(cls, folder: Path, languages: Sequence[str] = LANGUAGES, **settings: Any) -> Self:
        learning = {code: _short(_file(folder, code, "dev") or _needed(folder, code, "test")) for code in languages}
        return cls(folder, learning, settings)

    def can_score(self, code: str, split: Split) -> bool:
        return _file(self.folder, code, split) is not None

    def model(self, code: str, **own: Any) -> SelectiveSharing:
        """For a target, from all the other languages."""
        sources = {other: corpus for other, corpus in self.learning.items() if other != code}
        wals = str(self.folder / "wals") if own.get("typology", "observed") == "observed" else None
        return SelectiveSharing(language=code, sources=sources, wals=wals, **self.settings, **own)

    def run(self, code: str, split: Split = "test", systems: Sequence[str] = SYSTEMS, labelled: int = 0) -> Outcome:
        """``labelled`` sentences of the text show their trees to selective sharing, and are never scored."""
        text, gold = self.learning[code], _short(_needed(self.folder, code, split))
        shown, hidden = np.split(np.random.default_rng(0).permutation(len(text)), [labelled])
        examples, gold = text[shown] if labelled else None, gold[np.sort(hidden)] if gold.name == text.name else gold
        sources = self.model(code).sources
        mixture = SourceMixture(sources=sources, length_factor=self.settings.get("length_factor", True))

        def fitted(**own: Any) -> Result:
            return fit(self.model(code, examples=examples, **own), text, progress=False)

        inferred = cache(lambda: fitted(features={code: {"all": UNKNOWN}}))
        parsers: dict[str, Callable[[], Corpus]] = {
            "Observed": lambda: fitted().predict(gold),
            "Observed, no EM": lambda: fitted(learn_from_text=False).predict(gold),
            "Inferred": lambda: inferred().predict(gold),
            "Latent": lambda: fitted(typology="latent").predict(gold),
            "None": lambda: fitted(typology="none").predict(gold),
            "Transfer": lambda: direct_transfer(list(sources.values()), gold),
            "Mixture": lambda: fit(mixture, text, progress=False).predict(gold),
            "Supervised": lambda: self._supervised(text, gold),
        }
        language = Atlas.read(self.folder / "wals").find(code)
        return Outcome(
            {system: score_heads(gold, parsers[system]()).directed for system in systems},
            language.order if language else {},
            _likeliest(inferred()) if "Inferred" in systems else {},
        )

    def _supervised(self, trees: Corpus, gold: Corpus) -> Corpus:
        """The same model from the language's own trees. If those are the gold ones, each half parses the other."""

        def parse(source: Corpus, text: Corpus) -> Corpus:
            own = {"sources": {"own trees": source}, "typology": "none", "learn_from_text": False, **self.settings}
            return fit(SelectiveSharing(language="text", **own), text, progress=False).predict(text)

        if trees.name != gold.name:
            return parse(trees, gold)
        first, second = gold[: len(gold) // 2], gold[len(gold) // 2 :]
        return Corpus.joined([parse(second, first), parse(first, second)])


def _likeliest(result: Result) -> WordOrder:
    return {name: next(iter(values)) for name, values in word_order(result).items()}


def _file(folder: Path, code: str, split: Split) -> Path | None:
    paths = (folder / "ud" / code / f"{split}{extension}" for extension in (".conllu.gz", ".conllu"))
    return next((path for path in paths if path.is_file()), None)


def _needed(folder: Path, code: str, split: Split) -> Path:
    if path := _file(folder, code, split):
        return path
    raise ValueError(f"{folder / 'ud' / code} has no {split}.conllu or {split}.conllu.gz")


def _short(path: Path) -> Corpus:
    corpus = read(path)
    return corpus[Tagged.of(corpus).lengths <= LONGEST]


def tables(outcomes: Mapping[str, Outcome]) -> str:
    """Markdown: the accuracies, and how much of each language's word order was inferred from its text."""
    systems = list(next(iter(outcomes.values())).accuracies)
    distant = [code for code in outcomes if code in NOT_INDO_EUROPEAN]
    groups = {**{code: [code] for code in outcomes}, "mean": list(outcomes), f"mean of {' '.join(distant)}": distant}
    accuracies = [
        [title, *(f"{np.mean([outcomes[code].accuracies[system] for code in codes]):.1f}" for system in systems)]
        for title, codes in groups.items()
        if codes
    ]
    text = f"### Directed accuracy, sentences of up to {LONGEST} words\n\n{markdown(['', *systems], accuracies)}"
    if "Inferred" in systems:
        text += "\n\n### Word order inferred from tagged text, for languages with a dominant order\n\n" + markdown(
            ["Feature", "Right", "Commonest value", "Wrong"], [_agreement(name, outcomes) for name in FEATURES]
        )
    return text


def _agreement(name: str, outcomes: Mapping[str, Outcome]) -> list[str]:
    described = {code: outcome.described.get(name) for code, outcome in outcomes.items()}
    truth = {code: value for code, value in described.items() if value and value not in UNORDERED}
    wrong = [code for code, value in truth.items() if outcomes[code].inferred.get(name) != value]
    commonest = max(map(list(truth.values()).count, truth.values()), default=0)
    return [name, f"{len(truth) - len(wrong)} of {len(truth)}", f"{commonest} of {len(truth)}", " ".join(wrong)]
