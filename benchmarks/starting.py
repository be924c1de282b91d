"""What a command costs before it does any work: compiling, once, and starting up."""

import sys
import tempfile
from pathlib import Path

from timing import GRAMZOO, run_process
from workloads import workloads


def _least(command: list[str], folder: str, **environment: str) -> float:
    return min(run_process(command, folder, **environment)[0] for _ in range(3))


def report(data: Path) -> list[list[str]]:
    rows = [["Command", "Compiling for `fit`", "and for `predict`", "Seconds", "Times `import pyro`"]]
    with tempfile.TemporaryDirectory() as folder:
        pyro = _least([sys.executable, "-c", "import pyro"], folder)
        seconds = _least([GRAMZOO, "--help"], folder)
        rows.append(["`--help`", "", "", f"{seconds:.2f}", f"{seconds / pyro:.2f}"])
        for work in workloads(data, Path(folder)):
            file, cache = work.files["small"], {"NUMBA_CACHE_DIR": str(Path(folder, work.name))}
            ten = Path(folder, "ten.conllu" if file.suffix == ".gz" else f"ten{file.suffix}")
            work.model.write(work.model.read(file)[:10], ten)
            fit = [GRAMZOO, "fit", work.name, str(file), *work.options, "--steps=4", "--out=run", "--overwrite"]
            predict = [GRAMZOO, "predict", "run", str(ten)]
            cold_fit, warm_fit, cold = (run_process(command, folder, **cache)[0] for command in (fit, fit, predict))
            seconds = _least(predict, folder, **cache)
            compiling = f"{cold_fit - warm_fit:.0f} s", f"{max(0, cold - seconds):.0f} s"
            rows.append([f"`predict`, `{work.name}`", *compiling, f"{seconds:.2f}", f"{seconds / pyro:.2f}"])
    return rows
