"""Reading and writing UTF-8 text files, gzipped or not. The path ``-`` is the standard stream."""

import gzip
import os
import shutil
import sys
import zlib
from pathlib import Path

PathLike = str | os.PathLike[str]


def name_of(path: PathLike) -> str:
    """What messages call a file."""
    return "standard input" if path == "-" else os.fspath(path)


def extension(path: PathLike) -> str:
    """The lower-case extension that names a file's format: ``.conllu`` for ``DEV.CONLLU.GZ``."""
    return Path(os.fspath(path).lower().removesuffix(".gz")).suffix


def _gzipped(path: PathLike) -> bool:
    return os.fspath(path).lower().endswith(".gz")


def read_text(path: PathLike) -> str:
    """A file's text, without a byte-order mark and with ``\\n`` for every kind of line end."""
    content = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
    try:
        text = (gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content).decode("utf-8-sig")
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"{name_of(path)}: not a whole gzip file ({error})") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(f"{name_of(path)}, line {line}: not UTF-8 text; save the file as UTF-8") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise ValueError(f"{name_of(path)}, line {line}: a null character; save the file as UTF-8 text")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8 with ``\\n`` line ends on any platform. An earlier file is replaced only by a whole new one."""
    content = gzip.compress(text.encode(), compresslevel=6) if _gzipped(path) else text.encode()
    if path == "-":
        sys.stdout.flush()
        rest = memoryview(content)
        while rest:  # An unbuffered stream may take only a part.
            rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.buffer.flush()
    elif Path(path).exists() and not Path(path).is_file():  # A device or a pipe cannot be replaced.
        Path(path).write_bytes(content)
    else:
        target = Path(path).resolve()
        partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
        try:
            partial.write_bytes(content)
            if target.exists():
                shutil.copymode(target, partial)
            partial.replace(target)
        except OSError as error:
            partial.unlink(missing_ok=True)
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
