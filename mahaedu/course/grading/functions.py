"""Get each function's results: from the student's file if they are saved, or else by running it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from mahaedu.course.answers.results import Results
from mahaedu.course.answers.submission import Answer, Submission, as_results, digest
from mahaedu.course.sandbox.parent import Job, Reply, Sandbox, SandboxError
from mahaedu.course.sandbox.program import FUNCTION
from mahaedu.practice.checking.functions import same
from mahaedu.practice.parts import Part
from mahaedu.practice.question import Question

NO_SANDBOX = "It was not run, as there is no sandbox."
DISAGREES = "Run again, it does not give its saved results"

_Place = tuple[int, str]
Questions = list[Question | None]


@dataclass(frozen=True)
class Returned:
    """A function's ``results``, and why they are ``held`` if they are missing or in doubt.

    ``failed`` means that the fault is the grader's.
    """

    results: Results | None = None
    ran_here: bool = False
    held: str = ""
    failed: bool = False


@dataclass(frozen=True)
class Runner:
    """With ``rerun``, saved results are compared with a new run. ``audit`` keeps the findings."""

    sandbox: Sandbox | None = None
    rerun: bool = False
    audit: dict[str, str] = field(default_factory=dict)

    def results(self, submission: Submission, questions: Questions) -> dict[_Place, Returned]:
        """What each function in a file returned."""
        given = list(_functions(submission, questions))
        jobs = {
            place: Job(name=FUNCTION, statements=answer.code, cases=part.cases)
            for place, part, answer in given
            if _needs_running(answer, self.rerun)
        }
        ran = dict.fromkeys(jobs, Returned(held=NO_SANDBOX))
        if jobs and self.sandbox:
            try:
                replies = self.sandbox.run(list(jobs.values()))
                ran = dict(zip(jobs, map(_returned, replies), strict=True))
            except SandboxError as error:
                ran = dict.fromkeys(jobs, Returned(held=str(error), failed=True))
        return {place: self._one(part, answer, ran.get(place)) for place, part, answer in given}

    def _one(self, part: Part, answer: Answer, ran: Returned | None) -> Returned:
        if answer.results is None:
            return ran or Returned(held=answer.fault)
        if ran and ran.failed:
            return ran
        name = digest(answer.code, answer.results)[:16]
        if ran and (difference := answer.fault or _difference(answer.results, ran, part)):
            self.audit[name] = f"{DISAGREES}. {difference}"
        elif ran:
            self.audit.pop(name, None)
        return Returned(answer.results, held=self.audit.get(name, ""))


def runs_code(submission: Submission, *, rerun: bool) -> bool:
    """Whether grading a file takes a sandbox."""
    return any(
        _needs_running(submission.answers[number][letter], rerun)
        for number, parts in (submission.forms or {}).items()
        for letter, part in parts.items()
        if part.kind == "function"
    )


def _needs_running(answer: Answer, rerun: bool) -> bool:
    return bool(answer.code) if answer.results is None else rerun


def _functions(
    submission: Submission, questions: Questions
) -> Iterator[tuple[_Place, Part, Answer]]:
    for number, question in enumerate(questions, start=1):
        for letter, part in (question.parts if question else {}).items():
            if part.kind == "function" and (answer := submission.answers[number][letter]).given:
                yield (number, letter), part, answer


def _returned(reply: Reply) -> Returned:
    if results := as_results(reply.get("outputs")):
        return Returned(results, ran_here=True)
    return Returned(held=str(reply.get("stopped", "It gave no results."))[:400])


def _difference(saved: Results, ran: Returned, part: Part) -> str:
    """How a new run differs from the saved results. Errors may be worded differently."""
    if ran.results is None:
        return ran.held
    for place, (before, now) in enumerate(zip(saved, ran.results, strict=False), start=1):
        if not same(now.get("value"), before.get("value"), part.tolerance):
            was, is_now = (str(r.get("error", r.get("value")))[:100] for r in (before, now))
            return f"On input {place} it gives {is_now}, where {was} was saved."
    return ""
