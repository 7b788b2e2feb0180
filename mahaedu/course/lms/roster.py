"""Who is in the class: a plain list, a Canvas gradebook, or a Moodle gradebook or worksheet."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from mahaedu._input.csvfile import CsvFile, read_csv

MAX_STUDENTS = 5_000
MAX_ID_LENGTH = 100

# The headings that mean each thing, as `squeeze` spells them, the most specific first.
_IDS = ("id", "studentid", "studentnumber", "studentno", "idnumber", "sid", "userid")
_LOGINS = ("username", "login", "netid")
_NAMES = ("name", "fullname", "studentname", "student")
_FIRST_NAMES = ("firstname", "givenname", "forename", "first")
_LAST_NAMES = ("lastname", "surname", "familyname", "last")
_EMAILS = ("email", "emailaddress", "studentemail", "mail")

# "Participant 12" in English; some languages leave out the space.
_PARTICIPANT = re.compile(r"([^\W\d][^\d@]{4,}|[^\x00-\x7f][^\d@]*)\d+")
_MAXIMUM = re.compile(r"\d+[.,]\d\d+")
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.[^@\s]+")

System = Literal["plain", "canvas", "moodle", "worksheet"]


@dataclass(frozen=True)
class Student:
    """One student. ``lms_id`` is the number that Canvas or Moodle puts in download names."""

    id: str
    name: str = ""
    email: str = ""
    lms_id: str = ""


@dataclass(frozen=True)
class Roster:
    """The students of a file, each under the position of their row in ``table``."""

    table: CsvFile
    system: System
    id_heading: str
    students: dict[int, Student]


def squeeze(text: str) -> str:
    """Only the letters and digits, in lower case.

    >>> squeeze("E-mail address")
    'emailaddress'
    """
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def id_key(student_id: str) -> str:
    """One spelling for an id, whatever a person or a spreadsheet did to its case and zeros.

    >>> id_key(" AB12 "), id_key("007"), id_key("0")
    ('ab12', '7', '0')
    """
    return re.sub(r"^0+(?=[0-9]+$)", "", unicodedata.normalize("NFC", student_id).strip().lower())


def column(header: Sequence[str], *headings: str) -> int | None:
    """The position of the first of these headings that the header has."""
    squeezed = [squeeze(cell) for cell in header]
    return next((squeezed.index(name) for name in headings if name in squeezed), None)


def read_roster(path: Path) -> Roster:
    """Read a class list as it was typed or downloaded."""
    table = read_csv(path, is_header=_is_header)
    system, header = _system(table), table.header
    emails = column(header, *_EMAILS)
    if emails is None:
        emails = _filled_with_emails(table)
    if system == "canvas":
        ids, lms_ids = column(header, "sisloginid", "id"), column(header, "id")
    elif sheet := worksheet_columns(table):  # Some languages head the participants "ID".
        others = ["" if position == sheet[0] else cell for position, cell in enumerate(header)]
        ids, lms_ids = column(others, *_IDS, *_LOGINS), sheet[0]
    else:
        ids, lms_ids = column(header, *_IDS, *_LOGINS), None
    # An LMS leaves optional columns empty, so there the id falls back on the next best.
    fallbacks = () if system == "plain" and ids is not None else (emails, lms_ids)
    id_columns = [i for i in (ids, *fallbacks) if i is not None]
    if not id_columns:
        raise ValueError(
            f"{table.name} has no column of ids; its header is {', '.join(header)[:200]!r}. "
            "Head the columns id, name and email."
        )
    names = _name_columns(table, system)
    students = {}
    for position, row in enumerate(table.rows):
        name = " ".join(" ".join(row[i] for i in names).split())
        if row == header or (system == "canvas" and not _is_canvas_student(row, name, lms_ids)):
            continue
        email = "" if emails is None or "@" not in row[emails] else row[emails]
        students[position] = Student(
            id=_whole(next((row[i] for i in id_columns if row[i]), "")),
            name=name,
            email=email,
            lms_id="" if lms_ids is None else re.sub(r"\D", "", _whole(row[lms_ids])),
        )
    _check(table, students)
    used = sorted({next(i for i in id_columns if table.rows[p][i]) for p in students})
    return Roster(table, system, " or ".join(header[i] for i in used), students)


def _whole(cell: str) -> str:
    """An id without the ".0" that a spreadsheet may have added."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", cell)


def _is_header(cells: Sequence[str]) -> bool:
    kinds = (_IDS + _LOGINS, _NAMES + _LAST_NAMES, _EMAILS)
    return sum(column(cells, *headings) is not None for headings in kinds) > 1


def _system(table: CsvFile) -> System:
    header = {squeeze(cell) for cell in table.header}
    if {"id", "section"} <= header and header & {"sisloginid", "sisuserid"}:
        return "canvas"
    if worksheet_columns(table):
        return "worksheet"
    if "lastdownloadedfromthiscourse" in header or {"idnumber", "institution"} <= header:
        return "moodle"
    return "plain"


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


def _filled_with_emails(table: CsvFile) -> int | None:
    for position in range(len(table.header)):
        cells = [row[position] for row in table.rows if row[position]]
        if 2 * sum(bool(_EMAIL.fullmatch(cell)) for cell in cells) > len(cells):
            return position
    return None


def _name_columns(table: CsvFile, system: System) -> list[int]:
    whole = column(table.header, *_NAMES)
    first, last = column(table.header, *_FIRST_NAMES), column(table.header, *_LAST_NAMES)
    if last is not None and (first is not None or whole is None):
        return [i for i in (first, last) if i is not None]
    if whole is None and system == "worksheet":
        return [1]
    return [i for i in (first if whole is None else whole, last) if i is not None]


def _is_canvas_student(row: Sequence[str], name: str, lms_ids: int | None) -> bool:
    """Canvas adds rows of points and posting policies, which have no id, and a test student."""
    is_test = squeeze(name) in ("studenttest", "teststudent")
    return lms_ids is not None and bool(row[lms_ids]) and not is_test


def _check(table: CsvFile, students: dict[int, Student]) -> None:
    if not 0 < len(students) <= MAX_STUDENTS:
        raise ValueError(
            f"{table.name} lists {len(students):,} students. Give from 1 to {MAX_STUDENTS:,}."
        )
    described = any(student.name or student.email for student in students.values())
    seen: dict[str, int] = {}
    for position, student in students.items():
        line = table.lines[position]
        where = f"{table.name}, line {line},"
        if not student.id:
            raise ValueError(f"{where} has no id. Add one, or delete the row.")
        if len(student.id) > MAX_ID_LENGTH or not student.id.isprintable():
            raise ValueError(f"{where} has {student.id[:30]!r} for an id. Use one short line.")
        if re.fullmatch(r"\d([.,]\d+)?E\+\d+", student.id):
            raise ValueError(
                f"{where} has the id {student.id}, which a spreadsheet has rounded. "
                "Download the list again, or format the column as text."
            )
        if not student.name and not student.email and (described or " " in student.id):
            raise ValueError(f"{where} holds only {student.id!r}. Add a name, or delete the row.")
        first = seen.setdefault(id_key(student.id), line)
        if first != line:
            raise ValueError(f"{where} repeats the id {student.id!r} of line {first}. Keep one.")
