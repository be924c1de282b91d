"""Reading and writing a part at a time, and the readers' limits."""

import gzip
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gramzoo.corpora import Column, Corpus, Tokenizer, conll, files, formats, read, read_batches, write
from gramzoo.corpora.synthetic import synthetic

ROW = "{}\tw\t_\tX\t_\t_\t0\t_\t_\t_\n".format
CONLL_PIECES = [
    *(ROW(1) + "\n", ROW("1-2") + ROW(1) + ROW(2) + ROW("2.1") + "\t\n", ROW("0.1") + "\n", "\ufeff" + ROW(1) + " \n"),
    *("\n", "# a comment\n", "# gramzoo_tags = xpos\n", "# gramzoo_other = 1\n"),
]
TEXT_PIECES = ["One two. Three\n", "four, five.\n", "\n", " \r\n", "\ufeffsix\n", "# seven\r"]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("batches") / "file"


def outcome(path, size, format, tokenizer=None):
    """Everything that reading leads to: the output, and each word's line; or the error."""
    try:
        batches = list(read_batches(path, format, tokenizer, size))
    except ValueError as error:
        return str(error)
    tagged = [batch.annotated({"tags": "upos"}, upos=Column.blank(batch.size)) for batch in batches]
    places = [batch.locate(word) for batch in batches for word in range(batch.size)]
    return "".join(map(conll.serialise, tagged)), places, Corpus.joined(batches).sentences()


@given(st.lists(st.sampled_from(CONLL_PIECES), min_size=8), st.integers(1, 120))
def test_conll_does_not_depend_on_the_cuts(path, pieces, size):
    path.write_bytes("".join(pieces).encode())
    assert outcome(path, size, "conllu") == outcome(path, 10**6, "conllu")


@pytest.mark.parametrize("tokenizer", [None, Tokenizer(), Tokenizer(lines="wrapped")])
@given(st.lists(st.sampled_from(TEXT_PIECES), min_size=8), st.integers(1, 40))
def test_text_does_not_depend_on_the_cuts(path, tokenizer, pieces, size):
    path.write_bytes(gzip.compress("".join(pieces).encode()))
    assert outcome(path, size, None, tokenizer) == outcome(path, 10**6, None, tokenizer)


@pytest.mark.parametrize("bad", [b"1\tw\n", ROW(2).encode(), ROW(1).replace("w", "").encode(), b"\xff\n", b"\0\n"])
def test_an_error_in_a_late_batch_has_its_true_line(bad, path):
    good = (ROW(1) + "\n").replace("\n", "\r\n").encode() * 6000
    path.write_bytes(good + bad + b"\n" + good)
    assert ", line 12001: " in outcome(path, 5000, None)


def test_memory_does_not_grow_with_the_file(path):
    text, peaks = conll.serialise(synthetic(300)), []
    for copies in (3, 30):
        path.write_text(text * copies)
        tracemalloc.start()
        write(read_batches(path, size=50_000), path.with_name("copy"))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert path.with_name("copy").read_text() == text * copies
    assert peaks[1] < 1.3 * peaks[0]


def test_limits_are_exact(path, monkeypatch):
    monkeypatch.setattr(files, "LONGEST_LINE", 50)
    monkeypatch.setattr(formats, "LONGEST_SENTENCE", 5)
    monkeypatch.setattr(formats, "LONGEST_STRETCH", 300)
    path.write_text(f"a b c d e\n{'x' * 50}\n{'x' * 50}")
    assert read(path).size == 7
    for text, message in [
        (f"a\n{'x' * 51}\nb\n", "line 2: .* 50 characters"),
        (f"a\n\n{'x' * 5000}", "line 3: .* 50 characters"),
        ("a\na b c d e f\n", "line 2: this sentence has 6 words, and the limit is 5"),
        (ROW(1) + "\n" + ROW(1) * 100, "line 3: no sentence ends"),
    ]:
        path.write_text(text)
        with pytest.raises(ValueError, match=message):
            list(read_batches(path, size=30))
