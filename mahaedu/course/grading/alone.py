"""Grade one hand-in where no instructor is at hand to mark it, as on Gradescope."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from mahaedu.course import lms
from mahaedu.course.answers.checklist import checklist
from mahaedu.course.answers.forms import as_read
from mahaedu.course.answers.submission import Answer
from mahaedu.course.record import Record
from mahaedu.course.sandbox.parent import Sandbox

from .intake.entries import Entry
from .intake.inbox import CLUTTER, receive
from .intake.selection import select
from .marks.decisions import Decisions
from .scores.functions import Runner
from .scores.scoring import CUT, Outcome, score


@dataclass(frozen=True)
class QuestionGrade:
    """What is certain of one question.

    ``points`` are those earned beyond doubt. ``held`` says why an instructor must look, if so.
    ``explanation`` has a line for each part, and tells right from wrong. For a ``written``
    question it is the answer itself, with where its pictures and files are.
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
    """Grade the files in a folder, sent by these students. A group may use any member's questions.

    ``sandbox`` is called only if a function has to be run or audited.
    """
    sent = [file for file in receive([folder], record) if file.submission.problem != CLUTTER]
    group = {student.id for student in students}
    entry = Entry(students[0] if students else lms.Student(""), files=sent, group=group)
    selection = select(entry, record, Decisions())
    submission = selection.submission
    if submission is None or selection.question_set is None:
        return LoneGrade(selection.status)
    runner = Runner(sandbox() if Runner().needs_sandbox(submission) else None)
    outcomes = score(submission, selection.question_set, record, runner, entry.key)
    names = {file.submission.path for file in sent}
    questions = (_question(outcome, submission.path, names) for outcome in outcomes)
    return LoneGrade("", repr(checklist(submission, is_all=True)), tuple(questions))


def _question(outcome: Outcome, path: str, sent: Collection[str]) -> QuestionGrade:
    lines: Iterable[str] = (
        f"({p.letter}) {p.held or f'{as_read(p.verdict.reading)} {p.verdict.comment}'}"
        for p in outcome.parts
        if p.verdict
    )
    if outcome.question is None:
        lines = _written(outcome.parts[0].answer, path, sent)
    return QuestionGrade(
        number=outcome.number,
        out_of=outcome.item.points,
        points=outcome.certain,
        written=outcome.question is None,
        held=" ".join(dict.fromkeys(part.held for part in outcome.parts if part.held)),
        explanation="\n".join(lines),
    )


def _written(answer: Answer, path: str, sent: Collection[str]) -> Iterator[str]:
    """What a marker needs of a written answer in the file ``path``, one of those ``sent``."""
    if not answer.given:
        yield answer.doubt or "Blank."
    elif answer.wants_file and not answer.enclosed:
        yield "[The question asks for a file, and none came for it.]"
    yield from filter(None, [answer.text, answer.stray and f"[Nearby in the file]\n{answer.stray}"])
    if answer.is_cut:
        yield f"[{CUT}]"
    if answer.pictures:
        yield f"[Pictures: {len(answer.pictures)}, inside {path}.]"
    attached = [file for file in answer.enclosed if file.path not in sent]
    for file in answer.enclosed:
        where = f"inside {path}" if file in attached else "among the submission's files"
        yield f"[File: {file.path}, {where}.]"
    if answer.pictures or attached:
        yield (
            "[To see what is inside, the marker downloads this submission, runs `mahaedu grade` "
            "on it, and opens marking.html.]"
        )
