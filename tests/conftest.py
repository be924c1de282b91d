import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora, which the repository does not ship."""
    folder = Path(os.environ.get("GRAMZOO_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not (folder / "ud").is_dir():
        pytest.skip("needs real corpora: set GRAMZOO_DATA to a folder laid out as docs/contributing.md says")
    return folder
