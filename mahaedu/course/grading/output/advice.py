"""What an instructor is told after grading, so that nothing held or left out passes unseen."""

from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

from mahaedu.course.answers.reasons import DISAGREES, FAILED_BEFORE, NO_SANDBOX, as_shown
from mahaedu.course.answers.submission import IN_UNCLAIMED_FILE
from mahaedu.course.assigning.plan import pools, read_assignment
from mahaedu.course.files import some
from mahaedu.course.grading.intake.answer_sheets import MADE_A_DATE
from mahaedu.course.grading.intake.wrong_version import FITS_ANOTHER
from mahaedu.course.grading.marks import decisions
from mahaedu.course.grading.marks.marks_file import MarkRow
from mahaedu.course.grading.marks.marks_folder import REMOVED, MarksFolder
from mahaedu.course.grading.scores.scoring import PartOutcome
from mahaedu.course.grading.scores.settling import MARKS_CHANGED, Result
from mahaedu.course.record import UNFINISHED, Record

_REASONS = (
    decisions.WORK_CHANGED,
    decisions.POINTS_CHANGED,
    decisions.RUBRIC_CHANGED,
    decisions.FILES_CHANGED,
    decisions.DISPUTED,
    decisions.SEVERAL_CHOSEN,
    MARKS_CHANGED,
    as_shown(DISAGREES),
    as_shown(FAILED_BEFORE),
)


def on_assignment(record: Record, folder: Path) -> Iterator[str]:
    """Whether `assign` was stopped, or the points in the assignment file have changed since."""
    if (folder / UNFINISHED).exists():
        yield (
            "The last `assign` was stopped before it finished, so class.html and the notebooks may "
            "be out of date. Run `assign` again."
        )
    try:
        plan = read_assignment(Path(record.source))
    except (OSError, ValueError):
        return
    same = pools(plan.items) == pools(record.items)
    if same and [item.points for item in plan.items] != [item.points for item in record.items]:
        yield (
            f"The points in {Path(record.source).name} have changed, and the old ones were used. "
            "For the new ones, run `assign` again and then grade."
        )


def on_lateness(results: Sequence[Result], due: str, untimed: Sequence[str]) -> Iterator[str]:
    """Whose late work waits for a decision, and whose work came with no time that we can trust."""
    undecided = (r for r in results if r.lateness and not r.lateness.decision.rows)
    if waiting := [result.student.id for result in undecided]:
        meanwhile = "Their grades are held" if due else "Nothing is taken off"
        yield (
            f"Late work: {some(waiting)}. {meanwhile} until you decide, once for them all. Use "
            "Late work in marking.html, or add a row such as *,late,-10% to marks.csv. For a "
            f"student who had an extension, add {waiting[0]},late,0 as well."
        )
    if due and untimed:
        yield (
            f"We cannot tell whether these were late: {some(untimed)}. Only the course system's "
            "download can say so, or for Moodle a new grading worksheet in English, given with "
            f"--export. To take a penalty yourself, add a row such as {untimed[0]},late,-10%."
        )


def on_marks_files(marks: MarksFolder, earlier: Sequence[str]) -> Iterator[str]:
    """Which marks files were read, now and the last time, and which of them have lost marks."""
    if marks.names[1:]:
        yield f"Marks were read from {', '.join(marks.names)}."
    if gone := [name for name in earlier if name not in marks.names + marks.foreign]:
        yield (
            f"Marks files that were read last time but not now: {', '.join(gone)}. Their marks "
            "were not counted. If they should be, put the files back or give them with --marks."
        )
    for name in marks.foreign:
        yield f"{name} is from another assignment. It was not used."
    for name in dict.fromkeys(row.file for row in marks.kept):
        yield (
            f"{name} has lost marks that it had before: "
            f"{_listed([row for row in marks.kept if row.file == name])}. They were kept, "
            "and still count. To withdraw one, clear it in marking.html and save again."
        )
    if marks.removed:
        yield (
            f"Deleted from marks.csv, and no longer counted: {_listed(marks.removed)}. "
            f"If that was an accident, the rows are in {REMOVED}."
        )


def on_rows(
    strays: Sequence[MarkRow], unused: Sequence[MarkRow], results: Sequence[Result]
) -> Iterator[str]:
    """The rows whose points went to nobody, unless a total makes them needless."""
    for row in strays:
        yield f"{row.where}: no student has the id {row.cells['id']!r}. It was not used."
    for result in (result for result in results if not result.total):
        who = result.student.id
        if not (rows := [row for row in unused if row.cells["id"] == who]):
            continue
        if result.outcomes:
            yield f"Not counted: {_listed(rows)}. The questions of {who} have no such part."
        else:
            yield (
                f"Not counted: {_listed(rows)}. No file was accepted for {who} ({result.status}). "
                "Supply or choose their file. Or, to give a score without one, add the row "
                f"{who},total,POINTS to marks.csv."
            )


def _listed(rows: Sequence[MarkRow]) -> str:
    return some([f"{row.cells['id']} question {row.question}" for row in rows])


def on_results(results: Sequence[Result], earlier: Collection[str], folder: Path) -> Iterator[str]:
    """What is held and why, given the ids whose files the last run graded."""
    found = {result.student.id for result in results if result.file or result.requests}
    if gone := [who for who in earlier if who not in found]:
        yield (
            f"Graded last time but not now: {some(gone)}. Each run grades only the files that it "
            "is given, so list every folder and zip of submissions, the earlier ones too."
        )

    def with_note(words: str) -> list[str]:
        return [r.student.id for r in results if any(words in note for note in r.notes)]

    for reason in _REASONS:
        if held := with_note(reason):
            yield f"Held: {some(held)}. {reason}."
    if mistyped := with_note(FITS_ANOTHER):
        yield (
            f"Held: {some(mistyped)}. {FITS_ANOTHER}. Check the version on each paper. If the "
            "answer sheet has it right, type the points for the wrong answers."
        )
    if dated := with_note(MADE_A_DATE):
        yield (
            f"Held: {some(dated)}. {MADE_A_DATE} Type it again with an apostrophe first, as in "
            "'7/3. The notes in grades.csv give each question."
        )
    if unrun := with_note(as_shown(NO_SANDBOX)):
        yield (
            f"Held: {some(unrun)}. Each handed in a function without its results, and this "
            "computer has no sandbox (bubblewrap) to run it in. Mark it by hand, or add "
            "--trust-code to run it anyway: the code can then read and change your files."
        )

    def with_part(test: Callable[[PartOutcome], object]) -> list[str]:
        """The ids of those with such a part, leaving out what was marked by hand."""
        return [
            result.student.id
            for result in results
            if any(
                test(p) and not p.by_hand for o in result.outcomes if not o.by_hand for p in o.parts
            )
        ]

    if unaudited := with_part(lambda part: part.unaudited):
        yield (
            f"The functions of {some(unaudited)} were marked from the results saved in their "
            "files, and were not run again to check those results. That check needs a sandbox "
            "(bubblewrap, on Linux), or --rerun --trust-code."
        )
    if with_part(lambda part: part.points is None and part.answer.doubt == IN_UNCLAIMED_FILE):
        yield (
            "Blank answers are held, because we cannot tell who sent a photo or other file, and it "
            "may be someone's answer. marking.html names the file. Put it in a folder named after "
            "its sender's id, or remove it, and grade again."
        )
    if waiting := {(r.subject.question, r.basis) for result in results for r in result.requests}:
        yield (
            f"Marks for you to give: {len(waiting)}. Open {folder / 'marking.html'} and save your "
            f"marks into {folder}, or fill in {folder / 'marks.csv'}. Then grade again."
        )
