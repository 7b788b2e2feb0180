"""A rubric: the criteria by which a written answer or a file is marked, each with its levels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from string import ascii_lowercase
from typing import Any, NamedTuple

from mahaedu.course.files import points_text
from mahaedu.practice.authoring.attaching import attached

MAX_LEVELS = 9  # In the marking page, each level is chosen with one letter.

_EXAMPLE = 'levels = [[2, "Gives a reason"], [1, "Gives no reason"], [0, "Missing"]]'


class Level(NamedTuple):
    """The points for a criterion, and a description of the work that earns them."""

    points: float
    text: str


@dataclass(frozen=True)
class Criterion:
    """One thing that the marker looks for. The best of its ``levels`` comes first."""

    name: str
    levels: tuple[Level, ...]

    @property
    def points(self) -> float:
        """The most that it can earn."""
        return self.levels[0].points

    def level_for(self, points: float) -> Level | None:
        """The level that has these points. A marker may also give points between two levels."""
        same = (level for level in self.levels if points_text(level.points) == points_text(points))
        return next(same, None)


def lettered(rubric: Sequence[Criterion]) -> dict[str, Criterion]:
    """The criteria by letter. Each is marked as one part of its question, such as 3(b)."""
    return dict(zip(ascii_lowercase, rubric, strict=False))


def read_rubric(tables: list[Any], folder: Path, where: str) -> tuple[Criterion, ...]:
    """The criteria in the tables headed ``[[question.rubric]]``. ``where`` names the question.

    The paths of any pictures in them start from ``folder``.
    """
    if not 0 < len(tables) <= len(ascii_lowercase):
        raise ValueError(f"{where}: a rubric has from 1 to {len(ascii_lowercase)} criteria.")
    numbered = enumerate(tables, start=1)
    return tuple(_criterion(table, folder, f"{where}, criterion {n}") for n, table in numbered)


def _criterion(table: Any, folder: Path, where: str) -> Criterion:
    table = {key.lower(): value for key, value in table.items()} if isinstance(table, dict) else {}
    name, levels = table.get("criterion"), table.get("levels")
    if len(table) != 2 or not isinstance(name, str) or not name.strip() or levels is None:
        raise ValueError(
            f"{where} needs the heading [[question.rubric]] and two lines under it: "
            f'criterion = "Its name", and {_EXAMPLE}. Put the question\'s own lines, such as '
            "points, above its first [[question.rubric]]."
        )
    if not isinstance(levels, list) or not all(map(_is_level, levels)):
        raise ValueError(f"{where}: each level is its points and a description, as in {_EXAMPLE}.")
    if not 2 <= len(levels) <= MAX_LEVELS:
        raise ValueError(f"{where} needs from 2 to {MAX_LEVELS} levels, as in {_EXAMPLE}.")
    if len({points_text(points) for points, _ in levels}) < len(levels):
        raise ValueError(f"{where} has two levels with the same points. Join them into one.")
    try:
        name, *texts = (
            attached(" ".join(t.split()), folder) for t in (name, *dict(levels).values())
        )
    except ValueError as error:
        raise ValueError(f"{where}: {error}") from None
    return Criterion(name, tuple(sorted(map(Level, dict(levels), texts), reverse=True)))


def _is_level(level: Any) -> bool:
    match level:
        case [int() | float() as points, str()] if not isinstance(points, bool):
            return 0 <= points < math.inf
    return False
