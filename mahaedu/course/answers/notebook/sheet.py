"""What a released notebook calls as it runs. It only prints, so it works in any notebook editor."""

import contextlib
import io
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from urllib.parse import unquote

from mahaedu.course.answers.any_file import read_file, read_submission
from mahaedu.course.answers.checklist import (
    Checklist,
    Finding,
    checklist,
    finding,
    function_finding,
)
from mahaedu.course.answers.forms import Form, as_read
from mahaedu.course.answers.results import Results, saved_function, summary
from mahaedu.course.answers.submission import MAX_ANSWER_CHARACTERS, Answer, Submission
from mahaedu.practice.authoring.writing import as_text
from mahaedu.practice.checking.functions import same
from mahaedu.practice.checking.typed_answers import read
from mahaedu.practice.parts import Part

from . import enclosed, layout, session


class Sheet:
    """The answer sheet of one notebook. It knows what kind each answer is, and no answer.

    Examples
    --------
    >>> sheet = Sheet("a code", version=2, forms={1: {"a": {"kind": "number"}}})
    >>> sheet.answer(1, a="sqrt(9/4)")  # doctest: +ELLIPSIS
    (a) Read as 1.5.
    Recorded for question 1 (): {"a": "sqrt(9/4)", "mahaedu": ...}
    """

    def __init__(self, code: str, *, version: int, forms: Mapping[int, Form]) -> None:
        self._code = code
        self._forms = layout.read_stated_forms(version, forms)
        self._given: dict[tuple[int, str], object] = {}

    def sign(self, student: str) -> None:
        """Say whose notebook this is, in a class with no roster."""
        print(f"This is the notebook of {student}." if student else "Your id is still blank.")

    def save_file(self, name: str, packed: str) -> None:
        """Put one of the assignment's data files beside the notebook."""
        print(enclosed.save(Path(Path(unquote(name)).name), packed))

    def answer(self, question: int, /, **answers: object) -> None:
        """Give a question's answers by letter, typed or computed, and see how they are read.

        A function is called on your inputs now, and what it returns is saved with the notebook.
        """
        parts = self._forms.get(question)
        if not parts or not answers.keys() <= parts.keys():
            letters = f"has the parts {', '.join(parts)}" if parts else "takes no answer here"
            raise ValueError(f"Question {question} {letters}. Check the number and the letters.")
        values: dict[str, str | layout.FunctionRun] = {}
        for letter, value in answers.items():
            part = parts[letter]
            if part.kind != "function":
                value = values[letter] = as_text(value)[:MAX_ANSWER_CHARACTERS]
            self._given[question, letter] = value
            if part.cases and callable(value):
                results = saved_function(value, "", part.cases)["results"]
                values[letter] = layout.FunctionRun(results, session.defining_cells(value))
                print(f"({letter}) {summary(results)}")
            else:
                print(f"({letter}) {as_read(read(part, value))}")
        if any(values.values()):
            running = "".join(session.history()[-1:])
            print(layout.Recorded(values, layout.stamp(running)).line(question))

    def check(self) -> Checklist:
        """List what is blank, unreadable or not yet saved."""
        if saved := self._saved():
            return checklist(saved, set(self._newer_than(saved)))
        findings = (
            _running(f"Question {number}({letter})", part, self._given.get((number, letter), ""))
            for number, parts in self._forms.items()
            for letter, part in parts.items()
            if part.kind != "function" or part.cases
        )
        unseen = Finding("The file", "unsaved", "Save it. In Colab, download it as .ipynb now.")
        heading = "The saved file is not in this folder, so this lists the cells that you have run:"
        return Checklist(heading, (*findings, unseen))

    def _newer_than(self, saved: Submission) -> Iterator[tuple[int, str]]:
        """The parts whose answers in the running notebook are not those in the saved file."""
        for number, parts in self._forms.items():
            for letter, part in parts.items():
                given, answer = self._given.get((number, letter), ""), saved.answers[number][letter]
                if part.kind == "function":
                    is_newer = _function_is_newer(part, given, answer, saved)
                else:
                    running = finding("", part, str(given))
                    is_newer = running.state != "blank" and running != finding(
                        "", part, answer.text
                    )
                if is_newer:
                    yield number, letter

    def _saved(self) -> Submission | None:
        """This notebook's file: the one that the editor names, or else the newest one nearby."""
        editor = session.names().get("__vsc_ipynb_file__")
        named = Path(str(editor or os.environ.get("JPY_SESSION_NAME", "")))
        nearby = [path for path in Path().glob("*.ipynb") if path.is_file()]
        nearby.sort(key=lambda path: path.stat().st_mtime, reverse=True)
        for path in filter(Path.is_file, [named, *nearby]):
            submission = read_submission(read_file(path, path.name))
            if submission.code == self._code and submission.forms == self._forms:
                return submission
        return None


def _running(where: str, part: Part, given: object) -> Finding:
    """What an answer cell was last given."""
    if not callable(given):
        return finding(where, part, str(given))
    if _current(part, given) is not given:
        return Finding(where, "unsaved", "The function has changed. Run its answer cell again.")
    return function_finding(where, _results(given, part))


def _current(part: Part, given: object) -> object:
    """The function that now has the name of the one that was given."""
    return session.names().get(getattr(given, "__name__", part.name), given)


def _results(function: Callable[..., object], part: Part) -> Results:
    with contextlib.redirect_stdout(io.StringIO()):
        return saved_function(function, "", part.cases)["results"]


def _function_is_newer(part: Part, given: object, answer: Answer, saved: Submission) -> bool:
    """Whether the function has been defined anew, or now returns other values, since the save."""
    function = _current(part, given)
    if not callable(function):
        return False
    if not saved.cells.issuperset(session.defining_cells(function) or ()):
        return True
    if answer.results is None:
        return False
    now = _results(function, part)
    values = [[result.get("value") for result in results] for results in (now, answer.results)]
    return not same(values[0], values[1], None)
