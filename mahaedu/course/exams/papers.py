"""Print the versions of an assignment as exam papers, each with its key."""

import hashlib
import json
from dataclasses import asdict, dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

from mahaedu._input.wording import did_you_mean
from mahaedu._tools.printing import find_browser
from mahaedu._tools.progress import Progress, silent
from mahaedu.course import files
from mahaedu.course.assigning.plan import Assignment, pools, read_assignment
from mahaedu.practice import Question

from .booklets import print_booklets
from .drawing import exam_versions, private_seed

MAX_VERSIONS = 200
VERSION = 1
RECORD = "exam.json"
PAPER_SIZES = ("a4", "letter")


@dataclass(frozen=True, repr=False)
class Exam:
    """What :func:`exam` wrote: a paper and a key for each version, drawn with ``seed``."""

    papers: tuple[Path, ...]
    keys: tuple[Path, ...]
    seed: str

    def __repr__(self) -> str:
        return (
            f"Papers to print, in {self.papers[0].parent}: {len(self.papers)}.\n"
            f"Their answer keys are in {self.keys[0].parent}. Keep those private.\n"
            f"On another computer, --seed {self.seed} gives the same papers."
        )


@dataclass(frozen=True)
class _Printed:
    """What an exam's folder remembers, so that a key always fits the paper that was sat.

    ``versions`` holds each version's questions as they were drawn, with None for a written one.
    ``files`` holds, for each file, the hashes of what we have written there.
    """

    seed: str
    exercises: list[str]
    versions: list[list[dict[str, Any] | None]] = field(default_factory=list)
    files: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            stored = json.loads(path.read_text(encoding="utf-8"))
            if stored.pop("version") == VERSION:
                return cls(**stored)
        except (AttributeError, KeyError, TypeError, ValueError):
            raise ValueError(f"{path} is damaged. Restore it, or give a new folder.") from None
        raise ValueError(f"{path} was written by a later mahaedu. Upgrade to read it.")


def exam(
    assignment: str | PathLike[str],
    out: str | PathLike[str],
    *,
    versions: int = 1,
    paper: str = "a4",
    seed: str | None = None,
    progress: Progress = silent,
) -> Exam:
    """Write each version's paper and key as PDFs. Running it again changes no numbers.

    Parameters
    ----------
    assignment : path or str
        A TOML file, or the name of a ready assignment.
    out : path
        The folder for this exam. It gets ``papers/`` and ``keys/``.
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
    record = _remembered(folder, plan, seed)
    numbers = range(1, max(versions, len(record.versions)) + 1)
    papers = [f"papers/version-{number}.pdf" for number in numbers]
    keys = [f"keys/key-{number}.pdf" for number in numbers]
    _check_untouched(folder, record, papers + keys)
    find_browser()

    earlier = [[Question.from_record(q) if q else None for q in v] for v in record.versions]
    drawn = exam_versions(plan, record.seed, earlier, len(numbers), progress)
    record = replace(record, versions=[[q.to_record() if q else None for q in v] for v in drawn])
    progress("Printing", 0, 1)
    booklets = print_booklets(plan, drawn, record.seed, paper.lower())
    pdfs = dict(zip(papers + keys, booklets, strict=True))
    # The record goes first, and knows the old files too, so that a stopped run can be repeated.
    hashes = {name: sorted({*record.files.get(name, []), _hash(pdf)}) for name, pdf in pdfs.items()}
    stored = {"version": VERSION, **asdict(replace(record, files=hashes))}
    files.write(folder / RECORD, json.dumps(stored), private=True)
    for name, pdf in pdfs.items():
        files.write(folder / name, pdf, private=name in keys)
    progress("Printing", 1, 1)
    return Exam(tuple(folder / n for n in papers), tuple(folder / n for n in keys), record.seed)


def _remembered(folder: Path, plan: Assignment, seed: str | None) -> _Printed:
    exercises = pools(plan.items)
    if not (folder / RECORD).exists():
        return _Printed(seed or private_seed(plan), exercises)
    record = _Printed.load(folder / RECORD)
    if record.exercises != exercises or seed not in (None, record.seed):
        other = "other questions" if record.exercises != exercises else "another seed"
        raise ValueError(
            f"{folder} holds an exam with {other}, which students may have sat. Points and wording "
            "may change; for other questions or numbers, give a new folder."
        )
    return record


def _check_untouched(folder: Path, record: _Printed, names: list[str]) -> None:
    for name in names:
        path = folder / name
        if path.exists() and _hash(path.read_bytes()) not in record.files.get(name, []):
            raise ValueError(
                f"{path} has been edited, or is not this exam's. Move it, or give a new folder."
            )


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
