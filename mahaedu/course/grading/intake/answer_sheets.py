"""Read the filled-in sheets of a paper exam. Each row becomes a submission, like any homework."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from mahaedu._input.csvfile import CsvFile, read_csv
from mahaedu.course import files, lms
from mahaedu.course.answers.submission import MAX_ANSWER_CHARACTERS, Answer, Submission
from mahaedu.course.exams import sheet
from mahaedu.course.exams.sheet import ANSWER, POINTS, Box
from mahaedu.course.files import points_text
from mahaedu.course.grading.marks.marks_file import read_points, spreadsheet_may_make
from mahaedu.course.grading.scores.scoring import part_points
from mahaedu.course.lms.names import IDS, NAMES, same_name, whole
from mahaedu.course.record import Record
from mahaedu.practice.checking.judging import agree
from mahaedu.practice.checking.typed_answers import read
from mahaedu.practice.parts import Part

from .inbox import Received
from .wrong_version import Keys

NOT_FILLED_IN = "The answer sheet has nothing for it yet."
MADE_A_DATE = "The answer sheet has a date here. A spreadsheet makes one of an answer such as 7/3."
MAY_BE_REWRITTEN = "A spreadsheet may have rewritten it, so it has to be checked with the paper."

_EMPTY_BOX = re.compile(r"[-−–—]+|blank|empty", re.IGNORECASE)
_MONTH = "(jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*"
_DATE = re.compile(
    rf"(\d{{4}}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(\d\d|\d{{4}}))([ T]\d\d?:\d\d.*)?"
    rf"|(?=.*\d)(\d+[-/. ]+)?{_MONTH}([-/., ][-/.,\d ]*)?",
    re.IGNORECASE,
)
# A spreadsheet counts days from 1900. These are the dates from 2023 to 2050.
_DAY_NUMBERS = range(45_000, 55_000)
_OUT_OF = re.compile(r"\(of ([\d.]+)\)")

_Column = tuple[int, str, str]  # A question's number, a part's letter, and ANSWER or POINTS.
_VERSION: _Column = (0, "", "version")


class _Cell(NamedTuple):
    text: str = ""
    row: str = ""
    heading: str = ""

    @property
    def where(self) -> str:
        return f"{self.row}, under {self.heading!r},"


def read_sheets(paths: Sequence[Path], record: Record) -> list[Received]:
    """A submission for each student who has anything filled in.

    Markers may share the work by students or by questions, each in their own copy of the sheet.
    """
    typed: dict[str, dict[_Column, _Cell]] = defaultdict(dict)
    ids: dict[str, str] = {}
    for path in paths:
        for student, cells in _rows(_table(path, record), record):
            known = typed[ids.setdefault(lms.id_key(student), student)]
            for column, cell in cells.items():
                other = known.setdefault(column, cell)
                if other.text != cell.text:
                    raise ValueError(
                        f"{cell.where} has {cell.text!r} for {student}, but {other.row}, has "
                        f"{other.text!r}. Make them agree, or empty one."
                    )
    if not typed:
        raise ValueError(
            f"Nothing is filled in, in {' or '.join(map(str, paths))}. Type the students' answers "
            "or points, save the file, and grade again."
        )
    versions = [list(sheet.boxes(record, version)) for version in record.question_sets]
    keys = Keys(record)
    return [
        Received(_submission(student, cells, record, versions, keys), inside="")
        for student, cells in typed.items()
    ]


def _table(path: Path, record: Record) -> CsvFile:
    if path.suffix.lower() not in (".xlsx", ".xlsm", ".csv", ".tsv", ".txt"):
        raise ValueError(
            f"{record.title} is a paper exam, and {path} is not its answer sheet. Fill in "
            f"{sheet.SHEET}, save it as .xlsx or as CSV, and give that file."
        )
    table = read_csv(path, is_header=_is_header)
    if not _is_header(table.header):
        raise ValueError(
            f"{table.name} is not an answer sheet: it needs a column headed id, and others such "
            f"as '1a answer'. Fill in the {sheet.SHEET} that `exam` wrote."
        )
    for stamp in filter(None, map(sheet.STAMP.fullmatch, map(str.lower, table.header))):
        if int(stamp[1]) > sheet.VERSION:
            raise ValueError(f"{table.name} was written by a later mahaedu. Upgrade to read it.")
        if stamp[2] != sheet.exam_code(record):
            raise ValueError(
                f"{table.name} is the sheet of another exam, not of this one ({record.title}). "
                "Check that the exam's folder and the sheet belong together."
            )
    return table


def _is_header(cells: Sequence[str]) -> bool:
    has_part = any(sheet.HEADING.fullmatch(cell.lower()) for cell in cells)
    return has_part and lms.column(cells, *IDS) is not None


def _columns(table: CsvFile) -> dict[_Column, int]:
    """The position of each of our columns. Markers may add others, for their own notes."""
    found: dict[_Column, int] = {}
    for position, heading in enumerate(table.header):
        if part := sheet.HEADING.fullmatch(heading.lower()):
            column = int(part[1]), part[2] or "a", part[3]
        elif heading.lower() == "version":
            column = _VERSION
        else:
            continue
        if found.setdefault(column, position) != position:
            raise ValueError(f"{table.name} has two columns headed {heading!r}. Keep one.")
    return found


def _rows(table: CsvFile, record: Record) -> Iterator[tuple[str, dict[_Column, _Cell]]]:
    """The id and the filled cells of each row that has any."""
    columns, header = _columns(table), table.header
    ids, names = lms.column(header, *IDS) or 0, lms.column(header, *NAMES)
    by_id = {lms.id_key(student.id): student for student in record.students}
    for line, typed in zip(table.lines, table.rows, strict=True):
        row, where = list(map(files.unguarded, typed)), f"{table.name}, row {line}"
        cells = {c: _Cell(row[at], where, header[at]) for c, at in columns.items() if row[at]}
        if cells and typed != header:
            listed = lms.Student(whole(row[ids]), "" if names is None else row[names])
            yield _whose(listed, by_id, where), cells


def _whose(listed: lms.Student, by_id: Mapping[str, lms.Student], where: str) -> str:
    """The id of the student in a row. One who is not on the roster keeps the id that was typed."""
    if not listed.id:
        raise ValueError(f"{where}, has no id. Type the student's id, or empty the row.")
    if student := by_id.get(lms.id_key(listed.id)):
        if listed.name and student.name and not same_name(listed, student):
            raise ValueError(
                f"{where}, gives the id {listed.id} to {listed.name}, but on the roster that is "
                f"{student.name}. If one column was sorted without the others, undo that. "
                "Otherwise correct the id or the name."
            )
        return student.id
    altered = [s for s in by_id.values() if spreadsheet_may_make(s.id, listed.id)]
    possible = [s for s in altered if not (listed.name and s.name) or same_name(listed, s)]
    if len(possible) == 1:
        return possible[0].id
    if altered or re.fullmatch(r"[\d.,]+e\+\d+", listed.id, re.IGNORECASE):
        raise ValueError(
            f"{where}, has the id {listed.id}, which a spreadsheet has rewritten. Format the "
            "column as text, and type the id again."
        )
    return listed.id


def _submission(
    student: str,
    cells: Mapping[_Column, _Cell],
    record: Record,
    versions: Sequence[Sequence[Box]],
    keys: Keys,
) -> Submission:
    rows = " and ".join(dict.fromkeys(cell.row for cell in cells.values()))
    version = _version(cells.get(_VERSION), len(versions), rows)
    question_set, unused = record.question_sets[version], dict(cells)
    unused.pop(_VERSION, None)
    typed: dict[Box, tuple[_Cell, _Cell]] = {}
    for box in versions[version]:
        place = box.number, box.letter or "a"
        answer = unused.pop((*place, ANSWER), _Cell()) if box.takes_answer else _Cell()
        typed[box] = answer, unused.pop((*place, POINTS), _Cell())
    for cell in (cell for cell in unused.values() if not _EMPTY_BOX.fullmatch(cell.text)):
        raise ValueError(
            f"{cell.where} has {cell.text!r}, but version {version + 1} has nothing that goes in "
            "that column. Check the student's version, and that the row has not slipped sideways."
        )

    texts = {(box.number, box.letter): answer.text for box, (answer, _) in typed.items()}
    doubt, questions = keys.doubt(version, texts), keys.questions[version]
    answers: dict[int, dict[str, Answer]] = defaultdict(dict)
    for box, (answer, points) in typed.items():
        question, item = questions[box.number - 1], record.items[box.number - 1]
        out_of = part_points(item.points, question.parts)[box.letter] if question else box.points
        is_odd = question and _may_be_rewritten(answer.text, question.parts[box.letter])
        rival = doubt or (MAY_BE_REWRITTEN if is_odd else "")
        given = _answer(answer.text, points.text, _points(points, box, out_of), student, rival)
        answers[box.number][box.letter] = given
    return Submission(rows, code=question_set.code, signature=student, answers=dict(answers))


def _version(cell: _Cell | None, count: int, rows: str) -> int:
    """The position of the version that a student sat."""
    if cell is None and count == 1:
        return 0
    found = cell and re.fullmatch(r"(?:v|version)?\s*(\d{1,3})", whole(cell.text).lower())
    if not found or not 1 <= int(found[1]) <= count:
        has = f"{cell.row}, has the version {cell.text!r}" if cell else f"{rows}, has no version"
        raise ValueError(f"{has}. Type the number on the student's paper, from 1 to {count}.")
    return int(found[1]) - 1


def _points(cell: _Cell, box: Box, out_of: float) -> float | None:
    """A part that is worth a third of a point has 0.33 on the paper, which is then full marks."""
    points = 0 if _EMPTY_BOX.fullmatch(cell.text) else read_points(cell.text, cell.where)
    stated = _OUT_OF.search(cell.heading.lower())
    if points and stated and stated[1] != points_text(box.points):
        raise ValueError(
            f"{cell.where} gives points out of {stated[1]}, but that part is now worth "
            f"{points_text(box.points)}. Correct the points in that column, and then its heading."
        )
    if points_text(points) in (points_text(box.points), points_text(out_of)):
        return out_of
    if (points or 0) > out_of:
        raise ValueError(
            f"{cell.where} gives {cell.text!r} points. Give a number from 0 to "
            f"{points_text(box.points)}. The student's answer goes in the column headed answer."
        )
    return points


def _may_be_rewritten(text: str, part: Part) -> bool:
    """Whether a number looks like what a spreadsheet makes of another.

    It may turn 7/3 into 46571, its number for a date. In German settings it reads 24.125 as 24125.
    And in an accountant's format it writes -5 as (5).
    """
    if part.kind != "number" or not re.fullmatch(r"-?\d{4,15}|\([\d.,]+\)", text):
        return False
    key = read(part, part.answer).value
    if text.startswith("("):
        return bool(key < 0)
    is_odd = int(text) in _DAY_NUMBERS or abs(int(text)) > 100 * abs(key)
    known = (read(part, mistake.answer).value for mistake in part.mistakes)
    return is_odd and not any(agree(part, float(text), value) for value in known)


def _answer(text: str, points_cell: str, points: float | None, student: str, rival: str) -> Answer:
    """Only a dash is a blank answer. A date cannot be undone: 3 July may have been 7/3 or 3/7."""
    if _EMPTY_BOX.fullmatch(text or points_cell):
        return Answer(points=points or None)
    if text and not _DATE.fullmatch(text):
        return Answer(text[:MAX_ANSWER_CHARACTERS], rival=rival, points=points)
    if points is not None:
        return Answer(points=points)
    # Naming the student also keeps this apart from other students' cells, which take other marks.
    look = f"{text} (see the paper of {student})" if text else f"See the paper of {student}."
    return Answer(stray=look, doubt=MADE_A_DATE if text else NOT_FILLED_IN)
