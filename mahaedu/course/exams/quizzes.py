"""Write an assignment as a quiz that a course system draws and marks by itself."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Protocol

from mahaedu._input.wording import did_you_mean
from mahaedu._tools.progress import Progress, silent
from mahaedu.course import files
from mahaedu.course.assigning.plan import Assignment, bank_of, read_assignment
from mahaedu.practice import Part

from . import canvas_qti, drawing, moodle_xml, selecting
from .carrying import Group

MAX_VARIANTS = 1_000


class _Format(Protocol):
    """A module that writes one system's file."""

    SUFFIX: str
    NEXT_STEP: str

    def obstacle(self, part: Part) -> str: ...
    def changes(self, group: Group) -> list[str]: ...
    def write(self, plan: Assignment, groups: Sequence[Group]) -> bytes: ...


_FORMATS: dict[str, _Format] = {"moodle": moodle_xml, "canvas": canvas_qti}


@dataclass(frozen=True, repr=False)
class Quiz:
    """What :func:`quiz` wrote.

    ``variants`` counts, by question number, the variants in the file, and ``left_out`` says, by
    question number, which questions or parts are not in it and why.
    """

    path: Path
    variants: dict[int, int]
    left_out: dict[int, str]
    remarks: tuple[str, ...]

    def __repr__(self) -> str:
        counts = f"questions: {len(self.variants)}, variants: {sum(self.variants.values())}"
        return "\n".join([f"Wrote {self.path} ({counts}).", *self.left_out.values(), *self.remarks])


def quiz(
    assignment: str | PathLike[str],
    out: str | PathLike[str],
    *,
    system: str,
    variants: int = 30,
    progress: Progress = silent,
) -> Quiz:
    """Write many variants of each question, grouped so that the system draws one for each student.

    A part that the system could not mark rightly is left out, and named with its points.

    Parameters
    ----------
    assignment : path or str
        A TOML file, or the name of a ready assignment.
    out : path
        The file to write: ``.xml`` for Moodle, ``.zip`` for Canvas. It holds the answers.
    system : {"moodle", "canvas"}
        The course system.
    variants : int
        How many variants of each question, if it has so many. A pool's exercises share them.
    progress : callable, optional
        Called with a stage's name, the steps done and the steps in all.
    """
    if (form := _FORMATS.get(system.lower())) is None:
        raise ValueError(
            f"A quiz is for moodle or canvas, not {system!r}.{did_you_mean(system, _FORMATS)}"
        )
    if not 1 <= variants <= MAX_VARIANTS:
        raise ValueError(
            f"The number of variants must be from 1 to {MAX_VARIANTS:,}, not {variants}."
        )
    path, name = Path(out), system.title()
    if path.suffix.lower() != form.SUFFIX or path.is_dir():
        raise ValueError(
            f"{name} imports a {form.SUFFIX} file. Give one, such as quiz{form.SUFFIX}."
        )
    plan = read_assignment(Path(assignment))
    bank, seed = bank_of(plan), drawing.private_seed(plan)

    groups, remarks = [], []
    left_out: dict[int, str] = {}
    for number, item in enumerate(plan.items, start=1):
        if item.pool:
            count, start = math.ceil(variants / len(item.pool)), f"quiz/{seed}/{number}"
            pool = [selecting.variants(bank[id], start, count) for id in item.pool]
            group, loss, notes = selecting.select(number, item, pool, form.obstacle, name)
            groups += [group] if group.variants else []
            left_out |= {number: loss} if loss else {}
            remarks += notes
        else:
            groups.append(Group(number, item, item.points))
        progress("Drawing the questions", number, len(plan.items))
    if not groups:
        remedy = "No question is left, so no quiz was written. Set these with `assign` instead."
        raise ValueError("\n".join([*left_out.values(), remedy]))

    content = form.write(plan, groups)
    if path.exists() and path.read_bytes() != content:
        raise ValueError(f"{path} exists, and is not this quiz. Delete it, or give another name.")
    files.write(path, content, private=True)
    if left_out:
        points = files.points_text(sum(group.points for group in groups))
        whole = files.points_text(sum(item.points for item in plan.items))
        remarks.append(f"The questions that are left add up to {points} points, out of {whole}.")
    if plan.due:
        remarks.append(f"The file has no due date. Set it in the quiz's settings in {name}.")
    counts = {group.number: len(group.variants) or 1 for group in groups}
    return Quiz(path, counts, left_out, (*remarks, *_changes(form, name, groups), form.NEXT_STEP))


def _changes(form: _Format, name: str, groups: Sequence[Group]) -> list[str]:
    """A line for each way in which the system differs from our grader, with where it does."""
    where: dict[str, list[str]] = defaultdict(list)
    for group in groups:
        parts = [part for variant in group.variants for part in variant.parts.values()]
        shared = {
            "each entry of a vector or matrix is marked separately": any(p.shape for p in parts),
            "each place in an ordering is marked separately": any(
                part.kind == "ordering" for part in parts
            ),
            "an answer that follows from an earlier slip earns no follow-through credit": any(
                part.follow for part in parts
            ),
        }
        for change in [*form.changes(group), *(text for text, holds in shared.items() if holds)]:
            where[change].append(str(group.number))
    return [
        f"In {name}, {change}: question{'s' * (len(numbers) > 1)} {', '.join(numbers)}."
        for change, numbers in where.items()
    ]
