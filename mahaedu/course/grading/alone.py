"""Grade one hand-in where no instructor is at hand to mark it, as on Gradescope."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from mahaedu.course.answers.checking import checklist
from mahaedu.course.answers.forms import as_read
from mahaedu.course.answers.submission import read_submission
from mahaedu.course.lms.roster import Student
from mahaedu.course.record import Record
from mahaedu.course.sandbox.parent import Sandbox

from .entries import Entry, choose
from .inbox import uploads
from .marks import Marks
from .scoring import mark_notebook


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
    record: Record, students: Sequence[Student], folder: Path, sandbox: Callable[[], Sandbox]
) -> LoneGrade:
    """Grade the files in a folder, sent by these students. Of a group, any member's copy will do.

    ``sandbox`` is called only for a function that has no saved results.
    """
    sent = [read_submission(upload) for upload in uploads([folder])]
    marks = Marks(folder / "no marks", [])
    choices = [choose(Entry(s, True, sent), record, marks) for s in students or [Student("")]]
    choice = next((choice for choice in choices if choice.copy), choices[0])
    if choice.submission is None or choice.copy is None:
        return LoneGrade(choice.status)
    runner = sandbox().run if record.has_functions else None
    outcomes = mark_notebook(choice.submission, choice.copy, record, runner)
    forms = {o.number: o.question.parts if o.question else {} for o in outcomes}
    questions = (
        QuestionGrade(
            o.number,
            o.item.points,
            o.points or 0,
            o.question is None,
            o.waiting,
            "\n".join(
                f"({letter}) {o.responses[letter].fault or as_read(mark.reading)} {mark.comment}"
                for letter, mark in o.marks.items()
            ),
        )
        for o in outcomes
    )
    return LoneGrade("", repr(checklist(choice.submission, forms, {})), tuple(questions))
