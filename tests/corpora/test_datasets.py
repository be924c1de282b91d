"""Named data sets, from a server on the loopback address."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

from gramzoo.corpora import TagDictionary, conll, read, read_trees
from gramzoo.corpora.datasets import local_path
from gramzoo.corpora.synthetic import synthetic
from gramzoo.corpora.typology import Atlas
from gramzoo.corpora.ud_treebanks import REPOSITORIES, TRAINING_PARTS
from support.languages import write_atlas

CORPUS = synthetic(30)
TEXT = conll.serialise(CORPUS).encode()
EWT = "/UniversalDependencies/UD_English-EWT/r2.16/"
DEV = f"{EWT}en_ewt-ud-dev.conllu"
STORED = Path("cache/ud-2.16/UD_English-EWT/en_ewt-ud-dev.conllu")


@pytest.fixture(autouse=True)
def mirror(tmp_path, monkeypatch):
    """Serves ``files``. A pair is a body and the length to announce for it, if any."""
    state = SimpleNamespace(files={DEV: TEXT, f"{EWT}LICENSE.txt": b"Attribution-ShareAlike\n===\n"}, requests=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append(self.path)
            served = state.files.get(self.path, b"404: Not Found")
            body, length = served if isinstance(served, tuple) else (served, len(served))
            self.send_response(200 if self.path in state.files else 404)
            if length is not None:
                self.send_header("Content-Length", str(length))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    def stop():
        server.shutdown()
        server.server_close()

    server, state.stop = HTTPServer(("127.0.0.1", 0), Handler), stop
    threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GRAMZOO_CACHE", "cache")
    monkeypatch.setenv("GRAMZOO_MIRROR", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("GRAMZOO_WALS_URL", raising=False)
    yield state
    stop()


def test_a_treebank_is_downloaded_once_and_its_licence_shown(mirror, capsys):
    assert conll.serialise(read("ud:en_ewt/dev")).encode() == TEXT == STORED.read_bytes()
    assert "Attribution-ShareAlike" in capsys.readouterr().err
    assert TagDictionary.read("UD:en_EWT/dev") == TagDictionary.from_corpus(CORPUS)
    assert read("ud:en_ewt/dev").locate(1) == "ud:en_ewt/dev, line 2"
    assert mirror.requests == [f"{EWT}LICENSE.txt", DEV]
    assert not capsys.readouterr().err


def test_commands_take_names(gramzoo):
    gramzoo("fit hmm ud:en_ewt/dev --dictionary ud:en_ewt/dev --method em --steps 2 --out run")
    Path("tagged.conllu").touch()
    gramzoo("predict run ud:en_ewt/dev --out tagged.conllu")
    assert "accuracy" in gramzoo("evaluate tags ud:en_ewt/dev tagged.conllu")
    gramzoo(f"predict run ud:en_ewt/dev --out {STORED}", fails="is the input")


def test_a_training_file_in_parts_is_joined(mirror):
    folder = "/UniversalDependencies/UD_Russian-SynTagRus/r2.16/"
    mirror.files[f"{folder}LICENSE.txt"] = b"CC BY-NC-SA"
    for number, part in enumerate("abc"):
        with pytest.raises(ValueError, match=f"train-{part}.conllu .*no such file"):
            read("ud:ru_syntagrus/train")
        text = conll.serialise(CORPUS[10 * number : 10 * number + 10])
        mirror.files[f"{folder}ru_syntagrus-ud-train-{part}.conllu"] = text.encode()
    assert read("ud:ru_syntagrus/train").sentences() == CORPUS.sentences()


@pytest.mark.parametrize(
    ("served", "cause"),
    [
        ((TEXT[: TEXT.index(b"\n\n") + 2], len(TEXT)), "cut off"),
        ((TEXT[:-40], None), "cut off"),
        (b"<!DOCTYPE html>\n<p>Log in to this network.\n\n", "web page"),
        (None, "no such file"),
    ],
    ids=["short of its length", "in mid-sentence", "a portal", "missing"],
)
def test_a_failed_download_leaves_nothing_and_can_be_repeated(served, cause, mirror):
    mirror.files = {name: body for name, body in {**mirror.files, DEV: served}.items() if body}
    with pytest.raises(ValueError, match=cause):
        read("ud:en_ewt/dev")
    assert [file.name for file in STORED.parent.iterdir()] == ["LICENSE.txt"]
    mirror.files[DEV] = TEXT
    assert read("ud:en_ewt/dev").size == CORPUS.size


def test_offline_the_error_says_where_to_put_the_file(mirror):
    mirror.stop()
    with pytest.raises(ValueError, match=r"no connection.* put en_ewt-ud-dev\.conllu") as error:
        read("ud:en_ewt/dev")
    Path(str(error.value).rpartition(" at ")[2]).write_bytes(TEXT)
    assert read("ud:en_ewt/dev").sentences() == CORPUS.sentences()


def test_a_change_to_a_download_is_noticed():
    read("ud:en_ewt/dev")
    STORED.write_bytes(TEXT[: TEXT.index(b"\n\n") + 2])
    with pytest.raises(ValueError, match="has changed"):
        read("ud:en_ewt/dev")
    STORED.unlink()
    assert len(read("ud:en_ewt/dev")) == len(CORPUS)


def test_gum_is_joined_from_the_documents_of_a_split(mirror, capsys):
    folder = "/amir-zeldes/gum/V11.1.0/"
    listing = "## test2\n * GENTLE_a\n## test\n\n * GUM_bio_b\n * GUM_reddit_c\n * GUM_news_d\n## train\n * GUM_e"
    mirror.files[f"{folder}splits.md"] = listing.encode()
    mirror.files[f"{folder}const/GUM_bio_b.ptb"] = b"(ROOT\n  (VB Go))\n\n(ROOT (VB Stop))"
    mirror.files[f"{folder}const/GUM_news_d.ptb"] = b"(ROOT (NN News))\n"
    assert read_trees("gum:test").sentences() == [["Go"], ["Stop"], ["News"]]
    assert "commercial" in capsys.readouterr().err
    with pytest.raises(ValueError, match="lists no dev documents"):
        read_trees("gum:dev")


def test_wals(mirror, tmp_path):
    for table in write_atlas(tmp_path / "atlas").iterdir():
        mirror.files[f"/cldf-datasets/wals/v2020/cldf/{table.name}"] = table.read_bytes()
    assert Atlas.read("wals:2020") == Atlas.read() == Atlas.read("atlas")
    assert len(mirror.requests) == 2


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("ud:en_ewx/dev", "en_ewt"),
        ("ud:basque/dev", "eu_bdt"),
        ("ud:ja/dev", "ja_gsd"),
        ("ud:en_ewt", "ud:en_ewt/train"),
        ("ud:en_ewt/../../x", "ud:en_ewt/train"),
        ("gum:all", "gum:train"),
    ],
)
def test_a_wrong_name_gets_advice_without_a_request(name, advice, mirror):
    with pytest.raises(ValueError, match=advice):
        read(name)
    assert not mirror.requests


def test_paths_stay_paths():
    assert [local_path(path) for path in (r"C:\x", "d:x", "notes:1.txt")] == [
        *map(Path, (r"C:\x", "d:x", "notes:1.txt"))
    ]
    Path("gum:dev").write_text("my words\n")
    assert read("gum:dev").sentences() == [["my", "words"]]


def test_the_table_has_the_size_of_the_release():
    assert (len(REPOSITORIES), len({name.partition("-")[0] for name in REPOSITORIES.values()})) == (319, 179)
    assert TRAINING_PARTS.keys() <= REPOSITORIES.keys()
