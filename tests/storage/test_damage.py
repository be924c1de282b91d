"""Whatever happens to a run's folder, it opens as a run that was saved, or is refused in one line."""

import json
import shutil
from itertools import count
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gramzoo.corpora import read, write
from gramzoo.inference import fit
from gramzoo.inference.provenance import digest
from gramzoo.models import BayesianHMM
from gramzoo.storage import load, save
from support.fits import MODELS, TEXT, assert_same

FILES = ["run.json", "arrays.npz", "posterior.nc"]
JSON = st.recursive(st.none() | st.integers() | st.text(max_size=3), lambda parts: st.lists(parts), max_leaves=3)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    save(fit(BayesianHMM(2), TEXT[:5], steps=4), folder)
    return folder, load(folder)


def opens_whole_or_is_refused(folder, result, name, content):
    """Returns whether it opened."""
    before = (folder / name).read_bytes()
    (folder / name).write_bytes(content)
    try:
        opened = load(folder)
    except ValueError as error:
        assert str(error).startswith(f"{folder} ")
        return False
    finally:
        (folder / name).write_bytes(before)
    assert (opened.summary(), opened.provenance) == (result.summary(), result.provenance)
    assert_same(opened, result)
    return True


@settings(max_examples=200)
@given(st.sampled_from(FILES), st.floats(0, 1), st.sampled_from([0, 1, 7, 10**9]), st.binary(max_size=3))
def test_bytes_cut_changed_or_added(saved, name, where, removed, added):
    content = (saved[0] / name).read_bytes()
    place = int(where * len(content))
    changed = content[:place] + added + content[place + removed :]
    opened = opens_whole_or_is_refused(*saved, name, changed)
    assert name == "run.json" or opened == (changed == content)


@settings(max_examples=60)
@given(st.data())
def test_a_value_of_the_manifest_changed(saved, data):
    part = manifest = json.loads((saved[0] / "run.json").read_bytes())
    while isinstance(part, dict | list) and part:
        holder, key = part, data.draw(st.sampled_from(list(part) if isinstance(part, dict) else range(len(part))))
        part = holder[key]
    holder[key] = data.draw(JSON)
    assert opens_whole_or_is_refused(*saved, "run.json", json.dumps(manifest).encode()) == (holder[key] == part)


def test_other_line_endings_are_no_damage(saved):
    assert opens_whole_or_is_refused(*saved, "run.json", (saved[0] / "run.json").read_bytes().replace(b"\n", b"\r\n"))


@pytest.mark.parametrize("name", FILES)
def test_a_missing_file_is_named(saved, name, tmp_path):
    shutil.copytree(saved[0], tmp_path / "run", ignore=shutil.ignore_patterns(name))
    with pytest.raises(ValueError, match=name):
        load(tmp_path / "run")


def test_overwriting_can_die_at_any_point(saved, tmp_path, monkeypatch):
    """The folder is copied before each change to it, as a crash there would leave it."""
    folder, numbers, new = tmp_path / "run", count(), fit(BayesianHMM(3), TEXT[:5], "em", steps=2, seed=1)
    shutil.copytree(saved[0], folder)

    def after_a_copy(change):
        def copy_and_change(*arguments, **options):
            shutil.copytree(folder, tmp_path / f"crash{next(numbers):02}")
            return change(*arguments, **options)

        return copy_and_change

    with monkeypatch.context() as patch:
        for name in ("write_bytes", "rename", "replace", "unlink"):
            patch.setattr(Path, name, after_a_copy(getattr(Path, name)))
        save(new, folder, overwrite=True)
    seeds = []
    for crash in sorted(tmp_path.glob("crash*")):
        seeds.append(load(crash).seed)
        assert_same(load(crash), (saved[1], new)[seeds[-1]])
        save(new, crash, overwrite=True)
        assert {entry.name for entry in crash.iterdir()} == {"run.json", "arrays.npz"}
    assert seeds == sorted(seeds)
    assert set(seeds) == {0, 1}


def test_a_run_records_what_it_was_made_from(tmp_path):
    model = MODELS["bilingual"][0]
    write(TEXT, tmp_path / "text.conllu")
    save(fit(model, read(tmp_path / "text.conllu"), steps=1, seed=3), tmp_path / "run")
    (tmp_path / "copy.conllu").write_bytes((tmp_path / "text.conllu").read_bytes().replace(b"\n", b"\r\n"))
    (tmp_path / "text.conllu").unlink()
    made = load(tmp_path / "run").provenance
    assert made.data == {"text": digest(read(tmp_path / "copy.conllu")), "source": digest(model.source)}
    assert made.settings.items() >= {"seed": "3", "steps": "1", "strength": "0.1"}.items()
    assert made.versions.keys() >= {"gramzoo", "python", "numpy", "numba"}
