"""What the class's profiles show together: the sections to teach again, and the shared mistakes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from .mastery import Evidence, Habit, Occasion, Profile
from .people import Person
from .subjects import Chapter, Section, Slip, slips_in

#: A section is to be taught again if the class averages less than this on it, in per cent.
TEACH_AGAIN_BELOW = 65
#: With fewer students' answers than this, a section is not judged, unless the class is smaller.
FEWEST_STUDENTS = 10


class Commonest(NamedTuple):
    """The mistake that most students made in a section, and what one of them was told."""

    slip: Slip
    students: int
    example: Occasion


class SectionSummary(NamedTuple):
    """How the class did on a section, in the assignments at these ``positions``."""

    section: Section
    percent: int
    students: int
    positions: list[int]
    commonest: Commonest | None
    is_judged: bool

    @property
    def to_teach_again(self) -> bool:
        """Whether the class did badly enough, on enough evidence."""
        return self.is_judged and self.percent < TEACH_AGAIN_BELOW


def by_section(profiles: Sequence[Profile]) -> list[SectionSummary]:
    """Every section that was asked about, weakest first. Each student counts once."""
    found = defaultdict(list)
    for profile in profiles:
        for section, evidence in profile.sections.items():
            found[section].append(evidence)
    enough = min(FEWEST_STUDENTS, len(profiles) // 2 + 1)
    summaries = [
        SectionSummary(
            section,
            round(fmean(each.percent for each in evidence)),
            len(evidence),
            sorted({each.seen[0].at for each in evidence}),
            _commonest(evidence),
            len(evidence) >= enough,
        )
        for section, evidence in found.items()
    ]
    return sorted(summaries, key=lambda summary: (summary.percent, summary.section))


def _commonest(students: Sequence[Evidence]) -> Commonest | None:
    counts, examples = Counter[Slip](), dict[Slip, Occasion]()
    for evidence in (each for each in students if each.percent < 100):
        made = {
            slips_in(seen.answer.asked)[name]: Occasion(seen.at, seen.answer.asked, message)
            for seen in evidence.seen
            for name, message in seen.answer.mistakes
        }
        if made:
            counts.update(made.keys())
            examples |= made
    return next((Commonest(slip, n, examples[slip]) for slip, n in counts.most_common(1)), None)


def by_chapter(
    asked: Iterable[Chapter], profiles: Sequence[Profile]
) -> dict[Chapter, Counter[str]]:
    """For each chapter in the book's order, how many students are at each level."""
    return {
        chapter: Counter(p.chapters[chapter].level for p in profiles if chapter in p.chapters)
        for chapter in sorted(asked)
    }


def by_mistake(habits: Mapping[Person, Sequence[Habit]]) -> list[list[tuple[Person, Habit]]]:
    """For each of these mistakes, the students who make it. The most widespread comes first."""
    found = defaultdict(list)
    for person, own in habits.items():
        for habit in own:
            found[habit.slip].append((person, habit))
    return sorted(found.values(), key=len, reverse=True)
