"""Notice a row of an answer sheet whose version may have been mistyped."""

from collections.abc import Mapping

from mahaedu.course.record import Record
from mahaedu.practice.checking.judging import agree
from mahaedu.practice.checking.typed_answers import read
from mahaedu.practice.parts import Part

_Place = tuple[int, str]  # A question's number and a part's letter.

#: Another version must fit this many more answers. With a lead of one, chance would often do it.
LEAD = 2
FITS_ANOTHER = "The answers in the sheet fit another version of the exam better"


class Keys:
    """The right values of every version's numeric parts. A choice is too easily right by chance."""

    def __init__(self, record: Record) -> None:
        self.questions = [version.questions() for version in record.question_sets]
        self._values: list[dict[_Place, tuple[Part, object]]] = [
            {
                (number, letter): (part, read(part, part.answer).value)
                for number, question in enumerate(questions, start=1)
                for letter, part in (question.parts if question else {}).items()
                if part.kind in ("number", "vector", "matrix")
            }
            for questions in self.questions
        ]

    def doubt(self, version: int, typed: Mapping[_Place, str]) -> str:
        """A reason to check the version, if another fits at least twice as many of the answers."""
        readings: dict[tuple[object, ...], object] = {}

        def is_right(place: _Place, part: Part, key: object) -> bool:
            name = (place, *part.shape)  # Versions whose parts have one shape share a reading.
            if name not in readings:
                reading = read(part, typed.get(place, ""))
                readings[name] = reading.value if reading.status == "read" else None
            return readings[name] is not None and agree(part, readings[name], key)

        def right_in(other: int) -> int:
            return sum(is_right(place, *key) for place, key in self._values[other].items())

        own = right_in(version)
        needed = max(own + LEAD, 2 * own)
        if needed > sum(map(bool, typed.values())):
            return ""
        best = max(range(len(self._values)), key=right_in)
        if right_in(best) < needed:
            return ""
        return f"{FITS_ANOTHER}: version {best + 1}, and not version {version + 1}."
