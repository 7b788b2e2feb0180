"""Choose what a student should reread, and draw exercises for them to practise on."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from markupsafe import Markup

from mahaedu import practice
from mahaedu.course.grading.output.results_file import Asked, fingerprint
from mahaedu.course.templating import _MATH, _mathml
from mahaedu.practice.page.exercise import assets, exercise_html

from .mastery import MASTERED_FROM, Habit, Profile
from .subjects import Chapter, Section, Slip, section_at, section_of, slips_in

MOST_SECTIONS = 6
MOST_FROM_A_CHAPTER = 2
MOST_EXERCISES = 5
_MOST_FOR_HABITS = 2
_FEWEST_EXERCISES = 3
# An exercise with few sets of numbers has none left in a large class, so the search is short.
_DRAWS = 4
_NEEDS_PYTHON = re.compile(r"```|\bme\.\w")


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
        return profile.chapters[section.chapter].percent, profile.sections[section].percent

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

    def practice_set(self, profile: Profile, missed: Sequence[Section]) -> list[Task]:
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

        for habit in profile.habits[:_MOST_FOR_HABITS]:
            add("habit", self._revealing(habit), habit)
        weak = to_reread(profile)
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

        def distance(entry: tuple[practice.Exercise, Section]) -> tuple[bool, ...]:
            exercise, its_section = entry
            # A formula needs SymPy, which is slow to load.
            return _asks_for("formula", exercise), exercise.id != first, its_section != section

        ranked = sorted(self._by_chapter.get(section.chapter, []), key=distance)
        return filter(None, (self._draw(*entry) for entry in ranked))

    @cached_property
    def _by_chapter(self) -> dict[Chapter, list[tuple[practice.Exercise, Section]]]:
        found: dict[Chapter, list[tuple[practice.Exercise, Section]]] = {}
        for exercise in practice.load().values():
            is_for_exams = exercise.file.name.startswith("exam_")
            if is_for_exams or not exercise.counts or _asks_for("function", exercise):
                continue
            if section := section_at(exercise.chapter, exercise.section, exercise.link):
                found.setdefault(section.chapter, []).append((exercise, section))
        return found

    def _draw(self, exercise: practice.Exercise, section: Section) -> _Drawn | None:
        if exercise.id not in self._drawn:
            self._drawn[exercise.id] = self._unseen(exercise, section)
        return self._drawn[exercise.id]

    def _unseen(self, exercise: practice.Exercise, section: Section) -> _Drawn | None:
        for attempt in range(_DRAWS):
            question = exercise.draw(f"{self._seed}/{attempt}")
            if _NEEDS_PYTHON.search(question.markdown()):
                return None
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
            html = exercise_html(drawn.question, None).replace(assets(), "")
            self._html[id] = Markup(_MATH.sub(lambda m: _mathml(m[2], bool(m[1])), html))
        return self._html[id]


def _asks_for(kind: str, exercise: practice.Exercise) -> bool:
    """Whether it calls ``ask.function``, say. Drawing it to find out would take longer."""
    return kind in exercise.recipe.__code__.co_names
