"""Universal rules: which tag tends to head which."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gramzoo.corpora.files import PathLike, name_of, read_text
from gramzoo.corpora.tagsets import describe_tags, family, same_tag_set, standard_case
from gramzoo.corpora.vocabulary import canonical

ROOT = "root"


@dataclass(frozen=True, repr=False)
class Rules:
    """Pairs of a head's tag and a dependent's tag. The head "root" stands for the root of the sentence.

    >>> Rules.of({"root": ["VERB"], "VERB": ["NOUN"]}).table(["NOUN", "VERB"]).tolist()
    [[False, False], [True, False], [False, True]]
    """

    name: str
    pairs: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, dependents: Mapping[str, str | Iterable[str]], name: str = "custom") -> Self:
        lists = {head: tags.split() if isinstance(tags, str) else tags for head, tags in dependents.items()}
        return cls(name, tuple(sorted({(_tag(head), _tag(tag)) for head, tags in lists.items() for tag in tags})))

    @classmethod
    def read(cls, path: PathLike) -> Self:
        """Each rule has heads' tags, a colon and dependents' tags, as in ``NOUN PROPN: ADJ DET``.

        A line end or a semicolon ends a rule, and ``#`` starts a comment. A line with no colon or arrow is a table's
        row: one head, and then its dependents.
        """
        dependents: dict[str, list[str]] = {}
        for number, line in enumerate(read_text(path).split("\n"), 1):
            line = re.sub("->|→", ":", line.partition("#")[0])
            for rule in line.split(";") if ":" in line else [line]:
                sides = [re.findall(r'[^\s,;"]+', side) for side in rule.split(":")]
                heads, *rest = sides if len(sides) > 1 else (sides[0][:1], sides[0][1:])
                if any(sides) and not (heads and len(rest) == 1 and rest[0]):
                    raise ValueError(f"{name_of(path)}, line {number}: write a rule as HEAD: DEPENDENT DEPENDENT ...")
                if [tag.lower().removesuffix("s") for tag in heads + rest[0]] != ["head", "dependent"]:
                    for head in heads:
                        dependents.setdefault(head, []).extend(rest[0])
        if not dependents:
            raise ValueError(f"{name_of(path)}: the file has no rules")
        return cls.of(dependents, name_of(path))

    def __repr__(self) -> str:
        return f"<{len(self.pairs)} rules: {self.name}>"

    @property
    def tags(self) -> set[str]:
        return {tag for pair in self.pairs for tag in pair} - {ROOT}

    def table(self, tags: Sequence[str]) -> NDArray[np.bool_]:
        """Whether each [head, dependent] pair is a rule. The last row is the root's."""
        pairs = set(self.pairs)
        return np.array([[(head, tag) in pairs for tag in tags] for head in (*tags, ROOT)], bool)


def _tag(name: str) -> str:
    return ROOT if name.lower() == ROOT else standard_case(canonical(name))


_NOMINAL_DEPENDENTS = "NOUN PROPN ADJ DET NUM CCONJ ADP"

BUILT_IN = {
    # After Noji, Miyao and Johnson (2016): content words are heads.
    "ud": Rules.of(
        {
            ROOT: "VERB NOUN PROPN PRON",
            "VERB": "VERB NOUN PROPN PRON ADV AUX SCONJ PART CCONJ",
            "NOUN": _NOMINAL_DEPENDENTS,
            "PROPN": _NOMINAL_DEPENDENTS,
            "PRON": "ADP",
            "ADJ": "ADV",
        },
        "ud",
    ),
    # Grave and Elhadad (2015): adpositions are heads.
    "udt": Rules.of(
        {"VERB": "VERB NOUN PRON ADV ADP", "NOUN": "NOUN ADJ DET NUM CONJ", "ADJ": "ADV", "ADP": "NOUN"}, "udt"
    ),
    "none": Rules("none", ()),
}


def fitting_rules(rules: Rules | str | None, tags: Sequence[str], corpus: str) -> Rules:
    """The rules, by name or as given, checked against a corpus's tags; by default the built-in set for those tags."""
    kind = family(tags)
    if rules is None and kind == "other":
        raise ValueError(
            f"{corpus} has {describe_tags(tags)}, and the built-in rules are for {describe_tags(BUILT_IN['ud'].tags)} "
            "or those of udt; give a file of rules, or none, or fit the tagger with --tag-map"
        )
    chosen = rules if isinstance(rules, Rules) else BUILT_IN[rules or ("udt" if kind == "udt" else "ud")]
    if chosen.pairs and not same_tag_set(chosen.tags, tags):
        raise ValueError(
            f"the rules {chosen.name!r} are for {describe_tags(chosen.tags)}, but {corpus} has {describe_tags(tags)}"
        )
    if isinstance(rules, Rules) and kind != "other":
        for stray in sorted(tag for tag in rules.tags - set(tags) if family([tag]) == "other")[:1]:
            raise ValueError(f"the rules {rules.name!r} name {stray!r}, but {corpus} has {describe_tags(tags)}")
    return chosen
