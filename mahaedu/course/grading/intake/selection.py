"""Select the one file to grade for a student, or ask the instructor which it is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mahaedu.course.answers.enclosures import upload_questions
from mahaedu.course.answers.submission import Submission, digest
from mahaedu.course.files import some
from mahaedu.course.grading import statuses
from mahaedu.course.grading.marks.decisions import Decision, Decisions, Subject
from mahaedu.course.grading.marks.marks_file import FILE
from mahaedu.course.record import QuestionSet, Record

from .enclosing import no_answers, with_files, with_unclaimed
from .entries import Entry
from .inbox import Received


@dataclass(frozen=True)
class Selection:
    """The file to grade and the questions that it answers, or else a ``status`` that says why not.

    If the instructor has to choose among ``candidates``, ``decisions`` has one for each.
    """

    submission: Submission | None = None
    question_set: QuestionSet | None = None
    status: str = ""
    note: str = ""
    candidates: tuple[Submission, ...] = ()
    decisions: tuple[Decision, ...] = ()


def select(entry: Entry, record: Record, decisions: Decisions) -> Selection:
    """Decide what to grade. Where that takes a judgement, it is the instructor's."""
    who, sent = entry.student.id, [file.submission for file in entry.files]
    question_sets = {
        file.submission.path: question_set
        for file in entry.files + entry.misfiled
        if (question_set := _set_of(file.submission, who, record))
    }
    if not entry.enrolled:
        return Selection(status=statuses.NOT_ON_ROSTER, note="; ".join(s.path for s in sent))
    others_sent = [file for file in entry.files if file.submission.path not in question_sets]
    if not question_sets:
        return _files_alone(entry, record, decisions) or _nothing_to_grade(entry, record)

    def is_own(file: Received) -> bool:
        return question_sets[file.submission.path].student in {"", who, *entry.group}

    ours = [file for file in entry.files if file.submission.path in question_sets]
    worked = [file for file in ours if file.submission.is_worked]
    # A notebook with nothing in it, beside the finished one, is not a second submission.
    likeliest = (
        [*filter(is_own, worked), *entry.misfiled] or worked or [*filter(is_own, ours)] or ours
    )
    first, *others = candidates = _distinct(likeliest)
    damaged = [s for s in sent if s.problem and s.holds_answers]
    if others:
        names = " and ".join(file.submission.path for file in candidates)
        status, doubt = statuses.SEVERAL, f"{names} have different answers."
    elif not is_own(first):
        status = statuses.CLASSMATES
        owner = question_sets[first.submission.path].student
        doubt = f"The file answers the questions that were issued to {owner}."
    elif first not in entry.files:
        status = statuses.NEEDS_REVIEW
        doubt = f"Their work came in as {first.submission.path}, which names another student."
    elif damaged:
        status = statuses.UNREADABLE
        doubt = f"{_problems(damaged)} Another file can be read, but may be an earlier draft."
    elif decisions.chose_another_file(entry.key, first.submission.work):
        status = statuses.NEEDS_REVIEW
        doubt = "The file that was chosen for grading is not among those given this time."
    else:
        status, doubt = statuses.NEEDS_REVIEW, " ".join(dict.fromkeys(entry.doubts))

    # The instructor's word that the files are this student's does not cover one that comes later.
    vouched = [f.submission for f in others_sent if entry.doubts and upload_questions(record)]
    asked = _ask(entry, candidates, [*damaged, *vouched], doubt, decisions) if doubt else ()
    if asked:
        accepted = [file for file, made in zip(candidates, asked, strict=True) if made.points]
        if not accepted:
            return _undecided(status, doubt, candidates, asked)
        first = accepted[0]
    chosen = with_unclaimed(with_files(first, others_sent), entry.unclaimed)
    return Selection(chosen, question_sets[chosen.path], note=_problems(damaged), decisions=asked)


def _files_alone(entry: Entry, record: Record, decisions: Decisions) -> Selection | None:
    """Where a question asks for a file, a student may hand in just that, with no answers."""
    files = [file for file in entry.files if not file.submission.holds_answers]
    possible = _possible_sets(entry.student.id, record)
    if not (files and possible and upload_questions(record)):
        return None
    first, sent = files[0], [file.submission for file in entry.files]
    doubt = " ".join(dict.fromkeys(entry.doubts))
    asked = _ask(entry, [first], sent, doubt, decisions) if doubt else ()
    if asked and not asked[0].points:
        return _undecided(statuses.NEEDS_REVIEW, doubt, [first], asked)
    blank = no_answers(first.submission.path, possible, record)
    chosen = with_files(replace(first, submission=blank, attempt=""), entry.files)
    damaged = [s for s in sent if s.problem and s.holds_answers]
    return Selection(chosen, possible[0], note=_problems(damaged), decisions=asked)


def _undecided(
    status: str, doubt: str, candidates: Sequence[Received], asked: tuple[Decision, ...]
) -> Selection:
    why = next((made.held for made in asked if made.held), "")
    note = f"{doubt} {why} Choose the file to grade, in marking.html or marks.csv."
    offered = tuple(file.submission for file in candidates)
    return Selection(None, None, status, " ".join(note.split()), offered, asked)


def _nothing_to_grade(entry: Entry, record: Record) -> Selection:
    sent = [file.submission for file in entry.files]
    if not sent:
        elsewhere = " and ".join(file.submission.path for file in entry.taken)
        note = elsewhere and f"Somebody else handed in their questions, as {elsewhere}."
        if entry.unclaimed and upload_questions(record) and not note:
            names = some([file.submission.path for file in entry.unclaimed])
            note = f"A file from an unknown sender may be theirs: {names}."
        is_dropped = entry.student.id in record.left
        return Selection(status=statuses.DROPPED if is_dropped else statuses.MISSING, note=note)
    if readable := [submission for submission in sent if not submission.problem]:
        note = f"{readable[0].path} was not made from this assignment."
        return Selection(status=statuses.WRONG_NOTEBOOK, note=note)
    return Selection(status=statuses.UNREADABLE, note=_problems(sent))


def _ask(
    entry: Entry,
    candidates: Sequence[Received],
    beside: Sequence[Submission],
    doubt: str,
    decisions: Decisions,
) -> tuple[Decision, ...]:
    """The decision on each file. It lasts while the files to choose among stay the same."""
    among = digest(sorted({s.work for s in (*(f.submission for f in candidates), *beside)}))
    subjects = [
        Subject(
            entry.key,
            entry.student.id,
            FILE,
            work=file.submission.work,
            out_of=1,
            terms=among,
            why=f"{doubt} To have this file graded, enter 1.",
            answer=file.submission.path,
            text=file.inside,
            is_only=len(candidates) == 1,
        )
        for file in candidates
    ]
    return decisions.on_files(subjects)


def _distinct(files: Sequence[Received]) -> list[Received]:
    """The first of each set of files that would be graded alike."""
    return list({file.submission.work: file for file in reversed(files)}.values())[::-1]


def _problems(submissions: Sequence[Submission]) -> str:
    return " ".join(f"{submission.path}: {submission.problem}." for submission in submissions)


def _set_of(submission: Submission, student: str, record: Record) -> QuestionSet | None:
    """The question set that a file names. If it has answers but no code, the sender's own set."""
    if submission.problem or not submission.answers:
        return None
    if submission.code:
        return record.set_named(submission.code)
    possible = _possible_sets(student, record)
    return possible[0] if len(possible) == 1 else None


def _possible_sets(student: str, record: Record) -> list[QuestionSet]:
    """The student's own question set, or else every version."""
    return [each for each in record.question_sets if each.student in ("", student)]
