import pytest

from gramzoo.corpora import Corpus, TagDictionary, write
from gramzoo.corpora.weights import read_weights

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
    (tmp_path / "a.tsv").write_text(',\t,\n"\t``\nhuis\tN|soort\nthat\tIN,DT\n«\t"\n»\t"\n"\t"\n', encoding="utf-8")
    entries = TagDictionary.read(tmp_path / "a.tsv", column="xpos").entries
    assert entries == {
        ",": (",",),
        '"': ('"', "``"),
        "«": ('"',),
        "»": ('"',),
        "huis": ("N|soort",),
        "that": ("DT", "IN"),
    }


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
        ("word\tgloss\nperro\tdog\n", "line 1: .* header"),
        ("Wort\tWortart\nHund\tn\n", "line 1: .* header"),
        ("perro\tn\tdog\ncorrer\tv\trun\ngato\tn\tcat\n", "line 1: .* glosses"),
        ("".join(f"w{n}\tgloss {n}\n" for n in range(20)), "line 1: .* gloss"),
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
    path.write_text("the,5\na,1\nTotal,6\n")
    with pytest.raises(ValueError, match=r"line 3: .* total"):
        read_weights(path)
    path.write_text("the;5\na;0,5\n")
    with pytest.raises(ValueError, match=r"line 2: .* such as 0\.5"):
        read_weights(path)


TAG_MAP = "Our tag;UPOS;Meaning\nn;NOUN;noun\nproper noun;PROPN;\nv.t.;VERB;\nstat;ADJ/VERB;stative\nideo;_;\n"
FIELD_ENTRIES = {"'aka": ("NOUN", "VERB"), "Ŋai": ("PROPN",), "mbè": ("ADJ", "VERB"), "ta": ("ADP",)}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "'aka,n;v.t.\nŊai,proper noun;Proper Noun\nmbè,stat;STAT\nta,adp;ideo\n"),
        ("a.csv", "'aka;n,v.t.\nŊai;proper noun\nmbè;stat\nta;ADP\n"),
        ("a.tsv", "'aka\tN.\tv.t\nŊai\tproper noun\nmbè\tstat\nta\tadp\nzum\tideo\n"),
        ("a.csv", "word,tag\n'aka,n,v.t.\nŊai,proper noun\nword,tag\nmbè,stat\nta,adp\n"),
        (
            "a.csv",
            'Lexeme,Gloss,Part of Speech\n\'aka,"1. root\n2. dig, delve",n / v.t.\nŊai,god; sky,proper noun\n'
            'mbè,"be ""red""; ripe",stat\nku,not yet known; ask,\nta,at; in,adp\n',
        ),
    ],
)
def test_a_field_word_list_with_a_map_of_its_tags(name, text, tmp_path):
    (tmp_path / name).write_bytes(text.encode())
    (tmp_path / "map.csv").write_text(TAG_MAP)
    assert TagDictionary.read(tmp_path / name, tag_map=tmp_path / "map.csv").entries == FIELD_ENTRIES


def test_a_treebanks_own_tags_are_mapped_to_upos(tmp_path):
    write(Corpus.from_tokens([["ran", "#", ","]], xpos=[["VBD", "#", ","]]), tmp_path / "a.conllu")
    (tmp_path / "map.txt").write_text("# Penn to UD\nVBD VERB AUX\n# SYM\n, PUNCT\n")
    found = TagDictionary.read(tmp_path / "a.conllu", column="xpos", tag_map=tmp_path / "map.txt")
    assert found == TagDictionary.of({"ran": "VERB AUX", "#": "SYM", ",": "PUNCT"}, "upos")


@pytest.mark.parametrize(
    ("tag_map", "message"),
    [
        ("n,NOUN\n", r"a\.csv, line 2: the tag 'v' is not in .*map\.csv"),
        ("n,NOUNS\nv,VERB\n", r"map\.csv, line 1: .* not 'n NOUNS'"),
        ("NOUN,n\nVERB,v\n", r"map\.csv, line 1: .* your tag and then"),
    ],
)
def test_a_faulty_map_is_refused(tag_map, message, tmp_path):
    (tmp_path / "a.csv").write_text("aka,n\nmbe,v\n")
    (tmp_path / "map.csv").write_text(tag_map)
    with pytest.raises(ValueError, match=message):
        TagDictionary.read(tmp_path / "a.csv", tag_map=tmp_path / "map.csv")


@pytest.mark.parametrize("other", ["category", "class", "tags"])
def test_beside_a_part_of_speech_a_category_is_no_tag(other, tmp_path):
    (tmp_path / "words.csv").write_text(f"word,pos,{other}\ndog,NOUN,animals\nmtu,NOUN,1\n")
    assert TagDictionary.read(tmp_path / "words.csv").entries == {"dog": ("NOUN",), "mtu": ("NOUN",)}


def test_a_spelled_out_tag_is_not_cut_in_two(tmp_path):
    (tmp_path / "words.csv").write_text("word,pos\nAnn,Proper noun\n")
    with pytest.raises(ValueError, match="one tag or several"):
        TagDictionary.read(tmp_path / "words.csv")
