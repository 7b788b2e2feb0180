"""Which marks count. Each counts only for the work and the points that it was given for."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from mahaedu.course import lms
from mahaedu.course.answers.submission import digest
from mahaedu.course.files import points_text, some

from .marks_file import (
    CHECK,
    EVERYONE,
    FILE,
    LATE,
    MAX_CELL_CHARACTERS,
    TOTAL,
    Adjustment,
    Basis,
    MarkRow,
    mark_text,
    spreadsheet_may_make,
)

#: In place of a student's key, for a row that settles every answer that is alike.
ALIKE = "all that are alike"

WORK_CHANGED = "The work has changed since it was marked"
POINTS_CHANGED = "The points that it is worth have changed since it was marked"
RUBRIC_CHANGED = "The rubric has changed since it was marked"
FILES_CHANGED = "The student's files have changed since one was chosen"
DISPUTED = "The marks disagree"
SEVERAL_CHOSEN = "More than one file was chosen"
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
        A hash of the work.
    terms : str
        A hash of whatever else a decision rests on, if that is more than ``out_of``.
    why, answer, right : str
        What the marker is shown: the reason for asking, the work, and the right answer.
    text : str
        The bare text of the answer, or a file's path, for ``MarkRow.is_about``.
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
    text: str = ""
    is_only: bool = True

    @property
    def id_cell(self) -> str:
        """What its row has under ``id``."""
        return EVERYONE if self.key == EVERYONE else self.student

    @property
    def basis(self) -> Basis:
        """The basis that a row must have to count for it."""
        terms = self.terms or points_text(self.out_of)
        return Basis.of(self.key, f"{self.question} {self.work}", terms)


@dataclass(frozen=True)
class Decision:
    """What the marks say of a subject: its ``points``, or why it is ``held``, or neither.

    A total, or the penalty for late work, may have an ``adjustment`` in place of points.
    ``basis`` is what a new row needs in order to count, and ``rows`` are those that bear on it now.
    ``edits`` are the rows to be written back with other cells, such as a typed row with its basis.
    """

    subject: Subject
    basis: Basis
    points: float | None = None
    comment: str = ""
    held: str = ""
    rows: tuple[MarkRow, ...] = ()
    edits: tuple[MarkRow, ...] = ()
    adjustment: Adjustment | None = None

    @property
    def mark(self) -> float | Adjustment | None:
        """Its points or its adjustment."""
        return self.points if self.adjustment is None else self.adjustment

    def reopened(self, why: str) -> "Decision":
        """The same subject, held until a row of the next round replaces the present ones."""
        basis = self.basis._replace(round=_round(self.rows) + 1)
        return replace(self, basis=basis, points=None, held=why)


class Decisions:
    """The rows of all the marks files, by whose they are. No method changes them.

    Parameters
    ----------
    rows : iterable of MarkRow
        A row with no basis was typed by hand. It is taken to be about the work that is here now.
    keys : mapping
        Each student's key, by id.
    earlier : mapping
        The bases that earlier runs gave to typed rows, as `bases_to_remember` returned them.
    """

    def __init__(
        self,
        rows: Iterable[MarkRow] = (),
        keys: Mapping[str, str] | None = None,
        earlier: Mapping[str, str] | None = None,
    ) -> None:
        keys = {EVERYONE: EVERYONE, **(keys or {})}
        self._hashes = {lms.id_key(who): _who(key) for who, key in keys.items()}
        self._ids = {self._hashes[lms.id_key(who)]: who for who in keys}
        self._earlier = dict(earlier or {})
        owned = [(self._whose(row), row) for row in rows]
        #: Rows with points that are nobody's, and so probably mistyped.
        self.strays = [row for who, row in owned if not who and row.points is not None]
        owned = [(who, row) for who, row in owned if who]
        # If the file also has the same row with its basis, the bare one was typed again on purpose.
        with_basis = {(row.file, _name(who, row)) for who, row in owned if row.basis}
        self._rows: dict[tuple[str, str], list[MarkRow]] = defaultdict(list)
        for who, row in owned:
            cells, name = {"id": self._ids.get(who, row.cells["id"])}, _name(who, row)
            if not row.basis and (row.file, name) not in with_basis and name in self._earlier:
                cells[CHECK] = self._earlier[name]
            self._rows[who, row.question].append(row.with_cells(cells))

    def on(self, subject: Subject) -> Decision:
        """The decision on a subject. Rows that disagree, or were for something else, hold it."""
        basis = subject.basis
        stored = self._rows.get((basis.who, subject.question), [])
        if not stored:
            return Decision(subject, basis)
        for_typed_rows = _next_round(basis, _latest(stored, basis))
        rows = [_brought_up_to_date(row, subject, for_typed_rows) for row in stored]
        edits = tuple(row for row, before in zip(rows, stored, strict=True) if row != before)
        counting = _latest(rows, basis)
        decision = Decision(subject, _next_round(basis, counting), rows=counting, edits=edits)
        points = {_checked(row, subject) for row in counting}
        if len(points) > 1:
            said = " and ".join(f"{mark_text(row.points)} in {row.where}" for row in counting)
            return replace(decision, held=f"{DISPUTED}: {said}.")
        commenting = (r for r in rows if _is_for(r, basis) and (r.points is None or r in counting))
        comment = " ".join(dict.fromkeys(row.comment for row in commenting if row.comment))
        if points:
            if isinstance(mark := points.pop(), Adjustment):
                return replace(decision, adjustment=mark, comment=comment)
            return replace(decision, points=mark, comment=comment)
        held = ""
        for row in rows:
            if reason := _why_lapsed(row, subject):
                is_share = row.cells["out_of"] and not isinstance(row.points, Adjustment)
                out_of = f" of {row.cells['out_of']}" if is_share else ""
                held = f"{reason} (it had {mark_text(row.points)}{out_of}, in {row.file})."
        return replace(decision, comment=comment, held=held)

    def on_files(self, subjects: Sequence[Subject]) -> tuple[Decision, ...]:
        """The decision on each of one student's files. At most one of them has points above 0.

        Choosing a file is a single decision, so only the rows of the last round count.
        """
        each = [self.on(subject) for subject in subjects]
        last = max(_round(decision.rows) for decision in each)
        each = [
            decision
            if _round(decision.rows) == last
            else Decision(
                decision.subject, decision.subject.basis._replace(round=last), edits=decision.edits
            )
            for decision in each
        ]
        chosen = [(d.subject.answer, row) for d in each for row in d.rows if row.points]
        said = " and ".join(f"{path} in {row.where}" for path, row in chosen)
        why = next((decision.held for decision in each if decision.held and decision.rows), "")
        if len({path for path, _ in chosen}) > 1:
            why = f"{SEVERAL_CHOSEN}: {said}."
        if not why:
            return tuple(each)
        return tuple(
            replace(d, basis=d.basis._replace(round=last + 1), points=None, held=why) for d in each
        )

    def chose_another_file(self, key: str, work: str) -> bool:
        """Whether files were once chosen for this student, and this is none of them."""
        basis = Basis.of(key, f"{FILE} {work}", "")
        rows = self._rows.get((basis.who, FILE), [])
        chosen = {row.basis.work for row in rows if row.points and row.basis}
        return bool(chosen) and basis.work not in chosen

    def has_points_for(self, key: str) -> bool:
        """Whether any row gives this student points for a question or a part."""
        who = _who(key)
        return any(
            whose == who and row.points is not None and row.question not in (FILE, TOTAL, LATE)
            for whose, row in self._all()
        )

    def unused(self, made: Iterable[Decision]) -> list[MarkRow]:
        """The rows that give one student points for a question that none of their files answers."""
        asked = {(decision.basis.who, decision.subject.question) for decision in made}
        return [
            row
            for (who, question), rows in self._rows.items()
            if (who, question) not in asked and question != FILE
            if self._ids.get(who, EVERYONE) != EVERYONE
            for row in rows
            if row.points is not None
        ]

    def rows_after(self, made: Iterable[Decision]) -> dict[int, MarkRow]:
        """Each student's row as it should be stored after these decisions, by its ``place``."""
        edited = {row.place: row for decision in made for row in decision.edits}
        after = {}
        for who, row in self._all():
            after[row.place] = row = edited.get(row.place, row)
            if not row.cells[CHECK]:
                # Record that this mark was entered before any work arrived.
                basis = Basis.of("", "nothing", "")._replace(who=who)
                after[row.place] = row.with_cells({CHECK: str(basis)})
        return after

    def bases_to_remember(self, after: Mapping[int, MarkRow]) -> dict[str, str]:
        """The basis of each typed row. Earlier runs' are kept, since their files may come back."""
        typed = ((who, after[row.place]) for who, row in self._all() if not row.basis)
        return self._earlier | {_name(who, r): r.cells[CHECK] for who, r in typed if r.basis}

    def _all(self) -> Iterator[tuple[str, MarkRow]]:
        return ((who, row) for (who, _), rows in self._rows.items() for row in rows)

    def _whose(self, row: MarkRow) -> str:
        """The hash of the student whom a row is for, even if a spreadsheet has altered its id."""
        cell, basis = row.cells["id"], row.basis
        if basis and basis.who == _who(ALIKE):
            return basis.who
        named = self._hashes.get(lms.id_key(cell), "")
        if basis and named and basis.who != named and basis.who in self._ids:
            raise ValueError(
                f"{row.where}, has the id {cell}, but it was made for {self._ids[basis.who]}. "
                f"Put that id back, or empty the row's cell under {CHECK}."
            )
        who = basis.who if basis else named or self._altered(row)
        return who if who in self._ids else ""

    def _altered(self, row: MarkRow) -> str:
        cell = row.cells["id"]
        possible = [who for who, known in self._ids.items() if spreadsheet_may_make(known, cell)]
        if len(possible) > 1 and row.points is not None:
            ids = some([self._ids[who] for who in possible])
            raise ValueError(
                f"{row.where}, has the id {cell}, which could be a spreadsheet's rewriting of any "
                f"of {ids}. Format the column as text, and type the id again."
            )
        return possible[0] if len(possible) == 1 else ""


def _who(key: str) -> str:
    return Basis.of(key, "", "").who


def _name(who: str, row: MarkRow) -> str:
    """A name for a row that stays the same if a spreadsheet saves it again without its basis."""
    file = row.cells["answer"] if row.question == FILE else ""
    return digest(who, row.question, row.points, row.comment, file)[:16]


def _brought_up_to_date(row: MarkRow, subject: Subject, for_typed_rows: Basis) -> MarkRow:
    """The row with a basis, if it was typed for this subject, and with a note if it has lapsed."""
    if not row.basis and _is_meant_for(row, subject):
        basis, stated = for_typed_rows, row.cells["out_of"].replace(",", ".")
        if stated.replace(".", "", 1).isdecimal() and abs(float(stated) - subject.out_of) > 0.006:
            basis = basis._replace(terms=Basis.of("", "", stated).terms)
        out_of = row.cells["out_of"] or points_text(subject.out_of)
        answer = row.cells["answer"] or subject.answer[:MAX_CELL_CHARACTERS]
        row = row.with_cells({CHECK: str(basis), "out_of": out_of, "answer": answer})
    if reason := _why_lapsed(row, subject):
        return row.with_cells({"why": f"{_LAPSED} {reason}."})
    if _is_for(row, subject.basis) and row.cells["why"].startswith(_LAPSED):
        return row.with_cells({"why": ""})
    return row


def _is_for(row: MarkRow, basis: Basis) -> bool:
    if row.basis and isinstance(row.points, Adjustment):  # It holds whatever the points are.
        basis = basis._replace(terms=row.basis.terms)
    return row.basis is not None and row.basis._replace(round=0) == basis


def _is_meant_for(row: MarkRow, subject: Subject) -> bool:
    if row.is_about:
        return row.is_about(subject.text)
    return subject.is_only or row.cells["answer"] == subject.answer


def _why_lapsed(row: MarkRow, subject: Subject) -> str:
    """Why a row's points do not count for this subject, if they once did."""
    basis = subject.basis
    if row.points is None or subject.key == ALIKE or _is_for(row, basis):
        return ""
    if subject.question == FILE:
        is_for_another_candidate = not row.basis or row.basis.terms == basis.terms
        return "" if is_for_another_candidate else FILES_CHANGED
    if not row.basis or row.basis.work != basis.work:
        return WORK_CHANGED
    # A total's terms are the points of all the questions, and a criterion's include its name.
    is_renamed = subject.terms and row.cells["out_of"] == points_text(subject.out_of)
    return RUBRIC_CHANGED if is_renamed and subject.question != TOTAL else POINTS_CHANGED


def _latest(rows: Sequence[MarkRow], basis: Basis) -> tuple[MarkRow, ...]:
    """The rows that give points for this very work, in the last round that has any."""
    given = [row for row in rows if row.points is not None and _is_for(row, basis)]
    return tuple(row for row in given if _round([row]) == _round(given))


def _round(rows: Sequence[MarkRow]) -> int:
    return max((row.basis.round for row in rows if row.basis), default=0)


def _next_round(basis: Basis, latest: Sequence[MarkRow]) -> Basis:
    """A new row joins the rows of the last round, unless it has their disagreement to settle."""
    return basis._replace(round=_round(latest) + (len({row.points for row in latest}) > 1))


def _checked(row: MarkRow, subject: Subject) -> float | Adjustment | None:
    """A row's points. A share such as 4/3 is shown, and may be typed, as 1.33."""
    if isinstance(row.points, Adjustment):
        return row.points
    if points_text(row.points) == points_text(subject.out_of):
        return subject.out_of
    if (row.points or 0) > subject.out_of:
        raise ValueError(
            f"{row.where}, gives {row.cells['points']!r} points. Give a number from 0 to "
            f"{points_text(subject.out_of)}."
        )
    return row.points
