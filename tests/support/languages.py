"""Synthetic languages, and a small atlas that describes them."""

from gramzoo.corpora.synthetic import WordOrder, synthetic

ORDERS = {
    "en": WordOrder(),
    "es": WordOrder(genitive_first=False, adjective_first=False),
    "ar": WordOrder("VSO", genitive_first=False, adjective_first=False),
    "ja": WordOrder("SOV", adposition_first=False),
    "eu": WordOrder("SOV", adposition_first=False, adjective_first=False, demonstrative_first=False),
    "tr": WordOrder("SOV", adposition_first=False),
}
TREEBANKS = {code: synthetic(80, seed, order) for seed, (code, order) in enumerate(ORDERS.items())}

# Id, name, ISO code, and the numbers of the values of 81A, 85A, 86A, 87A, 88A and 89A.
_ENTRIES = [
    ("eng", "English", "eng", "221111"),
    ("spa", "Spanish", "spa", "22221-"),
    ("ams", "Arabic (Modern Standard)", "arb", "322211"),
    ("jpn", "Japanese", "jpn", "111111"),
    ("bqb", "Basque (Bidasoa Valley)", "eus", "1-----"),
    ("bsq", "Basque", "eus", "111221"),
    ("tur", "Turkish", "tur", "111111"),
    ("cat", "Catio", "cto", "11----"),
    ("nan", "Nandi", "niq", "32----"),
]


def write_atlas(folder):
    folder.mkdir(parents=True)
    languages = [f'{id},"{name}",{code},{code}' for id, name, code, _ in _ENTRIES]
    values = [
        f"{id},{chapter},{number}"
        for id, _, _, numbers in _ENTRIES
        for chapter, number in zip(("81A", "85A", "86A", "87A", "88A", "89A"), numbers, strict=True)
        if number != "-"
    ]
    (folder / "languages.csv").write_text("\n".join(["ID,Name,ISO639P3code,ISO_codes", *languages]))
    (folder / "values.csv").write_text("\n".join(["Language_ID,Parameter_ID,Value", "eng,1A,9", *values]))
    return folder


def others(code):
    return {other: treebank for other, treebank in TREEBANKS.items() if other != code}
