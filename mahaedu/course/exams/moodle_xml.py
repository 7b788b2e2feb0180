"""A question bank in Moodle XML: a category for each question, holding its variants.

A variant is an "embedded answers" (cloze) question, whose boxes are written into its text as
``{weight:TYPE:=right~wrong#feedback}``. See ``question/type/multianswer`` in Moodle's source.
"""

import math
import re
from collections.abc import Sequence
from fractions import Fraction
from html import escape
from urllib.parse import quote
from xml.etree.ElementTree import Element
from xml.sax.saxutils import unescape

from mahaedu.course.assigning.plan import Assignment, Item
from mahaedu.course.files import points_text
from mahaedu.practice import Part
from mahaedu.practice.material import files_in, relink

from . import carrying
from .answers import Range, decimal, ranges
from .carrying import Group, Variant, add, html_of

SUFFIX = ".xml"
NEXT_STEP = (
    "In Moodle, import it into the question bank as Moodle XML. Then add to a quiz one random "
    "question from each category, with the points in the category's name."
)
MAX_FILE_BYTES = 100_000_000  # of pictures and data, of which each variant has its own copy
obstacle = carrying.obstacle

_TEXT = re.compile(r"<text>([^<]*)</text>")


def changes(group: Group) -> list[str]:
    """How Moodle sets this question otherwise than we do."""
    rubric = "the rubric is under “Information for graders”, and you type one mark for all of it"
    return [rubric] if group.item.rubric else []


def write(plan: Assignment, groups: Sequence[Group]) -> bytes:
    """The file to import."""
    quiz = Element("quiz")
    if plan.instructions:
        _category(quiz, plan.title, "Instructions")
        _question(quiz, "description", "Instructions", html_of(plan.instructions), "")
    for group in groups:
        worth = f"{points_text(group.points)} point{'s' * (group.points != 1)}"
        _category(quiz, plan.title, f"{group.title} ({worth})")
        if not group.variants:
            _essay(quiz, group.title, group.item)
        for number, variant in enumerate(group.variants, start=1):
            question = variant.question
            listed = [letter for letter, p in variant.parts.items() if not _has_own_feedback(p)]
            feedback = html_of(f"{question.working}\n\n{carrying.known_mistakes(question, listed)}")
            _question(quiz, "cloze", f"{group.title}, variant {number}", _cloze(variant), feedback)
    if (size := sum(len(file.text or "") for file in quiz.iter("file"))) > MAX_FILE_BYTES:
        raise ValueError(
            f"Moodle needs a copy of the pictures and data in every variant. That comes to "
            f"{size / 1e6:,.0f} MB, and the limit is {MAX_FILE_BYTES / 1e6:.0f} MB. Ask for fewer "
            "with --variants, or make the files smaller."
        )
    return _TEXT.sub(_verbatim, carrying.xml_text(quiz)).encode()


def _category(quiz: Element, *names: str) -> None:
    path = "/".join(["$course$", "top", *(name.replace("/", "//") for name in names)])
    add(add(quiz, "question", type="category"), "category/text", path)


def _essay(quiz: Element, name: str, item: Item) -> None:
    """Moodle asks for a file by an essay that has no box for text."""
    essay = _question(quiz, "essay", name, html_of(item.written), "")
    add(essay, "defaultgrade", points_text(item.points))
    add(essay, "responseformat", "noinline" if item.upload else "editor")
    if item.upload:
        add(essay, "responserequired", 0)
        add(essay, "attachments", -1)  # any number
        add(essay, "attachmentsrequired", 1)
    if item.rubric:
        lines = []
        for criterion in item.rubric:
            lines.append(f"\n**{criterion.name}**\n")
            lines += [f"- {points_text(p)}: {text}" for p, text in criterion.levels]
        _field(essay, "graderinfo", html_of("\n".join(lines)))


def _verbatim(text: re.Match[str]) -> str:
    """Text in a CDATA section. Outside one, Moodle's reader drops a space between two tags."""
    return f"<text><![CDATA[{unescape(text[1]).replace(']]>', ']]]]><![CDATA[>')}]]></text>"


def _question(quiz: Element, kind: str, name: str, text: str, feedback: str) -> Element:
    question = add(quiz, "question", type=kind)
    add(question, "name/text", name)
    _field(question, "questiontext", text)
    _field(question, "generalfeedback", feedback)
    return question


def _field(question: Element, tag: str, text: str) -> None:
    """Some HTML with its files. Moodle serves each only to those who may see this field."""
    field = add(question, tag, format="html")
    add(field, "text", relink(text, lambda file: f"@@PLUGINFILE@@/{file.key}/{quote(file.name)}"))
    for file in files_in(text):
        add(field, "file", file.encoded, name=file.name, path=f"/{file.key}/", encoding="base64")


def _cloze(variant: Variant) -> str:
    # A box's weight has to be a whole number. The quiz scales the sum to the question's points.
    shares = {
        letter: Fraction(part.weight).limit_denominator(100) / _box_count(part)
        for letter, part in variant.parts.items()
    }
    scale = math.lcm(*(share.denominator for share in shares.values()))
    question = variant.question
    blocks = [html_of(question.prompt)]
    for letter, part in question.parts.items():
        if letter in shares:
            weight = max(int(shares[letter] * scale), 1)
            blocks += [html_of(carrying.asked(question, letter)), _boxes(part, weight)]
        elif letter < variant.letters[-1]:  # a later part's wording may lean on it
            note = "*This part has no box and earns no points.*"
            blocks.append(html_of(f"{question.asked(letter)}\n\n{note}"))
    return "\n".join(blocks)


def _box_count(part: Part) -> int:
    return len(part.labels) if part.kind == "ordering" else math.prod(part.shape)


def _has_own_feedback(part: Part) -> bool:
    """One box sees the whole of its answer, and so can name a mistake. It can hold no file."""
    messages = (mistake.message for mistake in part.mistakes)
    return part.kind in ("number", "choice") and not files_in(*messages)


def _boxes(part: Part, weight: int) -> str:
    def box(kind: str, alternatives: Sequence[str]) -> str:
        return f"{{{weight}:{kind}:{'~'.join(alternatives)}}}"

    def wrong(answer: str, feedback: str) -> str:
        return f"%0%{answer}#{_quoted(feedback)}" if feedback else f"%0%{answer}"

    def choice(kind: str, options: Sequence[str], right: str) -> str:
        listed = [
            f"={option}" if label == right else wrong(option, said.get(label, ""))
            for label, option in zip(part.labels, map(_quoted, options), strict=True)
        ]
        return box(kind, listed)

    said = carrying.feedback_by_label(part) if _has_own_feedback(part) else {}
    labels = [escape(label) for label in part.labels]
    if part.kind == "choice":
        if files_in(*part.options):
            above, options = html_of(carrying.labelled(part)), labels
        else:
            above, options = "", [html_of(option, inline=True) for option in part.options]
        return f"{above}<div>{choice('MULTICHOICE_V', options, part.answer)}</div>"
    if part.kind == "ordering":
        places = [choice("MULTICHOICE", labels, label) for label in carrying.order_of(part)]
        return carrying.laid_out(part, places)
    right = [f"={_within(entry)}" for entry in ranges(part, part.answer)]
    if part.kind == "number":
        known = [wrong(_within(*ranges(part, answer)), text) for answer, text in said.items()]
        return f"<p>{box('NUMERICAL', right + known)}</p>"
    return carrying.laid_out(part, [box("NUMERICAL", [entry]) for entry in right])


def _within(entry: Range) -> str:
    return f"{decimal(entry.value, 15)}:{decimal(entry.margin)}"


def _quoted(html: str) -> str:
    r"""HTML that can stand inside a box. Moodle decodes entities once, and has no way to quote ~.

    >>> print(_quoted(r"\(x^{2} &lt; 1~y\) #1 ~"))
    \(x^{2\} &amp;lt; 1\ y\) \#1 &sim;
    """
    html = re.sub(r"\\\(.*?\\\)", lambda maths: maths[0].replace("~", r"\ "), html)
    html = html.replace("&", "&amp;").replace("~", "&sim;").replace("}", r"\}").replace("#", r"\#")
    return f"{html} " if html.endswith("\\") else html
