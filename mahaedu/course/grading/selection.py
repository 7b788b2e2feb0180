"""Select the one file to grade for a student, or ask the instructor which it is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mahaedu.course.answers.submission import WRITTEN, Submission, digest
from mahaedu.course.files import some
from mahaedu.course.record import Copy, Record

from . import statuses
from .decisions import Decision, Decisions, Subject
from .entries import Entry
from .inbox import Received
from .marks_file import FILE


@dataclass(frozen=True)
class Selection:
    """The file to grade and the copy it was made from, or else a ``status`` and ``requests``."""

    submission: Submission | None = None
    copy: Copy | None = None
    status: str = ""
    note: str = ""
    requests: tuple[Decision, ...] = ()


def select(entry: Entry, record: Record, decisions: Decisions) -> Selection:
    """Decide what to grade. Where that takes a judgement, it is the instructor's."""
    who, sent = entry.student.id, [file.submission for file in entry.files]
    copies = {
        file.submission.path: copy
        for file in entry.files + entry.misfiled
        if (copy := _copy_of(file.submission, who, record))
    }
    if not entry.enrolled:
        return Selection(status=statuses.NOT_ON_ROSTER, note="; ".join(s.path for s in sent))
    if not copies:
        return _nothing_to_grade(entry, record)

    def is_own(file: Received) -> bool:
        return copies[file.submission.path].student in {"", who, *entry.group}

    ours = [file for file in entry.files if file.submission.path in copies]
    worked = [file for file in ours if file.submission.is_worked]
    # An untouched copy beside the finished one is no second submission.
    likeliest = (
        [*filter(is_own, worked), *entry.misfiled] or worked or [*filter(is_own, ours)] or ours
    )
    first, *others = candidates = _distinct(likeliest)
    damaged = [s for s in sent if s.problem and s.holds_answers]
    if others:
        names = " and ".join(file.submission.path for file in candidates)
        status, doubt = statuses.SEVERAL, f"{names} differ."
    elif not is_own(first):
        status = statuses.CLASSMATES
        doubt = f"It was issued to {copies[first.submission.path].student}."
    elif first not in entry.files:
        status = statuses.NEEDS_REVIEW
        doubt = f"Their copy came in as {first.submission.path}, which names another student."
    elif damaged:
        status, doubt = statuses.UNREADABLE, f"{_problems(damaged)} It may be the later one."
    elif decisions.chose_another_file(entry.key, first.submission.work):
        status, doubt = statuses.NEEDS_REVIEW, "The file that was chosen is no longer here."
    else:
        status, doubt = statuses.NEEDS_REVIEW, " ".join(dict.fromkeys(entry.doubts))

    if doubt:
        asked = _ask(entry, candidates, damaged, doubt, decisions)
        accepted = [file for file, made in zip(candidates, asked, strict=True) if made.points]
        if len(accepted) != 1:
            changed = next((made.held for made in asked if made.held), "")
            note = f"{doubt} {changed} In marks.csv, give 1 point to the one file to grade."
            return Selection(status=status, note=" ".join(note.split()), requests=asked)
        first = accepted[0]
    enclosed = tuple(s for s in sent if s.path not in copies)
    chosen = _with_unclaimed(_with_enclosed(first.submission, enclosed), entry.unclaimed)
    return Selection(chosen, copies[chosen.path], note=_problems(damaged))


def _nothing_to_grade(entry: Entry, record: Record) -> Selection:
    sent = [file.submission for file in entry.files]
    if not sent:
        elsewhere = " and ".join(file.submission.path for file in entry.taken)
        note = elsewhere and f"Somebody else handed in their copy, as {elsewhere}."
        is_dropped = entry.student.id in record.left
        return Selection(status=statuses.DROPPED if is_dropped else statuses.MISSING, note=note)
    if readable := [submission for submission in sent if not submission.problem]:
        note = f"{readable[0].path} was not made from this assignment."
        return Selection(status=statuses.WRONG_NOTEBOOK, note=note)
    return Selection(status=statuses.UNREADABLE, note=_problems(sent))


def _ask(
    entry: Entry,
    candidates: Sequence[Received],
    damaged: Sequence[Submission],
    doubt: str,
    decisions: Decisions,
) -> tuple[Decision, ...]:
    """The decision on each file. It lasts while the files to choose among stay the same."""
    among = digest(sorted({s.work for s in (*(f.submission for f in candidates), *damaged)}))
    subjects = (
        Subject(
            entry.key,
            entry.student.id,
            FILE,
            work=file.submission.work,
            out_of=1,
            terms=among,
            why=f"{doubt} Give 1 point to the one file to grade.",
            answer=file.submission.path,
            version_1=file.inside,
            is_only=len(candidates) == 1,
        )
        for file in candidates
    )
    return tuple(map(decisions.on, subjects))


def _distinct(files: Sequence[Received]) -> list[Received]:
    """The first of each set of files that would be graded alike."""
    return list({file.submission.work: file for file in reversed(files)}.values())[::-1]


def _problems(submissions: Sequence[Submission]) -> str:
    return " ".join(f"{submission.path}: {submission.problem}." for submission in submissions)


def _copy_of(submission: Submission, student: str, record: Record) -> Copy | None:
    """The copy that a file names. One with answers but no name is the sender's own."""
    if submission.problem or not submission.answers:
        return None
    if submission.code:
        return record.copy_named(submission.code)
    possible = [copy for copy in record.copies if copy.student in ("", student)]
    return possible[0] if len(possible) == 1 else None


def _with_enclosed(submission: Submission, enclosed: tuple[Submission, ...]) -> Submission:
    """A photo or a PDF beside the answers may hold one that is blank, or more of a written one."""
    answers = {
        number: {
            letter: replace(answer, enclosed=enclosed)
            if letter == WRITTEN or not answer.given
            else answer
            for letter, answer in parts.items()
        }
        for number, parts in submission.answers.items()
    }
    return replace(submission, answers=answers) if enclosed else submission


def _with_unclaimed(submission: Submission, unclaimed: Sequence[Received]) -> Submission:
    """A file that names nobody may be the answer of anyone who left a written question blank."""
    if not unclaimed:
        return submission
    names = some([file.submission.path for file in unclaimed])
    stray = f"[A file names nobody: {names}. If it is a student's, put their id in its name.]"
    answers = dict(submission.answers)
    for number, parts in submission.answers.items():
        answer = parts.get(WRITTEN)
        if answer and not (answer.given or answer.stray or answer.enclosed):
            answers[number] = {WRITTEN: replace(answer, stray=stray)}
    return replace(submission, answers=answers)
