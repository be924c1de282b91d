"""Saving and loading runs."""

from gramzoo.storage.runs import load, save

__all__ = ["load", "save"]
