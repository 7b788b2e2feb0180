"""What a course system has to tell us, and the steps that the systems share."""

import csv
import io
import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mahaedu._input.csvfile import CsvFile
from mahaedu._input.wording import did_you_mean
from mahaedu.course.files import points_text

from .names import Student


@dataclass(frozen=True)
class Roster:
    """The students of a file, each under the position of their row in ``table``."""

    table: CsvFile
    system: str
    id_heading: str
    students: dict[int, Student]

    @property
    def is_export(self) -> bool:
        """Whether the file came from a course system, which can take grades back."""
        return self.system != "plain"

    @property
    def is_anonymous(self) -> bool:
        """Whether it is a worksheet that knows its students only by their numbers in downloads."""
        nameless = (not s.name and s.id == s.lms_id for s in self.students.values())
        return self.system == "worksheet" and all(nameless)

    def to_csv(self) -> bytes:
        """The table as a UTF-8 file that reads back the same, however it was saved."""
        text = io.StringIO()
        csv.writer(text).writerows([self.table.header, *self.table.rows])
        return text.getvalue().encode("utf-8-sig")


@dataclass(frozen=True)
class Sender:
    """What a course system wrote into the path of a download.

    Attributes
    ----------
    system : str
        The system, in lower case.
    name, number : str
        What it calls the person or the group. The name is empty in anonymous marking.
    prefix, file : str
        The path up to the student's own file name, and that name.
    late : bool
        Whether the system marks the work as late.
    attempt : str
        When it was handed in, as text that sorts by time. Empty if the path does not say.
    logins : tuple of str
        What the user name may be, the likeliest first.
    """

    system: str
    name: str
    number: str
    prefix: str
    file: str = ""
    late: bool = False
    attempt: str = ""
    logins: tuple[str, ...] = ()

    @property
    def is_timed(self) -> bool:
        """Whether the path would show it if the work were late."""
        return self.system == "canvas" or bool(self.attempt)

    def why_late(self, due: str) -> str:
        """How the path shows that the work was late, if it does. Seconds do not count.

        A path has no time zone, so ``due`` is taken to be in the course system's.

        >>> sent = Sender("blackboard", "", "", "", attempt="2027-02-05-17-01-09")
        >>> sent.why_late("2027-02-05T17:00:00"), sent.why_late("2027-02-05T17:01:00")
        ('Blackboard received it late, on 2027-02-05 at 17:01.', '')
        """
        if self.late:
            return f"{self.system.title()} marks it late."
        received, limit = (re.findall(r"\d+", time)[:5] for time in (self.attempt, due))
        if not limit or received <= limit:
            return ""
        return "{} received it late, on {}-{}-{} at {}:{}.".format(self.system.title(), *received)


class Graded(NamedTuple):
    """One student, their final score if they have one, who sent their work, and their feedback.

    ``is_corrected`` means that an earlier import file gave them another score.
    """

    student: Student
    score: float | None = None
    sender: Sender | None = None
    page: str = ""
    is_corrected: bool = False
    is_excused: bool = False


class Layout(NamedTuple):
    """Where a class list keeps things. A student's id is the first of ``ids`` that is filled."""

    ids: Sequence[int | None]
    names: Sequence[int]
    lms_id: int | None = None


class Filled(NamedTuple):
    """The rows to import, and what to know before importing them.

    ``arrived`` are the positions of the corrected scores that the export shows already.
    """

    rows: list[list[str]]
    remarks: list[str]
    arrived: tuple[int, ...] = ()


class NoImportError(ValueError):
    """An import would go to the wrong column, on the wrong scale, or nowhere."""


class System(ABC):
    """One course system, or one kind of file that it exports."""

    #: As stored in a course's record.
    name: str
    #: What its downloads carry as ``Sender.system``.
    maker: str
    #: The files that go back. A system that takes no feedback in bulk has no name for that.
    import_name: str
    feedback_name = ""
    #: How to get a fresh export, as the end of a sentence.
    how_to_export: str

    @abstractmethod
    def layout(self, table: CsvFile) -> Layout | None:
        """Where its export keeps the students, or None if this table is not its export."""

    def student(self, listed: Student) -> Student | None:
        """A row of its export without the system's own marks, or None if it is no student."""
        return listed

    @abstractmethod
    def sender(self, path: str) -> Sender | None:
        """The sender, if this path starts as its downloads do."""

    def is_own_file(self, path: str, beside: Sequence[Sender]) -> bool:
        """Whether the system itself added this file to a download from these senders."""
        return False

    @abstractmethod
    def fill(
        self, export: Roster, title: str, maximum: float, scores: Mapping[int, float]
    ) -> Filled:
        """The rows to import, given a score for some row positions of the export.

        Other assignments' columns are left out, so that the import cannot put back marks that
        have changed since the export. A student with no score gets no row, and so no zero.
        """

    def let_in(self, export: Roster, filled: Filled, corrected: Mapping[int, bool]) -> Filled:
        """The rows, changed so that the system accepts corrections to our own earlier import.

        ``corrected`` has the positions that `fill` was given, in order. Most systems need nothing.
        """
        return filled

    def excuse(self, export: Roster, filled: Filled, excused: Sequence[int]) -> Filled:
        """The rows, with these positions excused. Most systems' imports have no way to say so."""
        remark = (
            f"{self.maker.title()}'s import cannot excuse a student, so do that there by hand, and "
            f"remove any score: {', '.join(export.students[position].id for position in excused)}."
        )
        return filled._replace(remarks=[*filled.remarks, remark])

    def late_numbers(self, export: Roster) -> set[str] | None:
        """The ``lms_id`` of each student whom the export calls late, or None if it cannot say."""
        return None

    def rows_by_download(self, export: Roster, graded: Sequence[Graded]) -> dict[str, int]:
        """By id, the rows of the export that only the names in the download can tell."""
        return {}

    def feedback(self, pages: Sequence[tuple[Sender, Student, str]]) -> dict[str, str]:
        """The zip of feedback: each page under the path at which the system takes it back."""
        return {f"{sender.prefix}feedback.html": page for sender, _, page in pages}

    def find_column(self, export: Roster, title: str, titles: Mapping[int, str]) -> int:
        """The one column with this title, given the title in each assignment's column."""
        found = titled(title, titles)
        if len(found) > 1:
            raise NoImportError(
                f"{export.table.name} has {len(found)} columns called {title!r}. Rename all but "
                f"one in {self.maker.title()}, then {self.how_to_export}."
            )
        if not found:
            raise NoImportError(
                f"{export.table.name} has no column {title!r}."
                f"{did_you_mean(title, titles.values())} Name the column with --column, or make "
                f"the assignment in {self.maker.title()}, then {self.how_to_export}."
            )
        return found[0]

    def out_of(self, export: Roster, stated: str) -> float:
        """The maximum that the export states, which must be a number of points."""
        if points := number(stated):
            return points
        raise NoImportError(
            f"{export.table.name} does not grade this assignment out of a number of points. "
            f"In {self.maker.title()}, give it points above 0, then {self.how_to_export}."
        )


def titled(title: str, titles: Mapping[int, str]) -> list[int]:
    """The columns with this title; failing that, those that differ only in case and punctuation.

    >>> titled("homework 11", {5: "Homework 1.1", 6: "Homework #11"})
    [6]
    """
    same = [position for position, other in titles.items() if other == title]
    return same or [p for p, other in titles.items() if _words(other) == _words(title)]


def _words(title: str) -> list[str]:
    return re.findall(r"\d+|[^\W\d_]+", unicodedata.normalize("NFKC", title).casefold())


def number(cell: str) -> float | None:
    """A number of points as any language writes it.

    >>> number("12,5"), number("1,000.00"), number("1.000,00"), number("(read only)")
    (12.5, 1000.0, 1000.0, None)
    """
    if grouped := re.fullmatch(r"(\d{1,3}(?:[.,\s]\d{3})+)(?:[.,](\d\d?))?", cell):
        return float(re.sub(r"\D", "", grouped[1]) + f".{grouped[2] or 0}")
    return float(cell.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d+)?", cell) else None


def scaling(maximum: float, out_of: float) -> list[str]:
    """A remark, if the system's points are not ours."""
    ours, theirs = points_text(maximum), points_text(out_of)
    return (
        []
        if ours == theirs
        else [f"In the import file, scores are scaled from {ours} points to {theirs}."]
    )
