"""What an instructor is told after grading, so that nothing held or left out passes unseen."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from mahaedu.course.assigning.plan import read_assignment
from mahaedu.course.files import some
from mahaedu.course.record import UNFINISHED, Record

from .decisions import DISPUTED, FILES_CHANGED, POINTS_CHANGED, WORK_CHANGED
from .functions import DISAGREES, NO_SANDBOX
from .marks_file import MarkRow
from .settling import Result

_REASONS = (WORK_CHANGED, POINTS_CHANGED, FILES_CHANGED, DISPUTED, DISAGREES)


def on_assignment(record: Record, folder: Path) -> Iterator[str]:
    """Whether `assign` was stopped, or the points in the assignment file have changed since."""
    if (folder / UNFINISHED).exists():
        yield "The last `assign` was stopped, so what it hands out may be old. Run it again."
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


def on_marks(
    strays: Sequence[MarkRow], read: Sequence[str], earlier: Sequence[str]
) -> Iterator[str]:
    """Which marks files were read, now and the last time, and which rows are nobody's."""
    if read[1:]:
        yield f"Marks were read from {', '.join(read)}."
    if gone := [name for name in earlier if name not in read]:
        yield f"Read last time but not now: {', '.join(gone)}. Those marks were not counted."
    for row in strays:
        yield f"{row.where}: no student has the id {row.cells['id']!r}. It was not used."


def on_results(results: Sequence[Result], earlier: Collection[str], folder: Path) -> Iterator[str]:
    """What is held and why, given the ids whose files the last run graded."""
    found = {result.student.id for result in results if result.file or result.requests}
    if gone := [who for who in earlier if who not in found]:
        yield (
            f"Graded last time but not now: {some(gone)}. Each run grades only what it is given, "
            "so name every folder and zip."
        )

    def with_note(words: str) -> list[str]:
        return [r.student.id for r in results if any(words in note for note in r.notes)]

    for reason in _REASONS:
        if held := with_note(reason):
            yield f"Held: {some(held)}. {reason}."
    if unrun := with_note(NO_SANDBOX):
        yield (
            f"A function has no saved results for {some(unrun)}, and there is no sandbox "
            "(bubblewrap) here. --trust-code runs it without one, with your access to your files."
        )
    if waiting := {(r.subject.question, r.tie) for result in results for r in result.requests}:
        yield (
            f"Rows to fill in: {len(waiting)}. Open {folder / 'marking.html'} or "
            f"{folder / 'marks.csv'}, then grade again."
        )
