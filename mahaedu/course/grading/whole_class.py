"""Grade a whole class: read, sort by student, score, and write what goes back."""

import os
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import repeat
from os import PathLike
from pathlib import Path

from mahaedu.course import files
from mahaedu.course.answers.submission import Submission, read_submission
from mahaedu.course.lms import gradebook
from mahaedu.course.lms.roster import Roster, read_roster
from mahaedu.course.record import LMS_EXPORT, Record
from mahaedu.course.sandbox.parent import DEFAULT_SECONDS, Sandbox, bubblewrap, compile_libraries
from mahaedu.course.sandbox.runs import remembering
from mahaedu.progress import Progress, silent

from . import advice, returning
from .entries import Choice, Entry, choose, sort_by_student
from .inbox import Upload, uploads
from .marks import MARKS, Marks
from .report import report_page
from .scoring import GRADER_ERROR, Result, Runner, mark_notebook, with_marks

File = str | PathLike[str]

_WITH_SOLUTIONS = "The feedback holds the worked solutions."
_WITHOUT_SOLUTIONS = "The feedback holds no worked solutions. --solutions adds them."
_NO_SANDBOX = (
    "There is no sandbox (bubblewrap) here, so no function was run. --trust-code runs them "
    "without one, with your access to your files."
)


@dataclass(frozen=True, repr=False)
class Grades:
    """What :func:`grade` found, the files that it wrote, and what it wants looked at."""

    results: tuple[Result, ...]
    written: tuple[Path, ...]
    advice: tuple[str, ...]

    def __repr__(self) -> str:
        counts = Counter(result.status for result in self.results)
        tally = [f"{count:5}  {status}" for status, count in counts.most_common()]
        return "\n".join([*tally, *(f"Wrote {path}" for path in self.written), *self.advice])


def grade(
    folder: File,
    *submissions: File,
    export: File | None = None,
    solutions: bool = False,
    trust_code: bool = False,
    seconds: int = DEFAULT_SECONDS,
    local_book: str = "",
    progress: Progress = silent,
) -> Grades:
    """Grade what was handed in, and write the grades, the feedback and the class report.

    Parameters
    ----------
    folder : path
        The course folder that :func:`assign` wrote.
    *submissions : path
        Folders, zips from Canvas or Moodle, or single notebooks.
    export : path, optional
        The Canvas or Moodle export to fill in. By default the roster, if it was one.
    solutions : bool
        Put the worked solutions in the feedback.
    trust_code : bool
        Where there is no sandbox, run students' functions without one.
    seconds : int
        CPU seconds for each function.
    local_book : str
        Where ``mahaedu book`` shows the book. Links lead there if the assignment names no other.
    progress : callable, optional
        Called with a stage's name, the steps done and the steps in all.
    """
    if seconds < 1:
        raise ValueError(f"Allow each function at least 1 second, not {seconds}.")
    folder, sources = Path(folder), [Path(source) for source in submissions]
    record = Record.load(folder)
    _check_sources(folder, sources)
    marks = Marks(folder / MARKS, [item.points for item in record.items])
    lms = _export(Path(export) if export else folder / LMS_EXPORT, required=bool(export))
    students, rows = gradebook.align(record.students, lms)

    read = []
    for upload in uploads(sources):
        read.append(_read(upload))
        progress("Reading", len(read), max(len(read), len(students)))
    _check_submissions(read, record, " or ".join(map(str, sources)))
    progress("Reading", len(read), len(read))
    entries = sort_by_student(read, record, students, lms.system if lms else record.system)

    sandbox = None
    if record.has_functions:
        compile_libraries()
        sandbox = bubblewrap(seconds=seconds) or (Sandbox(seconds=seconds) if trust_code else None)
    runner = remembering(sandbox, folder / ".runs") if sandbox else None
    results = _score_all(entries, record, marks, runner, progress)

    marks.add([request for result in results for request in result.requests])
    earlier = returning.graded_before(folder)
    said = [*returning.keep_edits(folder), *advice.on_assignment(record)]
    written = [returning.write_grades(folder, record, results)]
    if lms:
        path, remarks = returning.write_export(folder, record, results, lms, rows)
        written.append(path)
        said += remarks
    book = record.book or local_book
    written += returning.write_feedback(
        folder, record, entries, results, book=book, solutions=solutions, progress=progress
    )
    written.append(folder / "report.html")
    files.write(written[-1], report_page(record, results, book))

    said.append(_WITH_SOLUTIONS if solutions else _WITHOUT_SOLUTIONS)
    if record.has_functions and sandbox is None:
        said.append(_NO_SANDBOX)
    said += advice.on_results(results, marks, earlier)
    return Grades(tuple(results), tuple(written), tuple(said))


def _read(upload: Upload) -> Submission:
    try:
        return read_submission(upload)
    except Exception as error:  # Whatever one file does to the reader, the class is graded.
        return Submission(upload.path, f"the grader failed to read it ({error!r:.200})")


def _check_sources(folder: Path, sources: Sequence[Path]) -> None:
    for source in sources:
        if folder.resolve().is_relative_to(source.resolve()):
            raise ValueError(
                f"{source} holds the course folder, and with it the released notebooks. "
                "Give a folder of submissions only."
            )
        if source.resolve() in (folder.resolve() / "release", folder.resolve() / "class.zip"):
            raise ValueError(f"{source} holds what you handed out. Give what was handed in.")


def _check_submissions(read: Sequence[Submission], record: Record, where: str) -> None:
    """Stop before the wrong download replaces this assignment's grades and feedback."""
    if not any(submission.is_notebook for submission in read):
        raise ValueError(f"There is no notebook in {where}.")
    codes = {submission.code for submission in read} - {""}
    if codes and codes.isdisjoint(copy.code for copy in record.copies):
        raise ValueError(
            f"The notebooks in {where} were not issued from this folder ({record.title}). "
            "Give the folder that they were assigned from, or this assignment's submissions."
        )


def _export(path: Path, *, required: bool) -> Roster | None:
    if not required and not path.exists():
        return None
    export = read_roster(path)
    if export.system == "plain":
        raise ValueError(
            f"{path.name} is not a Canvas gradebook, or a Moodle gradebook or grading worksheet. "
            "Give the file as it was downloaded."
        )
    return export


def _score_all(
    entries: list[Entry], record: Record, marks: Marks, runner: Runner | None, progress: Progress
) -> list[Result]:
    choices = [choose(entry, record, marks) for entry in entries]
    results = []
    # Threads are enough: each spends its time waiting for a child process.
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 8) if runner else 1)
    try:
        for result in pool.map(_score, entries, choices, repeat(record), repeat(runner)):
            results.append(with_marks(result, marks))
            progress("Grading", len(results), len(entries))
    finally:
        pool.shutdown(cancel_futures=True)
    return results


def _score(entry: Entry, choice: Choice, record: Record, runner: Runner | None) -> Result:
    """One student's result before the instructor's marks. It raises nothing."""
    notes = [choice.note] if choice.note else []
    if entry.sender and entry.sender.late:
        notes.append("Canvas marks it late.")
    if entry.submissions and entry.student.id in record.left:
        notes.append("No longer on the roster.")
    result = Result(entry.student, choice.status, notes=notes, requests=choice.requests)
    if choice.submission is None or choice.copy is None:
        return result
    result = replace(result, file=choice.submission.path)
    try:
        outcomes = mark_notebook(choice.submission, choice.copy, record, runner)
    except Exception as error:  # Whatever one notebook does to the grader, the class is graded.
        return replace(result, status=GRADER_ERROR, notes=[*notes, f"{error!r:.300}"])
    return replace(result, outcomes=outcomes)
