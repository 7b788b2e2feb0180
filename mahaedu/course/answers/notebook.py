"""Write a student's notebook. All that the grader needs is in its cells' text, none in metadata."""

import json
from typing import Any

from mahaedu.course.assigning.plan import Item
from mahaedu.course.files import points_text
from mahaedu.course.record import Copy, Record
from mahaedu.practice.markup import escape
from mahaedu.practice.question import Question
from mahaedu.wheel import WHEEL_NAME

from .forms import VERSION, WRITE_HERE, YOUR_ANSWER, form_of

_HOW = """\
**How to answer.** Run the cell below first. Under each question, type your answer between the \
quotes, as in `a="sqrt(7/3)"`, or put Python in their place, as in `a=metric.distance(x, y)`. \
Run the cell to see how your answer was read. Add cells of your own wherever you like. \
When you have finished, save the notebook, run its last cell, and hand in the `.ipynb` file.

**No mahaedu yet?** Get the course's copy, `{wheel}`, from where you got this notebook. \
Put it in the notebook's folder (in Colab, upload it) and run `%pip install ./{wheel}` in a new \
cell."""

_SETUP = """\
try:
    import mahaedu as me
except ModuleNotFoundError:
    raise ModuleNotFoundError(
        "Put the course's copy of mahaedu beside this notebook, then run in a new cell: "
        "%pip install ./{wheel}"
    ) from None
import numpy as np

# This names your copy and the kinds of answer it takes. Leave it as it is.
sheet = me.course.Sheet(
    "{code}",
    version={version},
    forms={{
{forms}
    }},
)"""

_LAST = """\
## Before you hand in

Save the notebook, then run this cell. It lists what is blank, unreadable or not saved. \
It does not say whether an answer is right."""


def notebook_text(record: Record, copy: Copy) -> str:
    """The ``.ipynb`` file for one copy. The same record always gives the same file."""
    questions = [question and question.public() for question in copy.questions()]
    owner = f"For {escape(copy.student)}. " if copy.student else ""
    forms = (f"        {n}: {json.dumps(form_of(q))}," for n, q in enumerate(questions, start=1))
    setup = _SETUP.format(wheel=WHEEL_NAME, code=copy.code, version=VERSION, forms="\n".join(forms))
    opening = [
        f"# {escape(record.title)}",
        f"{owner}{_points(record.maximum)} in all. <!-- {copy.code} -->",
        record.instructions,
        _HOW.format(wheel=WHEEL_NAME),
    ]
    cells = [("markdown", "\n\n".join(filter(None, opening))), ("code", setup)]
    if not copy.student:
        cells.append(("code", 'sheet.sign("")  # Type your student id between the quotes.'))
    for number, (item, question) in enumerate(zip(record.items, questions, strict=True), start=1):
        cells += _drawn(number, item, question) if question else _written(number, item)
    cells += [("markdown", _LAST), ("code", "sheet.check()")]
    notebook = {
        "cells": [_cell(position, *cell) for position, cell in enumerate(cells)],
        "metadata": {
            "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
            "language_info": {"name": "python"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def _drawn(number: int, item: Item, question: Question) -> list[tuple[str, str]]:
    text = question.markdown()
    starters = [part.starter for part in question.parts.values() if part.starter]
    for starter in starters:
        text = text.replace(f"```python\n{starter}\n```", "*Complete the function below.*")
    blanks = (f"    {letter}={p.name or json.dumps('')},\n" for letter, p in question.parts.items())
    return [
        ("markdown", f"## Question {number}: {question.title} ({_points(item.points)})\n\n{text}"),
        *(("code", source) for source in (question.given, *starters) if source),
        ("code", f"sheet.answer(\n    {number},\n{''.join(blanks)})"),
    ]


def _written(number: int, item: Item) -> list[tuple[str, str]]:
    return [
        ("markdown", f"## Question {number} ({_points(item.points)})\n\n{item.written}"),
        ("markdown", f"**{YOUR_ANSWER} {number}**\n\n{WRITE_HERE}"),
    ]


def _points(points: float) -> str:
    return "1 point" if points == 1 else f"{points_text(points)} points"


def _cell(position: int, kind: str, source: str) -> dict[str, Any]:
    cell = {"cell_type": kind, "id": f"cell-{position}", "metadata": {}}
    unrun: dict[str, Any] = {"execution_count": None, "outputs": []} if kind == "code" else {}
    return cell | unrun | {"source": source.splitlines(keepends=True)}
