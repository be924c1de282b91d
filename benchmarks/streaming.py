"""Peak memory of ``predict`` on an input and on ten times as much, for a small run of each model. Linux only."""

import shutil
import tempfile
from pathlib import Path

from timing import GRAMZOO, run_process

from gramzoo.corpora import conll
from gramzoo.corpora.synthetic import synthetic

RUNS = ["hmm-dictionary", "dmv", "convex-mst", "selective-sharing", "tsg", "segmenter"]
CHARACTERS = 1_600_000


def report(_: Path) -> list[list[str]]:
    corpus, rows = synthetic(500), [["Run", "Peak MB, 1.6 MB of input", "Peak MB, 16 MB of input"]]
    lines = "".join(f"{' '.join(words)}\n" for words in corpus.sentences())
    with tempfile.TemporaryDirectory() as folder:
        shutil.unpack_archive(Path(__file__).parents[1] / "tests" / "storage" / "format1.zip", folder)
        for run in RUNS:
            trees = Path(folder, "tsg.expected").read_text(encoding="utf-8")
            text, peaks = {"tsg": trees, "segmenter": lines}.get(run) or conll.serialise(corpus), []
            for size in (len(text), CHARACTERS, 10 * CHARACTERS):  # The first is for compiling, which takes memory.
                Path(folder, "input").write_text(text * round(size / len(text)), encoding="utf-8")
                command = [GRAMZOO, "predict", run, "input", "--out", "output"]
                peaks.append(f"{run_process(command, folder)[1]:.0f}")
            rows.append([run, *peaks[1:]])
    return rows
