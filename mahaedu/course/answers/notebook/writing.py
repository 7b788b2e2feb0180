"""Write a student's notebook, and tell later whether anyone has changed it."""

import json

from mahaedu.course.answers.submission import digest
from mahaedu.course.assigning.plan import Item
from mahaedu.course.record import Copy, Record
from mahaedu.practice.markup import escape
from mahaedu.practice.question import Question
from mahaedu.wheel import WHEEL_NAME

from . import layout
from .reading import read_notebook

_Cells = list[tuple[str, str]]


def notebook_text(record: Record, copy: Copy) -> str:
    """The ``.ipynb`` file for one copy. The same record always gives the same file."""
    questions = copy.questions()
    owner = f"For {escape(copy.student)}. " if copy.student else ""
    opening = [
        f"# {escape(record.title)}",
        layout.OWNER.format(owner=owner, points=layout.in_points(record.maximum), code=copy.code),
        record.instructions,
        layout.HOW.format(wheel=WHEEL_NAME),
    ]
    forms = (f"        {n}: {layout.stated_form(q)!r}," for n, q in enumerate(questions, start=1))
    setup = layout.SETUP.format(
        wheel=WHEEL_NAME, code=copy.code, version=layout.VERSION, forms="\n".join(forms)
    )
    cells = [("markdown", "\n\n".join(filter(None, opening))), ("code", setup)]
    if not copy.student:
        cells.append(("code", layout.SIGN))
    asked = zip(record.items, questions, layout.data_cells(questions), strict=True)
    for number, (item, question, data) in enumerate(asked, start=1):
        cells += (
            _drawn(number, item, question.public(), data) if question else _written(number, item)
        )
    cells += [("markdown", layout.LAST), ("code", layout.CHECK)]
    stored = [_cell(position, *cell) for position, cell in enumerate(cells)]
    metadata = {
        "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
        "language_info": {"name": "python"},
        "mahaedu": {"as_issued": digest(stored)},
    }
    return _as_file({"cells": stored, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5})


def is_as_issued(content: bytes, record: Record) -> bool:
    """Whether a file in ``release/`` is still as some run of `assign` wrote it."""
    try:
        text = content.decode()
        notebook = json.loads(text)
        if "mahaedu" in notebook["metadata"]:
            return bool(notebook["metadata"]["mahaedu"]["as_issued"] == digest(notebook["cells"]))
        # Version 1 has no such code. Editors sort a cell's keys, and we did not.
        unsorted = all(
            list(cell)[:3] == ["cell_type", "id", "metadata"] for cell in notebook["cells"]
        )
    except (KeyError, TypeError, ValueError):
        return False
    return unsorted and text == _as_file(notebook) and not read_notebook("", text, record).is_worked


def _drawn(number: int, item: Item, question: Question, data: str) -> _Cells:
    heading = layout.question_heading(number, question.title, item.points)
    starters = (part.starter for part in question.parts.values())
    return [
        ("markdown", f"{heading}\n\n{layout.question_text(question)}"),
        *(("code", source) for source in (data, *starters) if source),
        ("code", layout.answer_cell(number, question)),
    ]


def _written(number: int, item: Item) -> _Cells:
    return [
        ("markdown", f"{layout.question_heading(number, '', item.points)}\n\n{item.written}"),
        ("markdown", f"**{layout.YOUR_ANSWER} {number}**\n\n{layout.WRITE_HERE}"),
    ]


def _cell(position: int, kind: str, source: str) -> dict[str, object]:
    cell: dict[str, object] = {"cell_type": kind, "id": f"cell-{position}", "metadata": {}}
    if kind == "code":
        cell |= {"execution_count": None, "outputs": []}
    return cell | {"source": source.splitlines(keepends=True)}


def _as_file(notebook: object) -> str:
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"
