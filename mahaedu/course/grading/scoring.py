"""Score one notebook against the copy it was made from, with the instructor's marks on top."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from mahaedu.course.answers.forms import as_read
from mahaedu.course.answers.responses import FUNCTION, Response, Responses
from mahaedu.course.answers.submission import Submission
from mahaedu.course.assigning.plan import Item
from mahaedu.course.files import points_text
from mahaedu.course.lms.roster import Student
from mahaedu.course.record import Copy, Record
from mahaedu.course.sandbox.parent import Job, SandboxError
from mahaedu.practice.checking.feedback import Mark
from mahaedu.practice.checking.running import Outputs
from mahaedu.practice.question import Question

from .marks import TOTAL, Marks, Request

GRADED = "graded"
NEEDS_REVIEW = "needs review"
GRADER_ERROR = "grader error"

_MISSING_PACKAGE = re.compile(r"ModuleNotFoundError: No module named \W+([\w.]{1,60})")

Runner = Callable[[Sequence[Job]], list[dict[str, Any]]]


@dataclass(frozen=True)
class Outcome:
    """One question's result. ``points`` is None while it is ``waiting`` for the instructor.

    ``responses`` are by letter; a written answer stands under the empty letter.
    """

    number: int
    item: Item
    question: Question | None
    responses: dict[str, Response]
    marks: dict[str, Mark] = field(default_factory=dict)
    points: float | None = None
    waiting: str = ""
    failed: bool = False
    overridden: bool = False
    comment: str = ""

    @property
    def answer(self) -> str:
        """All that the student gave, as the marks file shows it."""
        given = (
            (letter, text) for letter, r in self.responses.items() if (text := r.text or r.unrun)
        )
        return "\n".join(f"({letter}) {text}" if letter else text for letter, text in given)

    def notes(self) -> list[str]:
        """What the instructor might want to look at."""
        waits = self.waiting and not self.overridden
        return [*([f"Question {self.number}: {self.waiting}"] if waits else []), *self.faults()]

    def faults(self) -> list[str]:
        """Why parts could not be read or run, unless the instructor has marked the question."""
        if self.overridden:
            return []
        faults = {letter: r.fault for letter, r in self.responses.items() if not r.unrun}
        faults |= {
            letter: as_read(mark.reading)
            for letter, mark in self.marks.items()
            if mark.status == "unreadable"
        }
        return [f"Question {self.number}({key}): {text}" for key, text in faults.items() if text]


@dataclass(frozen=True)
class Result:
    """One row of the grades. ``score`` is None unless it is final."""

    student: Student
    status: str
    score: float | None = None
    outcomes: list[Outcome] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    file: str = ""
    comment: str = ""
    requests: Sequence[Request] = ()

    @property
    def so_far(self) -> float | None:
        """The points of the questions that have been marked."""
        return sum(o.points or 0 for o in self.outcomes) if self.outcomes else None


def mark_notebook(
    submission: Submission, copy: Copy, record: Record, runner: Runner | None
) -> list[Outcome]:
    """Each question's outcome. Without a runner, no function is run."""
    given, questions = Responses(submission), copy.questions()
    responses = [
        {letter: given.to(number, letter, part) for letter, part in question.parts.items()}
        if question
        else {"": given.written(number, record.items[number - 1].written)}
        for number, question in enumerate(questions, start=1)
    ]
    jobs = {
        (place, letter): {"name": FUNCTION, "statements": statements, "cases": part.cases}
        for place, question in enumerate(questions)
        for letter, part in (question.parts if question else {}).items()
        if (statements := responses[place][letter].statements)
    }
    replies, failure = {}, ""
    if jobs and runner:
        try:
            replies = dict(zip(jobs, runner(list(jobs.values())), strict=True))
        except SandboxError as error:
            failure = str(error)

    outcomes = []
    for place, (item, question) in enumerate(zip(record.items, questions, strict=True)):
        outcome = Outcome(place + 1, item, question, responses[place])
        mine = {letter: replies.get((at, letter)) for at, letter in jobs if at == place}
        if question is None:
            blank = place + 1 in submission.written and not outcome.answer
            outcome = replace(outcome, points=0) if blank else replace(outcome, waiting="To mark.")
        elif None in mine.values():
            waiting = failure or "Its code was not run, as there is no sandbox."
            outcome = replace(outcome, waiting=waiting, failed=bool(failure))
        elif missing := _MISSING_PACKAGE.search(str(mine)):
            waiting = f"Its code imports {missing[1]}, which is not installed here."
            outcome = replace(outcome, waiting=waiting)
        else:
            outcome = _judged(outcome, question, {k: reply or {} for k, reply in mine.items()})
        outcomes.append(outcome)
    return outcomes


def _judged(outcome: Outcome, question: Question, replies: dict[str, dict[str, Any]]) -> Outcome:
    responses = dict(outcome.responses)
    answers: dict[str, Any] = {
        letter: response.text
        for letter, response in responses.items()
        if question.parts[letter].kind != "function"
    }
    for letter, reply in replies.items():
        if "outputs" in reply:
            answers[letter] = Outputs(reply["outputs"])
            if "MemoryError" in str(reply["outputs"]):
                responses[letter] = replace(responses[letter], fault="It ran out of memory.")
        else:
            responses[letter] = replace(responses[letter], fault=str(reply["stopped"])[:400])
    feedback = question.check(answers)
    points = feedback.score * outcome.item.points
    return replace(outcome, responses=responses, marks=feedback.marks, points=points)


def _held(outcome: Outcome) -> Outcome:
    """A computed answer that was never run is not known to be wrong, so it is no zero."""
    if outcome.points is None or not any(r.unrun for r in outcome.responses.values()):
        return outcome
    waiting = (
        "A computed value was not saved. Ask for the notebook again, or mark it: "
        f"what could be read earns {points_text(outcome.points)}."
    )
    return replace(outcome, points=None, waiting=waiting)


def with_marks(result: Result, marks: Marks) -> Result:
    """The final row: the instructor's points replace the grader's, and the total is settled."""
    who, outcomes, requests = result.student.id, [], list(result.requests)
    for outcome in map(_held, result.outcomes):
        if mark := marks.for_question(who, outcome.number, outcome.answer):
            outcome = replace(outcome, comment=mark.comment)
            if mark.points is not None:
                outcome = replace(outcome, points=mark.points, overridden=True)
        if outcome.points is None:
            requests.append(Request(who, str(outcome.number), outcome.item.points, outcome.answer))
        outcomes.append(outcome)
    notes = [*result.notes, *(note for outcome in outcomes for note in outcome.notes())]
    result = replace(result, outcomes=outcomes, notes=notes, requests=requests)
    if total := marks.find(who, TOTAL):
        result = replace(result, comment=total.comment)
        if total.points is not None:
            note = f"The total is from marks.csv ({result.status or 'overridden'})."
            return replace(result, status=GRADED, score=total.points, notes=[note], requests=())
    if result.status:
        return result
    if waiting := [outcome for outcome in outcomes if outcome.points is None]:
        failed = any(outcome.failed for outcome in waiting)
        return replace(result, status=GRADER_ERROR if failed else NEEDS_REVIEW)
    return replace(result, status=GRADED, score=result.so_far)
