from bs4 import BeautifulSoup

from mahaedu.publish.slides.cutting import cut


def test_a_deck_has_the_chapters_question_theorem_prediction_figure_and_widget(built):
    deck = BeautifulSoup((built / "slides/01-first.html").read_bytes(), "html.parser")
    slides = {slide["class"][1].removesuffix("-slide"): slide for slide in deck.select(".slide")}
    assert list(slides) == ["title", "text", "box", "predict", "table", "figure", "widget"]
    assert "How far is it?" in slides["title"].get_text()
    assert "Theorem 1.1" in slides["box"].get_text()
    assert "The line rises by 3." in slides["figure"].get_text()
    assert "It rises" in slides["predict"].select_one(".reveal").get_text()
    assert not deck.select(".mahaedu-exercise, .cell_input")
    for link in deck.select("a[href], img[src^='.'], link, script[src]"):
        assert (built / "slides" / link.get("href", link.get("src")).partition("#")[0]).is_file()


def test_a_formula_comes_with_its_words_and_an_author_may_choose():
    _, slide, chosen = cut(
        f"""<section><h1>Title</h1><p>Why?</p><section><h2>Part</h2>
        <p>{"Background. " * 40}A <strong>gap</strong> is a difference. See Fig. A. It is &lt;</p>
        <div class="math">x</div><p>where x is small. Then more.</p>
        <div class="admonition no-slide"><p class="admonition-title">Aside</p></div>
        <div class="cell tag_slide">kept</div><div class="cell">left</div></section></section>"""
    )
    text = "".join(slide.parts)
    assert "It is &lt;</p><div" in text
    assert text.endswith("<p>where x is small.</p>")
    assert text.count("<strong>gap") == 1
    assert text.count("Background") < 20
    assert "kept" in chosen.parts[-1]
