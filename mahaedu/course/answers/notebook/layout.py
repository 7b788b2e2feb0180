"""The format of a released notebook: each fixed text, beside the pattern that finds it again.

All that the grader needs is in the cells' text and printed output, which every editor keeps.
The first code cell carries each function's inputs, and an answer cell prints the results.
"""

import ast
import base64
import hashlib
import json
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import mahaedu
from mahaedu.course import upgrading
from mahaedu.course.answers.forms import (
    CODE_PREFIX,
    Form,
    Forms,
    form_of,
    read_forms,
)
from mahaedu.course.answers.results import MAX_RESULT_CHARACTERS, Results
from mahaedu.course.answers.submission import as_results
from mahaedu.course.files import points_text
from mahaedu.practice.question import Question

from .enclosed import TITLE

if TYPE_CHECKING:
    from mahaedu.course.assigning.plan import Item

VERSION = 3
# Version 3 added `sheet.save_file`. A notebook without it still runs with an earlier mahaedu.
VERSION_WITHOUT_FILES = 2

# The text cells.

OWNER = "{owner}{points} in all. <!-- {code} -->"
HOW = """\
**How to answer.** Run the cell below first. Under each question, type your answer between the \
quotes, as in `a="sqrt(7/3)"`, or put Python in their place, as in `a=metric.distance(x, y)`. \
Run the cell to see how your answer was read, and run it again whenever you change a function. \
Add cells of your own wherever you like. When you have finished, save the notebook, run its last \
cell, and hand in the `.ipynb` file.

**No mahaedu yet?** Get the course's copy, `{wheel}`, from where you got this notebook. \
Put it in the notebook's folder (in Colab, upload it) and run `%pip install ./{wheel}` in a new \
cell."""
COMPLETE_IT = "*Complete the function below.*"
HAND_IN_A_FILE = "*A file is wanted here. Hand it in together with this notebook.*"
YOUR_ANSWER = "Your answer to question"
WRITE_HERE = "*Double-click here and type your answer in place of this line.*"
LAST = """\
## Before you hand in

Save the notebook, then run this cell. It lists what is blank, unreadable or not saved. \
It does not say whether an answer is right."""

QUESTION_HEADING = re.compile(r"#+ Question (\d{1,3})\b.*?\([\d.]+ points?\)")
ANSWER_HEADING = re.compile(rf"[*# ]*{YOUR_ANSWER} (\d{{1,3}})(?:[*:.]+|\s*$)", re.IGNORECASE)
OPENING_OR_LAST = re.compile(rf"<!-- {CODE_PREFIX}|^#+ Before you hand in", re.MULTILINE)
# Lines that we write, in any version, and that the record does not hold.
OUR_LINE = re.compile(
    rf".* in all\. <!-- {CODE_PREFIX}\w+ -->"
    r"|\*\*How to answer\.\*\*.*`\.ipynb` file\.|\*\*No mahaedu yet\?\*\*.* in a new cell\."
    r"|#+ Before you hand in|Save the notebook, then run this cell\..* is right\."
    r"|\*(?:One|All|A|Complete|\d+ numbers) [^*]*\.\*"
)


def question_heading(number: int, title: str, points: float) -> str:
    """The line with which a question starts."""
    return f"## Question {number}{f': {title}' if title else ''} ({in_points(points)})"


def in_points(points: float) -> str:
    """A number of points, with the word."""
    return "1 point" if points == 1 else f"{points_text(points)} points"


def question_text(question: Question) -> str:
    """A question without its functions' empty definitions, which get cells of their own."""
    text = question.markdown()
    for part in question.parts.values():
        if part.starter:
            text = text.replace(f"```python\n{part.starter}\n```", COMPLETE_IT)
    return text


# The code cells.

SETUP = """\
try:
    import mahaedu as me
except ModuleNotFoundError:
    raise ModuleNotFoundError(
        "Put the course's copy of mahaedu beside this notebook, then run in a new cell: "
        "%pip install ./{wheel}"
    ) from None
import numpy as np

# This names your questions, the kinds of answer, and any function's inputs. Leave it as it is.
sheet = me.course.Sheet(
    "{code}",
    version={version},
    forms={{
{forms}
    }},
)"""
SIGN = 'sheet.sign("")  # Type your student id between the quotes.'
CHECK = "sheet.check()"

SHEET_CALL = re.compile(r"\bsheet\.(?:answer|check|sign|save_file)\(")
ANSWER_CALL = re.compile(r"\bsheet\.answer\(\s*(\d{1,3})\b")
ARGUMENT = re.compile(r"^[ \t]*([a-z])[ \t]*=(.*)$", re.MULTILINE)
# A line of code that can hold no stray answer.
OUR_CODE = re.compile(
    r"sheet\.answer\(\s*(?:\d+,)?|\d+,|\)|sheet\.check\(\)|sheet\.sign\(.*|[%!].*"
    rf"|sheet\.save_file\(\)|{TITLE}(?:put|define) [\w ,]+\."
    r"|import [\w., ]+|from [\w.]+ import [\w, *]+"
)
_TYPED_LINE = re.compile(r'^[ \t]*[a-z]="[^"\n]*",?[ \t]*$', re.MULTILINE)
_ASSIGNED = re.compile(r"^(\w+)(?= = )", re.MULTILINE)


def answer_cell(number: int, question: Question) -> str:
    """The cell in which a question is answered."""
    blanks = (f"    {letter}={p.name or json.dumps('')},\n" for letter, p in question.parts.items())
    return f"sheet.answer(\n    {number},\n{''.join(blanks)})"


def texts_of(
    preface: str, items: Sequence["Item"], questions: Sequence[Question | None]
) -> list[str]:
    """The instructor's Markdown in a notebook: the preface, and then each question's text."""
    asked = zip(items, questions, strict=True)
    return [preface, *(question_text(q) if q else item.written for item, q in asked)]


def data_cells(questions: Sequence[Question | None]) -> list[str]:
    """The code that defines each question's data. No two questions use one name.

    A name that they would share, such as ``S``, takes each one's number: ``S_2`` and ``S_3``.
    """
    sources = [question.given if question else "" for question in questions]
    uses = Counter(name for source in sources for name in _ASSIGNED.findall(source))
    uses.update(part.name for q in questions if q for part in q.parts.values())
    uses.update(["sheet", "me", "np", "pd"])

    def own_name(name: str, number: int) -> str:
        own = name
        while uses[own] > (own == name):
            own += f"_{number}"
        return own

    return [
        _ASSIGNED.sub(lambda found, n=number: own_name(found[1], n), source)  # type: ignore[misc]
        for number, source in enumerate(sources, start=1)
    ]


def defining(data: str) -> str:
    """The title of one of the `data_cells`, for when it is folded."""
    return f"{TITLE}define {', '.join(_ASSIGNED.findall(data))}."


def stated_form(question: Question | None) -> Form:
    """What the first code cell says of a question: each part's kind, and the rest in one word."""
    parts = question.parts if question else {}
    return {
        letter: {
            "kind": form.pop("kind"),
            "details": _packed(form | {"cases": parts[letter].cases}),
        }
        for letter, form in form_of(question).items()
    }


def read_stated_forms(version: int, forms: Mapping[int, Form]) -> Forms:
    """Each question's parts, from what the first code cell says."""
    if version not in range(1, VERSION + 1):
        raise ValueError(
            "This notebook needs a newer mahaedu. Install the copy that the class page offers."
        )

    def whole(part: dict[str, object]) -> dict[str, object]:
        details = _unpacked(part["details"]) if "details" in part else {}
        if not isinstance(details, dict):
            raise ValueError("The first code cell has been changed. Copy it from a fresh notebook.")
        return {key: value for key, value in part.items() if key != "details"} | details

    return read_forms(
        {n: {letter: whole(part) for letter, part in form.items()} for n, form in forms.items()}
    )


def method_calls(statements: Sequence[ast.stmt]) -> Iterator[tuple[str, object, ast.Call]]:
    """Each call of a method in a cell: its name, its first argument's value, and the call."""
    for node in (node for statement in statements for node in ast.walk(statement)):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            first = node.args[0] if node.args else None
            yield node.func.attr, first.value if isinstance(first, ast.Constant) else None, node


# What an answer cell prints, and so leaves in the saved notebook.

_RECORDED = re.compile(r"^Recorded for question (\d{1,3}) \((\w*)\): (\{.*\})$", re.MULTILINE)


@dataclass(frozen=True)
class FunctionRun:
    """A function's results, and the fingerprints of the cells that defined it, if known."""

    results: Results
    cells: list[str] | None


@dataclass(frozen=True)
class Recorded:
    """The values that one run of an answer cell left, by letter.

    ``stamp`` tells whether the cell has been edited since.
    """

    values: dict[str, str | FunctionRun] = field(default_factory=dict)
    stamp: str = ""
    library: str = mahaedu.__version__

    def line(self, number: int) -> str:
        """The line to print."""
        stored = {
            letter: value if isinstance(value, str) else {"run": _packed(vars(value))}
            for letter, value in self.values.items()
        }
        text = json.dumps(stored | {"mahaedu": self.library})
        return f"Recorded for question {number} ({self.stamp}): {text}"

    def is_from(self, source: str) -> bool:
        """Whether it came from the cell as it now stands."""
        return self.stamp in ("", stamp(source))


def stamp(source: str) -> str:
    """A code for an answer cell, leaving out typed answers: those are read from the cell itself."""
    return _short_hash(_TYPED_LINE.sub("", source)) if source else ""


def read_recorded(printed: str, source: str) -> dict[int, Recorded]:
    """What the output of a cell with this source records, by question."""
    found = {}
    for number, stamped, text in _RECORDED.findall(printed):
        try:
            stored = upgrading.recorded_values(json.loads(text))
        except (ValueError, RecursionError):
            continue
        library = str(stored.pop("mahaedu"))
        values = {letter: _value(value) for letter, value in stored.items()}
        kept = {letter: value for letter, value in values.items() if value is not None}
        stamped = upgrading.recorded_stamp(stamped, source, stamp(source))
        found[int(number)] = Recorded(kept, stamped, library)
    return found


def _value(stored: object) -> str | FunctionRun | None:
    if isinstance(stored, str):
        return stored
    match _unpacked(stored.get("run")) if isinstance(stored, dict) else None:
        case {"results": saved, "cells": list() | None as cells} if results := as_results(saved):
            return FunctionRun(results, cells and list(map(str, cells)))
    return None


def _short_hash(source: str) -> str:
    return hashlib.sha256("".join(source.split()).encode(errors="replace")).hexdigest()[:6]


def _packed(value: object) -> str:
    """Plain values as one short word, to keep them out of the student's way."""
    return base64.b64encode(zlib.compress(json.dumps(value).encode())).decode()


def _unpacked(word: object) -> object:
    try:
        packed = base64.b64decode(str(word))
        return json.loads(zlib.decompressobj().decompress(packed, 50 * MAX_RESULT_CHARACTERS))
    except (ValueError, RecursionError, zlib.error):
        return None
