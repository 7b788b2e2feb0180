"""What a paper says beside each box, and what its key tells the marker. All of it is Markdown."""

from mahaedu.practice import Part
from mahaedu.practice.checking.grammar import parse, tidy
from mahaedu.practice.checking.judging import named_entries
from mahaedu.practice.checking.typed_answers import read
from mahaedu.practice.markup import escape

from . import notation
from .answers import NUMERIC, decimal


def instruction(part: Part) -> str:
    """How to give the answer with a pen, where the box and the paper's first page do not say."""
    if part.kind == "formula":
        return f"(a formula in {', '.join(part.variables)})"
    if part.kind == "ordering":
        return f"All of {', '.join(part.labels)}, in order."
    if part.kind == "choice" and part.options == part.labels:
        return part.instruction
    if part.kind in NUMERIC and part.tolerance is not None:
        return f"(to within {decimal(part.tolerance)})" if part.tolerance else "(exact value)"
    return ""


def right_answer(part: Part) -> str:
    """The answer, with its tolerance if that is not the usual three significant figures."""
    if part.kind not in NUMERIC:
        return wrong_answer(part, part.answer)
    text = f"${notation.number(read(part, part.answer).value, part.tolerance)}$"
    if part.tolerance is None:
        return text
    return f"{text} to within {decimal(part.tolerance)}" if part.tolerance else f"{text} exactly"


def wrong_answer(part: Part, answer: str) -> str:
    """An answer as it is likely to stand in a student's box."""
    if part.kind in NUMERIC:
        return f"${notation.rounded(read(part, answer).value, part.tolerance)}$"
    if part.kind == "formula":
        return f"${notation.formula(read(part, answer).value)}$"
    return escape(answer)


def follow_through(part: Part, parts: dict[str, Part]) -> str:
    """The formula that turns a student's earlier answers into one that earns this part's points."""
    if part.follow is None:
        return ""
    numeric = {letter: each for letter, each in parts.items() if each.kind in NUMERIC}
    names = (
        n for k, each in numeric.items() for n in named_entries(k, read(each, each.answer).value)
    )
    return f"${notation.formula(parse(tidy(part.follow), tuple(names)))}$"
