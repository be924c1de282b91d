"""The dependency model with valence."""

from dataclasses import dataclass

import numpy as np

from gramzoo.corpora import Corpus
from gramzoo.models.guidance import Biases, Guidance, GuidedParser
from gramzoo.models.parser import Tagged, familiar, length_factor, training_tags
from gramzoo.models.tree_growth import LONGEST, grow_corpus, pick
from gramzoo.programs import Defaults, Namespace
from gramzoo.programs.checks import require_positive
from gramzoo.programs.dirichlet import log_normalised
from gramzoo.programs.model import Counts
from gramzoo.programs.sites import Values
from gramzoo.programs.tracing import Observation
from gramzoo.structures.dependency import CONTINUE, LEFT, RIGHT, Valence
from gramzoo.structures.observed import Weighted

_VALENCES = 2
"""A head's decision depends on whether it has a dependent on that side already."""


class Text(Valence):
    """The trees of the text, with those of any labelled sentences beside them."""

    examples: Weighted | None = None


@dataclass(frozen=True, kw_only=True)
class DMV(GuidedParser[Guidance, Text]):
    """Draw the root's tag. Then each word, on each side, decides whether to stop or to take one more dependent,
    knowing only whether it has one there already, and draws that dependent's tag (Klein and Manning 2004).

    ``concentration`` is the total of each row's uniform Dirichlet prior. The variant "paper" is that story alone.
    "graded" and "guided" multiply in the biases, which are log-weights, so they are no distributions over text.

    >>> from gramzoo.corpora.synthetic import synthetic
    >>> from gramzoo.inference import fit
    >>> text = Corpus.from_tokens([["the", "dog", "left", "."]], upos=[["DET", "NOUN", "VERB", "PUNCT"]])
    >>> fit(DMV(), synthetic(100)).predict(text).sentences("head")
    [['2', '3', '0', '3']]
    """

    concentration: float = 1.0

    inventory_type = Guidance
    variant_biases = {  # noqa: RUF012
        "graded": Biases(rule=4.0, length=0.2, leaf=3.0, order=4.0, boundary=3.0),
        "guided": Biases(rule=3.0, length=0.3, leaf=10.0),
        "paper": Biases(rule=0.0, length=0.0, leaf=0.0),
    }

    def program(self, p: Namespace, trees: Text) -> None:
        uniform = {name: np.full(shape, 1 / shape[-1]) for name, shape in trees.shapes.items()}
        concentration = p.hyperparameter("concentration", self.concentration)
        root = p.rows("root", concentration, uniform["root"])
        decision = p.rows("decision", concentration, uniform["decision"])  # [head, side, valence, stop or continue]
        attach = p.rows("attach", concentration, uniform["attach"])  # [head, side, dependent]
        p.observe("tags", trees, root=root, decision=decision, attach=attach)
        if trees.examples:
            p.observe("examples", trees.examples, root=root, decision=decision, attach=attach)

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive("concentration", self.concentration)

    @property
    def defaults(self) -> Defaults:
        return Defaults(method="em", steps={"em": 100, "svi": 30, "gibbs": 400})

    @property
    def generative(self) -> bool:
        return not any(self.biases)

    def prepare(self, corpus: Corpus) -> tuple[Guidance, Text]:
        tagged, examples = Tagged.of(corpus), self.read_examples(corpus)
        tags = training_tags(corpus, examples.corpus) if examples else training_tags(corpus)
        order, use = self.estimate_order(tagged), examples.use if examples else None
        guidance = Guidance(tags, *self.choose_guidance(corpus), order=order, examples=use)
        trees = self._trees(guidance, tagged)
        if examples:
            weight = examples.use.weight
            offsets = weight * self.bonuses(guidance, examples.tagged) + examples.offsets
            trees.examples = Weighted(self._trees(guidance, examples.tagged).with_offsets(offsets), weight)
        return guidance, trees

    def encode(self, inventory: Guidance, corpus: Corpus) -> Text:
        return self._trees(inventory, familiar(corpus, inventory.tags))

    def _trees(self, guidance: Guidance, tagged: Tagged) -> Text:
        offsets = None if self.generative else self.bonuses(guidance, tagged)
        classes = guidance.tags.encode(tagged.tags)
        return Text(tagged.lengths, classes, guidance.classes, valences=_VALENCES, offsets=offsets)

    def start(self, data: Text) -> Values:
        """The harmonic start: the counts that trees give when an arc weighs one over its length."""
        harmonic = length_factor(data.layout.lengths)
        trees = data.with_offsets(harmonic if data.offsets is None else harmonic + data.offsets)
        counts = trees.expected_counts({name: np.zeros(shape) for name, shape in data.shapes.items()})[1]
        return {name: log_normalised(table + 1 / table.shape[-1]) for name, table in counts.items()}

    def statistics(self, data: Text, counts: Counts) -> dict[str, float]:
        arcs, decisions = counts["tags"]["attach"].sum(axis=(0, 2)), counts["tags"]["decision"][..., CONTINUE]
        total = max(arcs.sum(), 1.0)
        return {"leftward_share": arcs[LEFT] / total, "first_dependent_share": decisions[:, :, 0].sum() / total}

    def generate(self, inventory: Guidance, observation: Observation, random: np.random.Generator) -> Corpus:
        if not self.generative:
            raise ValueError("with biases the DMV is not a distribution over text; use variant='paper'")
        root, decision, attach = (observation.potentials[name] for name in ("root", "decision", "attach"))

        def outwards(head: int, side: int) -> list[int]:
            taken: list[int] = []
            while len(taken) <= LONGEST and pick(decision[head, side, min(len(taken), 1)], random) == CONTINUE:
                taken.append(pick(attach[head, side], random))
            return taken

        return grow_corpus(
            inventory.tags.items,
            len(observation.structure),
            lambda: pick(root, random),
            lambda head: (outwards(head, LEFT)[::-1], outwards(head, RIGHT)),
        )

    def describe(self, inventory: Guidance, values: Values) -> list[str]:
        tags, width = inventory.tags.items, max(map(len, inventory.tags.items), default=0)
        chance = np.exp(values["decision"][:, :, 0, CONTINUE])

        def dependents(head: int, side: int) -> str:
            probabilities = np.exp(values["attach"][head, side, :-1])
            likely = [tags[tag] for tag in np.argsort(-probabilities)[:3] if probabilities[tag] > 0.1]
            return f"{chance[head, side]:4.0%} {' '.join(likely if chance[head, side] > 0.005 else ()):<18}"

        rows = [
            f"  {tag:<{width}}  left {dependents(n, LEFT)}  right {dependents(n, RIGHT)}" for n, tag in enumerate(tags)
        ]
        heading = "How often each tag has a dependent on each side, and the likeliest ones:"
        return [*super().describe(inventory, values), heading, *(row.rstrip() for row in rows)]
