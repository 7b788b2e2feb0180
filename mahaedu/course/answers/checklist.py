"""A student's check before handing in. It has no key, so it cannot tell right from wrong."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from mahaedu.practice.checking.typed_answers import read
from mahaedu.practice.parts import Part

from .any_file import read_file, read_submission
from .enclosures import NOT_ANSWERS
from .reasons import as_shown
from .results import Results, summary
from .submission import WRITTEN, Answer, Submission

_SOUND = ("ok", "separate")
_AS_IT_IS = "If the assignment asks for a file and this is it, hand it in as it is."


@dataclass(frozen=True)
class Finding:
    """The ``state`` of one answer: ``"ok"``, ``"blank"``, ``"unreadable"`` or ``"unsaved"``.

    It is ``"separate"`` if the answer is a file that has to be handed in beside this one.
    """

    where: str
    state: str
    text: str = ""


@dataclass(frozen=True, repr=False)
class Checklist:
    """What the grader will find in a file."""

    heading: str
    findings: tuple[Finding, ...]

    @property
    def ready(self) -> bool:
        """Whether every answer that belongs in this file is there, readable and saved."""
        return all(finding.state in _SOUND for finding in self.findings)

    def __repr__(self) -> str:
        width = max((len(finding.where) for finding in self.findings), default=0)
        lines = [
            f"  {f.where:{width}}  {f.state if f.state == 'ok' else f.state.upper():10}  {f.text}"
            for f in self.findings
        ]
        left = sum(finding.state not in _SOUND for finding in self.findings)
        verdict = f"Answers to fix: {left}." if left else "Every answer is there and can be read."
        if not left and any(finding.state == "separate" for finding in self.findings):
            verdict = "Nothing to fix here. Remember to hand in your other files too."
        return "\n".join([self.heading, *map(str.rstrip, lines), verdict])


def check(notebook: str | PathLike[str]) -> Checklist:
    """List what is blank, unreadable or unsaved in a notebook, or in a file from the class page.

    Nothing is run or judged.
    """
    path = Path(notebook)
    if not path.is_file():
        raise ValueError(f"There is no file {path}.")
    submission = read_submission(read_file(path, path.name))
    if submission.problem == NOT_ANSWERS and path.stat().st_size:
        raise ValueError(f"{path.name} has no answers to check: {NOT_ANSWERS}. {_AS_IT_IS}")
    if submission.problem:
        raise ValueError(f"{path.name} cannot be graded: {submission.problem}.")
    if submission.forms is None:
        raise ValueError(
            f"{path.name} is not an assignment's notebook, or its first code cell has been "
            "changed. Download your notebook again and copy that cell from it. If that does not "
            f"help, install the copy of mahaedu that the class page offers. {_AS_IT_IS}"
        )
    return checklist(submission)


def checklist(
    submission: Submission, newer: Collection[tuple[int, str]] = (), *, is_all: bool = False
) -> Checklist:
    """The findings for a file. A running notebook knows which parts have ``newer`` answers.

    With ``is_all``, the submission encloses every other file that the student handed in.
    """
    findings = list(_findings(submission, newer, is_all))
    if (signature := submission.signature) is not None:
        findings.insert(0, Finding("Your id", "ok" if signature else "blank", signature))
    return Checklist(f"In {submission.path}, as it was last saved:", tuple(findings))


def finding(where: str, part: Part, text: str) -> Finding:
    """How one typed or computed answer is read."""
    reading = read(part, text)
    state = "ok" if reading.status == "read" else reading.status
    return Finding(where, state, reading.message if state == "ok" else reading.text)


def function_finding(where: str, results: Results) -> Finding:
    """How a function ran. One that gave no value on any input cannot be right."""
    is_empty = all(result.get("value") is None for result in results)
    return Finding(where, "unreadable" if is_empty else "ok", summary(results))


def _findings(
    submission: Submission, newer: Collection[tuple[int, str]], is_all: bool
) -> Iterator[Finding]:
    for number, parts in (submission.forms or {}).items():
        answers = submission.answers[number]
        if not parts and answers[WRITTEN].wants_file:
            yield _upload(f"Question {number}", answers[WRITTEN], bool(submission.cells), is_all)
        elif not parts:
            yield _written(f"Question {number}", answers[WRITTEN])
        for letter, part in parts.items():
            where = f"Question {number}({letter})"
            if (number, letter) in newer:
                yield Finding(where, "unsaved", "Run its answer cell, save, and check again.")
            else:
                yield _part(where, part, answers[letter])


def _part(where: str, part: Part, answer: Answer) -> Finding:
    if answer.results is not None:
        return function_finding(where, answer.results)
    if answer.fault:
        return Finding(where, "unreadable", as_shown(answer.fault))
    if answer.unsaved or answer.outdated:
        why = as_shown(answer.unsaved or answer.rival)
        return Finding(where, "unsaved", f"{why} Run it again, save, and check once more.")
    if answer.code:
        return Finding(where, "ok", "This function is to be run when it is graded.")
    found = finding(where, part, answer.text)
    return Finding(where, found.state, f"{found.text} {as_shown(answer.rival)}".strip())


def _upload(where: str, answer: Answer, is_notebook: bool, is_all: bool) -> Finding:
    if answer.given and answer.enclosed:
        faulty = [file for file in answer.enclosed if file.problem not in ("", NOT_ANSWERS)]
        if faulty:
            return Finding(where, "unreadable", " ".join(f"{f.path}: {f.problem}." for f in faulty))
        return Finding(where, "ok", f"Files: {', '.join(file.path for file in answer.enclosed)}.")
    if is_all:
        return Finding(where, "blank", "It asks for a file, and none came for it.")
    if is_notebook:
        return Finding(where, "separate", "It asks for a file. Hand that in with this notebook.")
    return Finding(where, "blank", "No file is attached. Attach it, or hand it in with this one.")


def _written(where: str, answer: Answer) -> Finding:
    if not answer.given:
        misplaced = "If you have answered elsewhere, move it under the question."
        return Finding(where, "blank", misplaced if answer.stray else "")
    pictures = f" Pictures: {len(answer.pictures)}." if answer.pictures else ""
    return Finding(where, "ok", f"Words: {len(answer.text.split())}.{pictures}")
