"""A drawing that shows itself in a notebook and saves as SVG or PNG."""

import io
import sys
import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.text import Text

from gramzoo.corpora.files import PathLike, write_text

BLUE, ORANGE = "#0072b2", "#d55e00"
"""A pair that readers with any common colour blindness can tell apart."""

INCHES_PER_LETTER = 0.085
"""Room for one unit of ``text_width``."""

_TITLE_INCHES = 0.3
_MISSING_GLYPH = "Glyph .* missing|Matplotlib currently does not support"
_CHARACTERS_NAMED = 5


class Picture:
    """Wraps a Matplotlib ``figure``. In SVG words stay text, so the viewer's own fonts show any script."""

    def __init__(self, figure: Figure) -> None:
        self.figure = figure

    def titled(self, title: str) -> Self:
        """Put a title above the drawing."""
        if not self.figure.get_suptitle():
            self.figure.set_figheight(self.figure.get_figheight() + _TITLE_INCHES)
        self.figure.suptitle(title, size=11, parse_math=False)
        return self

    def svg(self) -> str:
        text = io.StringIO()
        with rc_context({"svg.fonttype": "none", "svg.hashsalt": "gramzoo"}), warnings.catch_warnings():
            warnings.filterwarnings("ignore", _MISSING_GLYPH)
            self.figure.savefig(text, format="svg", bbox_inches="tight", metadata={"Date": None})
        return text.getvalue()

    _repr_svg_ = svg

    def save(self, path: PathLike) -> None:
        if picture_format(path) == "svg":
            write_text(path, self.svg())
            return
        missing = _choose_fonts(self.figure.findobj(Text))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", _MISSING_GLYPH)
            self.figure.savefig(path, format="png", dpi=120, bbox_inches="tight")
        if missing:
            named = " ".join(sorted(missing)[:_CHARACTERS_NAMED]) + " and more" * (len(missing) > _CHARACTERS_NAMED)
            print(f"{path}: no installed font has {named}, so they show as boxes; use .svg instead.", file=sys.stderr)


def _choose_fonts(texts: list[Text]) -> set[str]:
    """Give each text the installed fonts that its script needs. Returns the characters that no font has."""
    missing = _lacking("".join(text.get_text() for text in texts), findfont(FontProperties()))
    families = []
    for font in sorted(fontManager.ttflist, key=lambda font: ("Sans" not in font.name, font.name, font.fname)):
        plain = font.style == "normal" and font.weight == 400 and "Last Resort" not in font.name  # That one is boxes.
        if missing and plain and (rest := _lacking("".join(missing), font.fname)) != missing:
            families.append(font.name)
            missing = rest
    for text in texts:
        text.set_fontfamily([*FontProperties().get_family(), *families])
    return missing


def _lacking(text: str, file: str) -> set[str]:
    font = get_font(file)
    return {letter for letter in text if not (letter.isspace() or font.get_char_index(ord(letter)))}


def text_width(text: str) -> int:
    """In letters, of which a Chinese, Japanese or Korean character takes two."""
    return len(text) + sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)


def picture_format(path: PathLike) -> str:
    if not str(path).lower().endswith((".svg", ".png")):
        raise ValueError(f"{path}: a picture's name must end in .svg or .png")
    return str(path).lower()[-3:]


@contextmanager
def drawing(width: float, height: float) -> Iterator[Figure]:
    """A figure of a size in inches, in which users' text is never read as mathematics."""
    style = {"text.parse_math": False, "font.size": 9, "axes.spines.top": False, "axes.spines.right": False}
    with rc_context(style):  # type: ignore[arg-type]
        yield Figure(figsize=(width, height), layout="constrained")
