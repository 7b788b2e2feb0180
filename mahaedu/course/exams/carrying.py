"""What the writers of quizzes share: a course system has boxes for numbers, choices and text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from mahaedu.course.assigning.plan import Item
from mahaedu.practice import Part, Question
from mahaedu.practice.markup import to_html

from .answers import NUMERIC, ranges, shown

_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True)
class Variant:
    """A drawn question, and the ``letters`` of its parts that the system can mark."""

    question: Question
    letters: tuple[str, ...]

    @property
    def parts(self) -> dict[str, Part]:
        """The parts that are marked."""
        return {letter: self.question.parts[letter] for letter in self.letters}

    @property
    def fraction(self) -> float:
        """Their share of the question's points."""
        whole = sum(part.weight for part in self.question.parts.values())
        return sum(part.weight for part in self.parts.values()) / whole


@dataclass(frozen=True)
class Group:
    """One question of the quiz: its points there, and its variants unless it is a written one."""

    number: int
    item: Item
    points: float
    variants: tuple[Variant, ...] = ()

    @property
    def title(self) -> str:
        """Its number and name. The zero keeps ten after nine in a sorted list."""
        first, *others = dict.fromkeys(v.question.title for v in self.variants) or [
            "File upload" if self.item.upload else "Written answer"
        ]
        return f"Q{self.number:02} {first}{', or another exercise' * bool(others)}"


def obstacle(part: Part) -> str:
    """Why no course system can mark this part as we do. Empty if one may."""
    if part.kind == "function":
        return "it cannot run a function"
    if part.kind == "formula":
        return "it cannot tell when two formulas are equal"
    is_exact = part.kind in NUMERIC and part.tolerance == 0
    if is_exact and not all(fits(entry.value, 6) for entry in ranges(part, part.answer)):
        return "it takes only decimals, and the exact answer cannot be written as a short one"
    return ""


def fits(value: float, places: int) -> bool:
    """Whether a number can be written with this many decimal places."""
    return abs(round(value, places) - value) < 1e-11 * max(abs(value), 1e-3)


def asked(question: Question, letter: str, instruction: str = "") -> str:
    """A part's prompt as Markdown, with how to fill in its boxes: as usual, or by this rule."""
    part = question.parts[letter]
    blocks = [question.asked(letter)]
    if part.kind == "ordering":
        blocks += [labelled(part), "*Choose one for each place, in order. Use each once.*"]
    elif part.kind in NUMERIC:
        keep = " Work from unrounded numbers." if part.follow else ""
        blocks.append(f"*{instruction or _instruction(part)}{keep}*")
    return "\n\n".join(filter(None, blocks))


def _instruction(part: Part) -> str:
    if part.tolerance is None:
        rule = "to at least three significant figures"
    else:
        rule = f"to within {part.tolerance:g}" if part.tolerance else "exactly"
    what = "it" if part.kind == "number" else "each entry"
    return f"Give {what} {rule}, as a whole number or a decimal, not a fraction."


def labelled(part: Part) -> str:
    """The options with their labels, as Markdown. A drop-down shows no mathematics or pictures."""
    pairs = zip(part.labels, part.options, strict=True)
    lines = (f"- **{label}.** {option}" for label, option in pairs)
    return "\n".join(lines) if part.options != part.labels else ""


def known_mistakes(question: Question, letters: Iterable[str]) -> str:
    """As Markdown, the mistakes of the parts whose boxes cannot give feedback of their own."""
    lines = [
        f"- If your answer{f' to ({letter})' if len(question.parts) > 1 else ''} was "
        f"{shown(question.parts[letter], mistake.answer)}: {' '.join(mistake.message.split())}"
        for letter in letters
        for mistake in question.parts[letter].mistakes
    ]
    return "\n".join(lines)


def feedback_by_label(part: Part) -> dict[str, str]:
    """What to tell a student who gives each known wrong answer, as HTML."""
    return {mistake.answer: html_of(mistake.message, inline=True) for mistake in part.mistakes}


def html_of(text: str, *, inline: bool = False) -> str:
    """Markdown as HTML that names its pictures and files, for the writer to put beside it."""
    return to_html(text, inline=inline, embed=False)


def order_of(part: Part) -> list[str]:
    """An ordering's labels, in the right order."""
    return part.answer.split(", ")


def laid_out(part: Part, boxes: Sequence[str]) -> str:
    """As HTML, the boxes of an ordering in a numbered list, or those of an array in its shape."""
    if part.kind == "ordering":
        return f"<ol>{''.join(f'<li>{box}</li>' for box in boxes)}</ol>"
    cells, width = [f"<td>{box}</td>" for box in boxes], part.shape[-1]
    rows = ("".join(cells[start : start + width]) for start in range(0, len(cells), width))
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


def add(parent: Element, path: str, text: object = None, /, **attributes: str) -> Element:
    """Add nested elements, named as in ``material/mattext``, and return the innermost."""
    *outer, name = path.split("/")
    for tag in outer:
        parent = SubElement(parent, tag)
    element = SubElement(parent, name, attributes)
    element.text = None if text is None else str(text)
    return element


def xml_text(root: Element) -> str:
    """The tree as the text of a UTF-8 file."""
    indent(root)
    text = tostring(root, encoding="unicode")
    if found := _CONTROL.search(text):
        near = text[max(found.start() - 30, 0) : found.end()]
        raise ValueError(f"A quiz cannot hold the control character that ends {near!r}. Remove it.")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'
