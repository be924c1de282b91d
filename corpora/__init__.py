"""Corpora, vocabularies and their file formats."""

from gramzoo.corpora.corpus import Corpus
from gramzoo.corpora.dictionary import TagDictionary
from gramzoo.corpora.formats import read, write
from gramzoo.corpora.vocabulary import Column, Vocabulary

__all__ = ["Column", "Corpus", "TagDictionary", "Vocabulary", "read", "write"]
