"""Six word-order features of the World Atlas of Language Structures (Dryer and Haspelmath, https://wals.info)."""

import csv
import difflib
import io
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from gramzoo.corpora.datasets import local_path
from gramzoo.corpora.files import PathLike, read_text
from gramzoo.corpora.languages import synonyms

UNKNOWN = "unknown"
"""Stated in place of a value, it sets aside what WALS says."""

_NO_ORDER = "No dominant order"
UNORDERED = (_NO_ORDER, "Mixed")


class Feature(NamedTuple):
    """A chapter of WALS, and the values that a language can have in it."""

    chapter: str
    values: tuple[str, ...]
    """In the order in which WALS numbers them."""


FEATURES = {
    "clause": Feature("81A", ("SOV", "SVO", "VSO", "VOS", "OVS", "OSV", _NO_ORDER)),
    "adposition": Feature("85A", ("Postpositions", "Prepositions", "Inpositions", _NO_ORDER, "No adpositions")),
    "genitive": Feature("86A", ("Genitive-Noun", "Noun-Genitive", _NO_ORDER)),
    "adjective": Feature("87A", ("Adjective-Noun", "Noun-Adjective", _NO_ORDER, "Only in relative clauses")),
    "demonstrative": Feature(
        "88A", ("Demonstrative-Noun", "Noun-Demonstrative", "Prefix", "Suffix", "Before and after", "Mixed")
    ),
    "numeral": Feature("89A", ("Numeral-Noun", "Noun-Numeral", _NO_ORDER, "Only with verbs")),
}

WordOrder = Mapping[str, str]
"""A language's values by feature. A feature that is not known is left out."""


def stated_order(stated: Mapping[str, str]) -> dict[str, str]:
    """Check features as a user gives them: by name, by chapter or as "all", with values in any case.

    >>> stated_order({"85a": "postpositions", "clause": "unknown"})
    {'adposition': 'Postpositions', 'clause': 'unknown'}
    """
    order: dict[str, str] = {}
    named: dict[str, str] = {}
    for key, value in sorted(stated.items(), key=lambda pair: pair[0].lower() != "all"):
        names = [name for name, feature in FEATURES.items() if key.lower() in ("all", name, feature.chapter.lower())]
        if not names:
            listed = ", ".join(f"{name} ({feature.chapter})" for name, feature in FEATURES.items())
            raise ValueError(f"there is no feature {key!r}; the features are {listed}")
        for name in names:
            allowed = {each.lower(): each for each in (*FEATURES[name].values, UNKNOWN)}
            if value.lower() not in allowed:
                raise ValueError(f"{name} has no value {value!r}; its values are {', '.join(allowed.values())}")
            if key.lower() != "all" and named.setdefault(name, value.lower()) != value.lower():
                raise ValueError(f"{name} is given two values, {named[name]} and {value}")
            order[name] = allowed[value.lower()]
    return order


@dataclass(frozen=True)
class Language:
    """A row of WALS's table of languages, with its ISO 639-3 ``codes``."""

    id: str
    name: str
    codes: tuple[str, ...]
    order: WordOrder


@dataclass(frozen=True)
class Atlas:
    """The languages of WALS, with their word orders."""

    languages: Mapping[str, Language]
    """By WALS's own ids, which are not ISO codes: ``cat`` is Catio."""

    @classmethod
    def read(cls, folder: PathLike | None = None) -> Self:
        """Read a CLDF folder, or the folder above it; by default the public release, downloaded once."""
        try:
            path = local_path("wals:2020" if folder is None else folder)
        except ValueError as error:
            raise ValueError(f"{error}; or give a CLDF folder of WALS with --wals, or use --typology latent") from None
        path = path / "cldf" if (path / "cldf").is_dir() else path
        if not ((path / "languages.csv").is_file() and (path / "values.csv").is_file()):
            raise ValueError(f"{path} is not a CLDF folder of WALS: it needs languages.csv and values.csv")
        names = {feature.chapter: name for name, feature in FEATURES.items()}
        orders: dict[str, dict[str, str]] = {}
        for line, row in _rows(path / "values.csv", "Language_ID", "Parameter_ID", "Value"):
            if name := names.get(row["Parameter_ID"]):
                values = {str(number): value for number, value in enumerate(FEATURES[name].values, 1)}
                if row["Value"] not in values:
                    raise ValueError(f"{line}: {row['Parameter_ID']} has no value numbered {row['Value']!r}")
                orders.setdefault(row["Language_ID"], {})[name] = values[row["Value"]]
        languages = {}
        for _, row in _rows(path / "languages.csv", "ID", "Name", "ISO639P3code"):
            codes = tuple(dict.fromkeys(f"{row['ISO639P3code']} {row.get('ISO_codes', '')}".replace(",", " ").split()))
            languages[row["ID"]] = Language(row["ID"], row["Name"], codes, orders.get(row["ID"], {}))
        return cls(languages)

    def find(self, code: str) -> Language | None:
        """The language with an ISO 639 code, or with ``wals:ID``. Of several dialects, the best described."""
        if code.lower().startswith("wals:"):
            return self.languages.get(code.lower().removeprefix("wals:"))
        found = [language for language in self.languages.values() if set(language.codes) & set(synonyms(code))]
        return max(found, key=lambda language: (len(language.order), "(" not in language.name), default=None)

    def suggest(self, code: str) -> list[str]:
        """Described languages whose name, code or id is like a code that was not found."""
        typed = code.lower().removeprefix("wals:")

        def likeness(language: Language) -> tuple[float, int]:
            name = language.name.lower()
            spellings = name, language.id, *(each for known in language.codes for each in synonyms(known))
            closest = max(difflib.SequenceMatcher(None, typed, spelling).ratio() for spelling in spellings)
            return closest + name.startswith(typed), len(language.order)

        ranked = sorted((each for each in self.languages.values() if each.order), key=likeness, reverse=True)
        return [f"{self._code(language)} ({language.name})" for language in ranked[:3]]

    def _code(self, language: Language) -> str:
        codes = [synonyms(code)[0] for code in language.codes if self.find(code) is language]
        return codes[0] if codes else f"wals:{language.id}"


def _rows(path: Path, *columns: str) -> Iterator[tuple[str, dict[str, str]]]:
    reader = csv.DictReader(io.StringIO(read_text(path)), restval="")
    try:
        if not set(columns) <= set(reader.fieldnames or ()):
            raise ValueError(f"{path}, line 1: this is not WALS's table, which has the columns {', '.join(columns)}")
        for row in reader:
            yield f"{path}, line {reader.line_num}", row
    except csv.Error as error:
        raise ValueError(f"{path}, line {reader.line_num}: {error}") from None
