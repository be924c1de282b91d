"""Print the benchmarks as Markdown: python benchmarks/run.py DATA [SUITE...]. Run it on an idle machine."""

import importlib
import sys
from pathlib import Path

from gramzoo.evaluation.markdown import markdown

SUITES = ("operations", "starting", "efficiency", "throughput", "tagging", "trees", "parsing", "fragments", "samplers")
"""Run by default. The others, on accuracy, scaling and reading, run only when named; docs/results.md has them all."""


def _seconds(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def main(data: str, *suites: str) -> None:
    for name in suites or SUITES:
        suite = importlib.import_module(name)
        if hasattr(suite, "report"):
            header, *rows = suite.report(Path(data))
        else:
            header = ["Work", "gramzoo", "Peer", "Peer's time", "Times faster"]
            rows = [
                [work, _seconds(ours), peer, _seconds(theirs), f"{theirs / ours:,.{int(theirs < 10 * ours)}f}"]
                for work, ours, peer, theirs in suite.measure(Path(data))
            ]
        print(f"### {name}\n\n{markdown(header, rows)}\n", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(*sys.argv[1:])
