"""Reading and writing trees in the bracket notation of the Penn Treebank and the Penn historical corpora."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from gramzoo.corpora.files import PathLike, name_of, read_text, write_text
from gramzoo.corpora.treebank import NAME, ROOT, Step, Treebank, TreebankBuilder, Walk, escape

DEEPEST_TREE = 10_000
"""The most brackets that may be open at once."""

# An opening bracket with its label, a closing bracket, or a word.
_TOKEN = re.compile(rf"\(\s*[^\s()]*|\)|{NAME.pattern}")
_HEADER = re.compile(r"^(?:#|;;|\*x\*).*", re.MULTILINE)
_IDENTIFIED = re.compile(r"\(ID\s+[^\s()]+\s*\)\s*\)\s*(?:\(\s*\(|\Z)")
_LEAF = re.compile(r"\((?!ID\s|CODE\s)[^\s()]+\s+([^\s()*0][^\s()]*)\s*\)")
_FUNCTION_TAGS = re.compile(r"(?<=[^-=])[-=].+")
_DASH = re.compile(r"</?dash/?>")


class Dialect(NamedTuple):
    """Whether a text follows the historical corpora, and if so whether its leaves have lemmas."""

    historical: bool
    lemmas: bool

    @staticmethod
    def of(text: str) -> "Dialect":
        if not _IDENTIFIED.search(text):
            return Dialect(False, False)
        leaves = _LEAF.findall(text)
        return Dialect(True, 2 * sum("-" in leaf[1:-1] for leaf in leaves) > len(leaves))


def read_trees(*paths: PathLike, function_tags: bool = False) -> Treebank:
    """Read the trees of one or more files; see ``parse_trees``."""
    builder = TreebankBuilder()
    for path in paths:
        text = read_text(path)
        _add_trees(builder, text, name_of(path), 1, function_tags, Dialect.of(text))
    return builder.finish()


def parse_trees(
    text: str, source: str = "text", first_line: int = 1, *, function_tags: bool = False, dialect: Dialect | None = None
) -> Treebank:
    """Read bracketed trees, laid out over any number of lines. Messages call the text ``source``.

    An unlabelled outer bracket becomes ``ROOT``. Empty elements go, with the nodes that they leave empty, and so do
    function tags and indices unless ``function_tags`` is set. Trees with no words are counted in ``skipped``.

    A text whose trees end in ``ID`` nodes follows the historical corpora, such as IcePaHC: ``ID`` and ``CODE``
    leaves go too, empty elements are ``0`` or start with ``*``, and ``word-lemma`` leaves lose their lemmas. For
    a part of a file, give its ``first_line`` and the file's ``dialect``.

    >>> format_trees(parse_trees("( (S (NP-SBJ (-NONE- *)) (VP (VB Go))))"))
    ['(ROOT (S (VP (VB Go))))']
    """
    builder = TreebankBuilder()
    _add_trees(builder, text, source, first_line, function_tags, dialect or Dialect.of(text))
    return builder.finish()


def last_tree_break(text: str, dialect: Dialect) -> int:
    """The last start of a line that lies between two whole trees with words, or 0. The text may stop inside a tree."""
    cut = line_start = previous_end = 0
    has_words = False
    try:
        for start, end, tokens in _split_trees(text, "text", 1, whole=False):
            if has_words:
                line_start = text.rfind("\n", previous_end, start) + 1 or line_start
            if any(step is Step.WORD for step, _ in _walk(tokens, False, dialect)):
                cut, has_words = line_start, True
            previous_end = end
    except ValueError:
        return len(text)  # Whoever parses this much will meet the mistake, and knows its file and line.
    return cut


def _add_trees(
    builder: TreebankBuilder, text: str, source: str, first_line: int, function_tags: bool, dialect: Dialect
) -> None:
    for _, _, tokens in _split_trees(text, source, first_line):
        builder.add_walk(_walk(tokens, function_tags, dialect))


def _split_trees(text: str, source: str, first_line: int, whole: bool = True) -> Iterator[tuple[int, int, list[str]]]:
    """The start, the end and the tokens of each tree, once its brackets are known to balance."""

    def mistake(position: int, cause: str) -> ValueError:
        line = first_line + text.count("\n", 0, position)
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
                raise mistake(start, f"{token[:40]!r} is outside any tree; expected bracketed trees")
        tokens.append(token)
        depth += (token[0] == "(") - (token == ")")
        if not depth:
            yield start, match.end(), tokens
            tokens = []
        elif depth > DEEPEST_TREE:
            cause = f"the tree that starts here is deeper than the limit of {DEEPEST_TREE:,} brackets"
            raise mistake(start, f"{cause}; are closing ones missing?")
    if depth and whole:
        raise mistake(start, "unbalanced brackets: the tree that starts here is never closed")


@lru_cache(maxsize=1 << 14)
def _label(token: str, function_tags: bool) -> str:
    label = token[1:].strip() or ROOT
    return label if function_tags or label.startswith("-") else _FUNCTION_TAGS.sub("", label)


def _walk(tokens: list[str], function_tags: bool, dialect: Dialect) -> Walk:
    historical, lemmas = dialect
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
    return _DASH.sub("-", leaf[0] + leaf[1:].partition("-")[0]).rstrip()


def format_trees(treebank: Treebank) -> list[str]:
    """Each tree on one line. Parentheses in words become ``-LRB-`` and ``-RRB-``."""
    return ["".join(map(_spell, treebank.walk(tree)))[1:] for tree in range(len(treebank))]


def _spell(met: tuple[Step, str]) -> str:
    step, name = met
    return ")" if step is Step.CLOSE else f" ({escape(name)}" if step is Step.OPEN else f" {escape(name)}"


def write_trees(path: PathLike, treebank: Treebank) -> None:
    """Write one tree a line."""
    write_text(path, "".join(f"{line}\n" for line in format_trees(treebank)))
