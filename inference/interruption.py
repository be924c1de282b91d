"""Holding Ctrl-C and SIGTERM back until every chain is between two steps, where it can be saved."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

_DEFAULTS: dict[int, Any] = {signal.SIGINT: signal.default_int_handler, signal.SIGTERM: signal.SIG_DFL}


@contextmanager
def postponed_signals(stop: threading.Event) -> Iterator[None]:
    """A first signal sets ``stop``, and takes effect when the block ends. A second is not held back.

    Signals for which the program has handlers of its own are left alone.
    """
    in_main_thread = threading.current_thread() is threading.main_thread()
    ours = [number for number, default in _DEFAULTS.items() if in_main_thread and signal.getsignal(number) == default]
    received: list[int] = []

    def restore() -> None:
        for number in ours:
            signal.signal(number, _DEFAULTS[number])

    def note(number: int, frame: object) -> None:
        received.append(number)
        restore()
        stop.set()
        with suppress(OSError):  # Not print, which may be what was interrupted.
            os.write(2, b"\nStopping after this step, to write a checkpoint.\n")

    for number in ours:
        signal.signal(number, note)
    try:
        yield
    finally:
        restore()
    if received:
        raise KeyboardInterrupt if received[0] == signal.SIGINT else SystemExit(128 + received[0])
