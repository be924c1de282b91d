"""How benchmarks take a time: of a call, or of a whole process."""

import gc
import os
import subprocess
import sys
import timeit
from collections.abc import Callable
from pathlib import Path

GRAMZOO = str(Path(sys.executable).with_name("gramzoo"))

Comparison = tuple[str, float, str, float]
"""The work, our seconds, the peer and its seconds."""


def best_time(function: Callable[[], object], repeats: int = 5) -> float:
    """The shortest of several runs in wall-clock seconds, so that compilation and noise are left out.

    The garbage collector runs, as it does for users.
    """
    return min(timeit.repeat(function, gc.enable, number=1, repeat=repeats))


# A child's peak memory counts that of the process it was forked from, so a small process does the forking.
_LAUNCHER = (
    "import resource, subprocess, sys, time; began = time.perf_counter();"
    "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
    "print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)"
)


def run_process(command: list[str], folder: str, **environment: str) -> tuple[float, float]:
    """A command's seconds and its peak memory in MB. Linux only."""
    launch = [sys.executable, "-c", _LAUNCHER, *command]
    done = subprocess.run(launch, cwd=folder, env={**os.environ, **environment}, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{' '.join(command)} failed:\n{done.stderr}")
    seconds, megabytes = map(float, done.stdout.split())
    return seconds, megabytes
