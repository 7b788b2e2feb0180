"""A student's check before handing in. It has no key, so it cannot tell right from wrong."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from mahaedu.course.grading.inbox import read_file
from mahaedu.practice.checking.reading import read
from mahaedu.practice.parts import Part

from .forms import Forms, read_forms
from .responses import Response, Responses
from .submission import Submission, read_submission

_RUN_AGAIN = "Run its cell, save, and check again."

# What the running notebook holds for each question and letter.
Live = Mapping[tuple[int, str], str]


@dataclass(frozen=True)
class Finding:
    """The ``state`` of one answer: ``"ok"``, ``"blank"``, ``"unreadable"`` or ``"unsaved"``."""

    where: str
    state: str
    text: str = ""


@dataclass(frozen=True, repr=False)
class Checklist:
    """What the grader will find in a notebook."""

    heading: str
    findings: tuple[Finding, ...]

    @property
    def ready(self) -> bool:
        """Whether every answer is there, readable and saved."""
        return all(finding.state == "ok" for finding in self.findings)

    def __repr__(self) -> str:
        width = max((len(finding.where) for finding in self.findings), default=0)
        lines = [
            f"  {f.where:{width}}  {f.state if f.state == 'ok' else f.state.upper():10}  {f.text}"
            for f in self.findings
        ]
        left = sum(finding.state != "ok" for finding in self.findings)
        verdict = f"Still to see to: {left}." if left else "Every answer is there and can be read."
        return "\n".join([self.heading, *map(str.rstrip, lines), verdict])


def check(notebook: str | PathLike[str]) -> Checklist:
    """List what is blank, unreadable or unsaved in a saved notebook. Nothing is run or judged."""
    path = Path(notebook)
    if not path.is_file():
        raise ValueError(f"There is no file {path}.")
    submission = read_submission(read_file(path, path.name))
    if submission.problem:
        raise ValueError(f"{path.name} cannot be graded: {submission.problem}.")
    return checklist(submission, _forms(submission), {})


def checklist(submission: Submission, forms: Forms, live: Live) -> Checklist:
    """The findings for a saved notebook. An answer that differs from ``live`` is unsaved."""
    findings = list(_findings(submission, forms, live))
    if any("sheet.sign(" in cell for cell in submission.cells):
        signature = submission.signature
        findings.insert(0, Finding("Your id", "ok" if signature else "blank", signature))
    return Checklist(f"In {submission.path}, as it was last saved:", tuple(findings))


def finding(where: str, part: Part, text: str) -> Finding:
    """How one typed or computed answer is read."""
    reading = read(part, text)
    state = "ok" if reading.status == "read" else reading.status
    return Finding(where, state, reading.message if state == "ok" else reading.text)


def _findings(submission: Submission, forms: Forms, live: Live) -> Iterator[Finding]:
    responses = Responses(submission)
    for number, parts in forms.items():
        if not parts:
            yield _written(submission, number)
        for letter, part in parts.items():
            where = f"Question {number}({letter})"
            response = responses.to(number, letter, part)
            found = _saved(where, part, response)
            running = finding(where, part, live.get((number, letter), ""))
            if number in submission.repeated:
                repeated = "It is answered twice, and the lower cell counts."
                yield Finding(where, found.state, f"{found.text} {repeated}".strip())
            elif part.kind != "function" and running.state != "blank" and running != found:
                yield Finding(where, "unsaved", _RUN_AGAIN)
            else:
                yield found


def _saved(where: str, part: Part, response: Response) -> Finding:
    if part.kind != "function":
        unsaved = Finding(where, "unsaved", _RUN_AGAIN)
        return unsaved if response.fault else finding(where, part, response.text)
    if response.fault:
        return Finding(where, "unreadable", response.fault)
    if response.statements:
        return Finding(where, "ok", "A function, to be run when it is graded.")
    return Finding(where, "blank")


def _written(submission: Submission, number: int) -> Finding:
    where = f"Question {number}"
    if number not in submission.written:
        advice = f"Start a Markdown cell with 'Your answer to question {number}'."
        return Finding(where, "unreadable", advice)
    words = len(submission.written[number].split())
    return Finding(where, "ok", f"Words: {words}.") if words else Finding(where, "blank")


def _forms(submission: Submission) -> Forms:
    try:
        keywords = submission.setup.keywords if submission.setup else []
        stated = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in keywords}
        return read_forms(**stated)
    except (AttributeError, TypeError):
        raise ValueError(
            f"{submission.path} is not an assignment, or its first code cell has been changed. "
            "Copy that cell back from a fresh copy of your notebook."
        ) from None
