"""Running all the chains of a job, on threads or on a cluster's workers, and saving them as they go."""

import threading
import time
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial
from uuid import uuid4

from gramzoo.inference.checkpoints import Saved, Shelf
from gramzoo.inference.cluster import Client, Future, gather, send, send_code_of, submit
from gramzoo.inference.progress import Report
from gramzoo.inference.result import Chain
from gramzoo.inference.runner import Job, Runner, outcome_of, saved_outcome
from gramzoo.structures.threads import map_threads

_NEWS_SECONDS = 0.5
"""How often a worker reports its progress, and asks whether to stop."""

_STEPPING_PER_START = 10
"""Each stint on a worker begins with ``init``, and lasts at least this many times as long as that took."""

_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Round:
    """Once ``stop`` is set, chains are saved where they stand, and those that have not finished give ``None``."""

    job: Job
    stage: int
    shelf: Shelf | None
    interval: float
    report: Report
    stop: threading.Event = field(default_factory=threading.Event)
    _failed: threading.Event = field(default_factory=threading.Event)

    def _get(self, number: int) -> Saved | None:
        return self.shelf.get(self.stage, number) if self.shelf else None

    def _put(self, number: int, saved: Saved | None) -> None:
        if self.shelf and saved:
            self.shelf.put(self.stage, number, saved)

    def on_threads(self) -> list[Chain | None]:
        def run(number: int) -> Chain | None:
            try:
                return self._run(number)
            except BaseException:
                self._failed.set()
                raise

        numbers = range(len(self.job.seeds))
        try:
            return map_threads(run, numbers) if self.job.method.concurrent else list(map(run, numbers))
        finally:
            self._failed.set()

    def _halted(self) -> bool:
        return self.stop.is_set() or self._failed.is_set()

    def _run(self, number: int) -> Chain | None:
        if (saved := self._get(number)) and saved.finished:
            return outcome_of(saved)
        if self._halted():
            return None
        runner = Runner(self.job, number, self.shelf is not None, saved)
        while True:
            runner.advance(self.interval, self._halted, partial(self.report, number))
            if runner.done:
                break
            if self.stop.is_set() or not self._failed.is_set():
                self._put(number, runner.save())
            if self._halted():
                return None
        chain = runner.finish()
        self._put(number, saved_outcome(chain) if self.shelf else None)
        return chain

    def on_workers(self, client: Client) -> list[Chain | None]:
        """A chain is a series of stints, each from a saved state to the next. A dead worker's stint is run again."""
        import distributed

        send_code_of(self.job.problem.model, self.job.method)
        parcel, channel = send(client, self.job), f"gramzoo-{uuid4()}"
        halt = distributed.Event(channel, client)
        chains: list[Chain | None] = [None] * len(self.job.seeds)
        running: dict[Future, int] = {}

        def go_on(number: int, saved: Saved | None) -> None:
            if saved and saved.finished:
                chains[number] = outcome_of(saved)
            elif not self.stop.is_set():
                running[submit(client, parcel, _stint, number, saved, self.interval, channel)] = number

        client.subscribe_topic(channel, lambda event: self.report(*event[1]))
        try:
            for number in range(len(chains)):
                go_on(number, self._get(number))
            while running:
                time.sleep(0.02)
                if self.stop.is_set():
                    halt.set()
                for future in [future for future in running if future.done()]:
                    number, (saved,) = running.pop(future), gather(client, [future])
                    self._put(number, saved)
                    go_on(number, saved)
        finally:
            if client.status == "running":
                client.unsubscribe_topic(channel)
                client.cancel(list(running))
                halt.clear()
        return chains


def _stint(job: Job, number: int, saved: Saved | None, seconds: float, channel: str) -> Saved | None:
    """On a worker, take a chain further. It stops early if asked to, or if nobody waits for it any longer."""
    import distributed
    from distributed.worker import thread_state

    worker, halt = distributed.get_worker(), distributed.Event(channel)
    halted, due = halt.is_set(), 0.0

    def report(steps: int, objective: float) -> None:
        nonlocal halted, due
        if time.monotonic() >= due:
            worker.log_event(channel, (number, steps, float(objective)))
            task = worker.state.tasks.get(thread_state.key)
            halted, due = halt.is_set() or task is None or task.state == "cancelled", time.monotonic() + _NEWS_SECONDS

    if halted:
        return None
    with nullcontext() if job.method.concurrent else _ONE_AT_A_TIME:
        began = time.monotonic()
        runner = Runner(job, number, True, saved)
        seconds = max(seconds, _STEPPING_PER_START * (time.monotonic() - began))
        while True:
            runner.advance(seconds, lambda: halted, report)
            if runner.done:
                return saved_outcome(runner.finish())
            if (saved := runner.save()) or halted:
                return saved
