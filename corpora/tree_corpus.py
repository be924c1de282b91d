"""Sentences together with their bracketed trees, and files that may hold either."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np

from gramzoo.corpora.brackets import Dialect, format_trees, last_tree_break, parse_trees, read_trees
from gramzoo.corpora.corpus import UNNAMED, Corpus, Origin
from gramzoo.corpora.files import PathLike, extension, name_of
from gramzoo.corpora.formats import Reader, reader_for
from gramzoo.corpora.ragged import offsets_of
from gramzoo.corpora.tokenizer import Tokenizer
from gramzoo.corpora.treebank import Treebank
from gramzoo.corpora.vocabulary import Column

_TREE_EXTENSIONS = (".ptb", ".psd", ".mrg", ".tree", ".trees", ".brackets")
_OPENS_TREE = re.compile(r"(?:\s*+(?:#|;;|\*x\*).*\n)*+\s*+(\()\s*+[^\s()]*+\s*+\((?:[^\s()]+[\s(]|\()")
_WORD_WITH_SIBLING = re.compile(r"\)[ \t]*[^\s()]|\([^\s()]+ [^\s()]+ [^\s()]")  # As in prose, and in no treebank.


class TreeCorpus(Corpus):
    """A corpus with a tree in ``trees`` for each sentence that has words. A tree that had none is an empty sentence.

    >>> corpus = TreeCorpus.of(parse_trees("(S (V go)) (S (-NONE- *)) (S (N dogs) (V bark))"))
    >>> corpus.sentences(), corpus[1:].lines()
    ([['go'], [], ['dogs', 'bark']], ['', '(S (N dogs) (V bark))'])
    """

    def __init__(self, trees: Treebank, **corpus: Any) -> None:
        super().__init__(**corpus)
        self.trees = replace(trees, skipped=tuple(np.flatnonzero(self.lengths == 0).tolist()))

    @classmethod
    def of(cls, trees: Treebank, name: str = UNNAMED) -> Self:
        lengths = np.zeros(len(trees) + len(trees.skipped), np.int64)
        lengths[np.delete(np.arange(len(lengths)), list(trees.skipped))] = trees.lengths
        words = Column(trees.words, trees.symbols[trees.is_word] - len(trees.labels))
        origins = [Origin("", number) for number in range(1, len(lengths) + 1)]
        return cls(trees, offsets=offsets_of(lengths), columns={"form": words}, origins=origins, name=name)

    @classmethod
    def read(cls, *paths: PathLike) -> Self:
        return cls.of(read_trees(*paths), " + ".join(map(name_of, paths)))

    def __getitem__(self, sentences: int | slice | Sequence[int] | np.ndarray) -> Self:
        has_tree = self.lengths > 0
        chosen = np.atleast_1d(np.arange(len(self))[sentences])
        trees = self.trees.select((has_tree.cumsum() - 1)[chosen[has_tree[chosen]]])
        return super().__getitem__(sentences).replace(trees=trees)

    def lines(self) -> list[str]:
        """Each tree on a line, and a blank line for each empty sentence."""
        formatted = iter(format_trees(self.trees))
        return [next(formatted) if length else "" for length in self.lengths.tolist()]


def sentence_reader(path: PathLike, opening: str, format: str | None, tokenizer: Tokenizer | None) -> Reader:
    """The reader of a file of bracketed trees, CoNLL rows or plain text, for ``read_batches`` to choose with."""
    if format != "brackets" and (format or not _has_trees(path, opening)):
        return reader_for(path, opening, format, tokenizer)
    dialect = Dialect.of(opening)
    return Reader(
        lambda text, name, line: TreeCorpus.of(parse_trees(text, name, line, dialect=dialect), name),
        lambda text: last_tree_break(text, dialect),
    )


def _has_trees(path: PathLike, opening: str) -> bool:
    tree = _OPENS_TREE.match(opening)
    return extension(path) in _TREE_EXTENSIONS or bool(
        tree and not _WORD_WITH_SIBLING.search(opening, tree.start(1), tree.start(1) + 1000)
    )
