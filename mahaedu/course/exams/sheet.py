"""The answer sheet of a paper exam: its columns, and the blank workbook that markers fill in.

It has a row for each student: ``id``, ``name``, ``version``, and two columns for each part, such as
``1a answer`` and ``1a points``. There are two because a lone 2 could be either an answer or a mark.
The last heading gives the version of this format, and the exam's code.
"""

import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from mahaedu.course.answers.submission import WRITTEN
from mahaedu.course.assigning.rubrics import lettered
from mahaedu.course.files import points_text
from mahaedu.course.record import QuestionSet, Record

from .answers import share

VERSION = 1
SHEET = "answers.xlsx"
ANSWER, POINTS = "answer", "points"
#: What a marker types for a box that the student left empty.
EMPTY_BOX = "-"

HEADING = re.compile(rf"q?\s*(\d+)\s*\(?([a-z])?\)?[\s_]+({ANSWER}|{POINTS})\b.*", re.DOTALL)
STAMP = re.compile(r"sheet_v(\d+) (mahaedu-[0-9a-f]+)")

_SPARE_ROWS = 500  # These are ready for students whom the roster does not list.
_TEXT = (
    "@"  # In a cell with this format, a spreadsheet keeps 7/3 as typed, and makes no date of it.
)
_HELP = [
    "How to fill in the sheet Answers",
    "Type each student's version, from the top of their paper.",
    "For each part, type either the answer that is in the student's box, or the points.",
    "Type an answer as the student wrote it: 7/3, 2.33, sqrt(2), B, 1, -2 for a vector, or "
    "4, 2; 2, 4 for a matrix.",
    f"Type {EMPTY_BOX} for a box that the student left empty. An empty cell means not marked yet.",
    "For partial credit, type both. The points count, and the answer names the mistake.",
    "Leave the whole row empty for a student who did not sit the exam.",
    "Save the file, and give it to mahaedu grade, after the exam's folder.",
]


class Box(NamedTuple):
    """A part, a criterion or a written question. Only the first kind can take a typed answer.

    ``points`` are those printed on the paper or the key.
    """

    number: int
    letter: str
    points: float
    takes_answer: bool


def boxes(record: Record, version: QuestionSet) -> Iterator[Box]:
    """Everything that has to be marked in one version."""
    asked = zip(record.items, version.questions(), strict=True)
    for number, (item, question) in enumerate(asked, start=1):
        if question:
            for letter, points in share(item.points, question.parts).items():
                yield Box(number, letter, points, question.parts[letter].kind != "function")
        elif item.rubric:
            for letter, criterion in lettered(item.rubric).items():
                yield Box(number, letter, criterion.points, False)
        else:
            yield Box(number, WRITTEN, item.points, False)


def exam_code(record: Record) -> str:
    """What tells this exam's sheet from another's."""
    return f"mahaedu-{record.derive('sheet')[:16]}"


def columns(record: Record) -> dict[str, float | None]:
    """Each part's headings, with the most that a column of points can take, or None for answers.

    Questions from a pool may differ in their parts, so these cover all the versions.
    """
    alike: dict[tuple[int, str], list[Box]] = {}
    for box in (box for version in record.question_sets for box in boxes(record, version)):
        alike.setdefault((box.number, box.letter or "a"), []).append(box)
    found: dict[str, float | None] = {}
    for (number, letter), each in sorted(alike.items()):
        label = f"{number}{letter}" if (number, "b") in alike else str(number)
        if any(box.takes_answer for box in each):
            found[f"{label} {ANSWER}"] = None
        points = {box.points for box in each}
        out_of = f" (of {points_text(max(points))})" if len(points) == 1 else ""
        found[f"{label} {POINTS}{out_of}"] = max(points)
    return found


def blank_sheet(record: Record) -> bytes:
    """The workbook, with a row for each student who is on the roster."""
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font, PatternFill
    from openpyxl.worksheet.datavalidation import DataValidation

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "Answers", "D2"
    students = [student for student in record.students if student.id not in record.left]
    stamp = f"sheet_v{VERSION} {exam_code(record)}"
    most = {"id": None, "name": None, "version": len(record.question_sets), **columns(record)}
    for place, (heading, limit) in enumerate(most.items(), start=1):
        cell = sheet.cell(1, place, heading)
        cell.font, cell.alignment = Font(bold=True), Alignment(wrap_text=True, vertical="top")
        column = sheet.column_dimensions[cell.column_letter]
        column.width = {"id": 14, "name": 24}.get(heading, 11 if limit is None else 9)
        if limit is None:
            column.number_format = _TEXT
            for row in range(2, len(students) + 2):  # Not every program reads a column's format.
                sheet.cell(row, place).number_format = _TEXT
            continue
        cell.fill = column.fill = PatternFill("solid", fgColor="E8EEF6")
        # It only warns, because the exam's points and versions may change after the sheet is made.
        check = DataValidation("decimal", "0", str(limit), errorStyle="warning", allow_blank=True)
        check.showErrorMessage, check.error = True, f"The most here is {points_text(limit)}."
        check.add(f"{cell.column_letter}2:{cell.column_letter}{len(students) + _SPARE_ROWS}")
        sheet.add_data_validation(check)
    sheet.cell(1, len(most) + 1, stamp).font = Font(color="808080")
    sheet.row_dimensions[1].height = 45

    for row, student in enumerate(students, start=2):
        for place, text in enumerate([student.id, student.name], start=1):
            cell = sheet.cell(row, place, "".join(filter(str.isprintable, text)))
            cell.data_type = "s"  # Even a name that starts with = is no formula.
    notes = book.create_sheet("How to fill it in")
    for line in _HELP:
        notes.append([line])
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()
