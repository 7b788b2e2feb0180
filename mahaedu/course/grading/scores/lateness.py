"""Late work: whose it is, by the course system's clock alone, and what is taken off for it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from mahaedu.course import lms
from mahaedu.course.grading.intake.entries import Entry
from mahaedu.course.grading.marks.decisions import Decision, Subject
from mahaedu.course.grading.marks.marks_file import EVERYONE, LATE
from mahaedu.course.record import Record

_FOR_ALL = "Give a percentage to take off all late work, such as -10%, or 0 for no penalty."
_FOR_ONE = "For an extension, give 0. Or give this student another percentage, such as -20%."


@dataclass(frozen=True)
class Lateness:
    """The decision that is ``shared`` by all late work, and a student's ``own`` exception to it.

    ``why`` is how we know that the work is late. It is empty if only the instructor says so.
    """

    why: str
    shared: Decision
    own: Decision
    has_due_date: bool

    @property
    def decision(self) -> Decision:
        """The one that counts."""
        return self.own if self.own.rows else self.shared

    @property
    def is_open(self) -> bool:
        """Whether the instructor has still to decide."""
        return self.decision.adjustment is None

    @property
    def holds_grade(self) -> bool:
        """An assignment with no due date may have no rule on lateness, so nothing waits for one."""
        return self.is_open and (self.has_due_date or bool(self.decision.held))


def listed_as_late(entries: Sequence[Entry], numbers: Collection[str]) -> set[str]:
    """The keys of the students who have these numbers in the course system's export.

    An anonymous export has no names, so there a student's number is the one in the download.
    """
    return {
        entry.key
        for entry in entries
        if (entry.student.lms_id or (entry.sender and entry.sender.number)) in numbers
    }


def why_late(entry: Entry, choices: Sequence[Decision], due: str, listed: Collection[str]) -> str:
    """How we know that a student's work was late, or nothing if we do not.

    ``choices`` are the instructor's decisions on which file to grade, and ``listed`` comes from
    `listed_as_late`. The dates of files play no part, since a student's own computer sets them.
    """
    if entry.files and entry.key in listed:
        return "The course system's export marks it late."
    is_chosen = any(choice.points for choice in choices)
    rejected = {choice.subject.work for choice in choices if is_chosen and not choice.points}
    late, in_time = {}, set()
    for file in entry.files if entry.sender else ():
        sent, submission = lms.sender_of(file.inside), file.submission
        if not (why := sent.why_late(due) if sent else ""):
            answers = (answer for parts in submission.answers.values() for answer in parts.values())
            in_time |= {submission.work, *(each.content for a in answers for each in a.enclosed)}
        elif submission.work not in rejected:
            late[submission.work] = why
    # Work that came in time is not made late by sending it again.
    return next((why for work, why in late.items() if work not in in_time), "")


def penalty(
    entry: Entry, record: Record, why: str, decide: Callable[[Subject], Decision]
) -> Lateness | None:
    """The decisions on a student's lateness, if their work is late or has a row of its own.

    Neither rests on the work, so an extension can be entered before the work arrives.
    """
    subject = Subject(entry.key, entry.student.id, LATE, "", record.maximum, why=_FOR_ONE)
    own, shared = decide(subject), decide(replace(subject, key=EVERYONE, why=_FOR_ALL))
    return Lateness(why, shared, own, bool(record.due)) if why or own.rows else None
