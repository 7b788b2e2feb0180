"""A Gradescope autograder: the zip to upload, and the program that it runs on each submission."""

import json
import sys
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from mahaedu.course import files
from mahaedu.course.answers.checking import checklist
from mahaedu.course.answers.forms import as_read
from mahaedu.course.answers.submission import read_submission
from mahaedu.course.grading.entries import Entry, choose
from mahaedu.course.grading.inbox import uploads
from mahaedu.course.grading.marks import MARKS, Marks
from mahaedu.course.grading.scoring import Outcome, mark_notebook
from mahaedu.course.record import RECORD, Record
from mahaedu.course.sandbox.parent import Sandbox, bubblewrap
from mahaedu.wheel import WHEEL_NAME, build_wheel

from .names import Student

_SCRIPTS = Path(__file__).parents[1] / "templates"


def write_autograder(folder: str | PathLike[str]) -> Path:
    """Write ``autograder.zip`` in a course folder. It holds the key, but not the secret."""
    record = Record.load(Path(folder))
    if unknown := [s.id for s in record.students if not s.email and s.id not in record.left]:
        raise ValueError(
            f"Gradescope knows students by email, and {len(unknown)} have none, such as "
            f"{unknown[0]}. Add an email column to the roster and run `assign` again."
        )
    members = {
        name: (_SCRIPTS / name).read_text(encoding="utf-8").encode()  # Without Windows line ends.
        for name in ("setup.sh", "run_autograder")
    }
    members |= {
        RECORD: replace(record, secret="", source="").to_json().encode(),
        WHEEL_NAME: build_wheel(),
    }
    path = Path(folder) / "autograder.zip"
    files.write(path, files.zipped(members), private=True)
    return path


def results(root: Path) -> dict[str, Any]:
    """What ``results.json`` should hold. A submission that cannot be graded gets no score."""
    record = Record.load(root / "source")
    metadata = json.loads((root / "submission_metadata.json").read_text(encoding="utf-8"))
    emails = [str(user.get("email")).lower() for user in metadata["users"]]
    students = [s for s in record.students if s.email.lower() in emails]
    if record.students and not students:
        return _ungraded(f"{', '.join(emails)} is not on the roster. Tell your instructor.")
    sent = [read_submission(upload) for upload in uploads([root / "submission"])]
    marks = Marks(root / "source" / MARKS, [])
    # Of a group, any member's copy will do.
    choices = [choose(Entry(s, True, sent), record, marks) for s in students or [Student("")]]
    choice = next((choice for choice in choices if choice.copy), choices[0])
    if choice.submission is None or choice.copy is None:
        return _ungraded(f"{choice.status}. Hand in one notebook, your own, as an .ipynb file.")

    runner = _sandbox().run if record.has_functions else None
    outcomes = mark_notebook(choice.submission, choice.copy, record, runner)
    if waiting := [o for o in outcomes if o.question and o.points is None]:
        return _ungraded(f"question {waiting[0].number}. {waiting[0].waiting}")
    forms = {o.number: o.question.parts if o.question else {} for o in outcomes}
    found = repr(checklist(choice.submission, forms, {}))
    tests = [_test(outcome) for outcome in outcomes if outcome.question]
    return {
        "score": round(sum(o.points or 0 for o in outcomes if o.question), 2),
        "tests": [{"name": "What was found", "output": found, "visibility": "visible"}, *tests],
    }


def _sandbox() -> Sandbox:
    """Where bubblewrap cannot start, an unprivileged user, whom the folders' modes keep out."""
    return bubblewrap() or Sandbox(unprivileged=True)


def _ungraded(reason: str) -> dict[str, Any]:
    return {"output": f"Not graded: {reason}"}


def _test(outcome: Outcome) -> dict[str, Any]:
    lines = (
        f"({letter}) {outcome.responses[letter].fault or as_read(mark.reading)} {mark.comment}"
        for letter, mark in outcome.marks.items()
    )
    return {
        "name": f"Question {outcome.number}",
        "score": round(outcome.points or 0, 2),
        "max_score": outcome.item.points,
        "output": "\n".join(lines),
        # Shown at once, the score would let a student try answers until one is right.
        "visibility": "after_published",
    }


if __name__ == "__main__":
    _root = Path(sys.argv[1])
    files.write(_root / "results" / "results.json", json.dumps(results(_root)))
