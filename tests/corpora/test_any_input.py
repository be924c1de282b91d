"""Whatever a file holds, each reader gives a result or an error that names the file."""

import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gramzoo.corpora import TagDictionary, Tokenizer, read
from gramzoo.corpora.rules import Rules
from gramzoo.corpora.tagsets import UD_TAGS
from gramzoo.corpora.typology import Atlas
from gramzoo.corpora.weights import read_weights
from gramzoo.corpora.word_lists import TagMap
from support.languages import write_atlas

READERS = {
    "corpus": read,
    "running text": lambda path: read(path, tokenizer=Tokenizer("'", "wrapped")),
    "dictionary": TagDictionary.read,
    "xpos dictionary": lambda path: TagDictionary.read(path, column="xpos"),
    "tag map": TagMap.read,
    "rules": Rules.read,
    "weights": read_weights,
    "atlas": lambda path: Atlas.read(path.parent),
}
PIECES = [*'\t\n\r ,;"#:_1é\ufeff', "word", "tag", "NOUN", "n", "0.5", "Language_ID,Parameter_ID,Value\n", "eng,81A,"]

words = st.text("aeŋʔé'\",;#_-/1", min_size=1)
tags = st.sets(st.sampled_from(UD_TAGS), min_size=1, max_size=3)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return write_atlas(tmp_path_factory.mktemp("any") / "files") / "values.csv"


@pytest.mark.parametrize("reader", READERS)
@given(st.lists(st.sampled_from(PIECES), min_size=3).map(lambda pieces: "".join(pieces).encode()) | st.binary())
def test_a_result_or_a_clean_error(reader, path, content):
    path.write_bytes(content)
    try:
        outcome = READERS[reader](path)
    except ValueError as error:
        outcome = str(error).startswith(str(path))
    assert outcome


def save(path, rows, separator):
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)


@given(st.dictionaries(words, st.tuples(tags, st.text('a ,;"\n\t')), min_size=1), st.sampled_from(",;\t"))
def test_a_spreadsheets_word_list_survives(path, entries, separator):
    rows = [[word, ", ".join(sorted(allowed)), gloss] for word, (allowed, gloss) in entries.items()]
    save(path, [["Word", "POS", "Gloss"], *rows], separator)
    assert TagDictionary.read(path) == TagDictionary.of({word: allowed for word, (allowed, _) in entries.items()})


@given(st.dictionaries(words, st.floats(0, 1e9), min_size=1), st.sampled_from(",;\t"))
def test_a_spreadsheets_weights_survive(path, weights, separator):
    save(path, [["word", "weight"], *weights.items()], separator)
    assert read_weights(path) == weights


@given(st.dictionaries(st.sampled_from(["root", *UD_TAGS]), tags, min_size=1), st.sampled_from(["\r\n\r\n", "; "]))
def test_rules_survive_in_any_case(path, rules, between):
    text = between.join(f"{head}: {' '.join(sorted(dependents))}" for head, dependents in rules.items())
    path.write_bytes(text.swapcase().encode("utf-8-sig"))
    assert Rules.read(path).pairs == Rules.of(rules).pairs
