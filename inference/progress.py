"""Progress bars on standard error, one for each chain."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

Report = Callable[[int, int, float], None]
"""Told a chain's number, how many steps it has taken, and its objective."""


@contextmanager
def progress_bars(shown: bool | None, title: str, chains: int, steps: int) -> Iterator[Report]:
    """Unless told, bars are shown in a terminal, and not in a notebook or a log file."""
    console = Console(stderr=True)
    if not (console.is_terminal and not console.is_jupyter if shown is None else shown):
        yield lambda chain, step, objective: None
        return
    columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(*columns, TextColumn("{task.fields[objective]:,.1f}"), console=console, transient=True) as bars:
        tasks = [bars.add_task(f"{title} {chain + 1}", total=steps, objective=0.0) for chain in range(chains)]
        yield lambda chain, step, objective: bars.update(tasks[chain], completed=step, objective=objective)
