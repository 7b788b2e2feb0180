"""Write what goes back: the grades, the list of files, feedback, and the course system's files."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from mahaedu._input.csvfile import read_csv
from mahaedu._tools.progress import Progress
from mahaedu.course import files, lms
from mahaedu.course.files import points_text, some
from mahaedu.course.grading.intake.entries import Entry
from mahaedu.course.grading.intake.inbox import CLUTTER
from mahaedu.course.grading.scores.settling import Result
from mahaedu.course.grading.statuses import EXCUSED
from mahaedu.course.record import Record
from mahaedu.course.templating import GENERATOR, render

GRADES = "grades.csv"
FILES = "files.csv"
_PREVIOUS = "grades-previous.csv"
# The grades as they were last written, whatever has been done to grades.csv since.
_AS_WRITTEN = ".grades.csv"


def graded_before(folder: Path) -> list[str]:
    """The ids whose files the last run graded."""
    if not (folder / _AS_WRITTEN).exists():
        return []
    table = read_csv(folder / _AS_WRITTEN, is_header=lambda cells: "max_score" in cells)
    return [files.unguarded(row[0]) for row in table.rows if row[-1]]


def keep_edits(folder: Path) -> list[str]:
    """Set aside a ``grades.csv`` in which someone has typed, and say so."""
    path, kept = folder / GRADES, [folder / _AS_WRITTEN, folder / _PREVIOUS]
    if not path.exists() or path.read_bytes() in (p.read_bytes() for p in kept if p.exists()):
        return []
    name = files.unused_name("grades-edited", ".csv", {p.name.lower() for p in folder.iterdir()})
    files.write(folder / name, path.read_bytes())
    return [
        f"grades.csv had been edited, and changes there do not count. Your copy is kept as {name}. "
        "To change a mark, use marking.html or marks.csv."
    ]


def write_grades(folder: Path, record: Record, results: Sequence[Result]) -> Path:
    """Write ``grades.csv``. If that changes it, the old one becomes ``grades-previous.csv``."""
    numbers = range(1, len(record.items) + 1)
    header = ["id", "name", "score", "max_score", "status", "email", "points_so_far"]
    rows = [[*header, *(f"q{number}" for number in numbers), "notes", "file"]]
    for result in results:
        student, points = result.student, {o.number: o.points for o in result.outcomes}
        scores = points_text(result.score), points_text(record.maximum)
        detail = [points_text(result.so_far), *(points_text(points.get(n)) for n in numbers)]
        who, notes = (student.id, student.name), " ".join(result.notes)
        rows.append([*who, *scores, result.status, student.email, *detail, notes, result.file])
    path, content = folder / GRADES, files.csv_file(rows)
    # In this order, a run that is stopped leaves nothing that looks like an edit.
    if path.exists() and path.read_bytes() != content:
        files.write(folder / _PREVIOUS, path.read_bytes())
    files.write(folder / _AS_WRITTEN, content)
    files.write(path, content)
    return path


def write_files(
    folder: Path, entries: Sequence[Entry], results: Sequence[Result], unused: Mapping[str, str]
) -> list[str]:
    """Write ``files.csv``, which says what became of every file. Name any that are nobody's."""
    rows = [row for pair in zip(entries, results, strict=True) for row in _fates(*pair)]
    rows += [[path, "", f"Not graded: {why}."] for path, why in unused.items()]
    files.write(folder / FILES, files.csv_file([["file", "id", "outcome"], *sorted(rows)]))
    nobodys = [path for path, why in unused.items() if why != CLUTTER]
    return [f"Not graded: {some(nobodys)}. {FILES} says why."] if nobodys else []


def _fates(entry: Entry, result: Result) -> Iterator[list[str]]:
    sent = [file.submission for file in entry.files + entry.misfiled]
    graded = next((submission for submission in sent if submission.path == result.file), None)
    answers = (outcome.parts[0].answer for outcome in result.outcomes if outcome.item.upload)
    uploaded = {file.content for answer in answers for file in answer.enclosed}
    for submission in sent:
        if submission is graded or submission.content in uploaded:
            is_final = result.score is not None or result.total
            fate = "Graded." if is_final else f"Read, and held: {result.status}."
        elif submission.problem:
            shown = " It is listed beside any answer that it may belong to." if graded else ""
            fate = f"Not graded: {submission.problem}.{shown}"
        elif graded is None:
            why = result.status if result.score is None else "the total was set by hand"
            fate = f"Not graded: {why}."
        elif submission.work == graded.work:
            fate = f"The same answers as {graded.path}."
        else:
            blank = "" if submission.is_worked else "it has no answers to this assignment, and "
            fate = f"Not graded: {blank}{graded.path} was graded."
        yield [submission.path, result.student.id, fate]


def write_feedback(
    folder: Path,
    record: Record,
    entries: Sequence[Entry],
    results: Sequence[Result],
    *,
    book: str,
    solutions: bool,
    progress: Progress,
) -> list[lms.Graded]:
    """Write a page for each student who sent something, and the mail-merge list."""
    pages = folder / "feedback"
    merge = [["id", "name", "email", "score", "max_score", "status", "attachment"]]
    graded, names = [], set[str]()
    for done, (entry, result) in enumerate(zip(entries, results, strict=True), start=1):
        progress("Writing feedback", done, len(results))
        student, page = result.student, ""
        if entry.enrolled and (entry.files or result.file or result.total):
            path = pages / files.unused_name(
                files.file_name(student.id) or "student", ".html", names
            )
            page = render(
                "feedback.html", record=record, result=result, book=book, solutions=solutions
            )
            files.write(path, page)
            who = student.id, student.name, student.email
            scores = points_text(result.score), points_text(record.maximum)
            merge.append([*who, *scores, result.status, str(path.resolve())])
        if entry.enrolled:
            sent = lms.Graded(student, result.score, entry.sender, page)
            graded.append(sent._replace(is_excused=result.status == EXCUSED))

    for path in pages.glob("*.html"):  # An earlier run's page must not go out with this run's.
        if path.name.lower() not in names and GENERATOR.encode() in path.read_bytes():
            path.unlink()
    files.write(folder / "mail-merge.csv", files.csv_file(merge))
    return graded


def uploads(
    export: lms.Roster | None,
    title: str,
    maximum: float,
    graded: Sequence[lms.Graded],
    exported: Mapping[str, list[str]],
) -> tuple[lms.Uploads, dict[str, list[str]]]:
    """The files for the course system, and each student's scores that have been ``exported``.

    We cannot know which import files were used. So a score counts as a correction from the time
    that it differs from an earlier one until an export shows that it has arrived.
    """
    scores = {g.student.id: points_text(g.score) for g in graded if g.score is not None}
    history = {who: sorted({*exported.get(who, []), score}) for who, score in scores.items()}
    marked = [g._replace(is_corrected=len(history.get(g.student.id, [])) > 1) for g in graded]
    made = lms.to_upload(export, title, maximum, marked)
    if export is None or made.refusal:
        return made, dict(exported)
    return made, {**exported, **history, **{who: [scores[who]] for who in made.arrived}}


def remove_uploads(folder: Path) -> None:
    """Remove an earlier run's imports, which must not outlive its grades if this run is stopped."""
    for name in lms.UPLOAD_NAMES:
        (folder / name).unlink(missing_ok=True)
