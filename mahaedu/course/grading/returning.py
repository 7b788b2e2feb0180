"""Write what goes back: the grades, the LMS's own file, and each student's feedback."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from mahaedu._input.csvfile import read_csv
from mahaedu.course import files
from mahaedu.course.files import points_text, some
from mahaedu.course.lms import gradebook
from mahaedu.course.lms.roster import Roster
from mahaedu.course.record import Record
from mahaedu.course.templating import GENERATOR, render
from mahaedu.progress import Progress

from .entries import Entry
from .scoring import Result

_IMPORTS = {"canvas": "canvas", "moodle": "moodle", "worksheet": "moodle-worksheet"}
# The grades as they were last written, whatever has been done to grades.csv since.
_AS_WRITTEN = ".grades.csv"


def graded_before(folder: Path) -> list[str]:
    """The ids whose notebooks the last run graded."""
    if not (folder / _AS_WRITTEN).exists():
        return []
    table = read_csv(folder / _AS_WRITTEN, is_header=lambda cells: "max_score" in cells)
    return [row[0].removeprefix("'") for row in table.rows if row[-1]]


def keep_edits(folder: Path) -> list[str]:
    """Set aside a ``grades.csv`` in which someone has typed, and say so."""
    path, written = folder / "grades.csv", folder / _AS_WRITTEN
    if not path.exists() or (written.exists() and written.read_bytes() == path.read_bytes()):
        return []
    name = files.unused_name("grades-edited", ".csv", {p.name.lower() for p in folder.iterdir()})
    files.write(folder / name, path.read_bytes())
    return [f"Changes to grades.csv do not count; they are kept in {name}. Marks go in marks.csv."]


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
    path, content = folder / "grades.csv", files.csv_file(rows)
    if path.exists() and path.read_bytes() != content:
        files.write(folder / "grades-previous.csv", path.read_bytes())
    files.write(path, content)
    files.write(folder / _AS_WRITTEN, content)
    return path


def write_export(
    folder: Path, record: Record, results: Sequence[Result], lms: Roster, rows: Mapping[str, int]
) -> tuple[Path, list[str]]:
    """Write the LMS's export with the final scores, given each student's row, and remark on it."""
    final = {result.student.id: result.score for result in results if result.score is not None}
    scores = {rows[who]: score for who, score in final.items() if who in rows}
    filled = gradebook.fill(lms, record.title, record.maximum, dict(sorted(scores.items())))
    path = folder / f"{_IMPORTS[lms.system]}-import.csv"
    files.write(path, files.csv_file(filled.rows, separator=lms.table.separator))
    remarks = [f"Only final scores are exported: {len(scores)} of {len(lms.students)} students."]
    if absent := [who for who in final if who not in rows]:
        remarks.append(f"Graded, but not in {lms.table.name}: {some(absent)}.")
    return path, remarks + filled.remarks


def write_feedback(
    folder: Path,
    record: Record,
    entries: Sequence[Entry],
    results: Sequence[Result],
    *,
    book: str,
    solutions: bool,
    progress: Progress,
) -> list[Path]:
    """Write a page for each student who sent something, the mail-merge list and Moodle's zip."""
    pages = folder / "feedback"
    merge = [["id", "name", "email", "score", "max_score", "status", "attachment"]]
    moodle, names = {}, set[str]()
    for done, (entry, result) in enumerate(zip(entries, results, strict=True), start=1):
        progress("Writing feedback", done, len(results))
        if not entry.enrolled or not (entry.submissions or result.score is not None):
            continue
        student = result.student
        path = pages / files.unused_name(files.file_name(student.id) or "student", ".html", names)
        page = render("feedback.html", record=record, result=result, book=book, solutions=solutions)
        files.write(path, page)
        scores = points_text(result.score), points_text(record.maximum)
        attachment = str(path.resolve())
        merge.append([student.id, student.name, student.email, *scores, result.status, attachment])
        if entry.sender and entry.sender.system == "moodle":
            moodle[f"{entry.sender.prefix}feedback.html"] = page.encode(errors="replace")

    for path in pages.glob("*.html"):  # An earlier run's page must not go out with this run's.
        if path.name.lower() not in names and GENERATOR.encode() in path.read_bytes():
            path.unlink()
    files.write(folder / "mail-merge.csv", files.csv_file(merge))
    archive = folder / "moodle-feedback.zip"
    if moodle:
        files.write(archive, files.zipped(moodle))
    else:
        archive.unlink(missing_ok=True)
    return [pages, folder / "mail-merge.csv", *([archive] if moodle else [])]
