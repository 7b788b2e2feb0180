"""Choose what a student should reread, and draw exercises for them to practise on."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from mahaedu import practice
from mahaedu._tools.content import EXERCISES
from mahaedu.course.grading.output.results_file import Asked, fingerprint
from mahaedu.course.templating import with_mathml
from mahaedu.practice.bank import defined_in
from mahaedu.practice.page.exercise import assets, exercise_html

from .mastery import MASTERED_FROM, PARTLY_FROM, TOO_FEW, Habit, Profile
from .subjects import Chapter, Section, Slip, section_at, section_of, slips_in

MOST_SECTIONS = 6
MOST_FROM_A_CHAPTER = 2
MOST_EXERCISES = 5
_MOST_FOR_HABITS = 2
_FEWEST_EXERCISES = 3
# An exercise with few sets of numbers has none left in a large class, so the search is short.
_DRAWS = 4
_NEEDS_PYTHON = re.compile(r"```|\bme\.\w")

_Placed = tuple[practice.Exercise, Section]


class Task(NamedTuple):
    """An exercise to practise. Its ``reason`` is habit, weak, missed or upkeep."""

    reason: str
    section: Section
    html: Markup
    habit: Habit | None = None


class _Drawn(NamedTuple):
    question: practice.Question
    section: Section
    slips: frozenset[Slip]


def to_reread(profile: Profile) -> list[Section]:
    """The sections on which the student lost most, from their weakest chapters first."""
    weak = [section for section, each in profile.sections.items() if each.percent < MASTERED_FROM]
    return _weakest_first(weak, profile)[:MOST_SECTIONS]


def _weakest_first(sections: Iterable[Section], profile: Profile) -> list[Section]:
    def weakness(section: Section) -> tuple[int, int]:
        chapter = profile.chapters[section.chapter]
        # One bad answer must not come before a chapter that is known to need help.
        percent = max(chapter.percent, PARTLY_FROM if chapter.level == TOO_FEW else 0)
        return percent, profile.sections[section].percent

    taken, chosen = Counter[Chapter](), []
    for section in sorted(sections, key=weakness):
        taken[section.chapter] += 1
        if taken[section.chapter] <= MOST_FROM_A_CHAPTER:
            chosen.append(section)
    return chosen


class Exercises:
    """The book's own exercises, each with one set of numbers that nobody in the class was set.

    Students who practise the same exercise get the same numbers, so each is drawn only once.
    """

    def __init__(self, already_set: Collection[str], seed: str) -> None:
        self._already_set, self._seed = already_set, seed
        self._drawn: dict[str, _Drawn | None] = {}
        self._html: dict[str, Markup] = {}

    def practice_set(
        self, profile: Profile, weak: Sequence[Section], missed: Sequence[Section]
    ) -> list[Task]:
        """Exercises for the student's habits, their weak sections and the sections they missed."""
        tasks: dict[str, Task] = {}

        def add(reason: str, candidates: Iterable[_Drawn], habit: Habit | None = None) -> None:
            if len(tasks) < MOST_EXERCISES and (
                drawn := next((d for d in candidates if d.question.id not in tasks), None)
            ):
                tasks[drawn.question.id] = Task(reason, drawn.section, self._shown(drawn), habit)

        def near(section: Section) -> Iterator[_Drawn]:
            seen = profile.sections[section].seen if section in profile.sections else []
            return self._near(
                section, min(seen, key=lambda s: s.share).answer.asked.id if seen else ""
            )

        for habit in [*profile.habits, *profile.repeats][:_MOST_FOR_HABITS]:
            add("habit", self._revealing(habit), habit)
        # Missed work gets a place before the weak sections have filled the set.
        for reason, sections in (
            ("weak", weak[:2]),
            ("missed", missed[:1]),
            ("weak", weak[2:]),
            ("missed", missed[1:]),
        ):
            for section in sections:
                add(reason, near(section))
        if len(tasks) < _FEWEST_EXERCISES:
            for section in _weakest_first(profile.sections, profile):
                if len(tasks) < _FEWEST_EXERCISES:
                    add("weak" if section in weak else "upkeep", near(section))
        return list(tasks.values())

    def _revealing(self, habit: Habit) -> Iterator[_Drawn]:
        """Exercises that would catch this mistake, from the chapters in which it was made."""
        places = [(section_of(each.asked), each.asked.id) for each in reversed(habit.occasions)]
        for section, first in [*places, (habit.section, "")]:
            if section:
                yield from (d for d in self._near(section, first) if habit.slip in d.slips)

    def _near(self, section: Section, first: str) -> Iterator[_Drawn]:
        """The exercise ``first``, then the others on its section, then the rest of the chapter."""
        for path in _files_on(section.chapter):
            for entry in _nearest_first(path, section, first):
                if drawn := self._draw(*entry):
                    yield drawn

    def _draw(self, exercise: practice.Exercise, section: Section) -> _Drawn | None:
        if exercise.id not in self._drawn:
            self._drawn[exercise.id] = self._unseen(exercise, section)
        return self._drawn[exercise.id]

    def _unseen(self, exercise: practice.Exercise, section: Section) -> _Drawn | None:
        for attempt in range(_DRAWS):
            question = exercise.draw(f"{self._seed}/{attempt}")
            if fingerprint(question.to_record()) not in self._already_set:
                names = tuple(m.name for part in question.parts.values() for m in part.mistakes)
                place = question.chapter, question.section, question.link
                slips = slips_in(Asked(question.id, question.title, *place, names))
                return _Drawn(question, section, frozenset(slips.values()))
        return None

    def _shown(self, drawn: _Drawn) -> Markup:
        """The book's exercise without its script, and with mathematics that needs no MathJax."""
        id = drawn.question.id
        if id not in self._html:
            # The book's exercises show their data in the prompt, so the source of it is not needed.
            html = exercise_html(replace(drawn.question, given=""), None).replace(assets(), "")
            self._html[id] = with_mathml(html)
        return self._html[id]


@cache
def _files_on(chapter: Chapter) -> list[Path]:
    """The chapter's own file and then the reviews: never an exam's, nor the instructor's."""
    if chapter.number:
        return sorted(
            [*EXERCISES.glob(f"ch{chapter.number:02}_*.py"), *EXERCISES.glob("review_*.py")]
        )
    stem = chapter.page.rpartition("/")[2].replace("-", "_")
    return [path for path in EXERCISES.glob("*.py") if path.stem == stem]


@cache
def _nearest_first(path: Path, section: Section, first: str) -> list[_Placed]:
    found = (entry for entry in _for_a_page(path) if entry[1].chapter == section.chapter)
    return sorted(found, key=lambda entry: (entry[0].id != first, entry[1] != section))


@cache
def _for_a_page(path: Path) -> list[_Placed]:
    """A file's exercises, less those that need Python, and derivations, which are slow to draw.

    Some of those take seconds, so this reads each recipe and does not draw from it.
    """
    found = []
    for exercise in defined_in(path):
        code = exercise.recipe.__code__
        wording = " ".join(each for each in code.co_consts if isinstance(each, str))
        if _NEEDS_PYTHON.search(wording) or {"function", "formula"} & set(code.co_names):
            continue
        if section := section_at(exercise.chapter, exercise.section, exercise.link):
            found.append((exercise, section))
    return found
