"""Gather a term: one table of scores, one report, and a page for each student."""

import gc
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain
from os import PathLike
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from markupsafe import Markup

from mahaedu._tools.javascript import bundle
from mahaedu._tools.progress import Progress, silent
from mahaedu.course import files
from mahaedu.course.files import points_text, some
from mahaedu.course.grading.output.results_file import Graded
from mahaedu.course.templating import render
from mahaedu.practice.page.exercise import assets

from . import folders, mastery, people, revision, teaching
from .mastery import Profile
from .out_folder import PAGES, SIGNATURE, OutFolder
from .people import Person
from .subjects import Chapter, Section, section_of

SCORES = "scores.csv"
REPORT = "report.html"
MAIL_MERGE = "mail-merge.csv"

_SLOT = "<!--exercise-->"
_SCRIPT = Path(__file__).parents[1] / "templates" / "term" / "report.js"


@dataclass(frozen=True, repr=False)
class Term:
    """What :func:`term` wrote, and what it wants looked at.

    ``scores`` has the rows of ``scores.csv``, and ``stopped`` the ids of the students who have
    stopped handing in.
    """

    scores: tuple[dict[str, str], ...]
    stopped: tuple[str, ...]
    written: tuple[Path, ...]
    advice: tuple[str, ...]

    def __repr__(self) -> str:
        return "\n".join([*(f"Wrote {path}" for path in self.written), *self.advice])


class Column(NamedTuple):
    """One assignment: its name, the sections that it asks about, and the class's scores."""

    title: str
    maximum: float
    sections: list[Section]
    counts: Counter[str]
    mean: float | None


class _Places(dict[Chapter | Section, Markup]):
    """The name of each place in the book, as a link if there is a site. Each is rendered once."""

    def __init__(self, book: str) -> None:
        self._book = book

    def __missing__(self, place: Chapter | Section) -> Markup:
        self[place] = Markup(render("term/place.html", place=place, book=self._book).strip())
        return self[place]


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """A large term is many small objects that all stay in use. Scanning them only wastes time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        # These two move everything to the oldest generation, which is not scanned straight away.
        gc.freeze()
        gc.unfreeze()
        if was_enabled:
            gc.enable()


@_without_garbage_collection()
def term(
    *graded: str | PathLike[str], out: str | PathLike[str], progress: Progress = silent
) -> Term:
    """Write a term's table of scores, a report on who needs help, and a page for each student.

    Parameters
    ----------
    *graded : path
        The folders that :func:`grade` has graded, in the order in which they were set.
    out : path
        The folder to write to. Run this again with the same one as the term goes on.
    progress : callable, optional
        Called with a stage's name, the steps done and the steps in all.
    """
    assignments = folders.read_term([Path(folder) for folder in graded], progress)
    book, everyone = folders.site_address(assignments), people.follow(assignments)
    columns = list(_columns(assignments, everyone))
    in_class = [person for person in everyone if person.standing == people.ENROLLED]
    taken = set[str]()
    pages = {
        person: f"{PAGES}/"
        + files.unused_name(files.file_name(person.student.id) or "student", ".html", taken)
        for person in in_class
    }
    folder = OutFolder(Path(out), [REPORT, *pages.values()], [SCORES, MAIL_MERGE])

    profiles = {person: mastery.profile(person.rows) for person in in_class}
    asked = {section.chapter for column in columns for section in column.sections}
    apart = people.kept_apart(everyone)
    page = partial(
        render, signature=Markup(SIGNATURE), columns=columns, places=_Places(book), mastery=mastery
    )
    report = page(
        "term/report.html",
        book=book,
        everyone=everyone,
        profiles=dict(sorted(profiles.items(), key=_need)),
        pages=pages,
        chapters=teaching.by_chapter(asked, list(profiles.values())),
        sections=teaching.by_section(list(profiles.values())),
        habits=teaching.by_mistake({person: each.habits for person, each in profiles.items()}),
        repeats=teaching.by_mistake({person: each.repeats for person, each in profiles.items()}),
        apart=apart,
        people=people,
        teaching=teaching,
        script=Markup(bundle(_SCRIPT)),
    )
    exercises = revision.Exercises(
        frozenset[str]().union(*(each.drawn for each in assignments)),
        seed=f"practice/{len(assignments)}/{assignments[-1].code}",
    )
    table = _scores_table(everyone, columns)
    with files.locked(folder.path):
        said = folder.write_tables(
            {SCORES: files.csv_file(table), MAIL_MERGE: _mail_merge(folder.path, pages)}
        )
        folder.remove_old_pages()
        for done, (person, profile) in enumerate(profiles.items(), start=1):
            missed, reread = _missed(person, profile, columns), revision.to_reread(profile)
            tasks = exercises.practice_set(profile, reread, missed)
            content = page(
                "term/student.html",
                person=person,
                profile=profile,
                reread=reread,
                missed=missed,
                tasks=tasks,
                slot=Markup(_SLOT),
            )
            files.write(folder.path / pages[person], _filled(content, tasks))
            progress("Writing the students' pages", done, len(profiles))
        files.write(folder.path / REPORT, report)

    stopped = [person.student.id for person in in_class if person.has_stopped]
    return Term(
        tuple(dict(zip(table[0], row, strict=True)) for row in table[1:]),
        tuple(stopped),
        tuple(folder.path / name for name in (SCORES, REPORT, PAGES, MAIL_MERGE)),
        (*_advice(everyone, columns, stopped, apart, book), *said),
    )


def _filled(page: str, tasks: Sequence[revision.Task]) -> bytes:
    """The page with an exercise in each slot, and their script in the last.

    These are most of a page and are shared between pages, so each is encoded only once.
    """
    pieces = page.encode(errors="replace").split(_SLOT.encode())
    fillings = [*map(_encoded, [*(task.html for task in tasks), assets()])] if tasks else []
    return b"".join(chain.from_iterable(zip(pieces, [*fillings, b""], strict=True)))


@lru_cache(maxsize=256)
def _encoded(html: str) -> bytes:
    return html.encode()


def _columns(assignments: Sequence[Graded], everyone: Sequence[Person]) -> Iterator[Column]:
    for at, title in enumerate(folders.titles(assignments)):
        asked = dict.fromkeys(each.asked for row in assignments[at].rows for each in row.answers)
        sections = list(dict.fromkeys(filter(None, map(section_of, asked))))
        scores = [person.scores[at] for person in everyone]
        points = [score.points for score in scores if score.points is not None]
        counts = Counter(score.why or "graded" for score in scores)
        mean = fmean(points) if points else None
        yield Column(title, assignments[at].maximum, sections, counts, mean)


def _need(entry: tuple[Person, Profile]) -> tuple[int, ...]:
    """A key that puts those who need most help first."""
    person, profile = entry
    weak, partly = (len(profile.at_level(level)) for level in (mastery.NEEDS_HELP, mastery.PARTLY))
    return -person.has_stopped, -weak, -len(profile.habits), -partly


def _missed(person: Person, profile: Profile, columns: Sequence[Column]) -> list[Section]:
    """For each chapter that a missed assignment left unjudged, its first section. Latest first."""
    judged = {chapter for chapter, e in profile.chapters.items() if e.level != mastery.TOO_FEW}
    first = {}
    for score, column in reversed(list(zip(person.scores, columns, strict=True))):
        for section in column.sections if score.why in (people.MISSING, people.EXCUSED) else ():
            if section.chapter not in judged and section.chapter not in first:
                first[section.chapter] = section
    return list(first.values())


def _scores_table(everyone: Sequence[Person], columns: Sequence[Column]) -> list[list[str]]:
    headings = [f"{column.title} (out of {points_text(column.maximum)})" for column in columns]
    rows = ([*_who(person), *map(str, person.scores), person.standing] for person in everyone)
    return [["id", "name", "email", *headings, "status"], *rows]


def _mail_merge(folder: Path, pages: Mapping[Person, str]) -> bytes:
    root = folder.resolve()
    rows = ([*_who(person), str(root / page)] for person, page in pages.items())
    return files.csv_file([["id", "name", "email", "attachment"], *rows])


def _who(person: Person) -> list[str]:
    return [person.student.id, person.student.name, person.student.email]


def _advice(
    everyone: Sequence[Person],
    columns: Sequence[Column],
    stopped: Sequence[str],
    apart: Sequence[tuple[Person, Person]],
    book: str,
) -> Iterator[str]:
    yield f"In the order used: {'; '.join(column.title for column in columns)}."
    if stopped:
        yield f"Stopped handing in: {some(stopped)}."
    if held := [f"{c.counts[people.HELD]} in {c.title}" for c in columns if c.counts[people.HELD]]:
        yield f"Held, and so without a score: {some(held)}. Settle them, and grade again."
    if merged := [f"{id} is {p.student.id}" for p in everyone for id in p.other_ids]:
        yield f"Taken for one student, as the name and email match: {some(merged)}."
    if apart:
        pairs = [f"{one.student.id} and {other.student.id}" for one, other in apart]
        yield f"Kept apart, but may be one student: {some(pairs)}. The report has their names."
    in_class = (person.student for person in everyone if person.standing == people.ENROLLED)
    if unreachable := [student.id for student in in_class if not student.email]:
        yield f"{MAIL_MERGE} has no email for {some(unreachable)}."
    if not book:
        yield (
            'Sections are named without links. For links, put book = "https://..." with your '
            "site's address in a course.toml beside the folders, and run this again."
        )
