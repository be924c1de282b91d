"""Reading and writing trees in the bracket notation of the Penn Treebank and the Penn historical corpora."""

import re
from collections.abc import Iterator
from functools import lru_cache

from gramzoo.corpora.files import PathLike, name_of, read_text, write_text
from gramzoo.corpora.treebank import ROOT, Step, Treebank, TreebankBuilder, Walk, escape

# An opening bracket with its label, a closing bracket, or a word.
_TOKEN = re.compile(r"\(\s*[^\s()]*|\)|[^\s()]+")
_HEADER = re.compile(r"^(?:#|;;|\*x\*).*", re.MULTILINE)
_IDENTIFIED = re.compile(r"\(ID\s[^\s()]+\)\s*\)\s*(?:\(\s*\(|\Z)")
_LEAF = re.compile(r"\((?!ID\s|CODE\s)[^\s()]+\s+([^\s()*0][^\s()]*)\)")
_FUNCTION_TAGS = re.compile(r"(?<=[^-=])[-=].+")
_DASH = re.compile(r"</?dash/?>")


def read_trees(*paths: PathLike, function_tags: bool = False) -> Treebank:
    """Read the trees of one or more files; see ``parse_trees``."""
    builder = TreebankBuilder()
    for path in paths:
        _add_trees(builder, read_text(path), name_of(path), function_tags)
    return builder.finish()


def parse_trees(text: str, source: str = "text", *, function_tags: bool = False) -> Treebank:
    """Read bracketed trees, laid out over any number of lines. Messages call the text ``source``.

    An unlabelled outer bracket becomes ``ROOT``. Empty elements go, with the nodes that they leave empty, and so do
    function tags and indices unless ``function_tags`` is set. Trees with no words are counted in ``skipped``.

    A text whose trees end in ``ID`` nodes follows the historical corpora, such as IcePaHC: ``ID`` and ``CODE``
    leaves go too, empty elements are ``0`` or start with ``*``, and ``word-lemma`` leaves lose their lemmas.

    >>> format_trees(parse_trees("( (S (NP-SBJ (-NONE- *)) (VP (VB Go))))"))
    ['(ROOT (S (VP (VB Go))))']
    """
    builder = TreebankBuilder()
    _add_trees(builder, text, source, function_tags)
    return builder.finish()


def _add_trees(builder: TreebankBuilder, text: str, source: str, function_tags: bool) -> None:
    historical = bool(_IDENTIFIED.search(text))
    lemmas = historical and _has_lemmas(text)
    for tokens in _split_trees(text, source):
        builder.add_walk(_walk(tokens, function_tags, historical, lemmas))


def _has_lemmas(text: str) -> bool:
    leaves = _LEAF.findall(text)
    return 2 * sum("-" in leaf[1:-1] for leaf in leaves) > len(leaves)


def _split_trees(text: str, source: str) -> Iterator[list[str]]:
    """The tokens of each tree, once its brackets are known to balance."""

    def mistake(position: int, cause: str) -> ValueError:
        line = text.count("\n", 0, position) + 1
        return ValueError(f"{source}, line {line}: {cause}")

    tokens: list[str] = []
    depth = start = header_end = 0
    for match in _TOKEN.finditer(text):
        token = match.group()
        if not depth:
            start = match.start()
            if start < header_end:
                continue
            if header := _HEADER.match(text, start):
                header_end = header.end()
                continue
            if token == ")":
                raise mistake(start, "unbalanced brackets: this ')' closes nothing")
            if token[0] != "(":
                raise mistake(start, f"{token!r} is outside any tree; expected bracketed trees")
        tokens.append(token)
        depth += (token[0] == "(") - (token == ")")
        if not depth:
            yield tokens
            tokens = []
    if depth:
        raise mistake(start, "unbalanced brackets: the tree that starts here is never closed")


@lru_cache(maxsize=1 << 14)
def _label(token: str, function_tags: bool) -> str:
    label = token[1:].strip() or ROOT
    return label if function_tags or label.startswith("-") else _FUNCTION_TAGS.sub("", label)


def _walk(tokens: list[str], function_tags: bool, historical: bool, lemmas: bool) -> Walk:
    silent = ("-NONE-", "ID", "CODE") if historical else ("-NONE-",)
    labels = []
    for token in tokens:
        if token[0] == "(":
            labels.append(_label(token, function_tags))
            yield Step.OPEN, labels[-1]
        elif token == ")":
            yield Step.CLOSE, labels.pop()
        elif labels[-1] not in silent and not (historical and (token == "0" or token[0] == "*")):
            yield Step.WORD, _without_lemma(token) if lemmas else token


def _without_lemma(leaf: str) -> str:
    # A hyphen inside a word is spelled <dash/>, so the first one after the start ends the word.
    return _DASH.sub("-", leaf[0] + leaf[1:].partition("-")[0])


def format_trees(treebank: Treebank) -> list[str]:
    """Each tree on one line. Parentheses in words become ``-LRB-`` and ``-RRB-``."""
    return ["".join(map(_spell, treebank.walk(tree)))[1:] for tree in range(len(treebank))]


def _spell(met: tuple[Step, str]) -> str:
    step, name = met
    return ")" if step is Step.CLOSE else f" ({escape(name)}" if step is Step.OPEN else f" {escape(name)}"


def write_trees(path: PathLike, treebank: Treebank) -> None:
    """Write one tree a line."""
    write_text(path, "".join(f"{line}\n" for line in format_trees(treebank)))
