from xml.etree import ElementTree

import pytest
from matplotlib.colors import to_hex
from matplotlib.font_manager import FontProperties, findfont, get_font

from gramzoo.corpora import Corpus
from gramzoo.corpora.synthetic import synthetic
from gramzoo.evaluation.drawings import draw_boundaries, draw_heads
from gramzoo.evaluation.picture import BLUE, ORANGE
from gramzoo.inference import fit
from gramzoo.models import Segmenter


def sentence(heads, words=("the", "<b>$x$", ",", "barks")):
    return Corpus.from_tokens([words], upos=[["DET", "NOUN", "PUNCT", "VERB"]], head=[heads])


def test_wrong_arcs_are_marked_and_punctuation_is_set_aside():
    gold = sentence([2, 3, 4, 0])  # The noun hangs from the comma, and so moves up to the verb.
    arrows = draw_heads(sentence([4, 4, 1, 0]), gold).figure.axes[0].patches
    assert [to_hex(arrow.get_edgecolor()) for arrow in arrows] == [ORANGE, BLUE, BLUE]
    with pytest.raises(ValueError, match="same words"):
        draw_heads(gold, sentence([2, 4, 4, 0], list("abcd")))
    with pytest.raises(ValueError, match="one sentence"):
        draw_heads(synthetic(2))


def test_words_and_titles_stay_text():
    picture = draw_heads(sentence([2, 4, 4, 0])).titled("first").titled("$a$ & <i>")
    texts = {text.strip() for text in ElementTree.fromstring(picture.svg()).itertext()}
    assert {"<b>$x$", "$a$ & <i>"} <= texts
    assert "first" not in texts


def test_boundaries():
    result = fit(Segmenter(order=1), synthetic(60), steps=4, chains=1)
    axes = draw_boundaries(result, "the dog saw").figure.axes[0]
    assert [label.get_text() for label in axes.get_xticklabels()] == list("thedogsaw")
    assert [bar.get_height() for bar in axes.patches] == result.probabilities(["thedogsaw"])[0][1:].tolist()
    assert axes.lines[0].get_xdata().tolist() == [2.5, 5.5]
    with pytest.raises(ValueError, match="one line of text"):
        draw_boundaries(result, " ")


@pytest.mark.filterwarnings("error")
def test_png_borrows_fonts_and_names_in_one_line_what_none_has(tmp_path, capsys):
    borrowed, nowhere = "\N{SCRIPT SMALL G}", "\U0010fffc"  # Matplotlib's own STIX fonts have the first.
    assert not get_font(findfont(FontProperties())).get_char_index(ord(borrowed))
    draw_heads(sentence([2, 4, 4, 0], ["a", borrowed, ",", "b"])).save(tmp_path / "found.png")
    assert capsys.readouterr().err == ""
    draw_heads(sentence([2, 4, 4, 0], ["a", nowhere, ",", nowhere])).save(tmp_path / "lost.png")
    (message,) = capsys.readouterr().err.splitlines()
    assert f"no installed font has {nowhere}," in message
    assert (tmp_path / "lost.png").read_bytes().startswith(b"\x89PNG")
