"""What an instructor is told after grading, so that no slip of theirs passes unseen."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from mahaedu.course.assigning.plan import read_assignment
from mahaedu.course.files import some
from mahaedu.course.record import Record

from .marks import MARKS, Marks
from .scoring import Result


def on_assignment(record: Record) -> Iterator[str]:
    """Whether the points in the assignment file have changed since it was set."""
    try:
        plan = read_assignment(Path(record.source))
    except (OSError, ValueError):
        return
    same = [item.exercise for item in plan.items] == [item.exercise for item in record.items]
    if same and [item.points for item in plan.items] != [item.points for item in record.items]:
        yield (
            f"The points in {Path(record.source).name} have changed, and the old ones were used. "
            "For the new ones, run `assign` again and then grade."
        )


def on_results(results: Sequence[Result], marks: Marks, earlier: Collection[str]) -> Iterator[str]:
    """What is left to do, given the ids whose notebooks the last run had."""
    for mark in marks.strays([result.student.id for result in results]):
        yield f"{MARKS}, line {mark.line}: no student has the id {mark.student!r}. It was not used."
    found = {result.student.id for result in results if result.file}
    if gone := [who for who in earlier if who not in found]:
        yield (
            f"Graded last time but not now: {some(gone)}. Each run grades only what it is given, "
            "so name every folder and zip."
        )
    if lost := [r.student.id for r in results if any(o.faults() for o in r.outcomes)]:
        yield f"An answer could not be read or run for {some(lost)}. The report says why."
    if waiting := sum(len(result.requests) for result in results):
        yield f"Rows to fill in, in {marks.path}: {waiting}. Then grade again."
