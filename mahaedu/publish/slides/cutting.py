"""Choose what a lecturer would project from a typeset chapter, and share it out among slides."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from bs4 import BeautifulSoup, Tag

_NOT_LECTURED = ("Exercises", "Further reading")
_SUMMARY = "What to remember"
_SENTENCE_END = re.compile(r"(?<=[.?!])(?<!\bFig\.)(?<!\bal\.)\s+(?=[A-Z]|$)")
_LEAD_IN = 240  # characters of prose before a formula, unless its one sentence is longer
_LINE, _LINES = 85, 11  # what a slide of text holds at full size: characters a line, and lines
_ROWS = 12  # a longer table is for reading, not for a room


@dataclass
class Slide:
    """One screen. `kind` names its layout, and `reveal` appears at the next press of a key."""

    kind: str
    heading: str
    parts: list[str] = field(default_factory=list)
    reveal: str = ""
    lines: float = 0


def cut(body: str) -> list[Slide]:
    """Return the slides of a chapter, given the HTML of its page's body."""
    page = BeautifulSoup(body, "html.parser")
    for element in page.select(".headerlink, .source-file, .no-slide, .tag_no-slide"):
        element.extract()
    title = page.select("h1")[0]
    opening = [block for block in title.find_next_siblings() if block.name != "section"]
    prose = [block for block in opening if block.name == "p"]
    asked = next((n for n, block in enumerate(prose[:2]) if "?" in block.get_text()), 0) + 1
    question, aims = prose[:asked], prose[asked:][-1:]
    slides = [Slide("title", title.decode_contents(), list(map(str, question)))]
    quoted = {sentence for block in question + aims for sentence in _sentences(block)}
    slides += _section(slides[0].heading, opening, quoted)
    slides += [Slide("text", "In this chapter", [str(block)]) for block in aims]
    for heading in page.select("h2, h3"):
        blocks = [block for block in heading.find_next_siblings() if block.name != "section"]
        if heading.get_text().endswith(_SUMMARY):
            slides.append(Slide("text", _SUMMARY, list(map(str, blocks))))
        elif not heading.get_text().endswith(_NOT_LECTURED):
            slides += _section(heading.decode_contents(), blocks, set())
    return slides


def _section(heading: str, blocks: list[Tag], quoted: set[str]) -> list[Slide]:
    """Formulas and definitions gather on a slide until it is full. Anything else has its own.

    No sentence is shown twice: `quoted` collects those that have been.
    """
    slides: list[Slide] = []

    def quote(sentences: list[str]) -> str:
        fresh = [sentence for sentence in sentences if sentence not in quoted]
        quoted.update(fresh)
        return f"<p>{' '.join(fresh)}</p>" if fresh else ""

    def add_text(html: str, lines: float) -> None:
        lines += sum(_length(part) // _LINE + 1.3 for part in re.findall("(?s)<p>.*?</p>", html))
        if not slides or slides[-1].kind != "text" or slides[-1].lines + lines > _LINES:
            slides.append(Slide("text", heading))
        slides[-1].parts.append(html)
        slides[-1].lines += lines

    for before, block, after in zip([None, *blocks], blocks, [*blocks[1:], None], strict=False):
        classes, following = block.get_attribute_list("class"), _sentences(after)[:1]
        shown = block.select_one(".cell_output")
        table = block if block.name == "table" else block.select_one("table")
        if block.name == "p":
            lead_in = _lead_in(block) if after and _is_formula(after) else []
            terms = [sentence for sentence in _defining(block) if sentence not in lead_in]
            if html := quote(terms):
                add_text(html, 0)
        elif _is_formula(block):
            goes_on = [sentence for sentence in following if sentence[0].islower()]
            rows = block.get_text().count(r"\\")
            add_text(quote(_lead_in(before)) + str(block) + quote(goes_on), 2.5 + min(rows, 3) / 2)
        elif "admonition" in classes:
            _add_box(slides, heading, block)
        elif "tag_exercise" in classes:
            continue
        elif widget := block.select_one(".mahaedu-widget"):
            slides.append(Slide("widget", heading, [str(widget.parent)]))
        elif "tag_example" in classes or "tag_slide" in classes:
            slides.append(Slide("example", heading, [quote(_sentences(before)[-1:]), str(block)]))
        elif figure := block if block.name == "figure" else block.select_one("figure"):
            slides.append(Slide("figure", heading, [str(figure)]))
        elif table and len(table.select("tr")) <= _ROWS:
            parts = [quote(_lead_in(before)), str(table), quote(following)]
            slides.append(Slide("table", heading, parts))
        elif shown and r"\begin{aligned}" in shown.get_text():  # working, step by step
            slides.append(Slide("working", heading, list(_steps(shown.get_text()))))
    return slides


def _add_box(slides: list[Slide], heading: str, box: Tag) -> None:
    classes = box.get_attribute_list("class")
    title = box.select_one(".admonition-title")
    name = title.get_text() if title else "Proof"
    body = "".join(str(part) for part in box.children if part is not title)
    if title and name.startswith("Predict"):
        question = re.sub(r"^Predict[^:]*: *(.)", lambda m: m[1].upper(), title.decode_contents())
        slides.append(Slide("predict", heading, [f"<p>{question}</p>"], reveal=body))
    elif "slide" in classes or name == "Answers" or (name != "Proof" and "dropdown" not in classes):
        slides.append(Slide("box", heading, [str(box)]))


def _steps(text: str) -> Iterator[str]:
    """Set each step of a long working as its own formula, so that they can stand in columns."""
    inside = text.partition(r"\begin{aligned}")[2].rpartition(r"\end{aligned}")[0]
    for step in re.split(r"\\\\\[\d+pt\]", inside):
        formula = Tag(name="div", attrs={"class": "math"})
        formula.string = rf"\[\begin{{aligned}}{step}\end{{aligned}}\]"
        yield str(formula)


def _is_formula(block: Tag) -> bool:
    return block.name == "div" and "math" in block.get_attribute_list("class")


def _sentences(block: Tag | None) -> list[str]:
    """A paragraph's sentences, as HTML. One never ends inside a link, a formula or emphasis."""
    sentences = [""]
    for piece in block.children if block and block.name == "p" else ():
        if isinstance(piece, Tag):
            sentences[-1] += str(piece)
        else:
            first, *rest = _SENTENCE_END.split(piece.output_ready())  # type: ignore[attr-defined]
            sentences[-1] += first
            sentences += rest
    return [sentence.strip() for sentence in sentences if sentence.strip()]


def _defining(block: Tag) -> list[str]:
    """The sentences that have a term in bold, each with a neighbour if the two are short.

    The one before says what "this" or "the result" is. A first sentence takes the second.
    """
    sentences, chosen = _sentences(block), set()
    for n, sentence in enumerate(sentences):
        if "<strong>" in sentence:
            pair = range(len(sentences))[max(n - 1, 0) :][:2]
            is_short = sum(_length(sentences[k]) for k in pair) <= _LEAD_IN
            chosen |= set(pair) if is_short else {n}
    return [sentences[n] for n in sorted(chosen)]


def _lead_in(block: Tag | None) -> list[str]:
    """The last sentences of a paragraph, as many as are short enough."""
    sentences = _sentences(block)
    while len(sentences) > 1 and _length(" ".join(sentences)) > _LEAD_IN:
        sentences.pop(0)
    return sentences


def _length(html: str) -> int:
    """About how many characters wide some HTML is, once its formulas are set."""
    return len(re.sub(r"<[^>]*>|\\[a-z]*|[{}^_]", "", html))
