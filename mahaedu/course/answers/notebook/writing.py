"""Write a student's notebook, and tell later whether anyone has changed it."""

import json

from mahaedu._tools.wheel import WHEEL_NAME
from mahaedu.course import upgrading
from mahaedu.course.answers.submission import digest
from mahaedu.course.assigning.plan import Item
from mahaedu.course.record import QuestionSet, Record
from mahaedu.practice.markup import escape, for_jupyter
from mahaedu.practice.question import Question

from . import enclosed, layout
from .saved_answers import read_notebook

_Cells = list[tuple[str, str]]
# A cell that defines this much data is folded away, under a title.
_FOLDED_FROM = 2_000


def notebook_text(record: Record, question_set: QuestionSet) -> str:
    """The ``.ipynb`` file for one question set. The same record always gives the same file."""
    questions = question_set.questions()
    owner = f"For {escape(question_set.student)}. " if question_set.student else ""
    opening = [
        f"# {escape(record.title)}",
        layout.OWNER.format(
            owner=owner, points=layout.in_points(record.maximum), code=question_set.code
        ),
        for_jupyter(record.preface),
        layout.HOW.format(wheel=WHEEL_NAME),
    ]
    forms = (f"        {n}: {layout.stated_form(q)!r}," for n, q in enumerate(questions, start=1))
    names = enclosed.names_of(layout.texts_of(record.preface, record.items, questions))
    version = layout.VERSION if names else layout.VERSION_WITHOUT_FILES
    setup = layout.SETUP.format(
        wheel=WHEEL_NAME, code=question_set.code, version=version, forms="\n".join(forms)
    )
    cells = [("markdown", "\n\n".join(filter(None, opening))), ("code", setup)]
    if names:
        cells.append(("code", enclosed.saving_cell(names)))
    if not question_set.student:
        cells.append(("code", layout.SIGN))
    asked = zip(record.items, questions, layout.data_cells(questions), strict=True)
    for number, (item, question, data) in enumerate(asked, start=1):
        cells += (
            _drawn(number, item, question.public(), data) if question else _written(number, item)
        )
    cells += [("markdown", layout.LAST), ("code", layout.CHECK)]
    stored = [
        _cell(position, kind, enclosed.text_cell(source, names) if kind == "markdown" else source)
        for position, (kind, source) in enumerate(cells)
    ]
    metadata = {
        "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
        "language_info": {"name": "python"},
        "mahaedu": {"as_issued": digest(stored)},
    }
    notebook = {"cells": stored, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def is_as_issued(content: bytes, record: Record) -> bool:
    """Whether a file in ``release/`` is still as some run of `assign` wrote it."""
    try:
        text = content.decode()
        notebook = upgrading.released_notebook(
            text, is_worked=lambda: read_notebook("", text, record).is_worked
        )
        return bool(notebook["metadata"]["mahaedu"]["as_issued"] == digest(notebook["cells"]))
    except (KeyError, TypeError, ValueError):
        return False


def _drawn(number: int, item: Item, question: Question, data: str) -> _Cells:
    heading = layout.question_heading(number, question.title, item.points)
    starters = (part.starter for part in question.parts.values())
    if len(data) > _FOLDED_FROM:
        data = f"{layout.defining(data)}\n{data}"
    return [
        ("markdown", f"{heading}\n\n{for_jupyter(layout.question_text(question))}"),
        *(("code", source) for source in (data, *starters) if source),
        ("code", layout.answer_cell(number, question)),
    ]


def _written(number: int, item: Item) -> _Cells:
    heading = layout.question_heading(number, "", item.points)
    text = [heading, for_jupyter(item.written), *[layout.HAND_IN_A_FILE] * item.upload]
    return [
        ("markdown", "\n\n".join(text)),
        ("markdown", f"**{layout.YOUR_ANSWER} {number}**\n\n{layout.WRITE_HERE}"),
    ]


def _cell(position: int, kind: str, source: str) -> dict[str, object]:
    metadata = {}
    if source.startswith(enclosed.TITLE):
        metadata = {"jupyter": {"source_hidden": True}, "cellView": "form"}
    cell: dict[str, object] = {"cell_type": kind, "id": f"cell-{position}", "metadata": metadata}
    if kind == "code":
        cell |= {"execution_count": None, "outputs": []}
    return cell | {"source": source.splitlines(keepends=True)}
