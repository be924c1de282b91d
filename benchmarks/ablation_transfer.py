"""What each part of the default selective-sharing parser gives.

Each of six targets is parsed from the other 16 languages, and scored on the start of its dev file.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from seeds import SEEDS, spread

from gramzoo.evaluation.heads import score_heads
from gramzoo.evaluation.transfer import NOT_INDO_EUROPEAN, Experiment
from gramzoo.inference import fit
from gramzoo.structures.threads import map_threads

TARGETS = ("eu", "ja", "tr", "cs", "en", "pt")
TOKENS = 5000
STEPS = 3

REFITTED = {
    "without habits": {"arc_features": ("basic", "between", "context")},
    "basic features only": {"arc_features": ("basic",)},
    "`--typology none`": {"typology": "none"},
}


def accuracies(experiment: Experiment, code: str, seed: int) -> dict[str, float]:
    text = experiment.learning[code]
    gold = text[text.offsets[1:] <= TOKENS]
    whole, *others = (
        fit(experiment.model(code, **settings), text, steps=STEPS, seed=seed, progress=False)
        for settings in ({}, *REFITTED.values())
    )
    parses = {
        "default": whole.predict(gold),
        "`--decoding best`": whole.predict(gold, "best"),
        "`--generative-share 0`": replace(whole, model=replace(whole.model, generative_share=0.0)).predict(gold),
        **{name: result.predict(gold) for name, result in zip(REFITTED, others, strict=True)},
        "`--variant paper`": replace(whole, model=replace(whole.model, variant="paper")).predict(gold),
    }
    return {name: score_heads(gold, parse).directed for name, parse in parses.items()}


def report(data: Path) -> list[list[str]]:
    """Mean directed accuracy, with the lowest and the highest of the seeds' means."""
    experiment = Experiment.read(data)
    jobs = [(code, seed) for code in TARGETS for seed in SEEDS]
    scores = dict(zip(jobs, map_threads(lambda job: accuracies(experiment, *job), jobs), strict=True))
    distant = [code for code in TARGETS if code in NOT_INDO_EUROPEAN]
    groups = [codes for codes in (TARGETS, distant, [code for code in TARGETS if code not in distant]) if codes]

    def cell(name: str, codes: Sequence[str]) -> str:
        return spread([np.mean([scores[code, seed][name] for code in codes]) for seed in SEEDS])

    rows = [[name, *(cell(name, codes) for codes in groups)] for name in scores[jobs[0]]]
    return [["", "All", *(" ".join(codes) for codes in groups[1:])], *rows]
