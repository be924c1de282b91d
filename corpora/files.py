"""Reading and writing UTF-8 text files, gzipped or not. The path ``-`` is the standard stream."""

import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from gramzoo.corpora.datasets import local_path, stored_name
from gramzoo.corpora.replacing import replacing

PathLike = str | os.PathLike[str]

LONGEST_LINE = 10_000_000
"""In characters."""

BLOCK = 500_000
"""The characters that are read at a time."""


def name_of(path: PathLike) -> str:
    """What messages call a file."""
    return "standard input" if path == "-" else os.fspath(path)


def extension(path: PathLike) -> str:
    """The lower-case extension that names a file's format: ``.conllu`` for ``DEV.CONLLU.GZ``."""
    return Path(stored_name(path).lower().removesuffix(".gz")).suffix


def read_text(path: PathLike) -> str:
    """A file's text, without a byte-order mark and with ``\\n`` for every kind of line end."""
    return "".join(read_blocks(path))


def read_blocks(path: PathLike, size: int = BLOCK) -> Iterator[str]:
    """The same text in blocks of whole lines. All but the last have at least ``size`` characters."""
    size, line = min(size, LONGEST_LINE), 1

    def mistake(position: int, cause: str) -> ValueError:
        number = line + block.count("\n", 0, position)
        return ValueError(f"{name_of(path)}, line {number}: {cause}")

    try:
        with _opened(path) as stream:
            while block := stream.read(size):
                block += stream.readline(LONGEST_LINE + 1)
                try:
                    block.encode()
                except UnicodeEncodeError as error:
                    raise mistake(error.start, "not UTF-8 text; save the file as UTF-8") from None
                if "\0" in block:
                    raise mistake(block.index("\0"), "a null character; save the file as UTF-8 text")
                if len(block) - block.endswith("\n") - block.rfind("\n", 0, -1) - 1 > LONGEST_LINE:
                    raise mistake(-1, f"the line is longer than the limit of {LONGEST_LINE:,} characters; split it")
                yield block
                line += block.count("\n")
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"{name_of(path)}: not a whole gzip file ({error})") from None


@contextmanager
def _opened(path: PathLike) -> Iterator[IO[str]]:
    """Bytes that are not UTF-8 come through as surrogates, so that their line can be named."""
    with ExitStack() as stack:
        raw: Any = sys.stdin.buffer if path == "-" else stack.enter_context(local_path(path).open("rb"))
        content = gzip.GzipFile(fileobj=raw) if raw.peek(1).startswith(b"\x1f") else raw
        stream = io.TextIOWrapper(content, encoding="utf-8-sig", errors="surrogateescape")
        stack.callback(stream.detach)  # Standard input stays open.
        yield stream


def write_text(path: PathLike, text: str | Iterable[str]) -> None:
    """Write UTF-8 with ``\\n`` line ends on any platform. An earlier file is replaced only by a whole new one.

    Text that comes in pieces is written as it comes.
    """
    with ExitStack() as stack:
        stream: Any = stack.enter_context(_destination(path))
        if os.fspath(path).lower().endswith(".gz"):
            stream = stack.enter_context(gzip.GzipFile("", "wb", compresslevel=6, fileobj=stream, mtime=0))
        for piece in [text] if isinstance(text, str) else text:
            rest = memoryview(piece.encode())
            while rest:  # An unbuffered stream may take only a part.
                rest = rest[stream.write(rest) :]


@contextmanager
def _destination(path: PathLike) -> Iterator[IO[bytes]]:
    if path == "-":
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif Path(path).exists() and not Path(path).is_file():  # A device or a pipe cannot be replaced.
        with Path(path).open("wb") as stream:
            yield stream
    else:
        with replacing(path) as stream:
            yield stream
