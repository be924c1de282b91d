"""The cache of downloaded files: fetching each once, whole or not at all, and noticing later damage."""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import IO

from gramzoo.corpora.replacing import replacing

_SECONDS_OF_SILENCE = 30


class DownloadError(ValueError):
    """Which address failed, and why. ``cached`` adds what a user can do about it."""

    def __init__(self, address: str, cause: str) -> None:
        super().__init__(f"could not download {address} ({cause})")


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("GRAMZOO_CACHE") or user_cache_path("gramzoo")).expanduser()


def github(repository: str, tag: str) -> str:
    """The address of a repository's files at a tag."""
    return f"{os.environ.get('GRAMZOO_MIRROR', 'https://raw.githubusercontent.com').rstrip('/')}/{repository}/{tag}/"


def download(address: str, ending: bytes = b"") -> bytes:
    """A file's content, which must be of the announced length and, but for trailing spaces, have this ending."""
    import requests  # Slow to load, and a file in the cache does not need it.

    try:
        response = requests.get(address, timeout=_SECONDS_OF_SILENCE)
    except requests.exceptions.ChunkedEncodingError:
        raise DownloadError(address, "it was cut off") from None
    except requests.RequestException as error:
        raise DownloadError(address, f"no connection: {type(error).__name__}") from None
    status, content = response.status_code, response.content
    if not response.ok:
        raise DownloadError(address, "there is no such file" if status == 404 else f"status {status}")
    if content[:100].lstrip().lower().startswith((b"<!doctype", b"<html")):
        raise DownloadError(address, "a web page came in its place")
    if not content or not (content.endswith(ending) or content.rstrip().endswith(ending)):
        raise DownloadError(address, "it was cut off")
    return content


def cached(name: str, parts: Callable[[], Iterator[bytes]], advice: str) -> Path:
    """A file of the cache, joined from ``parts`` if it is not there. One that a user put there is taken as it is."""
    path = cache_folder() / name
    record = path.with_name(f"{path.name}.sha256")
    if not path.is_file():
        digest = hashlib.sha256()
        try:
            with _new_file(path) as file:
                record.unlink(missing_ok=True)  # Of a file that is gone.
                for part in parts():
                    digest.update(part)
                    file.write(part)
        except DownloadError as error:
            raise ValueError(f"{error}; try again, or put {advice} at {path}") from None
        store(f"{name}.sha256", f"{digest.hexdigest()}  {path.name}\n".encode())
    elif record.is_file():
        with path.open("rb") as stored:
            if not record.read_bytes().startswith(hashlib.file_digest(stored, "sha256").hexdigest().encode()):
                raise ValueError(
                    f"{path} has changed since it was downloaded; delete it to download it again, "
                    f"or delete {record.name} to use it as it is"
                )
    return path


def store(name: str, content: bytes) -> Path:
    with _new_file(cache_folder() / name) as file:
        file.write(content)
    return cache_folder() / name


def _new_file(path: Path) -> AbstractContextManager[IO[bytes]]:
    path.parent.mkdir(parents=True, exist_ok=True)
    return replacing(path)
