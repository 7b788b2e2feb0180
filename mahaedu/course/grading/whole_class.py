"""Grade a whole class: read, sort by student, score, settle, and write what goes back."""

import os
import tempfile
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import repeat
from os import PathLike
from pathlib import Path

from mahaedu._tools.progress import Progress, silent
from mahaedu.course import files, lms
from mahaedu.course.address import course_address
from mahaedu.course.record import LMS_EXPORT, Record
from mahaedu.course.sandbox.parent import DEFAULT_SECONDS, Sandbox, bubblewrap, compile_libraries

from . import statuses
from .intake.answer_sheets import read_sheets
from .intake.entries import Entry, sort_by_student
from .intake.inbox import CLUTTER, Received, receive
from .intake.selection import Selection, select
from .marks.decisions import Decisions
from .marks.marks_folder import MarksFolder
from .memory import Memory
from .output import advice, pictures, returning
from .output.marking_page import cards_by_tab, deal, marking_page
from .output.report import report_page
from .output.results_file import write_results
from .scores.functions import Runner
from .scores.lateness import listed_as_late, why_late
from .scores.scoring import score
from .scores.settling import Result, settle, sums_under_totals

File = str | PathLike[str]

_WITH_SOLUTIONS = "The feedback includes the worked solutions."
_WITHOUT_SOLUTIONS = "The feedback has no worked solutions. To add them, use --solutions."
_NO_LINKS = (
    "The feedback names the sections to reread, but cannot link to them. For links, put a line "
    'such as book = "https://example.edu/stat301" in course.toml, beside the assignments\' folders.'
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
    marks: Sequence[File] = (),
    export: File | None = None,
    column: str = "",
    solutions: bool = False,
    rerun: bool | None = None,
    trust_code: bool = False,
    seconds: int = DEFAULT_SECONDS,
    progress: Progress = silent,
) -> Grades:
    """Grade what was handed in, and write the grades, the feedback and the marking page.

    Parameters
    ----------
    folder : path
        The course folder that :func:`assign` or :func:`exam` wrote.
    *submissions : path
        Folders, a course system's zips, or single notebooks and files from the class page. For a
        paper exam, the filled-in answer sheets.
    marks : sequence of path
        Marks files to read besides those in the course folder whose names start with "marks".
    export : path, optional
        The course system's export to fill in. By default the roster, if it was one.
    column : str
        What the course system calls the assignment, if not by its title.
    solutions : bool
        Put the worked solutions in the feedback.
    rerun : bool, optional
        Whether to audit functions: to run each, and hold any that does not give its saved results.
        By default, those that would earn points are audited wherever there is a sandbox.
    trust_code : bool
        Where a function has to be run and there is no sandbox, run it without one.
    seconds : int
        CPU seconds for each function that is run.
    progress : callable, optional
        Called with a stage's name, the steps done and the steps in all.
    """
    if seconds < 1:
        raise ValueError(f"Allow each function at least 1 second, not {seconds}.")
    folder, sources = Path(folder), [Path(source) for source in submissions]
    Record.require(folder)
    with files.locked(folder), tempfile.TemporaryDirectory() as store:
        record, memory = Record.load(folder), Memory.load(folder)
        marks_read = MarksFolder(folder, [Path(path) for path in marks], record, memory.marks)
        listed = Path(export) if export else folder / LMS_EXPORT
        roster = lms.read_export(listed) if export or listed.exists() else None
        students = lms.align(record.students, roster)
        book = record.book or course_address(folder)
        if record.on_paper:
            received = read_sheets(sources, record)
        else:
            _check_sources(folder, sources)
            received = _receive_all(sources, record, Path(store), len(students), progress)
        system = roster.system if roster else record.system
        entries, unused = sort_by_student(received, record, students, system)

        keys = {entry.student.id: entry.key for entry in entries}
        decisions = Decisions(marks_read.rows, keys, memory.bases)
        selections = [select(entry, record, decisions) for entry in entries]
        runner = _runner(selections, memory, rerun=rerun, trust_code=trust_code, seconds=seconds)
        scored = _score_all(entries, selections, record, runner, progress)
        numbers = lms.late_numbers(roster)
        listed_late = listed_as_late(entries, numbers or ())
        has_new_list = bool(export) and numbers is not None
        if not has_new_list:  # A penalty must not vanish because --export was left out this time.
            listed_late |= set(memory.late)
        results = []
        for result, entry in zip(scored, entries, strict=True):
            late = why_late(entry, result.decisions, record.due, listed_late)
            results.append(settle(result, entry, record, decisions, memory.totals, late))

        tabs = cards_by_tab(results)
        memory = replace(
            memory,
            audit=runner.audit,
            late=sorted(listed_late),
            suspects=sorted(runner.suspects),
            totals=memory.totals | sums_under_totals(results),
            tickets=deal(tabs, memory.tickets),
        )
        memory, said = _save_marks(folder, marks_read, decisions, results, memory)
        untimed = [] if listed_late or has_new_list else _untimed(entries, results)
        said += advice.on_lateness(results, record.due, untimed)
        said += advice.on_results(results, returning.graded_before(folder), folder)

        returning.remove_uploads(folder)
        remarks = [*returning.keep_edits(folder), *advice.on_assignment(record, folder)]
        returning.write_grades(folder, record, results)
        write_results(folder, record, results)
        remarks += returning.write_files(folder, entries, results, unused)
        graded = returning.write_feedback(
            folder, record, entries, results, book=book, solutions=solutions, progress=progress
        )
        title = column or record.title
        uploads, exported = returning.uploads(
            roster, title, record.maximum, graded, memory.exported
        )
        replace(memory, exported=exported).save(folder)
        parts = (part for result in results for each in result.outcomes for part in each.parts)
        pictures.prepare((file for p in parts for file in p.answer.enclosed), folder, progress)
        made: dict[str, str | bytes] = {
            **uploads.files,
            "report.html": report_page(record, results, book),
            "marking.html": marking_page(record, tabs, memory.tickets, marks_read.rows, folder),
        }
        for name, content in made.items():
            files.write(folder / name, content)

    written = [returning.GRADES, returning.FILES, "feedback", "mail-merge.csv", *made]
    if (folder / pictures.FOLDER).exists():
        remarks.append(
            f"Students' photos and files are in {pictures.FOLDER}. If you send marking.html to "
            "another marker, send that folder too."
        )
    remarks += [] if book else [_NO_LINKS]
    remarks += [*uploads.remarks, _WITH_SOLUTIONS if solutions else _WITHOUT_SOLUTIONS]
    told = filter(None, [*remarks, *said, uploads.refusal])
    return Grades(tuple(results), tuple(folder / name for name in written), tuple(told))


def _save_marks(
    folder: Path,
    marks: MarksFolder,
    decisions: Decisions,
    results: Sequence[Result],
    memory: Memory,
) -> tuple[Memory, list[str]]:
    """Write the memory and ``marks.csv``. Return the new memory, and what to say of the marks."""
    made = [decision for result in results for decision in result.decisions]
    said = [
        *advice.on_marks_files(marks, memory.marks_files),
        *advice.on_rows(decisions.strays, decisions.unused(made), results),
    ]
    rows = decisions.rows_after(made)
    memory = replace(
        memory,
        bases=decisions.bases_to_remember(rows),
        marks_files=marks.names,
        marks=marks.to_remember(rows),
    )
    marks.keep_removed()
    memory.save(folder)
    offered = (r.lateness.decision for r in results if r.lateness and r.lateness.is_open)
    marks.save(rows, [*(request for result in results for request in result.requests), *offered])
    return memory, said


def _untimed(entries: Sequence[Entry], results: Sequence[Result]) -> list[str]:
    """The ids of those whose work came with nothing to say whether it was late."""
    return [
        entry.student.id
        for entry, result in zip(entries, results, strict=True)
        if result.outcomes and not (result.lateness or result.total or result.percent_off)
        if not (entry.sender and entry.sender.is_timed)
    ]


def _check_sources(folder: Path, sources: Sequence[Path]) -> None:
    for source in sources:
        if folder.resolve().is_relative_to(source.resolve()):
            raise ValueError(
                f"{source} contains the assignment's own folder, with the notebooks that you "
                "handed out. Give a folder of submissions only."
            )
        if source.resolve() in (folder.resolve() / "release", folder.resolve() / "class.zip"):
            raise ValueError(f"{source} holds what you handed out. Give what was handed in.")
        if source.suffix.lower() in (".csv", ".xlsx") and source.is_file():
            raise ValueError(
                f"{source} is a table, and not a student's work. Give a marks file with --marks, "
                "or a gradebook export with --export."
            )


def _receive_all(
    sources: list[Path], record: Record, store: Path, expected: int, progress: Progress
) -> list[Received]:
    """Read every file. Stop before the wrong download replaces this assignment's grades."""
    received = []
    for file in receive(sources, record, store):
        received.append(file)
        progress("Reading", len(received), max(len(received), expected))
    where = " or ".join(map(str, sources))
    wants_files = any(item.upload for item in record.items)
    usable = [file.submission for file in received if file.submission.problem != CLUTTER]
    if not any(submission.holds_answers or wants_files for submission in usable):
        raise ValueError(f"There is no notebook or file from the class page in {where}.")
    codes = [submission.code for submission in usable if submission.code]
    # In a class that hands in reports, one student's wrong notebook is not the wrong download.
    are_few = wants_files and 3 * len(codes) <= len(usable)
    if codes and not are_few and not any(map(record.set_named, codes)):
        raise ValueError(
            f"The files in {where} answer another assignment, not this one ({record.title}). "
            "Check that the assignment's folder and the submissions belong together."
        )
    progress("Reading", len(received), len(received))
    return received


def _runner(
    selections: Sequence[Selection],
    memory: Memory,
    *,
    rerun: bool | None,
    trust_code: bool,
    seconds: int,
) -> Runner:
    """What gets the functions' results, with a sandbox if one is needed and there is one."""
    runner = Runner(None, rerun, dict(memory.audit), set(memory.suspects))
    if not any(s.submission and runner.needs_sandbox(s.submission) for s in selections):
        return runner
    if sandbox := bubblewrap(seconds=seconds):
        runner = replace(runner, sandbox=sandbox)
    elif trust_code:
        # Outside a sandbox, a function that has saved results is run only if that is asked for.
        runner = replace(runner, sandbox=Sandbox(seconds=seconds), rerun=bool(rerun))
    elif rerun:
        raise ValueError(
            "--rerun needs a sandbox (bubblewrap, on Linux), and there is none here. Add "
            "--trust-code to run students' code without one. It can then change your files."
        )
    if runner.sandbox:
        compile_libraries()
    return runner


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
    if entry.files and entry.student.id in record.left:
        notes.append("No longer on the roster.")
    result = Result(entry.student, selection.status, notes=notes, decisions=selection.decisions)
    if selection.submission is None or selection.question_set is None:
        return replace(result, requests=selection.decisions, candidates=selection.candidates)
    question_set = selection.question_set
    version = None if question_set.student else record.question_sets.index(question_set) + 1
    result = replace(result, file=selection.submission.path, version=version)
    try:
        return replace(
            result,
            outcomes=score(selection.submission, selection.question_set, record, runner, entry.key),
        )
    except Exception as error:  # Whatever one file does to the grader, the class is graded.
        notes.append(f"The grader failed on this file: {error!r:.300}")
        return replace(result, status=statuses.GRADER_ERROR, notes=notes)
