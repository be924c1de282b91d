"""Where kernels are kept when numba's own places cannot be written to."""

import importlib.util
import os
import tempfile
from pathlib import Path

import numba
import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs user numbers")


@pytest.fixture
def private(tmp_path, monkeypatch):
    """Files stand where numba wants folders, since permissions would not stop the superuser."""
    (tmp_path / "__pycache__").touch()
    (tmp_path / "home").touch()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (tmp_path / "twice.py").write_text(
        "from gramzoo.structures.compiled import kernel\n@kernel\ndef twice(x):\n    return 2 * x\n"
    )
    return tmp_path / f"gramzoo-kernels-{os.getuid()}"


def imported(folder):
    specification = importlib.util.spec_from_file_location("gramzoo.structures.compiled", folder / "twice.py")
    module = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    return module.twice


def test_a_kernel_is_compiled_once_into_a_private_folder(private):
    first, second = imported(private.parent), imported(private.parent)
    assert first(2) == second(2) == 4
    assert Path(first.stats.cache_path).parent == private
    assert (len(first.stats.cache_hits), len(second.stats.cache_hits)) == (0, 1)
    assert numba.config.CACHE_DIR == ""


@pytest.mark.parametrize("kind", ["open", "link"])
def test_a_folder_that_others_could_fill_is_not_used(private, kind):
    if kind == "open":
        private.mkdir()
        private.chmod(0o777)
    else:
        private.with_name("elsewhere").mkdir(mode=0o700)
        private.symlink_to("elsewhere")
    assert imported(private.parent)(2) == 4
    assert not list(private.iterdir())
