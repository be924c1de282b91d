"""Runs saved by a release must open, and predict as they did, in every later one. Never regenerate an archive."""

import shutil
from pathlib import Path

import pytest

RUNS = ["hmm-dictionary", "hmm-states", "dmv", "convex-mst", "selective-sharing", "tsg", "segmenter"]


@pytest.mark.parametrize("archive", ["format1.zip", "format2.zip"])
@pytest.mark.parametrize("run", RUNS)
def test_a_released_run_opens(archive, run, gramzoo):
    shutil.unpack_archive(Path(__file__).with_name(archive))
    text = "text.txt" if run in ("tsg", "segmenter") else "text.conllu"
    assert gramzoo(f"predict {run} {text}") == Path(f"{run}.expected").read_text(encoding="utf-8")
    assert "Verdict" in gramzoo(f"diagnose {run}")
