import csv
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gramzoo.corpora.languages import synonyms
from gramzoo.corpora.typology import FEATURES, Atlas, stated_order
from gramzoo.evaluation.transfer import LANGUAGES
from support.languages import write_atlas


@pytest.fixture
def folder(tmp_path):
    return write_atlas(tmp_path / "release" / "cldf")


def test_languages_are_found_by_iso_code_or_by_id(folder):
    atlas = Atlas.read(folder.parent)
    codes = ["ar", "ARA", "arb", "eu", "wals:cat", "wals:nan", "niq"]
    assert [atlas.find(code).id for code in codes] == ["ams", "ams", "ams", "bsq", "cat", "nan", "nan"]
    assert atlas.find("cat") is None
    assert atlas.find("ja").order["adposition"] == "Postpositions"
    assert "numeral" not in atlas.find("es").order


@pytest.mark.parametrize(
    ("typed", "meant"), [("jp", "ja (Japanese)"), ("turk", "tr (Turkish)"), ("bsq", "eu (Basque)")]
)
def test_an_unknown_code_gets_suggestions(folder, typed, meant):
    assert Atlas.read(folder).suggest(typed)[0] == meant


@given(st.text("abcdefghijklmnopqrstuvwxyz", min_size=2, max_size=3))
def test_all_codes_of_a_language_have_the_same_synonyms(code):
    assert code in synonyms(code)
    assert {synonyms(other) for other in synonyms(code)} == {synonyms(code.upper())}


def test_stated_features_are_checked():
    order = stated_order({"81a": "sov", "all": "unknown"})
    assert order == dict.fromkeys(FEATURES, "unknown") | {"clause": "SOV"}
    with pytest.raises(ValueError, match=r"no feature '1A'.*adposition \(85A\)"):
        stated_order({"1A": "SOV"})
    with pytest.raises(ValueError, match=r"no value 'left'.*Postpositions"):
        stated_order({"adposition": "left"})


@pytest.mark.parametrize(
    ("content", "message"),
    [("<html>", "line 1: this is not WALS's table"), ("Language_ID,Parameter_ID,Value\neng,81A,9", "line 2: 81A")],
)
def test_a_damaged_table_is_named(folder, content, message):
    (folder / "values.csv").write_text(content)
    with pytest.raises(ValueError, match=f"values.csv, {message}"):
        Atlas.read(folder)
    with pytest.raises(ValueError, match="not a CLDF folder"):
        Atlas.read(folder / "elsewhere")


def test_the_release_is_downloaded_once(folder, tmp_path, monkeypatch):
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder.parent)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("GRAMZOO_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        try:
            monkeypatch.setenv("GRAMZOO_WALS_URL", f"{address}/moved")
            with pytest.raises(ValueError, match=r"could not download .*--wals"):
                Atlas.read()
            monkeypatch.setenv("GRAMZOO_WALS_URL", f"{address}/cldf")
            assert Atlas.read() == Atlas.read() == Atlas.read(folder)
        finally:
            server.shutdown()
    assert requests == ["/moved/languages.csv", "/cldf/languages.csv", "/cldf/values.csv"]


def test_the_real_atlas(data):
    atlas = Atlas.read(data / "wals")
    ids = "ams bsq bul ctl mnd cze dut eng ger grk hun ita jpn por spa swe tur prs"
    assert " ".join(atlas.find(code).id for code in (*LANGUAGES, "fa")) == ids
    assert [code for code in LANGUAGES if len(atlas.find(code).order) < 6] == ["pt"]
    with (data / "wals" / "codes.csv").open(encoding="utf-8") as file:
        names = {row["ID"]: row["Name"] for row in csv.DictReader(file)}
    for chapter, values in FEATURES.values():
        theirs = [name for id, name in names.items() if id.startswith(f"{chapter}-")]
        for ours, name in zip(values, theirs, strict=True):
            assert ours.split()[-1].lower().removesuffix("s") in name.lower()
