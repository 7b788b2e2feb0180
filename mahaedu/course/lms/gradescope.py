"""A Gradescope autograder: the zip to upload, and the program that it runs on each submission."""

import json
import sys
from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path

from mahaedu._tools.wheel import WHEEL_NAME, build_wheel
from mahaedu.course import files
from mahaedu.course.grading.alone import QuestionGrade, grade_alone
from mahaedu.course.record import RECORD, Record
from mahaedu.course.sandbox.parent import Sandbox, bubblewrap

from .directory import Directory
from .names import Student

_SCRIPTS = Path(__file__).parents[1] / "templates"
# Gradescope otherwise reads the output for a whole submission as HTML.
_AS_TEXT: dict[str, object] = {"output_format": "text"}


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


def results(root: Path) -> dict[str, object]:
    """What ``results.json`` should hold. Gradescope rejects results without a score."""
    try:
        return _graded(root)
    except Exception as error:  # Whatever went wrong, the student and the instructor must see it.
        return _ungraded(f"the grader failed ({error!r:.300}). Tell your instructor.")


def _graded(root: Path) -> dict[str, object]:
    record = Record.load(root / "source")
    users = json.loads((root / "submission_metadata.json").read_text(encoding="utf-8"))["users"]
    directory = Directory(record.students, "", {})
    students = [student for user in users for student in _enrolled(user, directory)]
    if record.students and not students:
        emails = ", ".join(str(user.get("email")) for user in users)
        return _ungraded(f"{emails} is not on the roster. Tell your instructor.")
    grade = grade_alone(record, students, root / "submission", _sandbox)
    if grade.problem:
        return _ungraded(
            f"{grade.problem.rstrip('.')}. Hand in your own work, as the file of answers that the "
            "class page saves or as your notebook."
        )
    marked = [question for question in grade.questions if not question.written]
    found = _shown("What was found", grade.found)
    tests = (_written(q) if q.written else _test(q) for q in grade.questions)
    return {
        "score": round(sum(question.points for question in marked), 2),
        "tests": [test | _AS_TEXT for test in (found, *tests)],
    }


def _enrolled(user: Mapping[str, object], directory: Directory) -> list[Student]:
    """A user may sign in under another address, so their id and their name are tried too."""
    email, sid, name = (str(user.get(key) or "") for key in ("email", "sid", "name"))
    if student := directory.by_id(email) or directory.by_id(sid):
        return [student]
    return directory.by_name(name)


def _sandbox() -> Sandbox:
    """Where bubblewrap cannot start, an unprivileged user, whom the folders' modes keep out."""
    return bubblewrap() or Sandbox(unprivileged=True)


def _ungraded(reason: str) -> dict[str, object]:
    return {"score": 0, "output": f"Not graded, so this 0 is not a mark: {reason}"} | _AS_TEXT


def _written(question: QuestionGrade) -> dict[str, object]:
    """It has no score, since a marker gives that in Gradescope. It holds no part of the key."""
    name = f"Question {question.number} (marked by hand, out of {question.out_of:g})"
    return _shown(name, question.explanation)


def _shown(name: str, output: str) -> dict[str, object]:
    return {"name": name, "output": output, "visibility": "visible"}


def _test(question: QuestionGrade) -> dict[str, object]:
    held = f"For the instructor to review: {question.held}\n" if question.held else ""
    return {
        "name": f"Question {question.number}{' (needs review)' if held else ''}",
        "score": round(question.points, 2),
        "max_score": question.out_of,
        "output": held + question.explanation,
        # Shown at once, the score would let a student try answers until one is right.
        "visibility": "after_published",
    }


if __name__ == "__main__":
    _root = Path(sys.argv[1])
    files.write(_root / "results" / "results.json", json.dumps(results(_root)))
