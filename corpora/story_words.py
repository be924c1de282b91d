"""The vocabulary of the built-in stories. In each list, the chance of an entry is one over its rank."""

from itertools import product

_SIMPLE_NOUNS = (
    "dog river farmer boat garden teacher song bird village book letter friend road light horse window walk bridge "
    "market watch stone cook basket plant visit answer well can back door king house tree field boy girl mill lamp "
    "table cart sailor hill apple coat night morning doctor kitchen wall ship island cat flower winter tower "
    "neighbour rope fire barn gate meadow shepherd candle mountain hammer ladder blanket bottle forest harbour "
    "painter drum cloud stranger kettle orchard lantern miller goat chimney saddle feather pocket cellar spoon "
    "wagon shadow pebble weaver anchor barrel carpet needle fiddle pillow raven shovel thimble turnip valley "
    "walnut whistle will saw look wait hope talk need like"
)


def _joined(*parts: str) -> str:
    """Every word that is one piece from each part."""
    return " ".join(map("".join, product(*map(str.split, parts))))


_NOUNS = f"{_SIMPLE_NOUNS} " + _joined(
    "sea moon rain wind snow sun salt iron hay sand oak wool", "bird boat stone house wheel bell path yard pot box"
)
_FOREIGN = _joined("ba de ki lo mu na pi ro su te", "l m r v z", "a i o um")

_LISTS = {
    "NOUN singular": _NOUNS,
    "NOUN plural": " ".join(noun + ("es" if noun.endswith("ch") else "s") for noun in _NOUNS.split()),
    "NOUN sign": "sign word mark",
    "ADJ": "old small green quiet young long bright heavy clean open light kind left near fast painted cold tall "
    "empty narrow golden broken gentle hungry wooden distant clever muddy silent careful famous crooked hollow",
    "ADV": "often slowly never again soon well quietly fast back long gladly so suddenly there in by that on to no",
    "ADP": "in near at on with by under behind after before like",
    "DET singular": "the a this that every her no",
    "DET plural": "the some these her no all",
    "PRON subject": "she they we he it I you that this someone there one",
    "PRON object": "it her them him us me you that this one some all",
    "NUM": "two three five four ten six twelve twenty",
    "AUX": "will can must could might did",
    "PART": "not",
    "PROPN": "Ada Omar Mei Tariq Ines Kofi Sven Priya Yuki Lucia Noor Ivan Amara Hugo Leila Tomas " + _FOREIGN.title(),
    "SCONJ": "because when while after if before so like for",
    "CCONJ": "and but so or for",
    "INTJ": "oh well no so like there",
    "SYM": "+ % & = a",
    "X": f"de la in a the to of it {_FOREIGN}",
    "PUNCT": ". !",
}

WORDS = {kind: words.split() for kind, words in _LISTS.items()}
"""By tag, and for some tags by a distinction that the tag does not show."""

SLIPS = ["the", "to", "a", "of", "it", "that", "in", "at"]
"""What now and then stands in place of the right word, and keeps that word's tag."""

_VERBS = (
    "see/saw NP, look/looked at+, give/gave NP to+, say/said S, take/took care of+, want/wanted VP, find/found NP, "
    "wait/waited for+, put NP on+, pay/paid a_visit to+, sleep/slept, like/liked NP, make/made fun of+, "
    "talk/talked to+ about+, know/knew S, carry/carried NP, keep/kept an_eye on+, try/tried VP, walk/walked, "
    "fill/filled NP with+, watch/watched NP, lose/lost sight of+, hope/hoped S, open/opened NP, leave/left, "
    "paint/painted NP, need/needed VP, visit/visited NP, answer/answered, cook/cooked NP, plant/planted NP, "
    "light/lit NP, clean/cleaned NP, follow/followed NP, laugh/laughed, hear/heard NP, cross/crossed NP, "
    "borrow/borrowed NP from+, mend/mended NP, whistle/whistled, book/booked NP, back/backed NP, near/neared NP, "
    "hammer/hammered on+, anchor/anchored NP, saddle/saddled NP, pocket/pocketed NP, shovel/shovelled NP"
)
_RELATIONAL_NOUNS = (
    "edge of, key to, friend of, letter from, story about, basket of, road to, room with, top of, gift for, "
    "picture of, house on, answer to, hole in"
)

FRAMES = {
    "verb": _VERBS.split(", "),
    "plain verb": [frame for frame in _VERBS.split(", ") if not frame.endswith((" S", " VP"))],
    "noun": _RELATIONAL_NOUNS.split(", "),
}
"""A verb is its plain and past forms and then its complements: a noun phrase ``NP``, an infinitive ``VP``, a clause
``S``, a preposition with its object as in ``at+``, or a fixed noun as in ``a_visit``. A noun has its preposition."""
