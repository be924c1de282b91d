"""Dividing running text into sentences and words, by Unicode's rules (UAX 29) as ICU implements them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Literal, get_args

Lines = Literal["paragraphs", "sentences", "wrapped"]

_LETTER = "ʔ"  # It has no case, so it can stand in for any character without moving a sentence break.
# A no-break space in a number; and Hangul, which ICU would divide otherwise when composed than when decomposed.
_LIKE_LETTERS = re.compile(r"[\u00a0\u202f](?<=\d.)(?=\d)|[\u1100-\u11ff\uac00-\ud7a3]")
_FULL_STOP = re.compile(r"(?<!\.)\.(?![\w.])")
_INSIDE_REPEATED_MARK = re.compile(r"(?<=([.!?-]))\0(?=\1)")
_PARAGRAPH = re.compile(r".*\S.*(?:\n.*\S.*)*\n?|.*\n|.+")
_WORD = re.compile(r"\S+(?:[\u00a0\u202f]\S+)*")


def split_words(text: str) -> list[str]:
    """The words of tokenised text. A no-break space, as inside a large number, is within the word."""
    return _WORD.findall(text) if "\u00a0" in text or "\u202f" in text else text.split()


@dataclass(frozen=True)
class Tokenizer:
    """Splits punctuation from words, and paragraphs into sentences. No character but white space is lost or changed.

    >>> Tokenizer(word_characters="'")("Ua 'ike au. 'O ia no'ono'o!")
    [['Ua', "'ike", 'au', '.'], ["'O", 'ia', "no'ono'o", '!']]
    """

    word_characters: str = ""
    """Characters to treat as letters, wherever in a word they stand."""
    lines: Lines = "paragraphs"
    """What the lines of a text are. In wrapped text, only a blank line ends a paragraph."""

    def __post_init__(self) -> None:
        if self.lines not in get_args(Lines):
            raise ValueError(f"lines must be {' or '.join(get_args(Lines))}, not {self.lines!r}")
        if not isinstance(self.word_characters, str) or any(map(str.isspace, self.word_characters)):
            raise ValueError(f"give the word characters as one string with no spaces, not {self.word_characters!r}")
        if re.search(r"[\ud800-\udfff]", self.word_characters):
            raise ValueError("the word characters were garbled on the command line; use a UTF-8 locale")

    def __call__(self, text: str) -> list[list[str]]:
        """The words of each sentence."""
        return [words for _, words in self.numbered(text.replace("\r\n", "\n")) if words]

    def numbered(self, text: str) -> Iterator[tuple[int, list[str]]]:
        """Each sentence with its line, counted from 0. A blank line is a sentence of no words."""
        line = 0
        for paragraph in _PARAGRAPH.findall(text) if self.lines == "wrapped" else re.findall(r".*\n|.+", text):
            found = False
            for sentence in [paragraph] if self.lines == "sentences" else self._sentences(paragraph):
                if words := self._words(sentence):
                    found = True
                    yield line, words
                line += sentence.count("\n")
            if not found:
                yield line - paragraph.count("\n"), []

    @cached_property
    def _as_letters(self) -> dict[int, str]:
        """ICU is shown a copy of the text, of the same length, in which some characters are replaced."""
        return dict.fromkeys(map(ord, self.word_characters), _LETTER)

    def _sentences(self, paragraph: str) -> list[str]:
        from icu4py.breakers import SentenceBreaker

        shown = paragraph.translate(self._as_letters).replace("\n", " ")
        if next(filter(lambda letter: letter.islower() or letter.isupper(), shown), "").islower():
            # Unicode's rules wait for a capital after a full stop, and many transcriptions have none.
            shown = _FULL_STOP.sub("!", shown)
        return _cut_like(SentenceBreaker(shown, "und"), paragraph)

    def _words(self, sentence: str) -> list[str]:
        from icu4py.breakers import WordBreaker

        shown = _LIKE_LETTERS.sub(_LETTER, sentence.translate(self._as_letters))
        pieces = WordBreaker(shown, "und")
        marked = "\0".join(pieces if shown == sentence else _cut_like(pieces, sentence))
        return split_words(_INSIDE_REPEATED_MARK.sub("", marked).replace("\0", " ").replace("\u200b", " "))


def _cut_like(pieces: Iterable[str], text: str) -> list[str]:
    return [text[start:end] for start, end in pairwise(accumulate(map(len, pieces), initial=0))]
