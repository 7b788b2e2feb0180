"""The format of ``marks.csv``, and of the files that the marking page saves.

A row's last cell holds its *basis*: hashes of the student, the work and the points that the marker
had in front of them. If any of those changes, the row stops counting. The basis also says whose row
it is, since a spreadsheet may round a long id, or turn one like ``mar12`` into a date.
"""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Self

from mahaedu._input.csvfile import CsvFile, read_csv
from mahaedu.course import files, lms, upgrading

VERSION = 2
MARKS = "marks.csv"
TOTAL = "total"
FILE = "file"
BLANKS = "blanks"
LATE = "late"
EVERYONE = "*"

# The version is part of a heading, since sorting the rows leaves the headings in place.
CHECK = f"check_v{VERSION}"
HEADER = ("id", "question", "points", "comment", "out_of", "why", "answer", CHECK)
#: The marking page adds a column with this heading, to say which assignment its file is for.
ASSIGNMENT = "assignment"
MAX_CELL_CHARACTERS = 30_000  # Excel's limit is a little higher.

_BASIS = re.compile(r"x([0-9a-f]{10})-([0-9a-f]{12})-([0-9a-f]{6})(?:-(\d{1,4}))?")
_PERCENT_OFF = re.compile(r"[-−–]\s*([0-9]+(?:[.,][0-9]+)?)\s*%")
_QUESTION = re.compile(r"(?:q|question)? ?0*(\d+)(?:[.,]0+)?[ .]?\(?([a-z])?\)?")


class Basis(NamedTuple):
    """Hashes of the student whom a row is about, of their work, and of what it was worth.

    A row of a later ``round`` settles a disagreement between rows of an earlier one.
    """

    who: str
    work: str
    terms: str
    round: int = 0

    @classmethod
    def of(cls, who: str, work: str, terms: str) -> Self:
        """The basis made of these three things."""
        return cls(_hash(who)[:10], _hash(work)[:12], _hash(terms)[:6])

    @classmethod
    def read(cls, cell: str) -> Self | None:
        """The basis in a cell, if it holds one."""
        found = _BASIS.fullmatch(cell)
        return cls(found[1], found[2], found[3], int(found[4] or 0)) if found else None

    def __str__(self) -> str:
        """It starts with a letter, so that a spreadsheet does not take it for a number."""
        return f"x{self.who}-{self.work}-{self.terms}" + (f"-{self.round}" if self.round else "")


class Adjustment(NamedTuple):
    """What a row can give in place of points: a percentage off the student's score, or ``EX``."""

    percent_off: float = 0
    is_excused: bool = False


def mark_text(mark: float | Adjustment | None) -> str:
    """A row's mark as it is typed.

    >>> mark_text(1.5), mark_text(Adjustment(10)), mark_text(Adjustment(is_excused=True))
    ('1.5', '-10%', 'EX')
    """
    if not isinstance(mark, Adjustment):
        return files.points_text(mark)
    return "EX" if mark.is_excused else f"{files.points_text(0 - mark.percent_off)}%"


@dataclass(frozen=True)
class MarkRow:
    """One row, with its ``cells`` by heading. ``points`` is None until somebody fills it in.

    ``place`` tells it from the rows of all the other files. A row with no basis may come with a
    test, ``is_about``, of which answer's text it is for.
    """

    cells: Mapping[str, str]
    question: str
    points: float | Adjustment | None = None
    file: str = MARKS
    line: int = 0
    place: int = 0
    is_about: Callable[[str], bool] | None = None

    def with_cells(self, cells: Mapping[str, str]) -> Self:
        """The same row with some cells changed."""
        return replace(self, cells={**self.cells, **cells})

    @property
    def basis(self) -> Basis | None:
        """What it was given for. A row that was typed by hand has no basis at first."""
        return Basis.read(self.cells[CHECK])

    @property
    def comment(self) -> str:
        """What the marker says to the student."""
        return self.cells["comment"]

    @property
    def where(self) -> str:
        """Its place, for a message."""
        return f"{self.file}, line {self.line}" if self.line else f"an earlier {self.file}"

    @property
    def is_untouched(self) -> bool:
        """Whether the grader made it and nobody has typed in it."""
        typed = (cell for key, cell in self.cells.items() if key not in HEADER)
        return (
            bool(self.cells[CHECK]) and self.points is None and not self.comment and not any(typed)
        )


@dataclass(frozen=True)
class MarksFile:
    """The rows of one file. ``headings`` maps the key of each column to its heading as typed."""

    rows: list[MarkRow] = field(default_factory=list)
    headings: dict[str, str] = field(default_factory=lambda: {name: name for name in HEADER})
    separator: str = ","

    def content(self) -> bytes:
        """The file, with the columns and the separator that the instructor saved."""
        rows = ([row.cells.get(key, "") for key in self.headings] for row in self.rows)
        return files.csv_file([list(self.headings.values()), *rows], separator=self.separator)


def read_table(path: Path) -> CsvFile:
    """The cells of a marks file, before any of them is checked."""
    return read_csv(path, is_header=lambda cells: lms.column(cells, "question") is not None)


def read_marks(path: Path, questions: Sequence[str]) -> MarksFile:
    """Read a marks file, given the questions and parts that a row can be about."""
    table = read_table(path)
    keys = _keys(table.header, table.name)
    rows = []
    for line, typed in zip(table.lines, table.rows, strict=True):
        if typed == table.header:  # Two files were pasted together.
            continue
        cells = dict.fromkeys(HEADER, "") | dict(
            zip(keys, map(files.unguarded, typed), strict=True)
        )
        rows.append(read_row(cells, questions, table.name, line))
    typed_headings = dict(zip(keys, table.header, strict=True)) | {CHECK: CHECK}
    missing = {name: name for name in HEADER if name not in typed_headings}
    return MarksFile(rows, typed_headings | missing, table.separator)


def read_row(cells: Mapping[str, str], questions: Sequence[str], file: str, line: int) -> MarkRow:
    """One row, from a cell for each of our headings."""
    check, where = cells[CHECK].lower(), f"{file}, line {line},"
    question = _question(cells["question"], questions, where)
    points = _mark(cells["points"], question, where)
    is_about = upgrading.mark_check(check)
    row = MarkRow({**cells, CHECK: check}, question, points, file, line, is_about=is_about)
    if check and not row.basis and not is_about:
        raise ValueError(
            f"{where} has {check!r} under {CHECK}, a column that only `grade` fills in. Undo that "
            "change, or empty the cell."
        )
    if cells["id"] == EVERYONE and not (question.isdigit() or question == LATE):
        raise ValueError(
            f"{where} is for everyone (its id is *), so it must be for a whole question. Give a "
            f"question's number, or {LATE} for the penalty on late work."
        )
    return row


def part_label(number: int, letter: str, parts: int) -> str:
    """What a row calls one part of a question that has so many.

    >>> part_label(2, "b", 3), part_label(2, "a", 1)
    ('2(b)', '2')
    """
    return f"{number}({letter})" if parts > 1 else str(number)


def spreadsheet_may_make(student_id: str, cell: str) -> bool:
    """Whether a spreadsheet may have turned this id into this cell.

    >>> spreadsheet_may_make("123456789012", "1.23457E+11"), spreadsheet_may_make("mar12", "12-Mar")
    (True, True)
    """
    if rounded := re.fullmatch(r"(\d)(?:[.,](\d+))?e\+(\d\d)", cell.lower()):
        first, decimals, power = rounded[1], rounded[2] or "", int(rounded[3])
        step = 10 ** max(power - max(len(decimals), 5), 0)
        shown = int(first + decimals) * 10 ** max(power - len(decimals), 0)
        return student_id.isdecimal() and 2 * abs(int(student_id) - shown) <= step
    if re.fullmatch(r"\d+[.,]0+", cell):
        return lms.id_key(student_id) == lms.id_key(re.split("[.,]", cell)[0])
    in_id, in_cell = _as_date(student_id), _as_date(cell)
    is_date = len(in_id) == 2 and not student_id.isdecimal() and re.search("[-/. ]", cell)
    return bool(is_date) and all(number in in_cell for number in in_id)


def _as_date(text: str) -> list[int]:
    """The numbers in a date, with a month's name as its number. Empty if there is another word."""
    months = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
    pieces = re.findall(r"[0-9]{1,4}|[^\W0-9]+", text.lower())
    if not all(piece.isdecimal() or piece[:3] in months for piece in pieces):
        return []
    return [int(p) % 100 if p.isdecimal() else months.index(p[:3]) + 1 for p in pieces]


def _keys(header: Iterable[str], name: str) -> list[str]:
    """Our name for each column. One that the instructor added gets its position."""
    keys: list[str] = []
    for position, heading in enumerate(header):
        key = re.sub(r"\W+", "_", heading.lower())
        if version := re.fullmatch(r"check_v(\d+)", key):
            if int(version[1]) > VERSION:
                raise ValueError(f"{name} was written by a later mahaedu. Upgrade to read it.")
            key = CHECK
        if key in keys:
            raise ValueError(f"{name} has two columns headed {heading}. Keep one.")
        keys.append(key if key in HEADER else str(position))
    if not set(HEADER[:3]) <= set(keys):
        raise ValueError(f"{name} needs the columns id, question and points.")
    return keys


def _question(cell: str, questions: Sequence[str], where: str) -> str:
    question = cell.lower()
    if found := _QUESTION.fullmatch(question):
        question = f"{found[1]}({found[2]})" if found[2] else found[1]
        if found[2] == "a" and question not in questions:
            question = found[1]
    if question not in (*questions, TOTAL, FILE, BLANKS, LATE):
        raise ValueError(
            f"{where} has the question {cell!r}, which is not in this assignment. Give a number "
            f"from 1 to {sum(map(str.isdigit, questions))}, or {TOTAL}. If a question has several "
            "parts, you can add one's letter, as in 1(b)."
        )
    return question


def _mark(cell: str, question: str, where: str) -> float | Adjustment | None:
    if not cell or question not in (TOTAL, LATE):
        return read_points(cell, where)
    if found := _PERCENT_OFF.fullmatch(cell):
        if (percent := float(found[1].replace(",", "."))) > 100:
            raise ValueError(f"{where} takes off {cell!r}. The most is -100%.")
        return Adjustment(percent)
    if question == LATE:
        if re.fullmatch(r"0([.,]0+)?\s*%?", cell):
            return Adjustment(0)
        raise ValueError(
            f"{where} gives {cell!r} for late work. Give a percentage to take off, with its minus "
            "sign, such as -10%. For no penalty, give 0."
        )
    if cell.lower() in ("ex", "excused"):
        return Adjustment(is_excused=True)
    try:
        return read_points(cell, where)
    except ValueError as error:
        raise ValueError(
            f"{error} A total can also be a percentage to take off, with its minus sign, such as "
            "-10%, or EX for a student who is excused."
        ) from None


def read_points(cell: str, where: str) -> float | None:
    """The number of points in a cell, if it is not empty. ``where`` names it for an error."""
    if cell and not re.fullmatch(r"\+?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]{1,2})?", cell):
        raise ValueError(f"{where} gives {cell!r} points. Give a number, such as 0 or 1.5.")
    return float(cell.replace(",", ".")) if cell else None


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
