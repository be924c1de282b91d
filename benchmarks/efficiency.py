"""On large inputs, how much of a fit is compiled code, and what a second thread gives."""

import cProfile
import gc
import pstats
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from numba.core.dispatcher import Dispatcher
from timing import best_time
from workloads import workloads

from gramzoo.inference import fit

FITS = [
    ("hmm", "gibbs", None),
    ("hmm", "em", None),
    ("hmm", "svi", 30),
    ("dmv", None, None),
    ("convex-mst", None, None),
    ("selective-sharing", None, 5),
    ("tsg", None, 100),
    ("segmenter", None, 20),
]
"""The model, the method and the steps, where they are not the defaults."""


def compiled_share(run: Callable[[], object]) -> float:
    """Of one thread's time, that in numba kernels and sparse products. The profiler's own cost counts against it."""
    profile = cProfile.Profile()
    profile.runcall(run)
    kernels = [each.__code__ for each in gc.get_objects() if issubclass(type(each), Dispatcher)]
    places = {(code.co_filename, code.co_firstlineno, code.co_name) for code in kernels}
    own = {place: entry[2] for place, entry in pstats.Stats(profile).stats.items()}
    return sum(time for place, time in own.items() if place in places or "_sparsetools" in place[2]) / sum(own.values())


def report(data: Path) -> list[list[str]]:
    rows = [["Fit", "Steps", "One thread", "In kernels", "Two threads, times faster"]]
    with tempfile.TemporaryDirectory() as folder:
        works = {work.name: work for work in workloads(data, Path(folder))}
        for name, method, steps in FITS:
            model = works[name].model
            small, large = (model.read(file) for file in works[name].files.values())
            fit(model, small, method, steps=2, progress=False)
            run = partial(fit, model, large, method, steps=steps, progress=False)
            one, two = (best_time(partial(run, threads=threads), 1) for threads in (1, 2))
            share = compiled_share(partial(run, threads=1))
            title = f"`{name}`, {method or model.defaults.method}"
            rows.append([title, str(steps or "default"), f"{one:.1f} s", f"{share:.0%}", f"{one / two:.2f}"])
    return rows
