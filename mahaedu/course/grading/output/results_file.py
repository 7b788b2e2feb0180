"""The small, private file that `grade` leaves in an assignment's folder for `term` to read."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from mahaedu.course import files
from mahaedu.course.grading import statuses
from mahaedu.course.grading.marks.marks_file import EVERYONE
from mahaedu.course.grading.scores.scoring import Outcome, PartOutcome
from mahaedu.course.grading.scores.settling import Result
from mahaedu.course.lms import Student
from mahaedu.course.record import RECORD, Record

VERSION = 1
RESULTS = "results.json"

# A typed mark has two decimals, and a part's worth may have more.
_ROUNDING = 0.01
# Marks files, and the sheet of a paper exam.
_TABLE = re.compile(r"(marks|answers).*\.(csv|xlsx)", re.IGNORECASE)
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


class Asked(NamedTuple):
    """An exercise as it was drawn, with the mistakes that the student's answers could reveal."""

    id: str
    title: str
    chapter: int | None
    section: str
    link: str
    mistakes: tuple[str, ...]


class Made(NamedTuple):
    """A named mistake, and what the student was told about it."""

    name: str
    message: str


class Answered(NamedTuple):
    """One student's result on one drawn question. ``points`` is None while it is held.

    ``for_everyone`` marks points that the instructor gave the whole class, whatever they answered.
    """

    asked: Asked
    points: float | None
    out_of: float
    blank: bool
    for_everyone: bool
    mistakes: tuple[Made, ...]


class Row(NamedTuple):
    """One student's result. They are ``listed`` if the latest roster has them, or there is none."""

    student: Student
    status: str
    score: float | None
    listed: bool
    answers: tuple[Answered, ...]


@dataclass(frozen=True)
class Graded:
    """An assignment as it was last graded.

    ``code`` is the same for every copy of its folder. ``drawn`` has the `fingerprint` of every
    question that anyone was set. ``changed`` names the files that have changed since the grading.
    """

    folder: Path
    code: str
    title: str
    maximum: float
    due: str
    on_paper: bool
    has_roster: bool
    book: str
    drawn: frozenset[str]
    rows: tuple[Row, ...]
    changed: tuple[str, ...]


def fingerprint(question: Mapping[str, Any]) -> str:
    """A name for a stored question's exercise and numbers. Rewording leaves it the same."""
    prompts = [question["prompt"], *(part["prompt"] for part in question["parts"].values())]
    text = " ".join([question["id"], *_NUMBER.findall(" ".join([*prompts, question["given"]]))])
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def write_results(folder: Path, record: Record, results: Sequence[Result]) -> None:
    """Write :data:`RESULTS`. Call this once the marks files are as the run will leave them."""
    asked, made, left = dict[Asked, int](), dict[Made, int](), set(record.left)

    def stored_answer(answer: Answered) -> list[object]:
        mistakes = [made.setdefault(mistake, len(made)) for mistake in answer.mistakes]
        return [asked.setdefault(answer.asked, len(asked)), *answer[1:-1], mistakes]

    rows = [
        [
            [result.student.id, result.student.name, result.student.email],
            result.status,
            result.score,
            result.student.id not in left
            and (not record.students or bool(record.names_of(result.student.id))),
            [stored_answer(answer) for answer in _answers(result)],
        ]
        for result in results
    ]
    questions = (question for each in record.question_sets for question in each.frozen)
    stored = {
        "version": VERSION,
        "code": record.derive("results", record.title)[:16],
        "title": record.title,
        "maximum": record.maximum,
        "due": record.due,
        "on_paper": record.on_paper,
        "has_roster": bool(record.students),
        "book": record.book,
        "inputs": {path.name: [_stamp(path), _hash(path)] for path in _inputs(folder)},
        "drawn": sorted({fingerprint(question) for question in questions if question}),
        "asked": list(asked),
        "made": list(made),
        "rows": rows,
    }
    files.write(folder / RESULTS, json.dumps(stored, separators=(",", ":")), private=True)


def read_results(folder: Path) -> Graded:
    """What `write_results` left in an assignment's folder."""
    path = folder / RESULTS
    if not path.is_file():
        raise ValueError(_why_absent(folder))
    try:
        stored = json.loads(path.read_text(encoding="utf-8"))
        if stored.pop("version") == VERSION:
            return _graded(folder, stored)
    except (AttributeError, LookupError, TypeError, ValueError):
        raise ValueError(f"{path} is damaged. {how_to_grade(folder)}") from None
    raise ValueError(f"{path} was written by a later mahaedu. Upgrade to read it.")


def how_to_grade(folder: Path) -> str:
    """The sentence that says how to bring a folder's results up to date."""
    return f"Run `mahaedu grade {folder} SUBMISSIONS`, with everything that was handed in for it."


def _why_absent(folder: Path) -> str:
    if not folder.is_dir():
        return f"There is no folder {folder}. Give the folders that `assign` or `exam` wrote."
    if not (folder / RECORD).is_file():
        return (
            f"{folder} has no {RECORD}, so it is not an assignment's folder. Give the folders "
            "that `assign` or `exam` wrote."
        )
    if (folder / "grades.csv").exists():
        return (
            f"{folder} has no {RESULTS}, as an earlier mahaedu graded it. {how_to_grade(folder)} "
            "Your marks are kept."
        )
    return f"{folder} has not been graded. {how_to_grade(folder)} Or leave the folder out."


def _graded(folder: Path, stored: dict[str, Any]) -> Graded:
    asked = [Asked._make([*each[:-1], tuple(each[-1])]) for each in stored.pop("asked")]
    made = [Made(*each) for each in stored.pop("made")]
    rows = tuple(
        Row(
            Student(*who),
            status,
            score,
            listed,
            tuple(
                Answered(asked[at], points, out_of, blank, shared, tuple(made[n] for n in mistakes))
                for at, points, out_of, blank, shared, mistakes in answers
            ),
        )
        for who, status, score, listed, answers in stored.pop("rows")
    )
    changed, drawn = _changed(folder, stored.pop("inputs")), frozenset(stored.pop("drawn"))
    return Graded(folder=folder, drawn=drawn, rows=rows, changed=changed, **stored)


def _answers(result: Result) -> Iterator[Answered]:
    # A total that is more than the questions can give was earned by work that they do not show.
    most = sum(o.item.points if o.points is None else o.points for o in result.outcomes)
    if result.status == statuses.EXCUSED or (result.score or 0) > most + _ROUNDING:
        return
    for outcome in result.outcomes:
        if question := outcome.question:
            judged = (p.part for p in outcome.parts if _was_judged(p))
            names = {mistake.name for part in judged if part for mistake in part.mistakes}
            place = question.chapter, question.section, question.link
            decision = outcome.decision if outcome.by_hand else None
            yield Answered(
                Asked(question.id, question.title, *place, tuple(sorted(names))),
                outcome.points,
                outcome.item.points,
                outcome.points == 0 and all(map(_is_blank, outcome.parts)),
                decision is not None and decision.subject.key == EVERYONE,
                tuple(_mistakes(outcome)),
            )


def _is_blank(part: PartOutcome) -> bool:
    """A blank that was held may have been answered elsewhere, such as in a photo."""
    return part.verdict is not None and part.verdict.status == "blank" and not part.held


def _was_judged(part: PartOutcome) -> bool:
    """Whether a mistake would have shown. On paper, a right answer may have only its points."""
    if part.verdict:
        return part.verdict.status in ("correct", "follow", "wrong")
    return part.points is not None and part.points >= part.out_of - _ROUNDING


def _mistakes(outcome: Outcome) -> Iterator[Made]:
    """The mistakes that stand. A marker who may have given a part full points has overruled it."""
    if outcome.points is None:
        return
    added = max(outcome.points - outcome.certain, 0)
    for part in outcome.parts:
        lost_points = part.points is not None and part.points + added < part.out_of - _ROUNDING
        # The checker also names slips that any answer can have, such as rounding. We omit them.
        for mistake in part.part.mistakes if part.part and lost_points else ():
            if part.verdict and part.verdict.mistake == mistake.name:
                yield Made(mistake.name, part.verdict.comment)
                break


def _inputs(folder: Path) -> list[Path]:
    """The files in the folder on which the results depend."""
    return [p for p in sorted(folder.iterdir()) if p.name == RECORD or _TABLE.fullmatch(p.name)]


def _changed(folder: Path, then: Mapping[str, list[Any]]) -> tuple[str, ...]:
    """Copying a folder changes the times of its files, so their content has the last word."""

    def is_same(path: Path) -> bool:
        stamp, content = then.get(path.name, (None, None))
        return _stamp(path) == stamp or _hash(path) == content

    now = {path.name: is_same(path) for path in _inputs(folder)}
    return tuple(name for name in dict.fromkeys([*now, *then]) if not now.get(name))


def _stamp(path: Path) -> list[int]:
    status = path.stat()
    return [status.st_size, status.st_mtime_ns]


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
