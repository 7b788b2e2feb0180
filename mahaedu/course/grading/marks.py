"""The instructor's own marks and overrides. The grader adds rows to this file and changes none."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mahaedu._input.csvfile import read_csv
from mahaedu.course import files
from mahaedu.course.lms.roster import column, id_key

VERSION = 1
MARKS = "marks.csv"
TOTAL = "total"
FILE = "file"
EVERYONE = "*"

# The version is a heading, where it survives sorting. Under it goes each answer's fingerprint.
_HEADER = ("id", "question", "points", "comment", "out_of", "answer", f"check_v{VERSION}")


@dataclass(frozen=True)
class Mark:
    """One row. ``points`` is None until the instructor fills it in."""

    student: str
    question: str
    points: float | None
    comment: str
    fingerprint: str
    line: int


@dataclass(frozen=True)
class Request:
    """Something that the instructor must look at: an answer to mark, or a file to accept."""

    student: str
    question: str
    out_of: float
    answer: str


def fingerprint(answer: str) -> str:
    """Ties a mark to the answer it was given for. The letter keeps it text in a spreadsheet."""
    return "x" + hashlib.sha256(answer.encode(errors="replace")).hexdigest()[:8]


class Marks:
    """The rows of ``marks.csv``, checked against the most that each question is worth."""

    def __init__(self, path: Path, maxima: Sequence[float]) -> None:
        self.path = path
        self._header: Sequence[str] = _HEADER
        self._separator = ","
        self._rows: dict[tuple[str, str], list[Mark]] = {}
        self._maxima = {str(n): m for n, m in enumerate(maxima, 1)} | {TOTAL: sum(maxima), FILE: 1}
        if path.exists():
            self._read()

    def find(self, student: str, question: int | str, answer: str | None = None) -> Mark | None:
        """The row for this answer. A row given for an earlier, different answer does not count."""
        rows = self._rows.get((id_key(student), str(question)), [])
        rows = [m for m in rows if answer is None or m.fingerprint in ("", fingerprint(answer))]
        given = [mark for mark in rows if mark.points is not None]
        if len({mark.points for mark in given}) > 1:
            raise ValueError(
                f"{self.path.name}, lines {given[0].line} and {given[-1].line}, give different "
                f"points to {student} for question {question}. Keep one."
            )
        return (given or rows)[-1] if rows else None

    def for_question(self, student: str, number: int, answer: str) -> Mark | None:
        """The student's own row, unless only the row for everyone has points."""
        own, shared = self.find(student, number, answer), self.find(EVERYONE, number)
        return shared if shared and (own is None or own.points is None) else own

    def strays(self, students: Sequence[str]) -> list[Mark]:
        """Points given to ids that are not among these, and so probably mistyped."""
        known = {EVERYONE, *map(id_key, students)}
        rows = (mark for key, marks in self._rows.items() if key[0] not in known for mark in marks)
        return [mark for mark in rows if mark.points is not None]

    def add(self, requests: Sequence[Request]) -> None:
        """Append a row for each request that has none, in the layout the instructor saved."""
        rows = [] if self.path.exists() else [list(_HEADER)]
        for request in requests:
            if self.find(request.student, request.question, request.answer) is None:
                out_of, answer = files.points_text(request.out_of), request.answer
                cells = (request.student, request.question, "", "", out_of, answer[:30_000])
                named = dict(zip(_HEADER, (*cells, fingerprint(answer)), strict=True))
                rows.append([named.get(heading.lower(), "") for heading in self._header])
        if rows:
            kept = self.path.read_bytes() if self.path.exists() else "\ufeff".encode()
            gap = b"\r\n" if self.path.exists() and not kept.endswith((b"\n", b"\r")) else b""
            added = files.csv_text(rows, separator=self._separator).encode(errors="replace")
            files.write(self.path, kept + gap + added)

    def _read(self) -> None:
        table = read_csv(self.path, is_header=lambda cells: column(cells, "question") is not None)
        self._header, self._separator = table.header, table.separator
        headings = [heading.lower() for heading in table.header]
        if any(re.fullmatch(r"check_v\d+", h) and h != _HEADER[-1] for h in headings):
            raise ValueError(f"{table.name} was written by a later mahaedu. Upgrade to read it.")
        if not set(_HEADER[:3]) <= set(headings):
            raise ValueError(f"{table.name} needs the columns id, question and points.")
        for line, cells in zip(table.lines, table.rows, strict=True):
            row = dict(zip(headings, cells, strict=True))
            where = f"{table.name}, line {line},"
            question = row["question"].lower().removeprefix("q")
            if question not in self._maxima:
                raise ValueError(
                    f"{where} has the question {row['question']!r}. Give a number from 1 to "
                    f"{len(self._maxima) - 2}, or {TOTAL}."
                )
            points = _points(row["points"], self._maxima[question], where)
            student = row["id"].removeprefix("'")
            if student == EVERYONE and (points is None or not question.isdigit()):
                raise ValueError(f"{where} is for everyone. Give a question's number, and points.")
            comment, check = row.get("comment", ""), row.get(_HEADER[-1], "").lower()
            mark = Mark(student, question, points, comment, check, line)
            self._rows.setdefault((id_key(student), question), []).append(mark)


def _points(cell: str, maximum: float, where: str) -> float | None:
    if not cell:
        return None
    text = cell.replace(",", ".")
    if not re.fullmatch(r"\d+\.?\d*|\.\d+", text) or float(text) > maximum + 1e-9:
        raise ValueError(f"{where} gives {cell!r} points. Give a number from 0 to {maximum:g}.")
    return float(text)
