"""The fragment sampler against the HMM's, and the chart parser against NLTK's, on GUM and on one thread."""

import time
from pathlib import Path

import nltk
import numpy as np
from timing import Comparison, best_time

from gramzoo.corpora.binarisation import binarise
from gramzoo.corpora.brackets import read_trees
from gramzoo.corpora.treebank import Treebank
from gramzoo.corpora.unknown_words import WordEncoder, replace_rare_words
from gramzoo.structures.chains.collapsed import count_tags
from gramzoo.structures.fragments import FragmentSampler, Grammar, Parser, RuleTrees
from gramzoo.structures.ragged import offsets_of
from gramzoo.structures.threads import use_threads

PRIOR = {"concentration": 100.0, "stop": 0.5}
STATES, WARMUP, MILLION = 17, 100, 1e6


def _hmm_token(treebank: Treebank, random: np.random.Generator) -> float:
    words = treebank.symbols[treebank.is_word] - len(treebank.labels)
    tags = random.integers(STATES, size=len(words))
    sweeper = count_tags(words, offsets_of(treebank.lengths), tags, STATES, len(treebank.words))
    pseudo_counts = {name: np.full(table.shape, 0.1) for name, table in sweeper.counts.items()}
    for _ in range(WARMUP):
        sweeper.sweep(pseudo_counts, 1.0, random)
    return best_time(lambda: sweeper.sweep(pseudo_counts, 1.0, random)) / len(words)


def _nltk_sentence(treebank: Treebank, sentences: list[np.ndarray]) -> float:
    """One run each, since it takes so long, with the same grammar and the same classes for unknown words."""
    rules = [rule for tree in treebank.to_nltk() for rule in tree.productions()]
    parser = nltk.ViterbiParser(nltk.induce_pcfg(rules[0].lhs(), rules))
    parser._max_time = None  # Recent versions give up after five seconds; older ones take no such argument.
    start = time.perf_counter()
    for sentence in sentences:
        list(parser.parse([treebank.words[word if word >= 0 else word_class] for word, word_class in sentence]))
    return (time.perf_counter() - start) / len(sentences)


def measure(data: Path) -> list[Comparison]:
    train, test = (read_trees(data / f"constituency/gum/{part}.ptb.gz") for part in ("train", "test"))
    treebank, random = binarise(replace_rare_words(train)), np.random.default_rng(0)
    trees = RuleTrees.of(treebank)
    sampler = FragmentSampler(trees, trees.rules.pcfg_base(), random)
    for _ in range(WARMUP):
        sampler.sweep(PRIOR, 1.0, random)
    node = best_time(lambda: sampler.sweep(PRIOR, 1.0, random)) / (len(trees.nodes) - len(trees))
    token = _hmm_token(train, random)
    rows = [("resample a million nodes", MILLION * node, "our 17-state HMM, a million tokens", MILLION * token)]

    sentences = WordEncoder(treebank.words).encode([words for words in test.sentences() if len(words) == 15])[:3]
    peer = _nltk_sentence(treebank, sentences)
    fragments = Grammar(trees.rules, sampler.outcomes(), sampler.base, PRIOR)
    for name, grammar in (("PCFG", Grammar.pcfg(trees.rules)), ("TSG", fragments)):
        parser = Parser(grammar)
        with use_threads(1):
            ours = best_time(lambda parser=parser: parser.parse(sentences, "viterbi")) / len(sentences)
        rows.append((f"Viterbi parse of 15 words, {name}", ours, "NLTK's ViterbiParser, PCFG", peer))
    return rows
