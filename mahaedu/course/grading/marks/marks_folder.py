"""Read all of a course's marks files, lose none of their marks, and update ``marks.csv``."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from mahaedu.course import files, lms
from mahaedu.course.assigning.rubrics import lettered
from mahaedu.course.files import points_text, some
from mahaedu.course.record import Record

from .decisions import ALIKE, Decision
from .marks_file import (
    ASSIGNMENT,
    CHECK,
    EVERYONE,
    FILE,
    HEADER,
    MARKS,
    MAX_CELL_CHARACTERS,
    Basis,
    MarkRow,
    MarksFile,
    part_label,
    read_marks,
    read_row,
    read_table,
)

PREVIOUS = "previous-marks.csv"
REMOVED = "removed-marks.csv"

#: The cells of each row that somebody has typed in, by the marker whose file it is in.
Remembered = dict[str, list[dict[str, str]]]

_OWN = ""  # In place of a marker, for marks.csv.
_ANSWER_CHARACTERS = 300  # Enough to know an answer again, or to hold a file's path.


class MarksFolder:
    """``marks.csv``, the files beside it whose names start with "marks", and those ``given``.

    Attributes
    ----------
    rows : list of MarkRow
        The rows of all the files, and those that are ``kept``.
    names : list of str
        The names of the files whose rows count.
    foreign : list of str
        The names of the files that were made for another assignment. They are left out.
    kept : list of MarkRow
        Marks that a marker's file had in an ``earlier`` run and has lost. They still count.
    removed : list of MarkRow
        Marks that ``marks.csv`` has lost. They do not count, as deleting a row there undoes it.
    """

    def __init__(
        self, folder: Path, given: Sequence[Path], record: Record, earlier: Remembered
    ) -> None:
        self._path, self._earlier = folder / MARKS, earlier
        beside = (
            path
            for path in sorted(folder.iterdir())
            if path.name.lower().startswith("marks") and path.suffix.lower() in (".csv", ".xlsx")
        )
        others = {path.resolve(): path for path in (*beside, *given)}
        others.pop(self._path.resolve(), None)
        questions = _questions(record)
        self._as_read = self._on_disk()
        if self._as_read and _is_foreign(self._path, record):
            raise ValueError(
                f"{self._path} is from another assignment. Replace it with this assignment's marks "
                "file, or delete it."
            )
        self._own = read_marks(self._path, questions) if self._as_read else MarksFile()
        self.names, self.foreign = [MARKS], list[str]()
        by_marker = {_OWN: list(self._own.rows)}
        for path in others.values():
            # A marker's file has the same name every week, so another week's may have replaced it.
            rows = by_marker.setdefault(marker_of(path.name), [])
            if _is_foreign(path, record):
                self.foreign.append(path.name)
            else:
                self.names.append(path.name)
                rows += read_marks(path, questions).rows

        present = [row for rows in by_marker.values() for row in rows]
        self.kept, self.removed = list[MarkRow](), list[MarkRow]()
        for marker, rows in by_marker.items():
            before = (read_row(c, questions, marker or MARKS, 0) for c in earlier.get(marker, []))
            lost = _lost(before, rows, present)
            if marker == _OWN:
                self.removed = lost
            else:
                self.kept += lost
                rows += lost
        self._markers = [marker for marker, rows in by_marker.items() for _ in rows]
        in_order = (row for rows in by_marker.values() for row in rows)
        self.rows = [replace(row, place=place) for place, row in enumerate(in_order)]

    def to_remember(self, after: Mapping[int, MarkRow]) -> Remembered:
        """What the next run needs in order to notice that a file has lost marks."""
        now: Remembered = {marker: [] for marker in (_OWN, *self._markers)}
        for marker, row in zip(self._markers, self.rows, strict=True):
            is_mistyped = row.place not in after and not row.basis  # Its id is nobody's.
            if (row.points is not None or row.comment) and not is_mistyped:
                # Only marks.csv is written back, so only its rows will have changed.
                now[marker].append(_short(after.get(row.place, row) if marker == _OWN else row))
        return self._earlier | now

    def keep_removed(self) -> None:
        """Add the rows deleted from ``marks.csv`` to a file, from which they can be restored."""
        if self.removed:
            path = self._path.with_name(REMOVED)
            before = path.read_bytes() if path.exists() else files.csv_file([HEADER])
            added = files.csv_text([row.cells[name] for name in HEADER] for row in self.removed)
            files.write(path, before + added.encode(errors="replace"))

    def save(self, after: Mapping[int, MarkRow], requests: Sequence[Decision]) -> None:
        """Write the rows as they are ``after`` this run, and an empty one for each request.

        Points and comments stay as they were typed.
        """
        rows = [after.get(place, row) for place, row in enumerate(self._own.rows)]
        content = replace(self._own, rows=_with_requests(rows, requests)).content()
        if self._on_disk() != self._as_read:
            raise ValueError(
                f"{self._path} was saved during this run. Grade again, so that its changes count."
            )
        if self._as_read and content == self._own.content():
            return
        if self._own.rows and not content.startswith(self._as_read):
            files.write(self._path.with_name(PREVIOUS), self._as_read)
        files.write(self._path, content)

    def _on_disk(self) -> bytes:
        return self._path.read_bytes() if self._path.exists() else b""


def marker_of(file_name: str) -> str:
    """One name for a marker's file, however many times a browser has downloaded it.

    >>> marker_of("Marks-TA1 (2).csv")
    'marks-ta1.csv'
    """
    return re.sub(r" ?\(\d+\)", "", file_name).lower()


def assignment_code(record: Record) -> str:
    """What the marking page writes under the heading ``assignment``."""
    return f"mahaedu-{record.derive('marking')[:16]}"


def _is_foreign(path: Path, record: Record) -> bool:
    """Whether a file was made for another assignment, whose questions may not even exist here."""
    table = read_table(path)
    stated = lms.column(table.header, ASSIGNMENT)
    codes = {row[stated] for row in table.rows} if stated is not None else set()
    if codes := {code for code in codes if code.startswith("mahaedu-")}:
        return assignment_code(record) not in codes
    # A basis holds a hash of the student's question set, and each assignment has its own sets.
    ours = {Basis.of(each.code, "", "").who for each in record.question_sets if each.student}
    shared = {Basis.of(key, "", "").who for key in (ALIKE, EVERYONE)}
    bases = (Basis.read(cell.lower()) for row in table.rows for cell in row)
    students = {basis.who for basis in bases if basis} - shared
    # A sender who is not on the roster has no set, and is hashed by their id.
    ours |= {Basis.of(lms.id_key(cell), "", "").who for row in table.rows for cell in row[:1]}
    return bool(record.students and students) and students.isdisjoint(ours)


def _lost(
    before: Iterable[MarkRow], same_file: Sequence[MarkRow], any_file: Sequence[MarkRow]
) -> list[MarkRow]:
    """The rows that are no longer in their file, even with other points, nor moved to another."""

    def names(row: MarkRow) -> set[tuple[object, ...]]:
        """A row is known by its basis, or else by its id and the file that it chooses."""
        file = row.cells["answer"][:_ANSWER_CHARACTERS] if row.question == FILE else ""
        by_id = (row.question, lms.id_key(row.cells["id"]), file)
        return {(row.question, row.basis), by_id} if row.basis else {by_id}

    still_there = {name for row in same_file for name in names(row)}
    # A spreadsheet that had the file open saves typed rows again without the bases that we added.
    bare = {name for row in same_file if not row.basis for name in names(row)}
    moved = {(name, row.points) for row in any_file for name in names(row)}

    def is_lost(row: MarkRow) -> bool:
        name = (row.question, row.basis) if row.basis else names(row).pop()
        is_bare_again = not bare.isdisjoint(names(row))
        return name not in still_there and (name, row.points) not in moved and not is_bare_again

    return list(filter(is_lost, before))


def _short(row: MarkRow) -> dict[str, str]:
    cells = {name: row.cells[name] for name in HEADER}
    return cells | {"why": "", "answer": cells["answer"][:_ANSWER_CHARACTERS]}


def _questions(record: Record) -> list[str]:
    """Each question and each part, as a row names it. Some students may have more parts."""
    labels = {str(number) for number in range(1, len(record.items) + 1)}
    for question_set in record.question_sets:
        asked = zip(record.items, question_set.frozen, strict=True)
        for number, (item, question) in enumerate(asked, start=1):
            letters = question["parts"] if question else lettered(item.rubric)
            labels |= {part_label(number, letter, len(letters)) for letter in letters}
    return sorted(labels)


def _with_requests(rows: Sequence[MarkRow], requests: Sequence[Decision]) -> list[MarkRow]:
    """The rows, with an empty one for each request, and no empty one that is not asked for."""
    asked: dict[tuple[str, str], list[Decision]] = defaultdict(list)
    for request in requests:
        asked[str(request.basis), request.subject.question].append(request)
    wanted = {key: _request_cells(alike) for key, alike in asked.items()}
    kept = []
    for row in rows:
        cells = wanted.pop((row.cells[CHECK], row.question), None)
        if not row.is_untouched:
            kept.append(row)
        elif cells:
            kept.append(row.with_cells(cells))
    return kept + [MarkRow(cells, question) for (_, question), cells in wanted.items()]


def _request_cells(alike: Sequence[Decision]) -> dict[str, str]:
    """The one row, still without points, that settles all of these."""
    first, subject = alike[0], alike[0].subject
    students = list(dict.fromkeys(decision.subject.student for decision in alike))
    keys = list(dict.fromkeys(filter(None, (decision.subject.right for decision in alike))))
    why = [first.held, subject.why, f"Right answer: {some(keys)}." if keys else ""]
    who = subject.id_cell
    if students != [who]:
        why.append(f"The points in this row go to each of {', '.join(students)}.")
    if students[1:] and who != EVERYONE:
        who = f"{who} and {len(students) - 1} more"
    return dict.fromkeys(HEADER, "") | {
        "id": who,
        "question": subject.question,
        "out_of": points_text(subject.out_of),
        "why": " ".join(filter(None, why))[:MAX_CELL_CHARACTERS],
        "answer": subject.answer[:MAX_CELL_CHARACTERS],
        CHECK: str(first.basis),
    }
