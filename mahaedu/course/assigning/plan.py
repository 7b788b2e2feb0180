"""Read the instructor's TOML file: a title, then the questions with their points."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from random import Random
from typing import Any, Self

from mahaedu import practice
from mahaedu._input.addresses import web_address
from mahaedu._input.tomlfile import read_toml
from mahaedu._input.wording import did_you_mean
from mahaedu.course.files import points_text
from mahaedu.practice.authoring.attaching import attached

from .due import read_due
from .rubrics import Criterion, Level, read_rubric

READY = Path(__file__).parent / "ready"
MAX_QUESTIONS = 100

# Each key's type, and how an error describes it.
_TEXT = (str, "text in quotes")
_KEYS = {
    "title": _TEXT,
    "instructions": _TEXT,
    "book": _TEXT,
    "exercises": _TEXT,
    "due": (date | str, "a date, such as 2027-02-05"),
    "formulas": (bool | str, "true, false, or your own formula sheet in quotes"),
    "question": (list, "tables headed [[question]]"),
}
_QUESTION_KEYS = {
    "exercise": _TEXT,
    "one_of": (list, 'a list of ids, such as ["an-id", "another-id"]'),
    "written": _TEXT,
    "points": (int | float, "a number without quotes, such as 2 or 1.5"),
    "upload": (bool, "true or false, without quotes"),
    "rubric": (list, "tables headed [[question.rubric]]"),
}


@dataclass(frozen=True)
class Item:
    """One question: an exercise's id, ``one_of`` several, or a ``written`` one for a marker.

    A written question may have a ``rubric``. With ``upload``, its answer is a file.
    """

    points: float
    exercise: str = ""
    written: str = ""
    one_of: tuple[str, ...] = ()
    rubric: tuple[Criterion, ...] = ()
    upload: bool = False

    @property
    def pool(self) -> tuple[str, ...]:
        """The ids of the exercises from which it is drawn. A written question has none."""
        return (self.exercise,) if self.exercise else self.one_of

    def draw(self, bank: dict[str, practice.Exercise], seed: str) -> practice.Question | None:
        """The question for this seed, or None if it is a written one."""
        if not self.pool:
            return None
        # Of Random's methods, only random() gives the same value in every version of Python.
        return bank[self.pool[int(Random(seed).random() * len(self.pool))]].draw(seed)

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> Self:
        """The item that ``dataclasses.asdict`` gave, after it has been through JSON."""
        rubric = (
            Criterion(each["name"], tuple(Level(*level) for level in each["levels"]))
            for each in stored["rubric"]
        )
        tuples: dict[str, Any] = {"one_of": tuple(stored["one_of"]), "rubric": tuple(rubric)}
        return cls(**stored | tuples)


def pools(items: Iterable[Item]) -> list[str]:
    """What each question is drawn from. That must not change once students have their questions."""
    return [" ".join(item.pool) for item in items]


@dataclass(frozen=True)
class Assignment:
    """What the assignment file ``source`` says.

    ``book`` is the address where the class reads the book, and ``exercises`` the path of the
    instructor's own Python file of exercises. Either may be empty, and so may ``due``.
    ``formulas`` is whether a paper gets the book's formula sheet, or else the Markdown of another.
    """

    title: str
    items: tuple[Item, ...]
    source: str
    instructions: str = ""
    book: str = ""
    exercises: str = ""
    due: str = ""
    formulas: bool | str = True


def ready_assignments() -> dict[str, Path]:
    """The assignments that come with the book, by name."""
    # With its number padded, chapter2 comes before chapter10.
    paths = sorted(
        READY.glob("*.toml"), key=lambda p: re.sub(r"\d+", lambda n: n[0].zfill(2), p.stem)
    )
    return {path.stem: path for path in paths}


def read_assignment(path: Path) -> Assignment:
    """Read a TOML file, or the ready assignment of that name."""
    if not path.is_file():
        ready = ready_assignments()
        if str(path) not in ready:
            lacking = " A course's .whl has no exams, labs or projects: install from the source."
            raise ValueError(
                f"There is no file {path}. Ready assignments: {', '.join(ready)}."
                + lacking * ("midterm" not in ready)
            )
        path = ready[str(path)]
    table = _checked(_load(path), _KEYS, path.name)
    if not table.get("title"):
        raise ValueError(f'{path.name} has no title. Start it with a line like title = "Week 1".')
    questions = table.pop("question", [])
    if not 0 < len(questions) <= MAX_QUESTIONS:
        raise ValueError(
            f"{path.name} needs from 1 to {MAX_QUESTIONS} questions, each headed [[question]]."
        )
    if "book" in table:
        web_address(table["book"], f"{path.name}: book")
    if "exercises" in table:
        table["exercises"] = str(path.parent / table["exercises"])
    if "due" in table:
        table["due"] = read_due(table["due"], f"{path.name}: due")
    table["title"] = " ".join(table["title"].split())
    folder = path.resolve().parent
    table = _with_material(table, folder, path.name)
    items = (
        _item(question, folder, f"{path.name}, question {number}")
        for number, question in enumerate(questions, start=1)
    )
    return Assignment(items=tuple(items), source=str(path.resolve()), **table)


def bank_of(plan: Assignment) -> dict[str, practice.Exercise]:
    """The exercises that an assignment can use, once each that it names is known to be there."""
    bank = practice.load(plan.exercises) if plan.exercises else practice.load()
    for number, item in enumerate(plan.items, start=1):
        for unknown in (name for name in item.pool if name not in bank):
            raise ValueError(
                f"Question {number}: there is no exercise {unknown!r}."
                f"{did_you_mean(unknown, bank)} `mahaedu exercises` lists them all."
            )
    return bank


def _load(path: Path) -> dict[str, Any]:
    if path.suffix.lower() in (".csv", ".xlsx"):
        raise ValueError(
            f"{path.name} is not an assignment file. A class list goes after --roster."
        )
    return read_toml(path)


def _item(question: Any, folder: Path, where: str) -> Item:
    if not isinstance(question, dict):
        raise ValueError(f"{where} is not a table. Head each question with [[question]].")
    table = _checked(question, _QUESTION_KEYS, where)
    if sum(bool(table.get(key)) for key in ("exercise", "one_of", "written")) != 1:
        raise ValueError(
            f'{where} needs either exercise = "an-id" or written = "Its text", or else '
            'one_of = ["an-id", "another-id"].'
        )
    if not table.get("written") and (table.get("upload") or "rubric" in table):
        raise ValueError(
            f"{where} is an exercise, which the grader marks. Only a question with "
            'written = "Its text" can ask for a file or have a rubric.'
        )
    if "one_of" in table:
        if not all(isinstance(name, str) for name in table["one_of"]):
            raise ValueError(f"{where}: one_of must be {_QUESTION_KEYS['one_of'][1]}.")
        table["one_of"] = tuple(dict.fromkeys(map(str.strip, table["one_of"])))
    if "rubric" in table:
        table["rubric"] = read_rubric(table["rubric"], folder, where)
        total = sum(criterion.points for criterion in table["rubric"])
        if points_text(table.get("points", total)) != points_text(total):
            raise ValueError(
                f"{where} has points = {table['points']}, but the best levels of its rubric add "
                f"up to {points_text(total)}. Make them agree, or leave out points."
            )
        table["points"] = total
    if not 0 < table.get("points", 0) < math.inf:
        raise ValueError(f"{where} needs points above zero, such as points = 2.")
    return Item(**_with_material(table, folder, where))


def _with_material(table: dict[str, Any], folder: Path, where: str) -> dict[str, Any]:
    """The table, once the pictures and files that its Markdown names have been read."""
    keys = [k for k in ("instructions", "formulas", "written") if isinstance(table.get(k), str)]
    try:
        return table | {key: attached(table[key], folder) for key in keys}
    except ValueError as error:
        raise ValueError(f"{where}: {error}") from None


def _checked(table: dict[str, Any], kinds: dict[str, Any], where: str) -> dict[str, Any]:
    """The table with its keys in lower case, once every key is known and of the right type."""
    checked = {}
    for typed, value in table.items():
        key = typed.strip().lower()
        if key not in kinds:
            advice = did_you_mean(key, kinds).strip() or f"The keys are {', '.join(kinds)}."
            if key in _KEYS:
                advice = "Move it above the first [[question]]."
            raise ValueError(f"{where} has the unknown key {typed!r}. {advice}")
        if key in checked:
            raise ValueError(
                f"{where} spells {key} in two ways. Write it in lower case throughout."
            )
        kind, described = kinds[key]
        if not isinstance(value, kind) or (key == "points" and isinstance(value, bool)):
            raise ValueError(f"{where}: {key} must be {described}, not {value!r:.60}.")
        checked[key] = value.strip() if isinstance(value, str) else value
    return checked
