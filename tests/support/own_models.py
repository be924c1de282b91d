"""Two models that the package does not ship, as a user would write them."""

from dataclasses import dataclass

import numpy as np

from gramzoo.models import DMV
from gramzoo.models.tagger import Tagger


@dataclass(frozen=True)
class MixtureOfHMMs(Tagger):
    """Each sentence picks one of several HMMs, which divide the states between them, and stays in it."""

    components: int = 2

    def program(self, p, text):
        component = np.arange(self.states) % self.components
        together = component[:, None] == component
        start = p.rows("start", 1.0, text.bases["start"])
        transition = p.rows("transition", 1.0, together / together.sum(axis=1, keepdims=True))
        emission = p.rows("emission", 5.0, text.bases["emission"])
        p.observe("words", text.chains, start=start, transition=transition, emission=emission)


@dataclass(frozen=True, kw_only=True)
class FactoredDMV(DMV):
    """A DMV whose choice of dependent is log-linear, with one part that both sides share."""

    def program(self, p, trees):
        tags = trees.class_count
        shared, by_side = p.weights("shared", (tags, 1, tags), 0.2), p.weights("by_side", (tags, 2, tags), 0.5)
        root = p.rows("root", 1.0, np.full(tags, 1 / tags))
        decision = p.rows("decision", 1.0, np.full(trees.shapes["decision"], 1 / 2))
        p.observe("tags", trees, root=root, decision=decision, attach=p.log_softmax(shared + by_side))

    def start(self, data):
        return {}
