import contextlib
import gzip

import conllu
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gramzoo.corpora import Column, Corpus, conll, read, write

SAMPLE = """\
# sent_id = 1
1-2\tdel\t_\t_\t_\t_\t_\t_\t_\t_
1\tde\tde\tADP\tp\t_\t3\tcase\t3:case\t_
2\tel\tel\tDET\td\t_\t3\tdet\t3:det\t_
3\tcañón azul\tcañón\tNOUN\tn\tNumber=Sing\t0\troot\t0:root\tSpaceAfter=No
3.1\tes\tser\tAUX\tv\t_\t_\t_\t3:cop\t_

1\t#\t#\tSYM\ts\t_\t0\troot\t0:root\t_
2\t_\t_\tSYM\ts\t_\t1\tdep\t1:dep\t_

"""
WORDS = [["de", "el", "cañón azul"], ["#", "_"]]


def saved(folder, content, name="sample.conllu"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.conllu", SAMPLE),
        ("A B.CONLLU.GZ", gzip.compress(SAMPLE.encode())),
        ("no-extension", SAMPLE),
        ("a.conllu.txt", SAMPLE),
        ("a.conll", "\ufeff" + SAMPLE.replace("\n", "\r\n")),
        ("a.conllu", SAMPLE.replace("\n", "\r")),
        ("a.conllu", SAMPLE.rstrip()),
        ("a.conllu", "\n\n" + SAMPLE.replace("\n\n", "\n\n \n\n")),
        ("a.conllu", SAMPLE.replace("\n", "\t\n")),
        ("a.conllu", SAMPLE.replace("\n\n", "\n" + "\t" * 9 + "\n")),
        ("a.conllu", SAMPLE.replace("\n\n1", "\n\n\ufeff1")),
    ],
)
def test_files_as_users_save_them_read_and_write_alike(name, content, tmp_path):
    corpus = read(saved(tmp_path, content, name))
    assert corpus.sentences() == WORDS
    assert corpus.sentences("head") == [["3", "3", "0"], ["0", "1"]]
    assert corpus.sentences("deprel") == [["case", "det", "root"], ["root", "dep"]]
    assert conll.serialise(corpus) == SAMPLE


def test_a_prediction_replaces_columns_everywhere_and_keeps_the_rest(tmp_path):
    corpus = read(saved(tmp_path, SAMPLE))
    for note in ("first", "second"):
        write(corpus.annotated({"tags": note}, upos=Column.of(["X"] * 5)), tmp_path / "out.conllu.gz")
        corpus = read(tmp_path / "out.conllu.gz")
    text = conll.serialise(corpus)
    assert corpus.notes == {"tags": "second"}
    assert "first" not in text
    assert "1-2\tdel\t" in text
    assert "3.1\tes\tser\t_\tv\t" in text
    assert corpus.sentences("upos") == [["X"] * 3, ["X"] * 2]


def test_plain_text_has_no_comments_and_keeps_blank_lines(tmp_path):
    corpus = read(saved(tmp_path, "# one  two\n\n\tthree\n", "a.txt"), saved(tmp_path, SAMPLE))
    assert corpus.sentences() == [["#", "one", "two"], [], ["three"], *WORDS]
    assert corpus[2:4].sentences("lemma") == [["_"], ["de", "el", "cañón"]]
    assert corpus.locate(3).endswith("a.txt, line 3")
    assert corpus.locate(5).endswith("sample.conllu, line 4")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no words"),
        ("# only a comment\n", "has no words"),
        (SAMPLE.replace("\t3:det", ""), "line 4: .* not 9"),
        (SAMPLE.replace("\t", " "), "line 2: .* spaces"),
        (SAMPLE.replace("\n\n", "\n"), "line 7: .* blank line"),
        (SAMPLE.replace("2\tel", "7\tel"), "line 4: the ID should be 2"),
        (SAMPLE.replace("2\tel", "x\tel"), "line 4: .* number"),
        (SAMPLE.replace("2\tel", "2\t"), "line 4: the FORM"),
        (SAMPLE.encode("latin-1"), "line 5: not UTF-8"),
        (SAMPLE.encode("utf-16"), "line 1: not UTF-8"),
    ],
)
def test_bad_files_are_refused_with_their_line(content, message, tmp_path):
    with pytest.raises(ValueError, match=f"sample.conllu.*{message}"):
        read(saved(tmp_path, content))


def test_numbered_rows_are_not_taken_for_sentences_unasked(tmp_path):
    path = saved(tmp_path, "1 The DET\n2 10\u00a0000 NUM\n3 ran VERB\n", "a.txt")
    with pytest.raises(ValueError, match="numbered"):
        read(path)
    assert read(path, format="text").sentences()[1] == ["2", "10\u00a0000", "NUM"]


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    path = saved(tmp_path, SAMPLE)

    def full_disk():
        yield Corpus.from_tokens([["half"]])
        raise OSError(28, "No space left on device")

    with pytest.raises(OSError, match=r"No space.*sample\.conllu"):
        write(full_disk(), path)
    assert [read(file).sentences() for file in tmp_path.iterdir()] == [WORDS]


def test_a_cut_off_archive_is_refused(tmp_path):
    with pytest.raises(ValueError, match="gzip"):
        read(saved(tmp_path, gzip.compress(SAMPLE.encode())[:-9], "a.conllu.gz"))


words = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\t\n\r\0"), min_size=1)


@given(st.lists(st.lists(words.filter(lambda word: word == word.strip()), min_size=1), min_size=1))
def test_any_words_survive_a_round_trip(sentences):
    assert conll.parse(conll.serialise(Corpus.from_tokens(sentences)), "file").sentences() == sentences


@given(st.lists(st.tuples(st.integers(0, len(SAMPLE)), st.integers(0, 9), st.text("\t\n #1.-_é", max_size=3))))
def test_a_damaged_file_gives_a_clean_error_or_a_corpus_that_round_trips(edits):
    text, corpus = SAMPLE, None
    for position, removed, inserted in edits[:2]:
        text = text[:position] + inserted + text[position + removed :]
    with contextlib.suppress(ValueError):
        corpus = conll.parse(text, "file")
    if corpus is None:
        with pytest.raises(ValueError, match=r"^file, line \d+: "):
            conll.parse(text, "file")
    else:
        assert conll.parse(conll.serialise(corpus), "file").sentences() == corpus.sentences()


@pytest.mark.parametrize("third", range(3))
def test_every_real_treebank_reads_as_conllu_reads_it_and_writes_back_unchanged(third, data):
    for path in sorted(data.glob("ud/*/*.conllu.gz"))[third::3]:
        corpus, text = read(path), gzip.decompress(path.read_bytes()).decode()
        peer = [[word for word in sentence if isinstance(word["id"], int)] for sentence in conllu.parse(text)]
        for column in ("form", "upos", "xpos", "head"):
            expected = [["_" if word[column] is None else str(word[column]) for word in words] for words in peer]
            assert corpus.sentences(column) == expected, (path, column)
        assert conll.serialise(corpus) == text, path
