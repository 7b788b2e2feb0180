"""Follow a class from one roster to the next: who stays, who joins and who leaves."""

from collections.abc import Sequence
from dataclasses import dataclass

from mahaedu.course.lms.roster import Roster, Student, id_key


@dataclass(frozen=True)
class Enrolment:
    """Everyone so far, the ids of those who have ``left``, and each earlier id's present one."""

    students: list[Student]
    left: list[str]
    renamed: dict[str, str]


def enrol(known: Sequence[Student], roster: Roster | None) -> Enrolment:
    """Add a roster to the class. Someone whose id has changed is known by their email."""
    listed = list(roster.students.values()) if roster else []
    by_id = {id_key(student.id): student for student in listed}
    known_ids = {id_key(student.id) for student in known}
    by_email = {s.email.lower(): s for s in listed if s.email and id_key(s.id) not in known_ids}
    now = [by_id.get(id_key(s.id)) or by_email.pop(s.email.lower(), s) for s in known]
    left = [student.id for student in now if id_key(student.id) not in by_id]
    if roster and known and len(left) == len(known):
        raise ValueError(
            f"{roster.table.name} lists none of this assignment's students, such as {left[0]}. "
            "Give the whole class under the same ids, or a new folder for another class."
        )
    renamed = {old.id: new.id for old, new in zip(known, now, strict=True)}
    return Enrolment(list(dict.fromkeys([*now, *listed])), left, renamed)
