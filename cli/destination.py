"""The folder of ``gramzoo fit --out``: new, interrupted or finished, and what ``--resume`` means for each."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gramzoo.inference import Checkpoints, Result
from gramzoo.inference.disk import locked
from gramzoo.inference.provenance import Provenance
from gramzoo.programs import Model
from gramzoo.storage.folders import CHECKPOINTS, check_destination, checkpoints_in, discard_checkpoints, has_run
from gramzoo.storage.runs import load, write_run


class _Finished(Exception):
    """The folder holds the very run that was asked for."""


class Destination:
    """One command may make several fits, as ``--development`` does, and saves one of them."""

    def __init__(self, out: str, overwrite: bool, resume: bool, quiet: bool) -> None:
        self._out, self._folder, self._overwrite, self._resume, self._quiet = out, Path(out), overwrite, resume, quiet
        self._fits = 0
        self._saved: Result | None = None
        self._differences: list[list[str]] = []
        self.may_have_finished = False

    def fill(self, train: Callable[[], Result]) -> Result:
        """Train and save, unless that has been done. The folder is locked meanwhile."""
        folder = self._folder
        check_destination(self._out, overwrite=True)
        with locked(folder):
            check_destination(self._out, self._overwrite or self._resume)
            self.may_have_finished = self._resume and has_run(folder) and not checkpoints_in(folder)
            try:
                result = train()
            except _Finished as finished:
                self._say(f"{folder} has finished already.")
                return finished.args[0]
            except (KeyboardInterrupt, SystemExit):
                if checkpoints_in(folder):
                    self._say("Stopped. The same command with --resume goes on from the checkpoints.")
                raise
            if self._differences:
                fewest = min(self._differences, key=len)
                raise ValueError(f"{folder} holds another run, which has finished: {'; '.join(fewest)}")
            write_run(result, folder)
        return result

    def compare(self, model: type[Model[Any, Any]], wanted: Provenance) -> Result | None:
        """End the command if the finished run is this fit. If not, that run stands in for it, until the refusal."""
        try:
            self._saved = self._saved or load(self._folder, model)
        except ValueError:
            if self._overwrite:
                return None
            raise
        made = self._saved.provenance
        differences = made.differences(wanted) if made else ["it does not record what it was made from"]
        if not differences:
            raise _Finished(self._saved)
        if self._overwrite:
            return None
        self._differences.append(differences)
        return self._saved

    def next_checkpoints(self, interval: float) -> Checkpoints:
        """Earlier ones are given up only now, when the files have been read and the options checked."""
        self._fits += 1
        checkpoints = Checkpoints(self._folder / CHECKPOINTS / str(self._fits), interval, self._resume)
        if self._fits == 1 and not self._resume:
            discard_checkpoints(self._folder)
        elif self._fits == 1 and not checkpoints_in(self._folder):
            self._say(f"{self._folder} has no checkpoint, so the fit starts from the beginning.")
        return checkpoints

    def _say(self, message: str) -> None:
        if not self._quiet:
            print(message, file=sys.stderr)
