"""What a released notebook calls as it runs. It only prints, so it works in any notebook editor."""

import json
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mahaedu.course.grading.inbox import read_file
from mahaedu.practice.authoring.writing import as_text
from mahaedu.practice.checking.reading import read

from .checking import Checklist, Finding, checklist, finding
from .forms import RECORDED, as_read, read_forms, stamp
from .submission import MAX_ANSWER_CHARACTERS, Submission, read_submission


class Sheet:
    """The answer sheet of one notebook. It knows what kind each answer is, and no answer.

    Examples
    --------
    >>> sheet = Sheet("a copy's code", version=1, forms={1: {"a": {"kind": "number"}}})
    >>> sheet.answer(1, a="sqrt(9/4)")
    (a) Read as 1.5.
    Recorded for question 1 (): {"a": "sqrt(9/4)"}
    """

    def __init__(self, code: str, *, version: int, forms: Mapping[int, Any]) -> None:
        self._code = code
        self._forms = read_forms(version, forms)
        self._live: dict[tuple[int, str], str] = {}

    def sign(self, student: str) -> None:
        """Say whose notebook this is, in a class with no roster."""
        print(f"This is the notebook of {student}." if student else "Your id is still blank.")

    def answer(self, question: int, /, **answers: Any) -> None:
        """Give a question's answers by letter, typed or computed, and see how they are read."""
        parts = self._forms.get(question)
        if not parts or not answers.keys() <= parts.keys():
            letters = f"has the parts {', '.join(parts)}" if parts else "takes no answer here"
            raise ValueError(f"Question {question} {letters}.")
        recorded = {}
        for letter, value in answers.items():
            if parts[letter].kind != "function":
                value = recorded[letter] = as_text(value)[:MAX_ANSWER_CHARACTERS]
            self._live[question, letter] = recorded.get(letter, parts[letter].name)
            print(f"({letter}) {as_read(read(parts[letter], value))}")
        if any(recorded.values()):
            source = _running_cell()
            run = stamp(source) if source else ""
            print(RECORDED.format(number=question, stamp=run, answers=json.dumps(recorded)))

    def check(self) -> Checklist:
        """List what is blank, unreadable or not yet saved."""
        if saved := self._saved():
            return checklist(saved, self._forms, self._live)
        findings = (
            finding(f"Question {number}({letter})", part, self._live.get((number, letter), ""))
            for number, parts in self._forms.items()
            for letter, part in parts.items()
            if part.kind != "function"
        )
        unseen = Finding("The file", "unsaved", "Save it. In Colab, download it as .ipynb now.")
        heading = "The saved file is not in this folder. In the cells that you have run:"
        return Checklist(heading, (*findings, unseen))

    def _saved(self) -> Submission | None:
        """This notebook's file: the one that the editor names, or else its newest copy nearby."""
        editor = vars(sys.modules["__main__"]).get("__vsc_ipynb_file__")
        named = Path(editor or os.environ.get("JPY_SESSION_NAME", ""))
        nearby = [path for path in Path().glob("*.ipynb") if path.is_file()]
        nearby.sort(key=lambda path: path.stat().st_mtime, reverse=True)
        for path in filter(Path.is_file, [named, *nearby]):
            submission = read_submission(read_file(path, path.name))
            if submission.code == self._code and not submission.problem:
                return submission
        return None


def _running_cell() -> str:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return shell.history_manager.input_hist_raw[-1] if shell else ""
