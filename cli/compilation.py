"""Telling the user that kernels are being compiled."""

import sys


def announce_compilation() -> None:
    """Explain the wait when a kernel is used for the first time."""
    from numba.core import event

    class Announcer(event.Listener):
        announced = False

        def on_start(self, _: object) -> None:
            if not self.announced:
                self.announced = True
                print("Compiling kernels. This happens once per installation.", file=sys.stderr)

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Announcer())
