"""Whole commands in new processes: time with a warm cache, time spent compiling, and peak memory. Linux only."""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

COMMANDS = [
    "--help",
    "fit hmm {data}/ud/en/train.conllu.gz --states 17 --method em --steps 100 --out em",
    "fit hmm {data}/ud/en/train.conllu.gz --states 45 --steps 100 --out tagger",
    "predict tagger {data}/ud/en/test.conllu.gz --out tagged.conllu",
    "evaluate tags {data}/ud/en/test.conllu.gz tagged.conllu",
    "fit dmv {data}/ud/en/dev.conllu.gz --out dmv",
    "fit convex-mst {data}/ud/en/train.conllu.gz --max-length 40 --out parser",
    "predict parser {data}/ud/en/test.conllu.gz --out parsed.conllu",
    "evaluate heads {data}/ud/en/test.conllu.gz parsed.conllu",
    "fit tsg {data}/constituency/gum/train.ptb.gz --out grammar",
    "predict grammar {data}/constituency/gum/test.ptb.gz --out parsed.ptb",
]


# A child's peak memory counts that of the process it was forked from, so a small process does the forking.
_LAUNCHER = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def _run(command: list[str], folder: str, cache: str) -> tuple[float, float]:
    began, environment = time.perf_counter(), {**os.environ, "NUMBA_CACHE_DIR": cache}
    peak = subprocess.check_output([sys.executable, "-c", _LAUNCHER, *command], cwd=folder, env=environment)
    return time.perf_counter() - began, int(peak) / 1024


def report(data: Path) -> list[list[str]]:
    rows = [["Command", "Seconds", "More on first use", "Peak MB"]]
    gramzoo = str(Path(sys.executable).with_name("gramzoo"))
    with tempfile.TemporaryDirectory() as folder:
        for line in COMMANDS:
            command = [gramzoo, *shlex.split(line.format(data=shlex.quote(str(data.resolve()))))]
            command += ["--overwrite"] * line.startswith("fit")
            with tempfile.TemporaryDirectory() as cache:
                (cold, _), (warm, peak) = _run(command, folder, cache), _run(command, folder, cache)
            rows.append(
                [f"`{line.replace('{data}/', '')}`", f"{warm:.1f}", f"{max(0, cold - warm):.0f}", f"{peak:.0f}"]
            )
    return rows
