"""Parsing a language that has no treebank, from the treebanks of others."""

from gramzoo.models.selective_sharing.model import SelectiveSharing

__all__ = ["SelectiveSharing"]
