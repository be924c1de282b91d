"""Public data sets by name, such as ``ud:en_ewt/train``, each at one fixed release."""

import difflib
import os
import re
import sys
import textwrap
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from gramzoo.corpora.downloads import DownloadError, cached, download, github, store
from gramzoo.corpora.ud_treebanks import RELEASE, REPOSITORIES, TRAINING_PARTS

_GUM = "V11.1.0"
_GUM_LICENCE = (
    "CC BY 4.0 for the trees. The texts have Creative Commons licences by genre, of which several forbid commercial "
    "use; see https://github.com/amir-zeldes/gum"
)
_WALS = "v2020"
_SPLITS = ("train", "dev", "test")


def local_path(path: str | os.PathLike[str]) -> Path:
    """A path as it is, or a named data set's place in the cache, downloaded if need be."""
    kind, name = _parsed(path)
    return {"ud": _ud, "gum": _gum, "wals": _wals}[kind](name) if kind else Path(path)


def stored_name(path: str | os.PathLike[str]) -> str:
    """A name whose extension gives the format, found without downloading."""
    return os.fspath(path) + {"ud": ".conllu", "gum": ".ptb"}.get(_parsed(path)[0], "")


def _parsed(path: str | os.PathLike[str]) -> tuple[str, str]:
    """The kind of data set and the rest of its name; no kind for a path. A file that exists is always a path."""
    kind, colon, name = os.fspath(path).lower().partition(":")
    return (kind, name) if colon and kind in ("ud", "gum", "wals") and not os.path.lexists(path) else ("", "")


def _ud(name: str) -> Path:
    treebank, _, split = name.replace("\\", "/").partition("/")
    if treebank not in REPOSITORIES:
        starts = (f"{treebank.partition('_')[0]}_", f"ud_{treebank}-")
        alike = [each for each, title in REPOSITORIES.items() if each.startswith(starts) or starts[1] in title.lower()]
        alike = alike or difflib.get_close_matches(treebank, REPOSITORIES) or ["en_ewt"]
        raise ValueError(f"ud:{name}: UD {RELEASE} has no treebank {treebank!r}; try {', '.join(alike)}")
    if split not in _SPLITS:
        raise ValueError(f"ud:{name}: name a part of the treebank, as in ud:{treebank}/train, /dev or /test")
    repository, stem = REPOSITORIES[treebank], f"{treebank}-ud-{split}"
    address, folder = github(f"UniversalDependencies/{repository}", f"r{RELEASE}"), f"ud-{RELEASE}/{repository}"
    pieces = [f"{stem}-{piece}" for piece in TRAINING_PARTS.get(treebank, ()) if split == "train"] or [stem]

    def parts() -> Iterator[bytes]:
        licence = download(f"{address}LICENSE.txt")
        opening = textwrap.shorten(licence.decode(errors="replace").replace("=", ""), 160, placeholder=" ...")
        kept = store(f"{folder}/LICENSE.txt", licence)
        _announce(f"{stem}.conllu of UD {RELEASE}", f'"{opening}" The full text is in {kept}')
        yield from (download(f"{address}{piece}.conllu", b"\n\n") for piece in pieces)

    advice = f"{stem}.conllu from {repository} of UD {RELEASE}{' (small treebanks have only test)' * (split != 'test')}"
    return cached(f"{folder}/{stem}.conllu", parts, advice)


def _gum(split: str) -> Path:
    if split not in _SPLITS:
        raise ValueError(f"gum:{split}: GUM's bracketed trees are gum:train, gum:dev and gum:test")
    address = github("amir-zeldes/gum", _GUM)

    def parts() -> Iterator[bytes]:
        listing = download(f"{address}splits.md").decode(errors="replace")
        section = re.search(rf"^## {split}\s*$([^#]*)", listing, re.MULTILINE)
        # The reddit texts are published with their words blanked out.
        documents = re.findall(r"GUM_(?!reddit)\w+", section[1] if section else "")
        if not documents:
            raise DownloadError(f"{address}splits.md", f"it lists no {split} documents")
        _announce(f"{len(documents)} documents of GUM {_GUM}", _GUM_LICENCE)
        yield from (download(f"{address}const/{document}.ptb", b")") + b"\n\n" for document in documents)

    return cached(f"gum-{_GUM}/{split}.ptb", parts, f"the {split} documents of GUM's const folder, joined,")


def _wals(release: str) -> Path:
    if release not in (_WALS, _WALS[1:]):
        raise ValueError(f"wals:{release}: the release of WALS that has a name is wals:{_WALS[1:]}")
    address = os.environ.get("GRAMZOO_WALS_URL", github("cldf-datasets/wals", _WALS) + "cldf").rstrip("/")

    def table(name: str) -> Iterator[bytes]:
        yield download(f"{address}/{name}")
        _announce(f"{name} of WALS {_WALS}", "CC BY 4.0")

    for name in ("languages.csv", "values.csv"):
        path = cached(f"wals-{_WALS}/{name}", partial(table, name), f"{name} from the cldf folder of WALS {_WALS}")
    return path.parent


def _announce(title: str, licence: str) -> None:
    print(f"Fetching {title}. Licence: {licence}", file=sys.stderr)
