"""``gramzoo draw``."""

from typing import Annotated

from typer import Argument, Option


def draw(
    trees: Annotated[str, Argument(metavar="TREES", help="Bracketed trees; - is standard input.")],
    out: Annotated[str, Option(metavar="FILE", help="The picture, ending in .svg or .png.")],
    tree: Annotated[list[int] | None, Option(min=1, help="Which of those with words, from 1. Repeatable.")] = None,
) -> None:
    """Draw bracketed trees."""
    from gramzoo.corpora.tree_corpus import TreeCorpus
    from gramzoo.evaluation.tree_drawings import draw_trees

    corpus, numbers = TreeCorpus.read(trees), tree or [1]
    corpus = corpus[corpus.lengths > 0]  # Wordless trees are blank lines in predictions, so neither is counted.
    if max(numbers) > len(corpus):
        raise ValueError(f"{corpus.name} has {len(corpus):,} trees, so there is no tree {max(numbers)}")
    draw_trees(corpus[[number - 1 for number in numbers]].trees).save(out)
