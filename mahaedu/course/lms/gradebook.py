"""Fill in the instructor's own Canvas or Moodle export, ready to be imported again.

Other assignments' columns are left out, so that importing the file cannot put back marks that
have changed since it was downloaded. A student with no score gets no row, and so no zero.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from mahaedu._input.csvfile import CsvFile
from mahaedu.course.files import points_text, some

from .names import Student, column, id_key, squeeze
from .system import Roster

_PARTICIPANT = re.compile(r"([^\W\d][^\d@]{4,}|[^\x00-\x7f][^\d@]*)\d+")
_MAXIMUM = re.compile(r"\d+[.,]\d\d+")


_IDS = {"id", "sisuserid", "sisloginid", "integrationid", "idnumber", "username"}
_CANVAS_IDENTITY = (
    *("student", "lastname", "firstname", "id", "sisuserid", "sisloginid"),
    *("integrationid", "rootaccount", "section"),
)
_MOODLE_IDENTITY = {"firstname", "lastname", "surname", "idnumber", "emailaddress", "username"}


class Filled(NamedTuple):
    """The rows to import, and what to know before importing them."""

    rows: list[list[str]]
    remarks: list[str]


def align(students: Sequence[Student], lms: Roster | None) -> tuple[list[Student], dict[str, int]]:
    """The students with their numbers in the LMS, and by id the position of each one's row.

    With no roster, the export's students are the class.
    """
    if lms is None:
        return list(students), {}
    students = students or list(lms.students.values())
    # Of the export's several kinds of id, the roster's is the one that agrees most often.
    ids = {id_key(student.id) for student in students}
    columns = [i for i, heading in enumerate(lms.table.header) if squeeze(heading) in _IDS]
    keyed = [{id_key(s.id): row for row, s in lms.students.items()}]
    keyed += [{id_key(lms.table.rows[row][i]): row for row in lms.students} for i in columns]
    by_id = max(keyed, key=lambda rows: len(ids & rows.keys()))
    by_email = {s.email.lower(): row for row, s in lms.students.items() if s.email}
    rows = {
        student.id: row
        for student in students
        if (row := by_id.get(id_key(student.id))) is not None
        and _may_be_one(student, lms.students[row])
    }
    taken = set(rows.values())
    for student in students:
        row = by_email.pop(student.email.lower() or student.id.lower(), None)
        if row is not None and row not in taken:
            rows.setdefault(student.id, row)
    if not rows:
        raise ValueError(
            f"{lms.table.name} shares no id or email with the roster. Give this class's export."
        )
    numbers = {who: lms.students[row].lms_id for who, row in rows.items()}
    return [replace(student, lms_id=numbers.get(student.id, "")) for student in students], rows


def _may_be_one(first: Student, second: Student) -> bool:
    """Two systems' numbers can agree by chance, so two names must also have a word in common."""
    words = [set(map(squeeze, re.split(r"[\s,-]+", s.name))) - {""} for s in (first, second)]
    return not all(words) or bool(words[0] & words[1])


def fill(roster: Roster, title: str, maximum: float, scores: Mapping[int, float]) -> Filled:
    """The rows to import, given the score for each row position of the export that has one."""
    if roster.system == "canvas":
        return _canvas(roster, title, maximum, scores)
    if sheet := worksheet_columns(roster.table):
        return _worksheet(roster, *sheet[1:], maximum, scores)
    return _moodle(roster, title, maximum, scores)


def _canvas(roster: Roster, title: str, maximum: float, scores: Mapping[int, float]) -> Filled:
    header, rows = roster.table.header, roster.table.rows
    kept = [i for name in _CANVAS_IDENTITY if (i := column(header, name)) is not None]
    existing = _titled(header, title, r"\s*\(\d+\)$")
    possible = next((row for row in rows if squeeze(row[kept[0]]) == "pointspossible"), None)
    stated = "" if possible is None or existing is None else possible[existing]
    out_of = _number(stated) or maximum
    comma = "," in stated or roster.table.separator == ";"
    filled = [
        [*(header[i] for i in kept), title if existing is None else header[existing]],
        ["    Points Possible", *[""] * (len(kept) - 1), _decimal(out_of, comma)],
    ]
    excused = []
    for position, score in scores.items():
        row = rows[position]
        if existing is not None and row[existing].upper() == "EX":
            excused.append(roster.students[position].id)
        else:
            filled.append([*(row[i] for i in kept), _decimal(score * out_of / maximum, comma)])
    remarks = _scaled(maximum, out_of)
    if existing is None:
        remarks.append(f"The export has no assignment {title!r}, so Canvas may make a new one.")
    if excused:
        remarks.append(f"Excused in Canvas, and so left out: {some(excused)}.")
    return Filled(filled, remarks)


def _worksheet(
    roster: Roster, grade: int, out_of: int | None, maximum: float, scores: Mapping[int, float]
) -> Filled:
    filled, scale = [list(roster.table.header)], maximum
    for position, score in scores.items():
        row = list(roster.table.rows[position])
        stated = "" if out_of is None else row[out_of]
        scale = _number(stated) or maximum
        row[grade] = _decimal(score * scale / maximum, "," in stated)
        filled.append(row)
    return Filled(filled, _scaled(maximum, scale))


def _moodle(roster: Roster, title: str, maximum: float, scores: Mapping[int, float]) -> Filled:
    header, rows = roster.table.header, roster.table.rows
    kept = [i for i, heading in enumerate(header) if squeeze(heading) in _MOODLE_IDENTITY]
    existing = _titled(header, title, r"^[^:]*:\s*|\s*\(Real\)$")
    filled = [[*(header[i] for i in kept), title if existing is None else header[existing]]]
    filled += [[*(rows[p][i] for i in kept), points_text(s)] for p, s in scores.items()]
    # This export does not state the item's maximum, which in Moodle starts at 100.
    return Filled(filled, [f"In Moodle, make the maximum grade {points_text(maximum)} first."])


def _scaled(maximum: float, out_of: float) -> list[str]:
    ours, theirs = points_text(maximum), points_text(out_of)
    return [] if ours == theirs else [f"The import is scaled from {ours} points to {theirs}."]


def _titled(header: Sequence[str], title: str, decoration: str) -> int | None:
    """The column of the assignment with this title, once the LMS's additions are removed."""
    bare = [squeeze(re.sub(decoration, "", heading)) for heading in header]
    return bare.index(squeeze(title)) if squeeze(title) in bare else None


def _number(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d+)?", cell) else None


def _decimal(points: float, comma: bool) -> str:
    return points_text(points).replace(".", "," if comma else ".")


def worksheet_columns(table: CsvFile) -> tuple[int, int, int | None] | None:
    """A Moodle grading worksheet's participant, grade and maximum grade. None for other files.

    Its headings are translated, so beyond English the layout decides: participants come first, and
    the grade stands just before the maximum grade, which is the same number in every row.
    """
    participant = column(table.header, "identifier") or 0
    if len(table.header) < 6 or not all(_PARTICIPANT.fullmatch(r[participant]) for r in table.rows):
        return None
    if squeeze(table.header[participant]) == "identifier":
        grade = column(table.header, "grade")
        if grade is not None:
            return participant, grade, column(table.header, "maximumgrade")
    for position in reversed(range(3, len(table.header))):
        values = {row[position] for row in table.rows}
        if len(values) == 1 and _MAXIMUM.fullmatch(values.pop()):
            return participant, position - 1, position
    return None
