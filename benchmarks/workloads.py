"""Each model with a small and a large input. The kernels were tuned on other files."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from gramzoo.corpora import Corpus, read, read_trees
from gramzoo.evaluation import score_brackets, score_heads, score_tags, score_words
from gramzoo.models import DMV, TSG, BayesianHMM, ConvexMST, Segmenter, SelectiveSharing
from gramzoo.programs import Model


@dataclass(frozen=True)
class Workload:
    name: str
    options: list[str]
    """Those that make ``model`` on the command line."""
    model: Model
    files: dict[str, Path]
    """Training text by size. Each fit predicts its own."""
    analysis: str
    score: Callable[[Path, Path], object]
    """Reads a gold and a predicted file, and scores them."""


def _write(file: Path, lines: list[str]) -> Path:
    file.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return file


def _lines(corpus: Corpus) -> list[str]:
    return [" ".join(words) for words in corpus.sentences()]


def _scorer(score: Callable, reader: Callable) -> Callable[[Path, Path], object]:
    return lambda gold, predicted: score(reader(gold), reader(predicted))


def _trees(data: Path, file: Path, first: int, end: int) -> Path:
    trees = TSG().read(*sorted((data / "constituency/icepahc").glob("*.psd.gz"))[first:end])
    return _write(file, trees.lines())


def workloads(data: Path, folder: Path) -> list[Workload]:
    """Inputs that are no file of ``data`` are written to ``folder``."""
    data = data.resolve()
    tagged = {"small": data / "ud/it/dev.conllu.gz", "large": data / "ud/pt/train.conllu.gz"}
    letters = {
        size: _write(folder / f"{size}.txt", _lines(read(data / f"ud/{part}.conllu.gz")))
        for size, part in (("small", "it/dev"), ("large", "cs/train"))
    }
    trees = {"small": _trees(data, folder / "small.ptb", 3, 4), "large": _trees(data, folder / "large.ptb", 40, 44)}
    sources = {code: data / f"ud/{code}/dev.conllu.gz" for code in ("de", "el", "eu")}
    sharing = ["--language=pt", f"--wals={data / 'wals'}", *(f"--source={code}={f}" for code, f in sources.items())]
    sharer = SelectiveSharing(language="pt", sources={c: read(f) for c, f in sources.items()}, wals=data / "wals")
    portuguese = {"small": data / "ud/pt/test.conllu.gz", "large": tagged["large"]}
    heads = _scorer(score_heads, read)
    return [
        Workload("hmm", ["--states=17"], BayesianHMM(17), tagged, "tags", _scorer(score_tags, read)),
        Workload("dmv", [], DMV(), tagged, "heads", heads),
        Workload("convex-mst", [], ConvexMST(), tagged, "heads", heads),
        Workload("selective-sharing", sharing, sharer, portuguese, "heads", heads),
        Workload("tsg", [], TSG(), trees, "brackets", _scorer(score_brackets, read_trees)),
        Workload("segmenter", [], Segmenter(), letters, "words", _scorer(score_words, lambda file: _lines(read(file)))),
    ]
