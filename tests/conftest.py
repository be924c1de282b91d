import os
import re
from pathlib import Path

import pytest
from hypothesis import settings

from gramzoo.cli.main import main

os.environ["GRAMZOO_MIRROR"] = "offline"  # Not an address, so a download fails before any connection is made.

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora, which the repository does not ship."""
    folder = Path(os.environ.get("GRAMZOO_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not (folder / "ud").is_dir():
        pytest.skip("needs real corpora: set GRAMZOO_DATA to a folder laid out as docs/contributing.md says")
    return folder


@pytest.fixture
def gramzoo(capsys, tmp_path, monkeypatch):
    """Run a command in an empty folder and return its output; or, given ``fails``, check its one-line error."""
    monkeypatch.chdir(tmp_path)

    def run(line, *paths, fails=None):
        status = main([*line.split(), *map(str, paths)])
        output, messages = capsys.readouterr()
        if fails is None:
            assert status == 0, messages
        else:
            (message,) = [line for line in messages.splitlines() if not line.startswith("Compiling")]
            assert status != 0
            assert re.search(fails, message), message
            assert not output
        return output

    return run
