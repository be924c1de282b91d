"""Corpora, vocabularies and their file formats."""

from gramzoo.corpora.brackets import read_trees, write_trees
from gramzoo.corpora.corpus import Corpus
from gramzoo.corpora.dictionary import TagDictionary
from gramzoo.corpora.formats import read, read_batches, write
from gramzoo.corpora.tokenizer import Tokenizer
from gramzoo.corpora.treebank import Treebank
from gramzoo.corpora.vocabulary import Column, Vocabulary

__all__ = [
    "Column",
    "Corpus",
    "TagDictionary",
    "Tokenizer",
    "Treebank",
    "Vocabulary",
    "read",
    "read_batches",
    "read_trees",
    "write",
    "write_trees",
]
