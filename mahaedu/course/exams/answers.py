"""A part's right and wrong answers as a person, or another program, has to be told them."""

from typing import NamedTuple

from mahaedu.practice import Part, Question
from mahaedu.practice.authoring.writing import tex
from mahaedu.practice.checking.judging import allowance, flatten
from mahaedu.practice.checking.typed_answers import read
from mahaedu.practice.markup import escape

NUMERIC = ("number", "vector", "matrix")


class Range(NamedTuple):
    """A number, and how far an answer may be from it."""

    value: float
    margin: float

    @property
    def ends(self) -> tuple[float, float]:
        """The least and the greatest answer that count."""
        return self.value - self.margin, self.value + self.margin


def ranges(part: Part, answer: str) -> list[Range]:
    """What counts as this answer to a numeric part, for each entry, row by row."""
    values = flatten(read(part, answer).value)
    return [Range(value, allowance(value, part.tolerance)) for value in values]


def shown(part: Part, answer: str) -> str:
    """An answer as Markdown, with numbers to six figures."""
    if part.kind in NUMERIC:
        return f"${tex(_as_decimals(read(part, answer).value))}$"
    if part.kind == "formula":
        return f"`{answer}`"
    if part.kind == "choice" and part.options != part.labels:
        return f"{answer}. {part.options[part.labels.index(answer)]}"
    return escape(answer)


def _as_decimals(value: object) -> object:
    if isinstance(value, list):
        return [_as_decimals(entry) for entry in value]
    return decimal(float(str(value)), 6)


def decimal(value: float, figures: int = 12) -> str:
    """A number written out, with no exponent, and no figure lost before the point.

    >>> decimal(7 / 3, 6), decimal(1234567.8, 6), decimal(2.5e-7), decimal(-0.0)
    ('2.33333', '1234568', '0.00000025', '0')
    """
    power = int(f"{value:.{figures - 1}e}".partition("e")[2])
    text = f"{value + 0.0:.{max(figures - 1 - power, 0)}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def share(points: float, parts: dict[str, Part]) -> dict[str, float]:
    """Each part's points to two decimals, adding up to the question's.

    >>> share(1, dict.fromkeys("abc", Part("number", "", "0")))
    {'a': 0.33, 'b': 0.34, 'c': 0.33}
    """
    total = sum(part.weight for part in parts.values())
    shares, weight, given = {}, 0.0, 0.0
    for letter, part in parts.items():
        weight += part.weight
        shares[letter] = round(points * weight / total - given, 2)
        given += shares[letter]
    return shares


def box_label(number: int, letter: str, question: Question) -> str:
    """What an answer box is called: ``1b``, or just ``2`` if its question has one part."""
    return f"{number}{letter}" if len(question.parts) > 1 else str(number)
