import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gramzoo.corpora import Tokenizer, read


def shown(sentences):
    return " | ".join(map(" ".join, sentences))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('She said, "Go!" He didn\'t... It cost 3.14.', 'She said , " Go ! " | He didn\'t ... | It cost 3.14 .'),
        ("Fruit, e.g. figs, is good", "Fruit , e.g . figs , is good"),
        ("ŋa ʔi t͡ʃa˥˩. ma55 ta:ta.", "ŋa ʔi t͡ʃa˥˩ . | ma55 ta:ta ."),
        ("Cafe\u0301, n\u0303a\u0328\u0301!", "Cafe\u0301 , n\u0303a\u0328\u0301 !"),
        ("नमस्ते दुनिया। ठीक है।", "नमस्ते दुनिया । | ठीक है ।"),
        ("هل أنت بخير؟ نعم، شكرًا.", "هل أنت بخير ؟ | نعم ، شكرًا ."),
        ("我们喜欢北京。你好！", "我们 喜欢 北京 。 | 你好 ！"),
        ("𐌰𐌱𐌰 😀 10\u00a0000 mot\u00a0!", "𐌰𐌱𐌰 😀 10\u00a0000 mot !"),
    ],
)
def test_words_and_sentences(text, expected):
    assert shown(Tokenizer()(text)) == expected


def test_chosen_characters_stay_anywhere_in_a_word():
    text = "'Aka ka' k'a, 𐌰 !xóõ ni-ka. 'Ae'."
    assert shown(Tokenizer("'!-")(text)) == "'Aka ka' k'a , 𐌰 !xóõ ni-ka . | 'Ae' ."
    assert shown(Tokenizer()("'Aka ka' ni-ka")) == "' Aka ka ' ni - ka"


@pytest.mark.parametrize(
    ("lines", "expected", "starts"),
    [
        ("paragraphs", "One . | Two | more . | Three |  | Four", [1, 1, 2, 2, 3, 4]),
        ("sentences", "One . Two | more . Three |  | Four", [1, 2, 3, 4]),
        ("wrapped", "One . | Two more . | Three |  | Four", [1, 1, 2, 3, 4]),
    ],
)
def test_what_lines_are(lines, expected, starts, tmp_path):
    (tmp_path / "a.txt").write_text("One. Two\nmore. Three\n \nFour")
    corpus = read(tmp_path / "a.txt", tokenizer=Tokenizer(lines=lines))
    assert shown(corpus.sentences()) == expected
    assert [origin.line for origin in corpus.origins] == starts


characters = st.sampled_from(" \n.!'-aA1\u0301\u00a0") | st.characters(
    exclude_categories=["Cs"], exclude_characters="\0\u200b"
)


@given(st.text(characters), st.sampled_from(["", "'", ".-"]), st.sampled_from(["paragraphs", "sentences", "wrapped"]))
def test_only_white_space_is_lost(text, kept, lines):
    words = [word for sentence in Tokenizer(kept, lines)(text) for word in sentence]
    assert all(word == word.strip() != "" for word in words)
    assert "".join("".join(words).split()) == "".join(text.split())


@given(st.text("éÅñǘ한 .'a"))
def test_composed_and_decomposed_text_divide_alike(text):
    decomposed = shown(Tokenizer("'")(unicodedata.normalize("NFD", text)))
    assert unicodedata.normalize("NFC", decomposed) == shown(Tokenizer("'")(text))


def test_settings_are_checked():
    with pytest.raises(ValueError, match="no spaces"):
        Tokenizer("' -")
    with pytest.raises(ValueError, match="locale"):
        Tokenizer("’".encode().decode("ascii", "surrogateescape"))
    with pytest.raises(ValueError, match="paragraphs or sentences"):
        Tokenizer(lines="verses")
