"""The models of the zoo."""

from gramzoo.models.hmm import BayesianHMM

__all__ = ["BayesianHMM"]
