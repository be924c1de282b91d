"""The two universal tag sets."""

UD_TAGS = (
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"),
    *("PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
)
"""The UPOS tags of Universal Dependencies."""

UDT_TAGS = (".", "ADJ", "ADP", "ADV", "CONJ", "DET", "NOUN", "NUM", "PRON", "PRT", "VERB", "X")
"""The twelve tags of the Universal Dependency Treebanks (McDonald et al. 2013)."""

_UNIVERSAL = frozenset(UD_TAGS + UDT_TAGS)


def standard_case(tag: str) -> str:
    """A universal tag in capitals, however it was typed; any other tag as it is."""
    return tag.upper() if tag.upper() in _UNIVERSAL else tag
