"""Grade a whole class: read, sort by student, score, settle, and write what goes back."""

import os
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import repeat
from os import PathLike
from pathlib import Path

from mahaedu.course import files, lms
from mahaedu.course.record import LMS_EXPORT, Record
from mahaedu.course.sandbox.parent import DEFAULT_SECONDS, Sandbox, bubblewrap, compile_libraries
from mahaedu.progress import Progress, silent

from . import advice, returning, statuses
from .decisions import Decisions
from .entries import Entry, sort_by_student
from .functions import Runner, runs_code
from .inbox import Received, receive
from .marking_page import marking_page
from .marks_folder import MarksFolder
from .memory import Memory
from .report import report_page
from .scoring import score
from .selection import Selection, select
from .settling import Result, settle

File = str | PathLike[str]

_WITH_SOLUTIONS = "The feedback holds the worked solutions."
_WITHOUT_SOLUTIONS = "The feedback holds no worked solutions. --solutions adds them."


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
    marks: Sequence[File] = (),
    export: File | None = None,
    column: str = "",
    solutions: bool = False,
    rerun: bool = False,
    trust_code: bool = False,
    seconds: int = DEFAULT_SECONDS,
    local_book: str = "",
    progress: Progress = silent,
) -> Grades:
    """Grade what was handed in, and write the grades, the feedback and the marking page.

    Parameters
    ----------
    folder : path
        The course folder that :func:`assign` wrote.
    *submissions : path
        Folders, a course system's zips, or single notebooks and files from the class page.
    marks : sequence of path
        Marks files to read besides those in the course folder whose names start with "marks".
    export : path, optional
        The course system's export to fill in. By default the roster, if it was one.
    column : str
        What the course system calls the assignment, if not by its title.
    solutions : bool
        Put the worked solutions in the feedback.
    rerun : bool
        Run each function too, and hold any that disagrees with its saved results.
    trust_code : bool
        Where a function has to be run and there is no sandbox, run it without one.
    seconds : int
        CPU seconds for each function that is run.
    local_book : str
        Where ``mahaedu book`` shows the book. Links lead there if the assignment names no other.
    progress : callable, optional
        Called with a stage's name, the steps done and the steps in all.
    """
    if seconds < 1:
        raise ValueError(f"Allow each function at least 1 second, not {seconds}.")
    folder, sources = Path(folder), [Path(source) for source in submissions]
    Record.require(folder)
    _check_sources(folder, sources)
    with files.locked(folder):
        record, memory = Record.load(folder), Memory.load(folder)
        marks_read = MarksFolder(folder, [Path(path) for path in marks], record)
        listed = Path(export) if export else folder / LMS_EXPORT
        roster = lms.read_export(listed) if export or listed.exists() else None
        students = lms.align(record.students, roster)
        received = _receive_all(sources, record, len(students), progress)
        system = roster.system if roster else record.system
        entries, unused = sort_by_student(received, record, students, system)

        keys = {entry.student.id: entry.key for entry in entries}
        decisions = Decisions(marks_read.rows, keys, memory.ties)
        selections = [select(entry, record, decisions) for entry in entries]
        sandbox = _sandbox(selections, rerun=rerun, trust_code=trust_code, seconds=seconds)
        scored = _score_all(
            entries, selections, record, Runner(sandbox, rerun, memory.audit), progress
        )
        results = [settle(*pair, record, decisions) for pair in zip(scored, entries, strict=True)]

        said = [*advice.on_marks(decisions.strays, marks_read.names, memory.marks_files)]
        said += advice.on_results(results, returning.graded_before(folder), folder)
        replace(memory, ties=decisions.close(), marks_files=marks_read.names).save(folder)
        marks_read.save([request for result in results for request in result.requests])

        returning.remove_uploads(folder)
        remarks = [*returning.keep_edits(folder), *advice.on_assignment(record, folder)]
        returning.write_grades(folder, record, results)
        remarks += returning.write_files(folder, entries, results, unused)
        book = record.book or local_book
        graded = returning.write_feedback(
            folder, record, entries, results, book=book, solutions=solutions, progress=progress
        )
        uploads = lms.to_upload(roster, column or record.title, record.maximum, graded)
        made: dict[str, str | bytes] = {
            **uploads.files,
            "report.html": report_page(record, results, book),
            "marking.html": marking_page(record, results, marks_read.rows),
        }
        for name, content in made.items():
            files.write(folder / name, content)

    written = [returning.GRADES, returning.FILES, "feedback", "mail-merge.csv", *made]
    remarks += [*uploads.remarks, _WITH_SOLUTIONS if solutions else _WITHOUT_SOLUTIONS]
    told = filter(None, [*remarks, *said, uploads.refusal])
    return Grades(tuple(results), tuple(folder / name for name in written), tuple(told))


def _check_sources(folder: Path, sources: Sequence[Path]) -> None:
    for source in sources:
        if folder.resolve().is_relative_to(source.resolve()):
            raise ValueError(
                f"{source} holds the course folder, and with it the released notebooks. "
                "Give a folder of submissions only."
            )
        if source.resolve() in (folder.resolve() / "release", folder.resolve() / "class.zip"):
            raise ValueError(f"{source} holds what you handed out. Give what was handed in.")
        if source.suffix.lower() in (".csv", ".xlsx") and source.is_file():
            raise ValueError(
                f"{source} is a table. Marks go after --marks, and an export after --export."
            )


def _receive_all(
    sources: list[Path], record: Record, expected: int, progress: Progress
) -> list[Received]:
    """Read every file. Stop before the wrong download replaces this assignment's grades."""
    received = []
    for file in receive(sources, record):
        received.append(file)
        progress("Reading", len(received), max(len(received), expected))
    where = " or ".join(map(str, sources))
    if not any(file.submission.holds_answers for file in received):
        raise ValueError(f"There is no notebook or file from the class page in {where}.")
    codes = {file.submission.code for file in received} - {""}
    if codes and not any(map(record.copy_named, codes)):
        raise ValueError(
            f"The files in {where} were not issued from this folder ({record.title}). "
            "Give the folder that they were assigned from, or this assignment's submissions."
        )
    progress("Reading", len(received), len(received))
    return received


def _sandbox(
    selections: Sequence[Selection], *, rerun: bool, trust_code: bool, seconds: int
) -> Sandbox | None:
    """A way to run functions, if any has to be run and there is one."""
    if not any(s.submission and runs_code(s.submission, rerun=rerun) for s in selections):
        return None
    compile_libraries()
    sandbox = bubblewrap(seconds=seconds) or (Sandbox(seconds=seconds) if trust_code else None)
    if rerun and sandbox is None:
        raise ValueError(
            "--rerun needs a sandbox (bubblewrap, on Linux), and there is none here. Add "
            "--trust-code to run students' code without one, with your access to your files."
        )
    return sandbox


def _score_all(
    entries: list[Entry],
    selections: list[Selection],
    record: Record,
    runner: Runner,
    progress: Progress,
) -> list[Result]:
    results = []
    # Threads are enough: each spends its time waiting for a child process.
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 8) if runner.sandbox else 1)
    try:
        for result in pool.map(_score, entries, selections, repeat(record), repeat(runner)):
            results.append(result)
            progress("Grading", len(results), len(entries))
    finally:
        pool.shutdown(cancel_futures=True)
    return results


def _score(entry: Entry, selection: Selection, record: Record, runner: Runner) -> Result:
    """One student's result before the instructor's marks. It raises nothing."""
    notes = list(dict.fromkeys(filter(None, [selection.note, *entry.notes])))
    if entry.sender and entry.sender.late:
        notes.append(f"{entry.sender.system.title()} marks it late.")
    if entry.files and entry.student.id in record.left:
        notes.append("No longer on the roster.")
    result = Result(entry.student, selection.status, notes=notes, requests=selection.requests)
    if selection.submission is None or selection.copy is None:
        return result
    result = replace(result, file=selection.submission.path)
    try:
        return replace(result, outcomes=score(selection.submission, selection.copy, record, runner))
    except Exception as error:  # Whatever one file does to the grader, the class is graded.
        return replace(result, status=statuses.GRADER_ERROR, notes=[*notes, f"{error!r:.300}"])
