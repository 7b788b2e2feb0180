"""What a student is told about an answer."""

from dataclasses import dataclass

from mahaedu.practice.markup import escape
from mahaedu.practice.material import described, embedded

from .typed_answers import Reading


@dataclass(frozen=True)
class Mark:
    """The verdict on one part.

    Attributes
    ----------
    status
        ``"correct"``, ``"follow"`` (right, given an earlier slip), ``"wrong"``, ``"blank"`` or
        ``"unreadable"``.
    reading
        How the answer was understood.
    comment
        Markdown that says why. Empty when there was nothing to judge.
    mistake
        The name of the known mistake that gives this answer, if one does.
    """

    status: str
    reading: Reading
    comment: str = ""
    mistake: str | None = None

    @property
    def score(self) -> float:
        """1 for a right answer or a right follow-through, else 0."""
        return float(self.status in ("correct", "follow"))

    @property
    def message(self) -> str:
        """How the answer was read, then the comment."""
        return f"{self.reading.message} {self.comment}".strip()


@dataclass(frozen=True)
class Feedback:
    """The verdict on a question.

    Attributes
    ----------
    marks
        A `Mark` for each part, by its letter.
    score
        From 0 to 1: the weighted share of the parts that earned credit.
    """

    marks: dict[str, Mark]
    score: float

    @property
    def correct(self) -> bool:
        """Whether every part is right."""
        return all(mark.status == "correct" for mark in self.marks.values())

    @property
    def mistake(self) -> str | None:
        """The name of the first known mistake that was made."""
        return next((mark.mistake for mark in self.marks.values() if mark.mistake), None)

    @property
    def message(self) -> str:
        """A line for each part."""
        return "\n".join(self._lines([mark.message for mark in self.marks.values()]))

    def _lines(self, texts: list[str]) -> list[str]:
        if len(texts) == 1:
            return texts
        return [f"({letter}) {text}" for letter, text in zip(self.marks, texts, strict=True)]

    def __bool__(self) -> bool:
        return self.correct

    def __repr__(self) -> str:
        return described(self.message)

    def _repr_markdown_(self) -> str:
        signs = {"correct": "✓ ", "follow": "✓ ", "wrong": "✗ "}
        texts = [
            f"{signs.get(mark.status, '')}{escape(mark.reading.message)} {mark.comment}"
            for mark in self.marks.values()
        ]
        return embedded("\n\n".join(self._lines(texts)))
