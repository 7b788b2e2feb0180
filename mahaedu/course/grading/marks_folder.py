"""Read all of a course's marks files, and bring ``marks.csv`` up to date."""

from collections.abc import Sequence
from pathlib import Path

from mahaedu.course import files
from mahaedu.course.record import Record

from .decisions import Decision, with_requests
from .marks_file import MARKS, MarksFile, part_label, read_marks

PREVIOUS = "previous-marks.csv"


class MarksFolder:
    """``marks.csv``, the files beside it whose names start with "marks", and those ``given``."""

    def __init__(self, folder: Path, given: Sequence[Path], record: Record) -> None:
        self._path = folder / MARKS
        beside = (
            path
            for path in sorted(folder.iterdir())
            if path.name.lower().startswith("marks") and path.suffix.lower() in (".csv", ".xlsx")
        )
        others = {path.resolve(): path for path in (*beside, *given)}
        others.pop(self._path.resolve(), None)
        questions = _questions(record)
        self._as_read = self._on_disk()
        self._own = read_marks(self._path, questions) if self._as_read else MarksFile()
        self._unchanged = self._own.content()
        self.names = [MARKS, *(path.name for path in others.values())]
        self.rows = list(self._own.rows)
        for path in others.values():
            self.rows += read_marks(path, questions).rows

    def save(self, requests: Sequence[Decision]) -> None:
        """Add the new rows and ties. Points and comments stay as they were typed."""
        content = with_requests(self._own, requests).content()
        if self._on_disk() != self._as_read:
            raise ValueError(f"{self._path} was saved during this run. Grade again.")
        if self._as_read and content == self._unchanged:
            return
        if self._own.rows and not content.startswith(self._as_read):
            files.write(self._path.with_name(PREVIOUS), self._as_read)
        files.write(self._path, content)

    def _on_disk(self) -> bytes:
        return self._path.read_bytes() if self._path.exists() else b""


def _questions(record: Record) -> list[str]:
    """Each question and each part, as a row names it."""
    labels = []
    for number, question in enumerate(record.copies[0].questions(), start=1):
        letters = question.parts if question else {}
        labels += [str(number), *(part_label(number, letter, len(letters)) for letter in letters)]
    return list(dict.fromkeys(labels))
