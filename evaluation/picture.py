"""A drawing that shows itself in a notebook and saves as SVG or PNG."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from matplotlib import rc_context
from matplotlib.figure import Figure

from gramzoo.corpora.files import PathLike, write_text


class Picture:
    """Wraps a Matplotlib ``figure``. In SVG words stay text, so the viewer's own fonts show any script."""

    def __init__(self, figure: Figure) -> None:
        self.figure = figure

    def svg(self) -> str:
        text = io.StringIO()
        with rc_context({"svg.fonttype": "none", "svg.hashsalt": "gramzoo"}), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
            self.figure.savefig(text, format="svg", bbox_inches="tight", metadata={"Date": None})
        return text.getvalue()

    _repr_svg_ = svg

    def save(self, path: PathLike) -> None:
        if picture_format(path) == "svg":
            write_text(path, self.svg())
        else:
            self.figure.savefig(path, format="png", dpi=120, bbox_inches="tight")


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
