"""Every model under every method, and all that is done with a run, from Python and from the command line."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from timing import GRAMZOO, best_time, run_process
from workloads import Workload, workloads

from gramzoo.evaluation.diagnosis import diagnose
from gramzoo.inference import fit
from gramzoo.inference.methods import METHODS
from gramzoo.models import Segmenter
from gramzoo.storage import load, save

STEPS = 4


def _fit(work: Workload, size: str, method: str, folder: str) -> tuple[str, float]:
    model, options = work.model, work.options
    if work.name == "segmenter" and method != "gibbs":
        model, options = Segmenter(order=1), ["--order=1"]
    if method == "nuts" and (size == "large" or work.name not in ("hmm", "dmv")):
        return "", 0.0
    corpus = model.read(work.files[size])
    repeats = 2 if size == "small" and method != "nuts" else 1  # The small input comes first, and loads the kernels.
    inside = best_time(lambda: fit(model, corpus, method, steps=STEPS, progress=False), repeats)
    line = [work.name, str(work.files[size]), *options, f"--method={method}", f"--steps={STEPS}", f"--out={method}"]
    outside, peak = run_process([GRAMZOO, "fit", *line, "--overwrite"], folder)
    return f"{inside:.2f} / {outside:.1f}", peak


def _uses(work: Workload, size: str, folder: str) -> list[str]:
    """Of the Gibbs run, since only a sampler's has something to export."""
    file, run, out = work.files[size], Path(folder, "gibbs"), Path(folder, f"predicted{work.files[size].suffix}")
    out = out.with_suffix(".conllu") if out.suffix == ".gz" else out
    model, result, repeats = work.model, load(run), 2 if size == "small" else 1
    text = model.read(file)
    uses = [
        (lambda: model.read(file), None),
        (lambda: result.predict(text), ["predict", run, file, "--out", out]),
        (lambda: work.score(file, out), ["evaluate", work.analysis, file, out]),
        (lambda: save(result, Path(folder, "saved"), overwrite=True), None),
        (lambda: load(run), None),
        (result.to_arviz, None),
        (lambda: diagnose(result), ["diagnose", run]),
    ]
    cells = []
    for function, line in uses:
        inside = f"{best_time(function, repeats):.2f}"
        cells.append(f"{inside} / {run_process([GRAMZOO, *map(str, line)], folder)[0]:.1f}" if line else inside)
    return cells


def report(data: Path) -> Iterator[list[str]]:
    """Seconds in Python / on the command line."""
    yield ["Model", "Size", *METHODS, "Peak MB", "read", "predict", "evaluate", "save", "load", "export", "diagnose"]
    with tempfile.TemporaryDirectory() as folder:
        for work in workloads(data, Path(folder)):
            for size, file in work.files.items():
                fits, peaks = zip(*(_fit(work, size, method, folder) for method in METHODS), strict=True)
                amount = f"{work.model.usable(work.model.read(file)).size:,} {work.model.unit}"
                yield [work.name, amount, *fits, f"{max(peaks[:-1]):,.0f}", *_uses(work, size, folder)]
