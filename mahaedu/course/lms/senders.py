"""Who handed a file in, as far as its path tells. The notebook itself says whose copy it is."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from .names import Student, id_key, squeeze

_CANVAS = re.compile(r"(?P<name>[^_/]+)_(?P<late>LATE_)?(?P<number>\d+)_\d+_")
_MOODLE = re.compile(r"(?P<name>[^/]+?)_(?P<number>\d+)_assignsubmission_file_?/?")
_COPY_NUMBER = re.compile(r"\s*\(\d+\)$")


@dataclass(frozen=True)
class Sender:
    """What an LMS wrote into a download's path.

    ``prefix`` is the part up to the student's own file name, which Moodle wants back on feedback.
    """

    system: str
    name: str
    number: str
    prefix: str
    late: bool = False


def lms_sender(path: str) -> Sender | None:
    """The sender named in a Canvas or Moodle download.

    >>> lms_sender("student01_LATE_4021_99812_week1.ipynb").number
    '4021'
    >>> lms_sender("Student 02_57_assignsubmission_file/week1.ipynb").name
    'Student 02'
    """
    parts = path.split("/")
    for start, part in enumerate(parts):
        if found := _MOODLE.match("/".join(parts[start:])):
            return Sender("moodle", found["name"], found["number"], found[0])
        if found := _CANVAS.match(part):
            return Sender("canvas", found["name"], found["number"], found[0], bool(found["late"]))
    return None


class Directory:
    """Finds the student whom a path names.

    ``system`` is the LMS whose numbers the students' ``lms_id`` are, and ``released`` gives each
    student's id the name of the notebook that they were handed.
    """

    def __init__(self, students: Iterable[Student], system: str, released: dict[str, str]) -> None:
        self._system = "moodle" if system == "worksheet" else system
        self._by_id: dict[str, Student] = {}
        self._by_number: dict[str, Student] = {}
        self._by_name: dict[str, set[Student]] = defaultdict(set)
        for student in students:
            stem = released.get(student.id, "").removesuffix(".ipynb")
            for key in filter(None, (student.email, stem)):
                self._by_id.setdefault(id_key(key), student)
            self._by_id[id_key(student.id)] = student
            self._by_number[student.lms_id] = student
            # The LMS may put the last name first, wherever the last name starts.
            words = student.name.split()
            for start in range(len(words)):
                self._by_name[squeeze("".join(words[start:] + words[:start]))].add(student)

    def by_id(self, student_id: str) -> Student | None:
        """The student with this id, email or released notebook."""
        return self._by_id.get(id_key(student_id))

    def by_path(self, path: str) -> Student | None:
        """The student after whom a folder or else the file is named."""
        *folders, name = PurePosixPath(path).parts
        names = [*(folder.removesuffix(".zip") for folder in folders), PurePosixPath(name).stem]
        found = (self.by_id(_COPY_NUMBER.sub("", name)) for name in names)
        return next(filter(None, found), None)

    def by_sender(self, sender: Sender, owner: Student | None) -> Student | None:
        """The student whom the LMS means. Between namesakes, the notebook's owner decides."""
        if sender.system == self._system and sender.number in self._by_number:
            return self._by_number[sender.number]
        if self.knows_everyone(sender):
            return None
        namesakes = self._by_name.get(squeeze(sender.name), set())
        if owner in namesakes:
            return owner
        if len(namesakes) == 1:
            return next(iter(namesakes))
        return self.by_id(sender.number) if sender.system == "canvas" else None

    def knows_everyone(self, sender: Sender) -> bool:
        """Canvas numbers people once, where Moodle numbers them anew for each assignment."""
        return sender.system == self._system == "canvas" and "" not in self._by_number
