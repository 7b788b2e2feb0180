"""Sort the files by student."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from mahaedu.course import lms
from mahaedu.course.answers.enclosures import upload_questions
from mahaedu.course.answers.submission import digest
from mahaedu.course.record import Record

from .inbox import CLUTTER, Received
from .placing import named_in, place_photos, place_uploads

_NOBODYS = "it is not a notebook or an answers file, and nothing says who sent it"


@dataclass
class Entry:
    """All that one person handed in.

    Attributes
    ----------
    key : str
        Stays the same when a later roster corrects the student's id.
    group : set of str
        The ids of the members of their group, whose questions they may answer.
    misfiled : list
        Answers to their questions, in a file or a folder that is named after somebody else.
    taken : list
        Answers to their questions that, according to the course system, somebody else sent.
    unclaimed : list
        The files, such as photos, whose sender is not certain. They may be this person's.
    doubts : list of str
        Why it is uncertain that this person sent the files.
    """

    student: lms.Student
    enrolled: bool = True
    key: str = ""
    files: list[Received] = field(default_factory=list)
    group: set[str] = field(default_factory=set)
    misfiled: list[Received] = field(default_factory=list)
    taken: list[Received] = field(default_factory=list)
    unclaimed: list[Received] = field(default_factory=list)
    sender: lms.Sender | None = None
    doubts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def work(self) -> str:
        """A hash of all their work. Sending a file twice, or renaming it, does not change it."""
        return digest(sorted({file.submission.work for file in self.files + self.misfiled}))


def sort_by_student(
    received: Sequence[Received], record: Record, students: Sequence[lms.Student], system: str
) -> tuple[list[Entry], dict[str, str]]:
    """An entry for each student and each other sender, and why each remaining file is in none."""
    codes = {question_set.student: question_set.code for question_set in record.question_sets}

    def new_entry(student: lms.Student, *, enrolled: bool) -> Entry:
        return Entry(student, enrolled, codes.get(student.id) or lms.id_key(student.id))

    entries = {lms.id_key(student.id): new_entry(student, enrolled=True) for student in students}
    unused = {f.submission.path: CLUTTER for f in received if f.submission.problem == CLUTTER}
    received = [file for file in received if file.submission.path not in unused]
    sent = [lms.Sent(file.inside, _owner(file, record)) for file in received]
    released = {question_set.student: question_set.file for question_set in record.question_sets}
    origins = lms.who_sent(sent, students, system, released)
    named = [
        list(origin.students) or _filed_under(file, origin, students)
        for file, origin in zip(received, origins, strict=True)
    ]
    place = place_uploads if upload_questions(record) else place_photos
    placings = place(received, origins, named, students)
    finished = {
        person
        for file, origin, placing in zip(received, origins, placings, strict=True)
        for person in placing.people
        if file.submission.is_worked and not origin.skip
    }
    for file, (_, owner), origin, placing in zip(received, sent, origins, placings, strict=True):
        people = placing.people
        # A later attempt replaces earlier answers only if it has answers itself. Photos are kept.
        is_replaced = file.submission.holds_answers and not finished.isdisjoint(people)
        if (origin.skip and (origin.skip != lms.REPLACED or is_replaced)) or not people:
            unused[file.submission.path] = origin.skip or _NOBODYS
            continue
        for person in people:
            stranger = new_entry(person, enrolled=not students)
            entry = entries.setdefault(lms.id_key(person.id), stranger)
            entry.files.append(
                replace(file, attempt=origin.sender.attempt if origin.sender else "")
            )
            entry.group |= {member.id for member in origin.students}
            entry.sender = (entry.sender if origin.skip else None) or origin.sender or entry.sender
            entry.doubts += filter(None, [origin.doubt, placing.doubt])
            entry.notes += filter(None, [origin.note])
        theirs = entries.get(lms.id_key(owner))
        if students and theirs and theirs.student not in people and file.submission.is_worked:
            (theirs.taken if origin.sender else theirs.misfiled).append(file)
    unclaimed = [
        file
        for file, placing in zip(received, placings, strict=True)
        if unused.get(file.submission.path) == _NOBODYS or placing.may_be_anybodys
    ]
    for entry in entries.values():
        own = {file.submission.path for file in entry.files}
        entry.unclaimed = [file for file in unclaimed if file.submission.path not in own]
    return list(entries.values()), unused


def _owner(file: Received, record: Record) -> str:
    question_set = record.set_named(file.submission.code)
    return (question_set and question_set.student) or file.submission.signature or ""


def _filed_under(
    file: Received, origin: lms.Origin, students: Sequence[lms.Student]
) -> list[lms.Student]:
    """Whom a file is filed under when neither a course system nor its content gives a student."""
    if origin.stranger:
        return [origin.stranger]
    if not file.submission.holds_answers:
        return []
    # A damaged file may have lost its owner, but a name such as s002-final.json still tells.
    if file.submission.problem and (named := named_in(file.inside, students)):
        return named
    return [lms.Student(str(PurePosixPath(file.inside).with_suffix("")))]
