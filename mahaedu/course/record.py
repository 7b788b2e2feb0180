"""What was asked of whom, with the key. Grading reads this record and never the exercise bank."""

import hashlib
import hmac
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from mahaedu.practice.question import Question

from .assigning.plan import Item
from .lms.roster import Student

VERSION = 1
RECORD = "record.json"
LMS_EXPORT = "lms-export.csv"


@dataclass(frozen=True)
class Copy:
    """One released notebook.

    ``code`` stands in its cells and tells the grader which copy it is. ``student`` is an id, or
    empty for a version that anyone may take. ``frozen`` has a record for each drawn question.
    """

    code: str
    student: str
    file: str
    frozen: list[dict[str, Any] | None]

    def questions(self) -> list[Question | None]:
        """The questions as they were drawn, with None for each written one."""
        return [Question.from_record(record) if record else None for record in self.frozen]


@dataclass(frozen=True)
class Record:
    """An assignment as it was set.

    ``source`` is the assignment file, and ``system`` the kind of roster, or empty without one.
    ``left`` are the ids of those ``students`` whom the latest roster does not list.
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
    copies: list[Copy] = field(default_factory=list)

    @property
    def maximum(self) -> float:
        """The points for the whole assignment."""
        return sum(item.points for item in self.items)

    @property
    def has_functions(self) -> bool:
        """Whether grading means running students' code."""
        frozen = (question for copy in self.copies for question in copy.frozen if question)
        return any(
            p["kind"] == "function" for question in frozen for p in question["parts"].values()
        )

    def derive(self, *purpose: object) -> str:
        """A value that only the holder of the secret can work out, different for each purpose."""
        message = json.dumps(purpose).encode()
        return hmac.new(self.secret.encode(), message, hashlib.sha256).hexdigest()

    def to_json(self) -> str:
        """The text of the file :data:`RECORD`."""
        listed = {
            "items": [asdict(item) for item in self.items],
            "students": [asdict(student) for student in self.students],
            "copies": [vars(copy) for copy in self.copies],
        }
        return json.dumps({"version": VERSION, **vars(self), **listed})

    @classmethod
    def load(cls, folder: Path) -> Self:
        """The record in a course folder."""
        path = folder / RECORD
        if not path.is_file():
            raise ValueError(
                f"{folder} has no {RECORD}. The folder that `assign` wrote comes first."
            )
        try:
            stored = json.loads(path.read_text(encoding="utf-8"))
            if stored.pop("version") == VERSION:
                kinds = {"items": Item, "students": Student, "copies": Copy}
                listed = {
                    key: [kind(**each) for each in stored[key]] for key, kind in kinds.items()
                }
                return cls(**stored | listed)
        except (AttributeError, KeyError, TypeError, ValueError):
            raise ValueError(f"{path} is damaged. Restore it from your backup.") from None
        raise ValueError(f"{path} was written by a later mahaedu. Upgrade to read it.")
