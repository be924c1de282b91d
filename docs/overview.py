"""Draw overview.png: what four models, fitted to the built-in stories, make of one sentence that they have not seen.

Usage: python docs/overview.py
"""

import io
from itertools import compress
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.colors import LinearSegmentedColormap
from PIL import Image

from gramzoo.corpora import TagDictionary
from gramzoo.corpora.stories import stories, story_trees
from gramzoo.evaluation.drawings import draw_arcs, draw_boundaries
from gramzoo.evaluation.picture import BLUE, drawing
from gramzoo.evaluation.tree_drawings import draw_trees
from gramzoo.inference import fit
from gramzoo.models import DMV, TSG, BayesianHMM, Segmenter

SENTENCE = "the old cook saw a light in the garden ."
DOTS_PER_INCH = 150
SHADES = LinearSegmentedColormap.from_list("shades", ["white", BLUE])


def draw_tags(result, sentence):
    (words,), (table,) = sentence.sentences(), result.probabilities(sentence)
    likely = table.max(axis=0) >= 0.01
    with drawing(5.8, 1.75) as figure:
        axes = figure.subplots()
        axes.imshow(table.T[likely], cmap=SHADES, aspect="auto", vmin=0, vmax=1)
        for word, row in enumerate(table[:, likely]):
            for tag in (row >= 0.01).nonzero()[0]:
                colour = "white" if row[tag] > 0.5 else "0.2"
                axes.text(word, tag, f"{row[tag]:.0%}", ha="center", va="center", size=7, color=colour)
        axes.set_xticks(range(len(words)), words, size=10)
        axes.set_yticks(range(likely.sum()), list(compress(result.labels, likely)), size=8)
        axes.tick_params(length=0)
    return figure


def pixels(figure):
    file = io.BytesIO()
    figure.savefig(file, dpi=DOTS_PER_INCH, bbox_inches="tight")
    return Image.open(file)


def panels():
    text, words = stories(2000), SENTENCE.split()
    tagger = fit(BayesianHMM(dictionary=TagDictionary.from_corpus(text)), text.sentences(), steps=100)
    segmenter = fit(Segmenter(variant="paper", order=2), ["".join(words) for words in text.sentences()], steps=40)
    parser, grammar = fit(DMV(), text), fit(TSG(), story_trees(1000), steps=40)
    sentence = tagger.predict([words])
    return {
        "Words, from text without spaces (dots are the truth)": draw_boundaries(segmenter, SENTENCE).figure,
        "Tags, from text and a word list": draw_tags(tagger, sentence),
        "Dependencies, from tagged text": draw_arcs(parser, sentence).figure,
        "Phrases, from a treebank's fragments": draw_trees(grammar.predict([words]).trees).figure,
    }


if __name__ == "__main__":
    figure, grid = plt.subplots(2, 2, figsize=(10, 4.2), height_ratios=(2, 2.6), layout="constrained")
    for axes, (title, panel) in zip(grid.flat, panels().items(), strict=True):
        axes.imshow(pixels(panel))
        axes.set_title(title, size=11, weight="bold")
        axes.set_anchor("N")
        axes.axis("off")
    pixels(figure).convert("RGB").quantize(method=Image.Quantize.FASTOCTREE).save(
        Path(__file__).with_suffix(".png"), optimize=True
    )
