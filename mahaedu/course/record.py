"""What was asked of whom, with the key. Grading reads this record and never the exercise bank."""

import hashlib
import hmac
import json
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from mahaedu.practice import material
from mahaedu.practice.question import Question

from . import upgrading
from .assigning.due import in_words
from .assigning.plan import Item
from .lms import Student

VERSION = 4
RECORD = "record.json"
LMS_EXPORT = "lms-export.csv"
#: Stands in a course folder while what is handed out may not match the record.
UNFINISHED = ".assigning"


@dataclass(frozen=True)
class QuestionSet:
    """One student's questions, with the numbers that were drawn for them.

    Attributes
    ----------
    code : str
        Stands in the student's file, and tells the grader which set the file answers.
    student : str
        An id, or empty for a version that anyone may take.
    file : str
        The name of its notebook.
    frozen : list
        A record for each drawn question, and None for each written one.
    library : str
        The version of mahaedu that worked out the keys.
    doubtful_keys : dict
        For a function part, by a name such as ``"3a"``, why its key may be at fault.
    """

    code: str
    student: str
    file: str
    frozen: list[dict[str, Any] | None]
    library: str
    doubtful_keys: dict[str, str] = field(default_factory=dict)

    def questions(self) -> list[Question | None]:
        """The questions as they were drawn, with None for each written one."""
        return [Question.from_record(record) if record else None for record in self.frozen]


@dataclass(frozen=True)
class Record:
    """An assignment as it was set.

    ``source`` is the assignment file, and ``system`` the kind of roster, or empty without one.
    ``left`` are the ids of those ``students`` whom the latest roster does not list.
    ``earlier_wordings`` were once released, so in a notebook they are not the student's text.
    An exam is ``on_paper``: its question sets are its versions, in order.
    """

    title: str
    items: list[Item]
    secret: str
    instructions: str = ""
    book: str = ""
    source: str = ""
    system: str = ""
    students: list[Student] = field(default_factory=list)
    left: list[str] = field(default_factory=list)
    question_sets: list[QuestionSet] = field(default_factory=list)
    earlier_wordings: list[str] = field(default_factory=list)
    due: str = ""
    on_paper: bool = False

    @property
    def maximum(self) -> float:
        """The points for the whole assignment."""
        return sum(item.points for item in self.items)

    @property
    def preface(self) -> str:
        """The Markdown above the questions: the due date and the instructions."""
        due = f"**Due on {in_words(self.due)}.**" if self.due else ""
        return "\n\n".join(filter(None, [due, self.instructions]))

    def wordings(self) -> list[str]:
        """The instructor's own texts, which may change after release."""
        return [self.title, self.preface, *(item.written for item in self.items)]

    def set_named(self, code: str) -> QuestionSet | None:
        """The question set with this code."""
        return self._by_code.get(code)

    def names_of(self, student_id: str) -> list[str]:
        """A student's id, name and email."""
        student = self._by_id.get(student_id)
        return [student.id, student.name, student.email] if student else []

    @cached_property
    def _by_id(self) -> dict[str, Student]:
        return {student.id: student for student in self.students}

    @cached_property
    def _by_code(self) -> dict[str, QuestionSet]:
        return {question_set.code: question_set for question_set in self.question_sets}

    def derive(self, *purpose: object) -> str:
        """A value that only the holder of the secret can work out, different for each purpose."""
        message = json.dumps(purpose).encode()
        return hmac.new(self.secret.encode(), message, hashlib.sha256).hexdigest()

    def to_json(self) -> str:
        """The text of the file :data:`RECORD`. It holds each picture and data file once."""
        listed = {
            "items": [asdict(item) for item in self.items],
            "students": [asdict(student) for student in self.students],
            "question_sets": [
                vars(question_set) | {"frozen": list(map(_without_files, question_set.frozen))}
                for question_set in self.question_sets
            ],
        }
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        stored = {"version": VERSION, **values, **listed}
        files = material.stored(material.files_in(json.dumps(stored)))
        return json.dumps(stored | {"files": files})

    @staticmethod
    def require(folder: Path) -> Path:
        """The file in a course folder, which must be there."""
        if not (folder / RECORD).is_file():
            raise ValueError(
                f"{folder} has no {RECORD}, so it is not an assignment's folder. The folder that "
                "`assign` or `exam` wrote comes first in the command."
                + " For this exam, run `exam` again to write one."
                * (folder / "exam.json").exists()
            )
        return folder / RECORD

    @classmethod
    def load(cls, folder: Path) -> Self:
        """The record in a course folder."""
        path = cls.require(folder)
        try:
            stored = upgrading.record(json.loads(path.read_text(encoding="utf-8")))
            if stored.pop("version") == VERSION:
                material.restore(stored.pop("files", {}))
                listed: dict[str, Any] = {
                    "items": [Item.from_stored(each) for each in stored["items"]],
                    "students": [Student(**each) for each in stored["students"]],
                    "question_sets": [QuestionSet(**each) for each in stored["question_sets"]],
                }
                return cls(**stored | listed)
        except (AttributeError, KeyError, TypeError, ValueError):
            raise ValueError(f"{path} is damaged. Restore it from your backup.") from None
        raise ValueError(f"{path} was written by a later mahaedu. Upgrade to read it.")


def _without_files(question: dict[str, Any] | None) -> dict[str, Any] | None:
    return question and {key: value for key, value in question.items() if key != "files"}
