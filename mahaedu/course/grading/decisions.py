"""The instructor's decisions. Each counts only for the work and the points that it was made on."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from mahaedu.course import lms
from mahaedu.course.answers.submission import digest
from mahaedu.course.files import points_text, some

from .marks_file import (
    CHECK,
    EVERYONE,
    FILE,
    HEADER,
    MAX_CELL_CHARACTERS,
    MarkRow,
    MarksFile,
    Tie,
    spreadsheet_may_make,
    version_1_check,
)

#: In place of a student's key, for a row that settles every answer that is alike.
ALIKE = "all that are alike"

WORK_CHANGED = "The work has changed since it was marked"
POINTS_CHANGED = "The points have changed since it was marked"
FILES_CHANGED = "The files have changed since one was chosen"
DISPUTED = "The marks disagree"
_LAPSED = "No longer counts."


@dataclass(frozen=True)
class Subject:
    """Something on which the instructor can decide: an answer, a total, or a file.

    Attributes
    ----------
    key, student : str
        Whose it is, as ``Entry.key`` and as an id.
    question : str
        As in a marks file.
    work : str
        A code for the work.
    terms : str
        A code for whatever else a decision rests on, if that is more than ``out_of``.
    why, answer, right : str
        What the marker is shown: the reason for asking, the work, and the right answer.
    version_1 : str
        The text by which a marks file of version 1 knows it.
    is_only : bool
        False for one of several files, which a row typed by hand has to name.
    """

    key: str
    student: str
    question: str
    work: str
    out_of: float
    terms: str = ""
    why: str = ""
    answer: str = ""
    right: str = ""
    version_1: str = ""
    is_only: bool = True

    @property
    def tie(self) -> Tie:
        """What a row for it is tied to."""
        terms = self.terms or points_text(self.out_of)
        return Tie.of(self.key, f"{self.question} {self.work}", terms)


@dataclass(frozen=True)
class Decision:
    """What the marks say of a subject: its ``points``, or why it is ``held``, or neither.

    ``tie`` is what a new row needs in order to count, and ``rows`` are those that bear on it now.
    """

    subject: Subject
    tie: Tie
    points: float | None = None
    comment: str = ""
    held: str = ""
    rows: tuple[MarkRow, ...] = ()


class Decisions:
    """The rows of all the marks files, by whose they are.

    Parameters
    ----------
    rows : iterable of MarkRow
        A row with no tie is given one, in place, when its subject is first asked about.
    keys : mapping
        Each student's key, by id.
    earlier : mapping
        The ``ties`` of the last run.
    """

    def __init__(
        self,
        rows: Iterable[MarkRow] = (),
        keys: Mapping[str, str] | None = None,
        earlier: Mapping[str, str] | None = None,
    ) -> None:
        keys = {EVERYONE: EVERYONE, **(keys or {})}
        self._codes = {lms.id_key(who): Tie.of(key, "", "").who for who, key in keys.items()}
        self._ids = {self._codes[lms.id_key(who)]: who for who in keys}
        self._rows: dict[tuple[str, str], list[MarkRow]] = defaultdict(list)
        #: Rows with points that are nobody's, and so probably mistyped.
        self.strays: list[MarkRow] = []
        for row in rows:
            if who := self._whose(row):
                self._rows[who, row.question].append(row)
            elif row.points is not None:
                self.strays.append(row)
        self._earlier = dict(earlier or {})
        self._tied_now: list[MarkRow] = []
        # A row typed again below its tied twin is a new decision.
        tied = {(row.file, name) for name, row in self._named() if row.tie}
        for name, row in self._named():
            if not row.tie and (row.file, name) not in tied and name in self._earlier:
                row.cells[CHECK] = self._earlier[name]

    def on(self, subject: Subject) -> Decision:
        """The decision on a subject. Rows that disagree, or were for something else, hold it."""
        tie = subject.tie
        rows = self._rows.get((tie.who, subject.question), [])
        if not rows:
            return Decision(subject, tie)
        for_new_rows = _next_round(tie, _latest(rows, tie))
        for row in rows:
            if not row.tie and _is_meant_for(row, subject):
                self._tie(row, for_new_rows, subject)

        counting = _latest(rows, tie)
        points = {_checked(row, subject) for row in counting}
        if len(points) > 1:
            said = " and ".join(f"{points_text(row.points)} in {row.where}" for row in counting)
            held = f"{DISPUTED}: {said}."
            return Decision(subject, _next_round(tie, counting), held=held, rows=counting)
        live = [row for row in rows if _is_for(row, tie)]
        for row in live:
            row.cells["why"] = "" if row.cells["why"].startswith(_LAPSED) else row.cells["why"]
        commenting = [row for row in live if row.points is None or row in counting]
        comment = " ".join(dict.fromkeys(row.comment for row in commenting if row.comment))
        held = "" if subject.key == ALIKE else _lapse(rows, subject)
        if points:
            return Decision(
                subject, _next_round(tie, counting), points.pop(), comment, rows=counting
            )
        return Decision(subject, tie, comment=comment, held=held)

    def chose_another_file(self, key: str, work: str) -> bool:
        """Whether files were once chosen for this student, and this is none of them."""
        tie = Tie.of(key, f"{FILE} {work}", "")
        rows = self._rows.get((tie.who, FILE), [])
        chosen = {row.tie.work for row in rows if row.points and row.tie}
        return bool(chosen) and tie.work not in chosen

    def close(self) -> dict[str, str]:
        """Tie the rows that were typed for work that is not here. Return the ties to remember."""
        for (who, _), rows in self._rows.items():
            for row in (row for row in rows if not row.cells[CHECK]):
                row.cells[CHECK] = str(Tie.of("", "nothing", "")._replace(who=who))
                self._tied_now.append(row)
        new = set(map(id, self._tied_now))
        ties = {name: row.cells[CHECK] for name, row in self._named() if id(row) in new}
        return self._earlier | ties  # A file that was not given this time may come back.

    def _tie(self, row: MarkRow, tie: Tie, subject: Subject) -> None:
        stated = row.cells["out_of"].replace(",", ".")
        if stated.replace(".", "", 1).isdecimal() and abs(float(stated) - subject.out_of) > 0.006:
            tie = tie._replace(terms=Tie.of("", "", stated).terms)
        row.cells[CHECK] = str(tie)
        row.cells["out_of"] = row.cells["out_of"] or points_text(subject.out_of)
        row.cells["answer"] = row.cells["answer"] or subject.answer[:MAX_CELL_CHARACTERS]
        self._tied_now.append(row)

    def _named(self) -> Iterator[tuple[str, MarkRow]]:
        """Each row, under a name that stays the same if its tie is lost."""
        for (who, question), rows in self._rows.items():
            for row in rows:
                file = row.cells["answer"] if question == FILE else ""
                yield digest(who, question, row.points, row.comment, file)[:16], row

    def _whose(self, row: MarkRow) -> str:
        """The code of the student whom a row is for. Its id is put right if it was altered."""
        cell, tie = row.cells["id"], row.tie
        if tie and tie.who == Tie.of(ALIKE, "", "").who:
            return tie.who
        named = self._codes.get(lms.id_key(cell), "")
        if tie and named and tie.who != named and tie.who in self._ids:
            raise ValueError(
                f"{row.where}, has the id {cell}, but it was made for {self._ids[tie.who]}. "
                f"Put that id back, or empty the row's cell under {CHECK}."
            )
        who = tie.who if tie else named or self._altered(row)
        if who not in self._ids:
            return ""
        row.cells["id"] = self._ids[who]
        return who

    def _altered(self, row: MarkRow) -> str:
        cell = row.cells["id"]
        possible = [who for who, known in self._ids.items() if spreadsheet_may_make(known, cell)]
        if len(possible) > 1 and row.points is not None:
            ids = some([self._ids[who] for who in possible])
            raise ValueError(
                f"{row.where}, has the id {cell}, which a spreadsheet may have made of any of "
                f"{ids}. Format the column as text, and type the id again."
            )
        return possible[0] if len(possible) == 1 else ""


def with_requests(marks: MarksFile, requests: Sequence[Decision]) -> MarksFile:
    """The file with an empty row for each request, and no empty row that is not asked for."""
    asked: dict[tuple[str, str], list[Decision]] = defaultdict(list)
    for request in requests:
        asked[str(request.tie), request.subject.question].append(request)
    wanted = {key: request_cells(alike) for key, alike in asked.items()}
    rows = []
    for row in marks.rows:
        cells = wanted.pop((row.cells[CHECK], row.question), None)
        if not row.is_untouched:
            rows.append(row)
        elif cells:
            rows.append(MarkRow(row.cells | cells, row.question))
    rows += [MarkRow(cells, question) for (_, question), cells in wanted.items()]
    return MarksFile(rows, marks.headings, marks.separator)


def request_cells(alike: Sequence[Decision]) -> dict[str, str]:
    """The one row, still without points, that settles all of these."""
    first, subject = alike[0], alike[0].subject
    students = list(dict.fromkeys(decision.subject.student for decision in alike))
    keys = list(dict.fromkeys(filter(None, (decision.subject.right for decision in alike))))
    why = [first.held, subject.why, f"Right: {some(keys)}." if keys else ""]
    if students[1:]:
        why.append(f"This row settles {', '.join(students)}.")
    return dict.fromkeys(HEADER, "") | {
        "id": f"{students[0]} and {len(students) - 1} more" if students[1:] else students[0],
        "question": subject.question,
        "out_of": points_text(subject.out_of),
        "why": " ".join(filter(None, why))[:MAX_CELL_CHARACTERS],
        "answer": subject.answer[:MAX_CELL_CHARACTERS],
        CHECK: str(first.tie),
    }


def _is_for(row: MarkRow, tie: Tie) -> bool:
    return row.tie is not None and row.tie._replace(round=0) == tie


def _is_meant_for(row: MarkRow, subject: Subject) -> bool:
    if row.cells[CHECK]:
        return row.cells[CHECK] == version_1_check(subject.version_1)
    return subject.is_only or row.cells["answer"] == subject.answer


def _latest(rows: Sequence[MarkRow], tie: Tie) -> tuple[MarkRow, ...]:
    """The rows that give points for this very work, in the last round that has any."""
    given = [(r.tie.round, r) for r in rows if r.tie and _is_for(r, tie) and r.points is not None]
    last = max((turn for turn, _ in given), default=0)
    return tuple(row for turn, row in given if turn == last)


def _next_round(tie: Tie, latest: Sequence[MarkRow]) -> Tie:
    """A new row joins the rows of the last round, unless it has their disagreement to settle."""
    last = latest[0].tie.round if latest and latest[0].tie else 0
    return tie._replace(round=last + (len({row.points for row in latest}) > 1))


def _lapse(rows: Sequence[MarkRow], subject: Subject) -> str:
    """Say in each row that was given for something else why it no longer counts."""
    tie, held = subject.tie, ""
    for row in (row for row in rows if row.points is not None and not _is_for(row, tie)):
        if subject.question == FILE:
            if not row.tie or row.tie.terms == tie.terms:  # It is for another of these files.
                continue
            reason = FILES_CHANGED
        else:
            reason = POINTS_CHANGED if row.tie and row.tie.work == tie.work else WORK_CHANGED
        row.cells["why"] = f"{_LAPSED} {reason}."
        out_of = f" of {row.cells['out_of']}" if row.cells["out_of"] else ""
        held = f"{reason} ({points_text(row.points)}{out_of}, in {row.file})."
    return held


def _checked(row: MarkRow, subject: Subject) -> float | None:
    """A row's points. A share such as 4/3 is shown, and may be typed, as 1.33."""
    if points_text(row.points) == points_text(subject.out_of):
        return subject.out_of
    if (row.points or 0) > subject.out_of:
        raise ValueError(
            f"{row.where}, gives {row.cells['points']!r} points. Give a number from 0 to "
            f"{points_text(subject.out_of)}."
        )
    return row.points
