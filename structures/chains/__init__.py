"""Tag sequences: first-order Markov chains with one word emitted at each step."""

from gramzoo.structures.chains.chains import Chains

__all__ = ["Chains"]
