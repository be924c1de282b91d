"""Whatever it is given, the bracket reader makes a round trip or names the line at fault, whole or in batches."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gramzoo.corpora.brackets import DEEPEST_TREE, format_trees, parse_trees
from gramzoo.corpora.formats import read_batches
from gramzoo.corpora.tree_corpus import TreeCorpus, sentence_reader

PENN = """*x* A header (unbalanced
( (S (NP-SBJ-1 (-NONE- *T*-2))
(NP=2 (-LRB- -LRB-) (CD 10\u00a0000) (JJ well-known))) )
# between ) trees
(S (NP (-NONE- *)))
  (ROOT (S (N þú) (V e\u0301))) (S (V go))

(S (V stop))
(())
"""
HISTORICAL = """( (CODE <heading>) (ID TEXT,.1))
( (IP-MAT (NP-SBJ *con*) (C 0) (VBDI fór-fara)
          (NPR-N Vestur<dash/>Ís-ís) (, ---)) (ID TEXT,.2))
( (IP (N hús-hús) (V er-vera)) (ID TEXT,.3))
( (IP (N dagur-dagur) (C 0)))
( (IP (N nótt-nótt)) (ID TEXT,.5))
"""
PIECES = [*"((()))  \n\t\u00a0\u2028\x1c#*0-=@^|%é", "S", "a-b", ";;", "*x*", "-NONE-", "ID", "(ID x))", "<dash/>"]


def assert_round_trip_or_clean_error(text):
    try:
        treebank = parse_trees(text)
    except ValueError as error:
        line = re.fullmatch(r"text, line (\d+): [^\n]+", str(error))
        assert line and 1 <= int(line[1]) <= text.count("\n") + 1
        return False
    assert all(treebank.lengths > 0)
    # The text may have had, say, an ID under a node that is now gone; what was written is read as plain trees.
    again = parse_trees("\n".join(format_trees(treebank)), dialect=(False, False))
    assert again.to_nltk() == treebank.to_nltk()
    return True


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join) | st.text(max_size=30))
def test_any_text(text):
    assert_round_trip_or_clean_error(text)
    assert_round_trip_or_clean_error(f"(S {text})")


@pytest.mark.parametrize("sample", [PENN, HISTORICAL], ids=["penn", "historical"])
def test_damaged_treebanks(sample):
    random, read = np.random.default_rng(0), []
    for _ in range(1000):
        text = sample
        for start, size, piece in random.integers([len(sample), 4, len(PIECES)], size=(random.integers(1, 4), 3)):
            text = text[:start] + PIECES[piece] + text[start + size :]
        read.append(assert_round_trip_or_clean_error(text))
    assert 0.1 < np.mean(read) < 0.9


@pytest.mark.parametrize("unit", [" ", "\n", "#\n", " # \n", "a", "(ID a) ", "a\u00a0", "-"])
def test_long_runs_take_no_quadratic_time(unit):
    """Quadratic matching would need hours here."""
    for text in (unit * 200_000, "(" + unit * 200_000):
        with pytest.raises(ValueError, match=r"never closed|outside any tree"):
            sentence_reader("input.txt", text, None, None)
            parse_trees(text + "(")


def test_depth_is_limited():
    assert len(parse_trees("(S " * DEEPEST_TREE + "a" + ")" * DEEPEST_TREE)) == 1
    with pytest.raises(ValueError, match=r"line 2: .* deeper than the limit of 10,000"):
        parse_trees("(S a)\n" + "(S " * (DEEPEST_TREE + 1))


@pytest.mark.parametrize("size", [1, 30, 100])
@pytest.mark.parametrize("sample", [PENN, HISTORICAL], ids=["penn", "historical"])
def test_batches_add_up_to_the_whole_file_and_know_their_lines(sample, size, tmp_path):
    (path := tmp_path / "trees.ptb").write_text(3 * sample, encoding="utf-8")
    batches = list(read_batches(path, size=size, choose=sentence_reader))
    assert len(batches) > 2
    assert [line for batch in batches for line in batch.lines()] == TreeCorpus.read(path).lines()
    path.write_text(f"{2 * sample}stray\n{2 * sample}", encoding="utf-8")
    line = 2 * sample.count("\n") + 1
    with pytest.raises(ValueError, match=f"trees.ptb, line {line}: 'stray' is outside"):
        list(read_batches(path, size=size, choose=sentence_reader))


@pytest.mark.parametrize("text", ["10\u00a0000 cats\n", "(NP (CD 10\u00a0000)\u00a0(N cats))\n"])
def test_a_no_break_space_stays_inside_its_word(text, tmp_path):
    (tmp_path / "input").write_text(text, encoding="utf-8")
    (batch,) = read_batches(tmp_path / "input", choose=sentence_reader)
    assert batch.sentences() == [["10\u00a0000", "cats"]]
