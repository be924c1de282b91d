"""Corpora, vocabularies and their file formats."""

from gramzoo.corpora.brackets import read_trees, write_trees
from gramzoo.corpora.corpus import Corpus
from gramzoo.corpora.dictionary import TagDictionary
from gramzoo.corpora.formats import read, write
from gramzoo.corpora.treebank import Treebank
from gramzoo.corpora.vocabulary import Column, Vocabulary

__all__ = ["Column", "Corpus", "TagDictionary", "Treebank", "Vocabulary", "read", "read_trees", "write", "write_trees"]
