"""What goes back to the course system: a file of grades to import, and a zip of feedback."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from mahaedu.course import files

from .names import Student, by_email, columns, id_key, is_called, whole
from .system import Graded, NoImportError, Roster
from .systems import SYSTEMS

#: Every file that `to_upload` can make. One that a run does not make is out of date.
UPLOAD_NAMES = frozenset(
    name for s in SYSTEMS.values() for name in (s.import_name, s.feedback_name) if name
)

_IDS = (
    *("id", "sisuserid", "sisloginid", "integrationid"),
    *("idnumber", "username", "studentid", "orgdefinedid"),
)


class Uploads(NamedTuple):
    """Files by name, what to know about them, and why there is no import if one was refused.

    ``arrived`` are the ids whose corrected scores the export shows already.
    """

    files: dict[str, bytes]
    remarks: list[str]
    refusal: str = ""
    arrived: tuple[str, ...] = ()


def align(students: Sequence[Student], export: Roster | None) -> list[Student]:
    """The students with their numbers and groups in the export. With no roster, its students."""
    if export is None:
        return list(students)
    if not students:
        return list(export.students.values())
    rows = _rows(students, export)
    if not rows and not export.is_anonymous:
        raise ValueError(
            f"{export.table.name} shares no id or email with the roster. Give this class's export."
        )
    theirs = [export.students[rows[s.id]] if s.id in rows else Student("") for s in students]
    return [
        replace(ours, lms_id=other.lms_id, group=other.group or ours.group)
        for ours, other in zip(students, theirs, strict=True)
    ]


def late_numbers(export: Roster | None) -> set[str] | None:
    """The number of each student whose work an export calls late, or None if it cannot say."""
    return SYSTEMS[export.system].late_numbers(export) if export else None


def to_upload(
    export: Roster | None, title: str, maximum: float, graded: Sequence[Graded]
) -> Uploads:
    """The import file for this export, and a zip of feedback for each system that sent work.

    Parameters
    ----------
    export : Roster or None
        The export to fill in.
    title : str
        What the course system calls the assignment.
    maximum : float
        The points that the scores are out of.
    graded : sequence of Graded
        Everyone in the class, with or without a score.
    """
    zips = _feedback_zips(graded)
    if export is None:
        return Uploads(zips, [])
    try:
        content, remarks, arrived = _import_file(export, title, maximum, graded)
    except NoImportError as error:
        return Uploads(zips, [], f"No import file was written. {error}")
    return Uploads({SYSTEMS[export.system].import_name: content, **zips}, remarks, arrived=arrived)


def _feedback_zips(graded: Sequence[Graded]) -> dict[str, bytes]:
    pages = defaultdict(list)
    for student, _, sender, page, *_ in graded:
        if sender and page and SYSTEMS[sender.system].feedback_name:
            pages[SYSTEMS[sender.system]].append((sender, student, page))
    zips = {}
    for system, found in pages.items():
        members = {path: t.encode(errors="replace") for path, t in system.feedback(found).items()}
        zips[system.feedback_name] = files.zipped(members)
    return zips


def _import_file(
    export: Roster, title: str, maximum: float, graded: Sequence[Graded]
) -> tuple[bytes, list[str], tuple[str, ...]]:
    system = SYSTEMS[export.system]
    rows = _rows([each.student for each in graded], export)
    rows |= system.rows_by_download(export, graded)
    final = {each.student.id: each.score for each in graded if each.score is not None}
    scores = dict(sorted((rows[who], score) for who, score in final.items() if who in rows))
    if final and not scores:
        raise NoImportError(
            f"None of the graded students can be found in {export.table.name}. Grade the zip that "
            f"the course system gave you, and {system.how_to_export}."
        )
    filled = system.fill(export, title, maximum, scores)
    corrected = {rows.get(each.student.id) for each in graded if each.is_corrected}
    filled = system.let_in(export, filled, {row: row in corrected for row in scores})
    excused = [each.student.id for each in graded if each.is_excused]
    if positions := [rows[who] for who in excused if who in rows]:
        filled = system.excuse(export, filled, positions)
    arrived = tuple(who for who, row in rows.items() if row in filled.arrived)
    remarks = [
        f"The import file has only final scores: {len(scores)} of {len(export.students)} students."
    ]
    if absent := [who for who in (*final, *excused) if who not in rows]:
        remarks.append(
            f"Graded, but not in {export.table.name}: {files.some(absent)}. Enter their scores by "
            "hand, or give a newer export with --export."
        )
    # Always commas and decimal points, which every system reads. Canvas takes a byte-order mark
    # for part of the first heading.
    return files.csv_text(filled.rows).encode(errors="replace"), remarks + filled.remarks, arrived


def _rows(students: Sequence[Student], export: Roster) -> dict[str, int]:
    """For each student's id, the position of their row in the export."""
    if export.is_anonymous:
        listed = set(students)
        return {s.id: row for row, s in export.students.items() if s in listed}
    # Of the export's several kinds of id, the roster's is the one that agrees most often.
    ids = {_key(student.id) for student in students}
    keyed = [{_key(s.id): row for row, s in export.students.items()}]
    keyed += [
        {_key(export.table.rows[row][i]): row for row in export.students}
        for i in columns(export.table.header, *_IDS)
    ]
    by_id = max(keyed, key=lambda rows: len(ids & rows.keys()))
    rows = {
        student.id: row
        for student in students
        if (row := by_id.get(_key(student.id))) is not None
        and _may_be_one(student, export.students[row].name)
    }
    taken = set(rows.values())
    ours, theirs = by_email(students), by_email(export.students.values())
    row_of = {student: row for row, student in export.students.items()}
    for student in students:
        email = student.email.lower()
        other = theirs.pop(email or student.id.lower(), None)
        if other and (email in ours or not email) and row_of[other] not in taken:
            rows.setdefault(student.id, row_of[other])
    return rows


def _key(cell: str) -> str:
    return id_key(whole(cell.removeprefix("#")))


def _may_be_one(student: Student, name: str) -> bool:
    """Two systems' numbers can agree by chance, so two names must also have a word in common."""
    return not name or is_called(student, name)
