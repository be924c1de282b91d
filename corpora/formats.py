"""Reading and writing corpora, in the format that a file's name implies, whole or in batches."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

from gramzoo.corpora import conll, plain_text
from gramzoo.corpora.corpus import Corpus
from gramzoo.corpora.files import BLOCK, PathLike, extension, name_of, read_blocks, write_text
from gramzoo.corpora.tokenizer import Tokenizer

FORMATS = ("conllu", "conll", "text")

LONGEST_SENTENCE = 1_000_000
"""In words. Models whose time grows faster than the length have lower limits."""

LONGEST_STRETCH = 100_000_000
"""The most characters to wait for the end of a sentence that takes several lines."""

_OPENING = 100_000
_CONLL_EXTENSIONS = (".conllu", ".conll", ".conllx")
_NUMBERED_ROWS = re.compile(r"(?:\s*+#.*\n)*+\s*1[ \t].+\n2[ \t].+\n3[ \t]")


class Reader(NamedTuple):
    """What it takes to read a format in batches."""

    parse: Callable[[str, str, int], Corpus]
    """From a text, the name of its file, and the number of its first line."""
    last_break: Callable[[str], int]
    """The last position that opens a line and has only whole sentences before it, and words on both sides; or 0."""


def reader_for(path: PathLike, opening: str, format: str | None, tokenizer: Tokenizer | None) -> Reader:
    """The reader of a CoNLL or plain-text file that opens with some text."""
    if format not in (None, *FORMATS):
        raise ValueError(f"there is no format {format!r}; choose from {', '.join(FORMATS)}")
    if is_conll(path, opening) if format is None else format != "text":
        return Reader(conll.parse, conll.last_break)
    if format is None and _NUMBERED_ROWS.match(opening):
        raise ValueError(
            f"{name_of(path)}: the lines are numbered like CoNLL rows but lack its ten tab-separated columns; "
            "if they are sentences, give the format as text"
        )
    return Reader(partial(plain_text.parse, tokenizer=tokenizer), partial(plain_text.last_break, tokenizer=tokenizer))


def is_conll(path: PathLike, text: str) -> bool:
    return extension(path) in _CONLL_EXTENSIONS or conll.looks_like_conll(text)


def read(*paths: PathLike, format: str | None = None, tokenizer: Tokenizer | None = None) -> Corpus:
    """Read one or more CoNLL-U, CoNLL-X or plain-text files, gzipped or not, as one corpus.

    Plain text has one sentence a line, with white space between words, unless a ``tokenizer`` divides it. Without
    ``format``, a file is CoNLL if its extension says so or if it opens with a CoNLL row. The path ``-`` is standard
    input, and one such as ``ud:en_ewt/dev`` names a public data set.
    """
    if not paths or not all(isinstance(path, str | os.PathLike) for path in paths):
        raise ValueError("give one or more paths, each as an argument of its own")
    batches = [batch for path in paths for batch in read_batches(path, format, tokenizer, 4 * BLOCK)]
    return batches[0] if len(batches) == 1 else Corpus.joined(batches)


def read_batches(
    path: PathLike,
    format: str | None = None,
    tokenizer: Tokenizer | None = None,
    size: int | None = None,
    choose: Callable[[PathLike, str, str | None, Tokenizer | None], Reader] = reader_for,
) -> Iterator[Corpus]:
    """Read a file as corpora of about ``size`` characters each, so that it is never in memory whole."""
    size = size or BLOCK
    blocks, opening = read_blocks(path, size), [""]
    while sum(map(len, opening)) < _OPENING and (block := next(blocks, "")):
        opening.append(block)
    reader, name = choose(path, "".join(opening), format, tokenizer), name_of(path)
    for text, line in _whole_sentences(chain(opening, blocks), size, reader.last_break, name):
        batch = reader.parse(text, name, line)
        if not batch.size:
            raise ValueError(f"{name}: the file has no words")
        batch.require_at_most(LONGEST_SENTENCE, batch.lengths)
        yield batch


def _whole_sentences(
    blocks: Iterable[str], size: int, last_break: Callable[[str], int], name: str
) -> Iterator[tuple[str, int]]:
    """Runs of whole sentences, each with the number of its first line. A short last block joins the one before."""
    held, line, searched = "", 1, 0
    for block in blocks:
        # A text in which no break was found is searched again only when it has doubled, which keeps the time linear.
        if len(block) >= size and len(held) > min(2 * searched, LONGEST_STRETCH):
            if cut := last_break(held):
                yield held[:cut], line
                held, line = held[cut:], line + held.count("\n", 0, cut)
            if len(held) > LONGEST_STRETCH:
                raise ValueError(
                    f"{name}, line {line}: no sentence ends within the limit of {LONGEST_STRETCH:,} characters; "
                    "are blank lines or closing brackets missing?"
                )
            searched = 0 if cut else len(held)
        held += block
    yield held, line


def write(corpus: Corpus | Iterable[Corpus], path: PathLike) -> None:
    """Write CoNLL-U, keeping the comments, multiword tokens and empty nodes that the corpus was read with.

    Batches are written as they come.
    """
    write_text(path, map(conll.serialise, as_batches(corpus)))


def as_batches(corpus: Corpus | Iterable[Corpus]) -> Iterable[Corpus]:
    return [corpus] if isinstance(corpus, Corpus) else corpus
