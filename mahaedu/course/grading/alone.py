"""Grade one hand-in where no instructor is at hand to mark it, as on Gradescope."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from mahaedu.course import lms
from mahaedu.course.answers.checklist import checklist
from mahaedu.course.answers.forms import as_read
from mahaedu.course.record import Record
from mahaedu.course.sandbox.parent import Sandbox

from .decisions import Decisions
from .entries import Entry
from .functions import Runner, runs_code
from .inbox import CLUTTER, receive
from .scoring import Outcome, score
from .selection import select


@dataclass(frozen=True)
class QuestionGrade:
    """What is certain of one question.

    ``points`` are those earned beyond doubt. ``held`` says why an instructor must look, if so.
    ``explanation`` has a line for each part, and tells right from wrong.
    """

    number: int
    out_of: float
    points: float
    written: bool
    held: str
    explanation: str


@dataclass(frozen=True)
class LoneGrade:
    """The ``questions`` of one hand-in, or the ``problem`` that kept it from being graded.

    ``found`` is the student's checklist, which does not tell right from wrong.
    """

    problem: str = ""
    found: str = ""
    questions: tuple[QuestionGrade, ...] = ()


def grade_alone(
    record: Record, students: Sequence[lms.Student], folder: Path, sandbox: Callable[[], Sandbox]
) -> LoneGrade:
    """Grade the files in a folder, sent by these students. Of a group, any member's copy will do.

    ``sandbox`` is called only for a function that has no saved results.
    """
    sent = [file for file in receive([folder], record) if file.submission.problem != CLUTTER]
    group = {student.id for student in students}
    entry = Entry(students[0] if students else lms.Student(""), files=sent, group=group)
    selection = select(entry, record, Decisions())
    submission = selection.submission
    if submission is None or selection.copy is None:
        return LoneGrade(selection.status)
    runner = Runner(sandbox() if runs_code(submission, rerun=False) else None)
    questions = map(_question, score(submission, selection.copy, record, runner))
    return LoneGrade("", repr(checklist(submission)), tuple(questions))


def _question(outcome: Outcome) -> QuestionGrade:
    lines = (
        f"({p.letter}) {p.held or f'{as_read(p.verdict.reading)} {p.verdict.comment}'}"
        for p in outcome.parts
        if p.verdict
    )
    return QuestionGrade(
        number=outcome.number,
        out_of=outcome.item.points,
        points=outcome.certain,
        written=outcome.question is None,
        held=" ".join(dict.fromkeys(part.held for part in outcome.parts if part.held)),
        explanation="\n".join(lines),
    )
