"""Tables 1, 3 and 4 and Figure 2 of Jiang, Han and Tu (2019), from our runs and beside their figures."""

from collections.abc import Mapping, Sequence

import numpy as np

from gramzoo.evaluation.bilingual import LANGUAGES, Pairing
from gramzoo.evaluation.heads import Tally, bootstrap
from gramzoo.evaluation.markdown import markdown
from gramzoo.evaluation.picture import Picture, drawing

_TERMS = {"weights": "W-Reg", "edges": "E-Reg", "trees": "T-Reg"}

# In the order of LANGUAGES, then the mean up to ten words and the mean over all lengths. Other than "alone", each
# is a change from it.
_PUBLISHED = {
    "alone": (60.2, 68.8, 72.3, 69.7, 64.3, 57.5, 59.0, 68.3, 66.2, 65.14, 56.16),
    "direct": (-0.3, -3.5, -4.5, -24.0, -1.2, -2.9, -9.0, -2.1, 1.6, -5.10, -4.63),
    "transfer weights": (-0.2, -3.5, -3.8, -21.4, -0.4, -3.4, -9.5, -2.1, 1.6, -4.74, -4.29),
    "transfer edges": (0.2, 0.8, 0.3, -0.6, 0.3, 0.9, 1.3, 0.2, 2.7, 0.68, 0.47),
    "transfer trees": (-0.2, 0.3, 0.3, -1.2, 1.2, 2.3, 1.9, 0.3, 2.6, 0.83, 0.56),
    "combined": (0.1, -1.8, -3.6, -19.2, 0.7, -4.3, -3.8, -0.9, 1.7, -3.46, -3.05),
    "joint weights": (-0.8, 1.4, -0.6, -2.1, 1.8, -0.2, 0.1, 1.4, 1.9, 0.32, 0.64),
    "joint edges": (0.5, 1.1, 1.4, 0.5, 0.4, 2.7, 1.0, 1.4, 1.0, 1.11, 1.55),
    "joint trees": (0.4, 0.8, 1.4, 0.9, 0.8, 2.4, 0.4, 1.2, 1.1, 1.04, 1.21),
}
_PUBLISHED_ENGLISH = {
    "alone": (*[62.3] * 9, 62.30),
    "combined": (0.0, 0.2, 0.4, 0.7, 0.7, 1.0, 0.3, 1.0, -0.5, 0.42),
    "joint weights": (0.5, 0.7, 0.5, 1.3, 0.1, 0.9, 1.4, 0.8, -0.9, 0.58),
    "joint edges": (0.1, 0.4, 0.1, 0.1, 0.6, -0.1, 0.5, 0.6, 0.1, 0.23),
    "joint trees": (0.2, 0.7, 0.1, 0.7, 1.0, -0.2, 1.1, 0.7, 0.1, 0.49),
}
_UNTRAINED = {"left": "Left chain", "right": "Right chain", "rules": "Rules"}


def tables(pairings: Mapping[str, Pairing]) -> str:
    """Markdown. A cell reads: our figure [95% interval by sentence bootstrap] (the published figure)."""
    transfer, joint = ({f"{how} {term}": title for term, title in _TERMS.items()} for how in ("transfer", "joint"))
    joint = {"combined": "Combined text", **joint}
    sections = {
        "Table 1: each language alone, direct transfer from English, and no training": _table(
            pairings, {"direct": "Direct transfer", **_UNTRAINED}
        ),
        "Table 3: transfer from a fixed English model": _table(pairings, transfer),
        "Table 4: joint training, scored on the other language": _table(pairings, joint),
        "Table 4: joint training, scored on English": _table(pairings, joint, english=True),
        "Strengths chosen on development trees": markdown(
            ["", *(f"{how} {title}" for how in ("transfer", "joint") for title in _TERMS.values())],
            [
                [language, *(f"{value:g}" for value in pairing.strengths.values())]
                for language, pairing in pairings.items()
            ],
        ),
    }
    return "\n\n".join(f"### {title}\n\n{table}" for title, table in sections.items())


def _table(pairings: Mapping[str, Pairing], systems: Mapping[str, str], english: bool = False) -> str:
    published = _PUBLISHED_ENGLISH if english else _PUBLISHED
    short = {language: pairing.english if english else pairing.short for language, pairing in pairings.items()}
    complete = set(pairings) == set(LANGUAGES)
    rows = [(language, [tallies], LANGUAGES.index(language)) for language, tallies in short.items()]
    if english:  # Every pairing is scored on the same sentences, so they are resampled together.
        pooled = {name: Tally(*np.sum([own[name] for own in short.values()], axis=0)) for name in ("alone", *systems)}
        rows.append(("mean", [pooled], len(LANGUAGES)))
    else:
        rows.append(("mean", list(short.values()), len(LANGUAGES)))
        rows.append(("mean, all lengths", [pairing.full for pairing in pairings.values()], len(LANGUAGES) + 1))
    lines = []
    for title, texts, place in rows:
        cells = [title]
        for system in ("alone", *systems):
            comparable = system in published and (complete or place < len(LANGUAGES))
            cells.append(_cell(texts, system, published[system][place] if comparable else None))
        lines.append(cells)
    return markdown(["", "Alone", *systems.values()], lines)


def _cell(texts: Sequence[Mapping[str, Tally]], system: str, published: float | None) -> str:
    absolute = system == "alone" or system in _UNTRAINED
    gains = [
        (text[system].words, text[system].directed - (0 if absolute else text["alone"].directed)) for text in texts
    ]
    found, style = bootstrap(gains), ".1f" if absolute else "+.1f"
    beside = "" if published is None else f" ({published:{style}})"
    return f"{found.difference:{style}} [{found.low:{style}}, {found.high:{style}}]{beside}"


def plot_strengths(language: str, pairing: Pairing) -> Picture:
    """Figure 2: accuracy under transfer against strength, for each regularizer."""
    with drawing(6, 3.6) as figure:
        axes = figure.subplots()
        for (term, title), marker in zip(_TERMS.items(), "os^", strict=True):
            curve = pairing.curves[f"transfer {term}"]
            axes.semilogx(list(curve), list(curve.values()), marker=marker, label=title)
        axes.set(xlabel="strength", ylabel="directed accuracy on dev (%)", title=f"Transfer from English to {language}")
        axes.legend()
        axes.xaxis.set_major_formatter("{x:g}")
    return Picture(figure)
