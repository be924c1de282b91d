"""Reading and writing corpora, in the format that a file's name implies."""

import os
import re

import numpy as np

from gramzoo.corpora import conll
from gramzoo.corpora.corpus import Corpus
from gramzoo.corpora.files import PathLike, extension, name_of, read_text, write_text
from gramzoo.corpora.vocabulary import Column

FORMATS = ("conllu", "conll", "text")
_CONLL_EXTENSIONS = (".conllu", ".conll", ".conllx")
_WORD = re.compile(r"\S+(?:[\u00a0\u202f]\S+)*")  # A no-break space, as inside a large number, is within the word.
_NUMBERED_ROWS = re.compile(r"(?:\s*#.*\n)*\s*1[ \t].+\n2[ \t].+\n3[ \t]")


def read(*paths: PathLike, format: str | None = None) -> Corpus:
    """Read one or more CoNLL-U, CoNLL-X or plain-text files, gzipped or not, as one corpus.

    Plain text has one sentence a line, with white space between words. Without ``format``, a file is CoNLL if
    its extension says so or if it opens with a CoNLL row. The path ``-`` is standard input.
    """
    if not paths or not all(isinstance(path, str | os.PathLike) for path in paths):
        raise ValueError("give one or more paths, each as an argument of its own")
    corpora = [_read_one(path, format) for path in paths]
    return corpora[0] if len(corpora) == 1 else Corpus.joined(corpora)


def is_conll(path: PathLike, text: str) -> bool:
    return extension(path) in _CONLL_EXTENSIONS or conll.looks_like_conll(text)


def _read_one(path: PathLike, format: str | None) -> Corpus:
    if format not in (None, *FORMATS):
        raise ValueError(f"there is no format {format!r}; choose from {', '.join(FORMATS)}")
    text = read_text(path)
    parse = conll.parse if (is_conll(path, text) if format is None else format != "text") else _parse_text
    if format is None and parse is _parse_text and _NUMBERED_ROWS.match(text):
        raise ValueError(
            f"{name_of(path)}: the lines are numbered like CoNLL rows but lack its ten tab-separated columns; "
            "if they are sentences, give the format as text"
        )
    corpus = parse(text, name_of(path))
    if not corpus.size:
        raise ValueError(f"{corpus.name}: the file has no words")
    return corpus


def _parse_text(text: str, file: str) -> Corpus:
    lines = text.removesuffix("\n").split("\n")
    split = _WORD.findall if "\u00a0" in text or "\u202f" in text else str.split
    offsets = np.cumsum([0, *(len(split(line)) for line in lines)])
    return Corpus.from_column(Column.of(split(text)), offsets, file)


def write(corpus: Corpus, path: PathLike) -> None:
    """Write CoNLL-U, keeping the comments, multiword tokens and empty nodes that the corpus was read with."""
    write_text(path, conll.serialise(corpus))
