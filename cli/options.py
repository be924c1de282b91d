"""Options that several commands share, and the checks on them."""

import os
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

if TYPE_CHECKING:
    from gramzoo.corpora import Corpus, Tokenizer
    from gramzoo.corpora.rules import Rules

Format = Annotated[
    Literal["conllu", "conll", "text", "brackets"] | None,
    Option(help="The input's format, where its name and first row do not show it. Brackets are for tsg."),
]
Tokenize = Annotated[
    bool | None,
    Option("--tokenize/--no-tokenize", help="Divide plain text into sentences and words. A run remembers the choice."),
]
WordCharacters = Annotated[
    str | None, Option(metavar="TEXT", help="--tokenize: characters to keep in words, such as a glottal apostrophe.")
]
Lines = Annotated[
    Literal["paragraphs", "sentences", "wrapped"] | None,
    Option(help="--tokenize: what the lines are; paragraphs by default. Wrapped ones run on to a blank line."),
]
Threads = Annotated[int | None, Option(min=1, help="Threads to use; by default every core. Results do not change.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Work on the Dask cluster that has this scheduler, not on threads.")
]
Concentration = Annotated[float | None, Option(help="The base distribution's total weight.")]
Quiet = Annotated[bool, Option("--quiet", help="Show no progress and no summary.")]
Run = Annotated[str, Argument(metavar="RUN", help="A folder that gramzoo fit wrote.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Out = Annotated[str, Option(metavar="FILE", help="Write here instead of to standard output.")]
RulesOption = Annotated[
    str | None, Option(metavar="ud|udt|none|FILE", help="Which tags head which; by default the set that fits.")
]


@dataclass(kw_only=True)
class Reading:
    """How the text that a model learns from, or analyses, is read."""

    format: Format = None
    tokenize: Tokenize = None
    word_characters: WordCharacters = None
    lines: Lines = None

    def tokenizer(self, saved: "Tokenizer | None" = None) -> "Tokenizer | None":
        """What these options ask for. Where they say nothing, what a run was fitted with holds."""
        from gramzoo.corpora import Tokenizer

        if self.tokenize or (saved and self.tokenize is None):
            return replace(saved or Tokenizer(), **self._tokenizer_settings())
        for name in self._tokenizer_settings():
            raise ValueError(f"--{name.replace('_', '-')} is for --tokenize")
        return None

    def checked(self, corpus: "Corpus") -> "Corpus":
        """Refuse to tokenise what came in words already, and point out text that seems to need it."""
        from gramzoo.corpora.plain_text import untokenised_word

        if (self.tokenize or self._tokenizer_settings()) and not corpus.tokenizer:
            raise ValueError(f"--tokenize is for plain text, and {corpus.name} is divided into words already")
        # Text without spaces is for the segmenter, which has no use for the advice.
        if self.tokenize is None and corpus.lengths.max() > 1 and (word := untokenised_word(corpus)):
            advice = "--tokenize splits punctuation off, and --no-tokenize silences this note"
            print(f"Note: {corpus.name} has words such as {word[:30]!r}; {advice}.", file=sys.stderr)
        return corpus

    def _tokenizer_settings(self) -> dict[str, Any]:
        given = {"word_characters": self.word_characters, "lines": self.lines}
        return {name: value for name, value in given.items() if value is not None}


def read_rules(option: str | None) -> "Rules | str | None":
    from gramzoo.corpora.rules import BUILT_IN, Rules

    return option if option is None or option in BUILT_IN else Rules.read(option)


def check_output(out: str, text: str, run: str | None = None) -> None:
    """Refuse to write over what a command reads."""
    from gramzoo.corpora.datasets import local_path

    if out == "-" or not Path(out).is_file():
        return
    if os.path.samestat(Path(out).stat(), os.fstat(0) if text == "-" else local_path(text).stat()):
        raise ValueError(f"--out {out} is the input, whose own annotation would be lost; choose another file")
    if run is not None:
        from gramzoo.storage.folders import FILES

        if Path(out).resolve() in {(Path(run) / name).resolve() for name in FILES}:
            raise ValueError(f"--out {out} is part of the run; choose another file")


def require_prior(method: object, **options: object) -> None:
    """Refuse options of a Dirichlet prior under the one method that ignores it."""
    from gramzoo.inference import EM

    for name, value in options.items():
        if value is not None and isinstance(method, EM) and not method.map:
            raise ValueError(f"maximum-likelihood EM has no prior; add --map for --{name.replace('_', '-')}")
