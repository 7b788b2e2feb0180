"""Set a paper exam: its papers, its keys, the sheet for marking it, and the record to grade by."""

import hashlib
import json
import secrets
from dataclasses import asdict, dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import mahaedu
from mahaedu._input.wording import did_you_mean
from mahaedu._tools.printing import find_browser
from mahaedu._tools.progress import Progress, silent
from mahaedu.course import files, lms, upgrading
from mahaedu.course.answers.forms import CODE_PREFIX
from mahaedu.course.assigning.enrolment import enrol
from mahaedu.course.assigning.plan import Assignment, pools, read_assignment
from mahaedu.course.record import LMS_EXPORT, RECORD, QuestionSet, Record
from mahaedu.practice import Question

from .booklets import print_booklets
from .drawing import Version, exam_versions, private_seed, shared_answers
from .sheet import SHEET, blank_sheet, columns

MAX_VERSIONS = 200
VERSION = 2
PRINTED = "exam.json"
PAPER_SIZES = ("a4", "letter")


@dataclass(frozen=True, repr=False)
class Exam:
    """What :func:`exam` wrote: a paper and a key for each version, drawn with ``seed``.

    ``sheet`` is for the markers. ``notes`` say if it was left alone, or if versions share answers.
    """

    papers: tuple[Path, ...]
    keys: tuple[Path, ...]
    seed: str
    sheet: Path
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        folder = self.sheet.parent
        lines = [
            f"Papers to print, in {self.papers[0].parent}: {len(self.papers)}.",
            f"Their answer keys are in {self.keys[0].parent}. Keep those private.",
            f"On another computer, --seed {self.seed} gives the same papers.",
            f"To mark it, fill in {self.sheet} and run: mahaedu grade {folder} {self.sheet}",
        ]
        return "\n".join([*lines, *self.notes])


@dataclass(frozen=True)
class _Printed:
    """The content of :data:`PRINTED`. The questions themselves are in the course record.

    ``files`` holds, for each file, the hashes of what we have written there. ``unrecorded`` holds
    the versions of an exam that has no course record yet, with None for a written question.
    """

    seed: str
    exercises: list[str]
    files: dict[str, list[str]] = field(default_factory=dict)
    unrecorded: list[list[dict[str, Any] | None]] = field(default_factory=list)

    def is_edited(self, folder: Path, name: str) -> bool:
        """Whether a file is there, and is not as we wrote it."""
        path = folder / name
        return path.exists() and _hash(path.read_bytes()) not in self.files.get(name, [])

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            stored = upgrading.exam(json.loads(path.read_text(encoding="utf-8")))
            if stored.pop("version") == VERSION:
                return cls(**stored)
        except (AttributeError, KeyError, TypeError, ValueError):
            raise ValueError(f"{path} is damaged. Restore it, or give a new folder.") from None
        raise ValueError(f"{path} was written by a later mahaedu. Upgrade to read it.")


def exam(
    assignment: str | PathLike[str],
    out: str | PathLike[str],
    *,
    roster: str | PathLike[str] | None = None,
    versions: int = 1,
    paper: str = "a4",
    seed: str | None = None,
    progress: Progress = silent,
) -> Exam:
    """Write the papers, their keys and the answer sheet. Running it again changes no numbers.

    Parameters
    ----------
    assignment : path or str
        A TOML file, or the name of a ready assignment.
    out : path
        The folder for this exam. It gets ``papers/``, ``keys/`` and ``answers.xlsx``.
    roster : path, optional
        A list of ids, names and emails, or a course system's export. Each student gets a row in
        the answer sheet. Without one, the folder keeps the students that it has.
    versions : int
        How many papers with different numbers. Versions that the folder has already are kept.
    paper : {"a4", "letter"}
        The size of the paper.
    seed : str, optional
        Any word. The same seed gives the same papers on any computer. By default the seed is one
        that only this computer can work out.
    progress : callable, optional
        Called with a stage's name, the steps done and the steps in all.
    """
    if not 1 <= versions <= MAX_VERSIONS:
        raise ValueError(
            f"The number of versions must be from 1 to {MAX_VERSIONS}, not {versions}."
        )
    if paper.lower() not in PAPER_SIZES:
        raise ValueError(
            f"The paper is a4 or letter, not {paper!r}.{did_you_mean(paper, PAPER_SIZES)}"
        )
    folder, plan = Path(out), read_assignment(Path(assignment))
    if folder.is_file():
        raise ValueError(f"{folder} is a file. Give a folder.")
    listed = None if roster is None else lms.read_roster(Path(roster))
    printed, before = _remembered(folder, plan, seed)
    earlier = [version.questions() for version in before.question_sets] or [
        [Question.from_record(q) if q else None for q in version] for version in printed.unrecorded
    ]
    numbers = range(1, max(versions, len(earlier)) + 1)
    papers = [f"papers/version-{number}.pdf" for number in numbers]
    keys = [f"keys/key-{number}.pdf" for number in numbers]
    for name in (name for name in papers + keys if printed.is_edited(folder, name)):
        raise ValueError(
            f"{folder / name} has been edited, or is not this exam's. Move it, or give a new "
            "folder."
        )
    find_browser()

    drawn = exam_versions(plan, printed.seed, earlier, len(numbers), progress)
    record = _updated(before, plan, listed, drawn)
    progress("Printing", 0, 1)
    booklets = print_booklets(plan, drawn, printed.seed, paper.lower())
    made = dict(zip(papers + keys, booklets, strict=True))
    with files.locked(folder):
        is_filled_in = printed.is_edited(folder, SHEET)
        made |= {} if is_filled_in else {SHEET: blank_sheet(record)}
        _write(folder, printed, record, made)
        if listed and listed.is_export:
            files.write(folder / LMS_EXPORT, listed.to_csv())
    progress("Printing", 1, 1)
    return Exam(
        tuple(folder / name for name in papers),
        tuple(folder / name for name in keys),
        printed.seed,
        folder / SHEET,
        (*_on_shared_answers(drawn), *(_on_kept_sheet(before, record) if is_filled_in else ())),
    )


def _remembered(folder: Path, plan: Assignment, seed: str | None) -> tuple[_Printed, Record]:
    """What the folder holds of this exam. A new exam gets a record with nothing in it."""
    before = Record(plan.title, list(plan.items), secrets.token_hex(32), on_paper=True)
    if (folder / RECORD).exists():
        before = Record.load(folder)
    if not before.on_paper:
        raise ValueError(f"{folder} holds an assignment that is not on paper. Give a new folder.")
    printed = _Printed(seed or private_seed(plan), pools(before.items))
    if (folder / PRINTED).exists():
        printed = _Printed.load(folder / PRINTED)
    if not (before.question_sets or printed.unrecorded) and any((folder / "papers").glob("*.pdf")):
        raise ValueError(
            f"{folder} has papers, but not the {RECORD} that holds their answers. Restore "
            f"{RECORD} from your backup, or give a new folder."
        )
    if printed.exercises != pools(plan.items) or seed not in (None, printed.seed):
        other = "other questions" if printed.exercises != pools(plan.items) else "another seed"
        raise ValueError(
            f"{folder} holds an exam with {other}, which students may have sat. Points and wording "
            "may change; for other questions or numbers, give a new folder."
        )
    return printed, before


def _updated(
    before: Record, plan: Assignment, listed: lms.Roster | None, drawn: list[Version]
) -> Record:
    """The record with today's wording, points and students, and a question set for each version."""
    record = before
    if listed:
        enrolment = enrol(before.students, listed)
        record = replace(
            before, system=listed.system, students=enrolment.students, left=enrolment.left
        )
    new = [
        QuestionSet(
            CODE_PREFIX + record.derive("copy", number)[:16],
            student="",
            file=f"version-{number}.pdf",
            frozen=[question.to_record() if question else None for question in version],
            library=mahaedu.__version__,
        )
        for number, version in enumerate(drawn, start=1)
        if number > len(before.question_sets)
    ]
    return replace(
        record,
        title=plan.title,
        items=list(plan.items),
        instructions=plan.instructions,
        book=plan.book,
        source=plan.source,
        question_sets=[*before.question_sets, *new],
    )


def _write(folder: Path, printed: _Printed, record: Record, made: dict[str, bytes]) -> None:
    """The records go first, and know the old files too, so that a stopped run can be repeated."""
    hashes = {name: sorted({*printed.files.get(name, []), _hash(made[name])}) for name in made}
    printed = replace(printed, files=printed.files | hashes, unrecorded=[])
    files.write(folder / RECORD, record.to_json(), private=True)
    files.write(folder / PRINTED, json.dumps({"version": VERSION, **asdict(printed)}), private=True)
    for name, content in made.items():
        files.write(folder / name, content, private=name.startswith("keys/"))


def _on_shared_answers(drawn: list[Version]) -> tuple[str, ...]:
    boxes = list(dict.fromkeys(box for each in shared_answers(drawn).values() for box in each))
    note = f"Some neighbouring versions have the same answer to {files.some(boxes)}. See the keys."
    return (note,) if boxes else ()


def _on_kept_sheet(before: Record, record: Record) -> tuple[str, ...]:
    def parts(each: Record) -> list[str]:
        return [heading.partition(" (")[0] for heading in columns(each)]

    notes = [f"{SHEET} has been edited, so it was left as it is."]
    known = {student.id for student in before.students}
    if joined := [student.id for student in record.students if student.id not in known]:
        notes.append(f"Check that it has a row for each of these: {files.some(joined)}.")
    had = parts(before)
    if added := [heading for heading in parts(record) if heading not in had]:
        notes.append(f"Check that it has these columns: {files.some(added)}.")
    return tuple(notes)


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
