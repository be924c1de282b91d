from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk import Tree

from gramzoo.corpora.brackets import parse_trees
from gramzoo.evaluation.brackets import score_brackets
from gramzoo.evaluation.matches import Matches
from gramzoo.evaluation.words import score_words

GOLD = "(ROOT (S (NP (D the) (N dog)) (VP (V gave) (PRT (RP up))) (. .)))"


def score(gold, predicted, **options):
    return score_brackets(parse_trees(gold), parse_trees(predicted), **options)


def test_tags_top_node_punctuation_and_particles_make_no_difference():
    scores = score(GOLD, "(TOP (S (NP-SBJ (X the) (X dog)) (VP (X gave) (ADVP (X up)) (NP (N .)))))")
    assert (scores.brackets, scores.exact) == (Matches(4, 4, 4), 1)


def test_brackets_need_the_right_label_and_span_and_match_once():
    scores = score(GOLD, "(ROOT (S (S (VP (D the) (N dog)) (VP (V gave)) (PRT (RP up)) (. .))))")
    assert (scores.brackets, scores.exact) == (Matches(4, 5, 2), 0)
    assert (scores.brackets.precision, scores.brackets.recall, scores.brackets.f1) == (2 / 5, 2 / 4, 4 / 9)


def test_a_failed_parse_counts_against_recall():
    scores = score(GOLD * 2, "(())" + GOLD)
    assert (scores.brackets, scores.failed, scores.sentences) == (Matches(8, 4, 4), 1, 2)


@pytest.mark.parametrize("predicted", [GOLD * 2, f"{GOLD}(()){GOLD}"])
def test_gold_trees_without_words_are_not_scored(predicted):
    assert score(f"{GOLD}(ROOT (-NONE- *)){GOLD}", predicted).brackets == Matches(8, 8, 8)


def test_the_length_limit_counts_punctuation():
    both = GOLD + "(ROOT (NP (N dogs)))"
    assert [score(both, both, max_length=limit).sentences for limit in (4, 5)] == [1, 2]
    with pytest.raises(ValueError, match="no tree to score has at most 4 words"):
        score(GOLD, GOLD, max_length=4)


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        (GOLD + GOLD.replace("dog", "cat"), "tree 2, word 2: the gold file has 'dog', the prediction has 'cat'"),
        (GOLD.replace("(. .)", "") + GOLD, "tree 1, word 5: the gold file has '.', the prediction has nothing"),
        (GOLD, "tree 2 is in only one file: the gold file has 2 trees, the prediction has 1"),
    ],
)
def test_trees_that_do_not_line_up_are_refused(predicted, message):
    with pytest.raises(ValueError, match=message):
        score(GOLD * 2, predicted)


def nltk_brackets(tree, punctuation):
    """The brackets under a root, from NLTK's paths: those of a node's words start with its own."""
    words = [path for number, path in enumerate(tree.treepositions("leaves")) if number not in punctuation]
    phrases = (
        path for path in tree.treepositions() if path and isinstance(tree[path], Tree) and tree[path].height() > 2
    )
    covered = (
        (tree[path].label(), [n for n, word in enumerate(words) if word[: len(path)] == path]) for path in phrases
    )
    return Counter((label.replace("PRT", "ADVP"), *numbers) for label, numbers in covered if numbers)


@given(st.lists(st.integers(1, 9), min_size=1, max_size=5), st.randoms(use_true_random=False))
def test_scores_equal_those_of_a_scorer_built_on_nltk(lengths, random):
    def grow(words):
        if words == 1 and random.randrange(3) < 2:
            return Tree(random.choice("NV,."), ["w"])
        left = random.randint(1, words)
        return Tree(
            random.choice(["NP", "PRT", "ADVP"]), [grow(left), grow(words - left)] if left < words else flat(words)
        )

    def flat(words):
        leaves = [Tree(random.choice("NV,."), ["w"]) for _ in range(words)]
        return [Tree("NP", leaves)] if random.randrange(2) else leaves

    gold, predicted = ([Tree("ROOT", [grow(words)]) for words in lengths] for _ in range(2))
    expected = Matches()
    for pair in zip(gold, predicted, strict=True):
        punctuation = {number for number, (_, tag) in enumerate(pair[0].pos()) if tag in ",."}
        wanted, found = (nltk_brackets(tree, punctuation) for tree in pair)
        expected += Matches(wanted.total(), found.total(), (wanted & found).total())
    assert score("".join(map(str, gold)), "".join(map(str, predicted))).brackets == expected


def test_deep_trees_are_scored():
    deep = "(S (A a) " * 2000 + "(A é)" + ")" * 2000
    assert score(deep, deep.replace("é", "e\u0301")).brackets == Matches(2000, 2000, 2000)


def test_word_scores_by_hand():
    scores = score_words(
        ["look at the big dog there", "", "the café"], ["look at the bigdo g the re", "the cafe\u0301"]
    )
    assert scores.tokens == Matches(8, 9, 5)
    assert scores.boundaries == Matches(6, 7, 5)
    assert scores.lexicon == Matches(7, 7, 4)
    assert score_words(["a b c", "ab"], ["abc", "ab"], max_length=2).tokens == Matches(1, 1, 1)


@given(st.text("ab我", min_size=1), st.randoms(use_true_random=False))
def test_swapping_the_files_swaps_precision_and_recall(text, random):
    first, second = (["".join(random.choice(["", " "]) + letter for letter in text)] for _ in range(2))
    assert score_words(first, second).tokens.precision == score_words(second, first).tokens.recall
    assert score_words(first, first).boundaries.f1 == 1


def test_text_that_does_not_line_up_is_refused():
    with pytest.raises(ValueError, match="line 3, character 2: the gold file has 'b', the prediction has 'c'"):
        score_words(["a", "", "a b"], ["a", "", "ac"])
    with pytest.raises(ValueError, match="utterance 2 is in only one file"):
        score_words(["a"], ["a", "b"])
