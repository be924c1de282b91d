"""The two universal tag sets, and telling which of them some tags come from."""

from collections.abc import Iterable
from typing import Literal

UD_TAGS = (
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"),
    *("PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
)
"""The UPOS tags of Universal Dependencies."""

UDT_TAGS = (".", "ADJ", "ADP", "ADV", "CONJ", "DET", "NOUN", "NUM", "PRON", "PRT", "VERB", "X")
"""The twelve tags of the Universal Dependency Treebanks (McDonald et al. 2013)."""

UD_TO_UDT = {
    **{"AUX": "VERB", "CCONJ": "CONJ", "INTJ": "X", "PART": "PRT"},
    **{"PROPN": "NOUN", "PUNCT": ".", "SCONJ": "ADP", "SYM": "X"},
}
"""The other UD tags have the same name in both sets."""

PUNCTUATION = ("PUNCT", ".")

UNIVERSAL = frozenset(UD_TAGS + UDT_TAGS)

Family = Literal["ud", "udt", "either", "other"]


def standard_case(tag: str) -> str:
    """A universal tag in capitals, however it was typed; any other tag as it is."""
    return tag.upper() if tag.upper() in UNIVERSAL else tag


def family(tags: Iterable[str]) -> Family:
    """The set that most of some distinct tags come from; "either" if they are only those that both sets have."""
    distinct = set(tags) - {"_"}
    if 2 * len(distinct & UNIVERSAL) < len(distinct):
        return "other"
    ud, udt = len(distinct & set(UD_TAGS)), len(distinct & set(UDT_TAGS))
    return "either" if ud == udt else "ud" if ud > udt else "udt"


def same_tag_set(some: Iterable[str], others: Iterable[str]) -> bool:
    """Whether two collections of distinct tags could be drawn from one tag set."""
    some, others = set(some) - {"_"}, set(others) - {"_"}
    families = {family(some), family(others)}
    if "other" in families:
        return 2 * len(some & others) > min(len(some), len(others))
    return families != {"ud", "udt"}


def describe_tags(tags: Iterable[str]) -> str:
    """For messages."""
    listed = sorted(set(tags))
    title = {"ud": "UD tags", "udt": "udt tags"}.get(family(listed), "the tags")
    return f"{title} ({' '.join(listed[:20])}{' ...' * (len(listed) > 20)})"
