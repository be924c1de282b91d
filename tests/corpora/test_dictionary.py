import pytest

from gramzoo.corpora import Corpus, TagDictionary, write
from gramzoo.corpora.tables import read_weights

ENTRIES = {",": ("PUNCT",), "can": ("AUX", "NOUN"), "café": ("NOUN",), "word": ("NOUN",)}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", "word\tNOUN\ncan\tAUX\tNOUN\ncafé\tNOUN\n,\tPUNCT\n"),
        ("a.txt", "# my, words\nword NOUN,NOUN\ncan AUX,NOUN\n# and, more\ncafé NOUN,NOUN\n, PUNCT\n"),
        ("a.txt", "word NOUN\ncan AUX NOUN\n\ncafe\u0301   noun\n, PUNCT"),
        ("a.csv", '\ufeffWord,Tag\r\nword,NOUN\r\ncan,"AUX, NOUN"\r\ncafé,NOUN\r\n",",PUNCT\r\n,\r\n'),
        (
            "a.csv",
            "sep=;\nField notes;;\ngloss;word;POS\nw;word;NOUN\nc;can;AUX\nc;can;NOUN\nk; café ;NOUN\n;,;PUNCT\n",
        ),
        ("a.tsv", "form\tupos\tcount\nword\tNOUN\t3\ncan\tAUX|NOUN\t9\ncafé\tNOUN\t1\n,\tPUNCT\t4\n"),
    ],
)
def test_word_lists_as_users_save_them(name, text, tmp_path):
    (tmp_path / name).write_bytes(text.encode())
    assert TagDictionary.read(tmp_path / name).entries == ENTRIES


def test_treebank_tags_that_look_like_separators_stay_whole(tmp_path):
    (tmp_path / "a.tsv").write_text(',\t,\n"\t``\nhuis\tN|soort\nthat\tIN,DT\n')
    entries = TagDictionary.read(tmp_path / "a.tsv", column="xpos").entries
    assert entries == {",": (",",), '"': ("``",), "huis": ("N|soort",), "that": ("DT", "IN")}


def test_a_treebank_gives_tags_but_never_frequencies(tmp_path):
    write(Corpus.from_tokens([["can"] * 5 + ["x"]], upos=[["AUX"] * 4 + ["NOUN", "_"]]), tmp_path / "a.conllu")
    assert TagDictionary.read(tmp_path / "a.conllu") == TagDictionary.of({"can": ["NOUN", "AUX"]})
    with pytest.raises(ValueError, match="XPOS column is all _"):
        TagDictionary.read(tmp_path / "a.conllu", column="xpos")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("dog\tNOUN\ncat\n", "line 2: .* word and then its tags"),
        ("dog\tN\t12\n", "line 1: a number"),
        ("ran\tVBD\trun\n", "line 1: .* lemmas"),
        ("word,xpos\nran,VBD\n", "line 1: .* --column"),
        ("NOUN\tdog\nVERB\trun\n", "line 1: .* add a header"),
        ("perro\tNOUN\tdog\ncorrer\tVERB\trun\n", "line 1: .* add a header"),
        ("Wort\tWortart\nHund\tNOUN\n", "line 1: .* header"),
    ],
)
def test_ambiguous_word_lists_are_refused(text, message, tmp_path):
    (tmp_path / "a.tsv").write_text(text)
    with pytest.raises(ValueError, match=message):
        TagDictionary.read(tmp_path / "a.tsv")


def test_tables_of_weights(tmp_path):
    path = tmp_path / "base.csv"
    path.write_text("word,weight\nthe,5\n*,0.5\n")
    assert read_weights(path) == {"the": 5, "*": 0.5}
    path.write_text("DET,the,5\nDET,a,1\n")
    assert read_weights(path) == {"DET": {"the": 5, "a": 1}}
    path.write_text("the;5\na;0,5\n")
    with pytest.raises(ValueError, match=r"line 2: .* such as 0\.5"):
        read_weights(path)
