"""Sort the files by student, and choose for each the one notebook to grade, or say why not."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from mahaedu.course.answers.submission import Submission
from mahaedu.course.lms.roster import Student, id_key
from mahaedu.course.lms.senders import Directory, Sender, lms_sender
from mahaedu.course.record import Copy, Record

from .marks import FILE, Marks, Request

MISSING = "missing"
DROPPED = "dropped"
UNREADABLE = "unreadable"
WRONG_NOTEBOOK = "wrong notebook"
CLASSMATES = "classmate's notebook"
SEVERAL = "two submissions"
NOT_ON_ROSTER = "not on roster"


@dataclass
class Entry:
    """All that one person handed in."""

    student: Student
    enrolled: bool = True
    submissions: list[Submission] = field(default_factory=list)
    sender: Sender | None = None


@dataclass(frozen=True)
class Choice:
    """The notebook to grade and the copy it was made from, or else a ``status`` and a ``note``."""

    submission: Submission | None = None
    copy: Copy | None = None
    status: str = ""
    note: str = ""
    requests: tuple[Request, ...] = ()


def sort_by_student(
    submissions: Iterable[Submission], record: Record, students: Sequence[Student], system: str
) -> list[Entry]:
    """An entry for each student, in their order, then one for each other person who sent a file."""
    directory = Directory(students, system, {copy.student: copy.file for copy in record.copies})
    owners = {copy.code: copy.student for copy in record.copies}
    entries = {id_key(student.id): Entry(student) for student in students}

    def add(student: Student, submission: Submission, sender: Sender | None) -> None:
        entry = entries.setdefault(id_key(student.id), Entry(student, enrolled=not students))
        entry.submissions.append(submission)
        entry.sender = sender or entry.sender

    unplaced = []
    for submission in submissions:
        sender = lms_sender(submission.path)
        owner = directory.by_id(owners.get(submission.code) or submission.signature)
        if sender:
            student = directory.by_sender(sender, owner)
        else:
            student = directory.by_path(submission.path) or owner
        if student:
            add(student, submission, sender)
        elif sender or submission.is_notebook:
            unplaced.append((submission, sender, owner))

    for submission, sender, owner in unplaced:
        # The LMS may spell a name otherwise. But a stranger cannot displace the owner's own file.
        if owner and sender and not directory.knows_everyone(sender):
            entry = entries[id_key(owner.id)]
            if not entry.submissions or (entry.sender and entry.sender.number == sender.number):
                add(owner, submission, sender)
                continue
        add(_stranger(submission, sender), submission, sender)
    return list(entries.values())


def _stranger(submission: Submission, sender: Sender | None) -> Student:
    if sender:
        return Student(f"{sender.system}-{sender.number}", sender.name)
    if submission.signature:
        return Student(submission.signature)
    return Student(str(PurePosixPath(submission.path).with_suffix("")))


def choose(entry: Entry, record: Record, marks: Marks) -> Choice:
    """Decide what to grade. Where that takes a judgement, ask for it in the marks file."""
    who, sent = entry.student.id, entry.submissions
    readable = [submission for submission in sent if not submission.problem]
    if not sent:
        return Choice(status=DROPPED if who in record.left else MISSING)
    if not readable:
        return Choice(status=UNREADABLE, note=_problems(sent))
    if not entry.enrolled:
        return Choice(status=NOT_ON_ROSTER, note="; ".join(s.path for s in readable))
    ours = [(s, copy) for s in readable if (copy := _copy_of(s, who, record))]
    if not ours:
        note = f"{readable[0].path} was not made from this assignment's notebooks."
        return Choice(status=WRONG_NOTEBOOK, note=note)

    accepted = [
        (s, copy) for s, copy in ours if (mark := marks.find(who, FILE, s.path)) and mark.points
    ]
    own = [(s, copy) for s, copy in ours if copy.student in ("", who)]
    # An untouched copy beside the finished one is no second submission.
    worked = [(s, copy) for s, copy in own if _is_worked(s)]
    candidates = accepted or worked or [pair for pair in ours if _is_worked(pair[0])] or own or ours
    (submission, copy), *others = candidates
    requests = tuple(Request(who, FILE, 1, s.path) for s, _ in candidates)
    if any(_work(other) != _work(submission) for other, _ in others):
        names = " and ".join(s.path for s, _ in candidates)
        note = f"{names} differ. In marks.csv, give 1 point to the file to grade."
        return Choice(status=SEVERAL, note=note, requests=requests)
    if not accepted and copy.student not in ("", who):
        note = f"It was issued to {copy.student}. To grade it anyway, give it 1 point in marks.csv."
        return Choice(status=CLASSMATES, note=note, requests=requests[:1])
    note = _problems([s for s in sent if s.problem and s.is_notebook])
    if note and not _is_worked(submission):
        return Choice(status=UNREADABLE, note=note)
    return Choice(submission, copy, note=note)


def _problems(submissions: Sequence[Submission]) -> str:
    return " ".join(f"{submission.path}: {submission.problem}." for submission in submissions)


def _copy_of(submission: Submission, student: str, record: Record) -> Copy | None:
    """The copy that a notebook names. One with answers but no name is the sender's own."""
    if submission.code:
        return next((copy for copy in record.copies if copy.code == submission.code), None)
    possible = [copy for copy in record.copies if copy.student in ("", student)]
    return possible[0] if len(possible) == 1 and submission.answers else None


def _is_worked(submission: Submission) -> bool:
    answers = [answer for parts in submission.answers.values() for answer in parts.values()]
    return any(a.text for a in answers) or any(submission.written.values()) or _has_code(submission)


def _has_code(submission: Submission) -> bool:
    return any("return " in cell or "lambda" in cell for cell in submission.cells)


def _work(submission: Submission) -> object:
    return submission.code, submission.written, submission.answers, submission.cells
