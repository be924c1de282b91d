import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk import Tree

from gramzoo.corpora.binarisation import binarise, unbinarise
from gramzoo.corpora.brackets import format_trees, parse_trees, read_trees, write_trees
from gramzoo.corpora.treebank import Treebank
from gramzoo.corpora.unknown_words import WordEncoder, replace_rare_words

LABELS = st.sampled_from(["S", "NP", "@NP", "A^B", "A|B", "%40", "@", ",", "名詞"])
WORDS = st.sampled_from(["a", "NP", "@", "^", "0", "*", "#", "þú", "e\u0301"])


def _nodes(children):
    return st.builds(Tree, LABELS, st.lists(children, min_size=1, max_size=5))


TREES = st.lists(_nodes(st.recursive(WORDS, _nodes, max_leaves=12)), min_size=1, max_size=4)


@given(TREES)
def test_nltk_and_bracket_forms_agree_and_convert_back(trees):
    treebank = Treebank.from_nltk(trees)
    lines = format_trees(treebank)
    assert treebank.to_nltk() == trees == [Tree.fromstring(line) for line in lines]
    assert parse_trees("\n".join(tree.pformat(margin=20) for tree in trees)).to_nltk() == trees
    assert treebank.sentences() == [tree.leaves() for tree in trees]
    assert treebank.select([len(trees) - 1, 0]).to_nltk() == [trees[-1], trees[0]]


@given(TREES, st.sampled_from([0, 1]), st.booleans())
def test_binarisation_undoes_exactly(trees, siblings, parents):
    binary = binarise(Treebank.from_nltk(trees), siblings, parents)
    assert unbinarise(binary).to_nltk() == trees
    assert len({tree.label() for tree in binary.to_nltk()}) == 1
    for node in (node for tree in binary.to_nltk() for node in tree.subtrees()):
        assert len(node) == 1 or [type(child) for child in node] == [Tree, Tree]


@pytest.mark.parametrize(
    ("siblings", "parents", "expected"),
    [
        (0, False, "(S (NP (A a) (@NP (B b) (@NP (C c) (D d)))))"),
        (1, False, "(S (NP (A a) (@NP|A (B b) (@NP|B (C c) (D d)))))"),
        (1, True, "(S (NP^S (A a) (@NP^S|A (B b) (@NP^S|B (C c) (D d)))))"),
    ],
)
def test_what_bars_remember(siblings, parents, expected):
    treebank = parse_trees("(S (NP (A a) (B b) (C c) (D d)))")
    assert format_trees(binarise(treebank, siblings, parents)) == [expected]


def test_penn_annotation_is_removed():
    text = """*x* A header (unbalanced
    ( (S (NP-SBJ-1 (-NONE- *T*-2))
         (NP=2 (-LRB- -LRB-) (CD 0) (SYM *) (JJ well-known))) )"""
    kept = "(-LRB- -LRB-) (CD 0) (SYM *) (JJ well-known)"
    assert format_trees(parse_trees(text)) == [f"(ROOT (S (NP {kept})))"]
    assert format_trees(parse_trees(text, function_tags=True)) == [f"(ROOT (S (NP=2 {kept})))"]


def test_historical_annotation_is_removed():
    treebank = parse_trees(
        """( (CODE <heading>) (ID TEXT,.1))
        ( (IP-MAT (NP-SBJ *con*) (C 0) (CODE {COM:note}) (VBDI fór-fara)
                  (NPR-N Vestur<dash/>Ís-ís) (NUM 0-0) (, ---)) (ID TEXT,.2))"""
    )
    assert format_trees(treebank) == ["(ROOT (IP (VBDI fór) (NPR Vestur-Ís) (NUM 0) (, -)))"]
    assert treebank.skipped == (0,)


def test_historical_text_without_lemmas_keeps_its_hyphens():
    treebank = parse_trees("( (IP (D a) (ADJ well-known) (N man)) (ID TEXT,.1))")
    assert treebank.sentences() == [["a", "well-known", "man"]]


def test_trees_without_words_are_skipped_and_counted():
    treebank = parse_trees("(()) (S (A a)) (S (NP (-NONE- *))) () (S (B b))")
    assert (treebank.sentences(), treebank.skipped) == ([["a"], ["b"]], (0, 2, 3))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(S (A a))\n\n(S (A a)\n(S (B b))\n", "line 3: unbalanced brackets: the tree that starts here"),
        ("(S (A a))\n(S\n (A a)))\n", "line 3: unbalanced brackets: this '\\)' closes nothing"),
        ("(S (A a))\nplain text\n", "line 2: 'plain' is outside any tree"),
    ],
)
def test_mistakes_name_the_file_and_line(tmp_path, text, message):
    (tmp_path / "bad.ptb").write_text(text)
    with pytest.raises(ValueError, match=f"bad.ptb, {message}"):
        read_trees(tmp_path / "bad.ptb")


def test_files_are_joined_and_parentheses_escaped(tmp_path):
    write_trees(tmp_path / "a.ptb", parse_trees("(S (A x) (B y))").with_words(["f(x)", "e\u0301"]))
    (tmp_path / "b.ptb.gz").write_bytes(gzip.compress("\ufeff(S\r\n\t(C z))\r\n".encode()))
    treebank = read_trees(tmp_path / "a.ptb", tmp_path / "b.ptb.gz")
    assert format_trees(treebank) == ["(S (A f-LRB-x-RRB-) (B e\u0301))", "(S (C z))"]


def test_a_tree_2000_levels_deep():
    line = "(S (A a) (B b) " * 2000 + "(A a)" + ")" * 2000
    treebank = Treebank.from_nltk(parse_trees(line).to_nltk())
    assert format_trees(unbinarise(binarise(treebank, parents=True))) == [line]


def test_rare_words_take_the_narrowest_class_that_is_common_enough():
    verbs = " ".join(f"(W {stem}ing)" for stem in "abcdefghij")
    replaced = replace_rare_words(parse_trees(f"(S (W the) (W the) {verbs} (W Боб))"))
    assert replaced.sentences() == [["the", "the", *["<unk:aing>"] * 10, "<unk:>"]]
    (encoded,) = WordEncoder(replaced.words).encode([["The", "singing", "The"]])
    named = [[replaced.words[word] if word >= 0 else None for word in token] for token in encoded]
    assert named == [["the", "<unk:>"], [None, "<unk:aing>"], [None, "<unk:>"]]


def test_words_are_compared_in_nfc_and_with_parentheses_escaped():
    replaced = replace_rare_words(parse_trees("(S (W é) (W e\u0301) (W -LRB-) (W -LRB-))"))
    assert WordEncoder(replaced.words).encode([["e\u0301", "("]])[0][:, 0].tolist() == [0, 1]


def test_real_treebanks_have_their_published_sizes(data):
    gum = read_trees(data / "constituency/gum/test.ptb.gz")
    assert (len(gum), gum.lengths.sum()) == (1464, 28397)
    icelandic = read_trees(data / "constituency/icepahc/2008.mamma.nar-fic.psd.gz")
    assert icelandic.sentences()[0] == ["Við", "kysstumst", "."]
    assert not np.isin(["ID", "CODE"], icelandic.labels).any()
