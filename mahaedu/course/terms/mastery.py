"""What one student's answers show: the chapters they have mastered, and the mistakes they repeat.

``python -m benchmarks.term --rules`` measures these rules on students whose skills are known.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from mahaedu.course.grading.output.results_file import Answered, Asked, Row

from .subjects import Chapter, Section, Slip, section_of, slips_in

MASTERED = "mastered"
PARTLY = "partly"
NEEDS_HELP = "needs help"
TOO_FEW = "too few questions"

#: The least average, in per cent, of a chapter that is mastered, and of one that is partly so.
MASTERED_FROM = 80
PARTLY_FROM = 55
#: With fewer marked questions than this, a chapter is not judged.
FEWEST_QUESTIONS = 3
#: Earlier work on a chapter stops counting once later assignments have this many questions on it.
RECENT_QUESTIONS = 6

#: A habit is a mistake made at least this often, in at least one in so many of the questions that
#: could reveal it, and at least once in the last few of them.
FEWEST_TIMES = 3
ONE_IN = 3
LAST_CHANCES = 4


class Seen(NamedTuple):
    """A marked answer, with the position of its assignment and its share of the points."""

    at: int
    share: float
    answer: Answered


class Evidence(NamedTuple):
    """Marked answers, oldest first, and their average in whole per cent."""

    seen: list[Seen]
    percent: int

    @property
    def level(self) -> str:
        """What they show, if they are a chapter's."""
        if len(self.seen) < FEWEST_QUESTIONS:
            return TOO_FEW
        if self.percent >= MASTERED_FROM:
            return MASTERED
        return PARTLY if self.percent >= PARTLY_FROM else NEEDS_HELP

    @property
    def blanks(self) -> int:
        """How many of the questions were left blank."""
        return sum(each.answer.blank for each in self.seen)


class Occasion(NamedTuple):
    """One time that a mistake was made, and what the student was told."""

    at: int
    asked: Asked
    message: str


class Habit(NamedTuple):
    """A mistake that a student keeps making, out of so many ``chances`` to make it."""

    slip: Slip
    occasions: list[Occasion]
    chances: int

    @property
    def section(self) -> Section | None:
        """Where to read about it."""
        return self.slip.section or section_of(self.occasions[-1].asked)

    @property
    def chapters(self) -> list[Chapter]:
        """The chapters in which it was made."""
        sections = filter(None, (section_of(each.asked) for each in self.occasions))
        return sorted({section.chapter for section in sections})


@dataclass(frozen=True)
class Profile:
    """One student's evidence. A section has only the last assignment that asked about it.

    ``repeats`` are the mistakes that would be habits, had they been made once more.
    """

    chapters: dict[Chapter, Evidence]
    sections: dict[Section, Evidence]
    habits: list[Habit]
    repeats: list[Habit]

    def at_level(self, level: str) -> list[Chapter]:
        """The chapters at this level."""
        return [chapter for chapter, evidence in self.chapters.items() if evidence.level == level]


def profile(rows: Mapping[int, Row]) -> Profile:
    """The profile from a student's row in each assignment, by the assignment's position."""
    marked = [
        Seen(at, min(answer.points / answer.out_of, 1), answer)
        for at, row in sorted(rows.items())
        for answer in row.answers
        if answer.points is not None and answer.out_of and not answer.for_everyone
    ]
    chapters, sections = defaultdict(list), defaultdict(list)
    for seen in marked:
        if section := section_of(seen.answer.asked):
            chapters[section.chapter].append(seen)
            sections[section].append(seen)
    repeated = _repeated(marked)
    return Profile(
        {chapter: _recent(chapters[chapter], RECENT_QUESTIONS) for chapter in sorted(chapters)},
        {section: _recent(seen, 1) for section, seen in sections.items()},
        habits=[each for each in repeated if len(each.occasions) >= FEWEST_TIMES],
        repeats=[each for each in repeated if len(each.occasions) < FEWEST_TIMES],
    )


def _recent(seen: list[Seen], enough: int) -> Evidence:
    """The answers in the last assignments that between them have enough."""
    since = seen[-enough:][0].at
    recent = [each for each in seen if each.at >= since]
    return Evidence(recent, round(100 * sum([each.share for each in recent]) / len(recent)))


def _repeated(marked: list[Seen]) -> list[Habit]:
    """Habits and repeats, commonest first. A mistake in two parts of a question counts once."""
    slips = [slips_in(seen.answer.asked) for seen in marked]
    occasions: dict[Slip, dict[int, Occasion]] = defaultdict(dict)
    for place, (at, _, answer) in enumerate(marked):
        for name, message in answer.mistakes:
            occasions[slips[place][name]][place] = Occasion(at, answer.asked, message)
    found = []
    for slip, made in occasions.items():
        if len(made) > 1:
            chances = [place for place, names in enumerate(slips) if slip in names.values()]
            is_recent = not made.keys().isdisjoint(chances[-LAST_CHANCES:])
            if is_recent and len(made) * ONE_IN >= len(chances):
                found.append(Habit(slip, list(made.values()), len(chances)))
    return sorted(found, key=lambda habit: -len(habit.occasions))
