"""The class report: how the scores fell, and which mistakes were common."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from mahaedu.course.assigning.rubrics import Criterion, Level
from mahaedu.course.grading.scores.scoring import TO_MARK, Outcome, PartOutcome
from mahaedu.course.grading.scores.settling import Result
from mahaedu.course.grading.statuses import DROPPED, EXCUSED, GRADED
from mahaedu.course.record import Record
from mahaedu.course.templating import render
from mahaedu.practice.question import Question

from . import item_analysis

BINS = 10
MISTAKES_SHOWN = 5


@dataclass(frozen=True)
class CommonMistake:
    """A known mistake in one part, how many made it, and what one of them was told."""

    letter: str
    name: str
    count: int
    message: str


@dataclass(frozen=True)
class QuestionSummary:
    """How the class did on one question. ``parts`` counts each part's verdicts.

    ``criteria`` counts the students at each level of a rubric, with None for between two levels.
    """

    number: int
    out_of: float
    question: Question | None
    mean: float | None
    marked: int
    parts: dict[str, Counter[str]]
    mistakes: list[CommonMistake]
    criteria: list[tuple[Criterion, Counter[Level | None]]]


def report_page(record: Record, results: Sequence[Result], book: str) -> str:
    """The report, with links into the book at this address."""
    counted = [result for result in results if result.status != EXCUSED]
    # Where written answers wait, the points so far are all there is to show.
    totals = [t for r in counted if (t := r.so_far if r.score is None else r.score) is not None]
    # The exercises of a pool have their own parts and mistakes, so each is summed up by itself.
    by_exercise: dict[tuple[int, str], list[Outcome]] = defaultdict(list)
    for outcome in (outcome for result in counted for outcome in result.outcomes):
        by_exercise[outcome.number, outcome.question.id if outcome.question else ""].append(outcome)
    marked = item_analysis.fully_marked(counted)
    versions = item_analysis.by_version(marked)
    return render(
        "report.html",
        record=record,
        book=book,
        statuses=Counter(result.status for result in results).most_common(),
        totals=totals,
        unfinished=sum(bool(r.outcomes) and r.score is None for r in counted),
        mean=statistics.fmean(totals) if totals else None,
        median=statistics.median(totals) if totals else None,
        counts=histogram(totals, record.maximum),
        questions=[summarise(outcomes) for _, outcomes in sorted(by_exercise.items())],
        marked=len(marked),
        analyses=item_analysis.analyse_questions(marked),
        fewest=item_analysis.FEWEST,
        versions={version: len(group) for version, group in versions.items()},
        comparisons=item_analysis.compare_versions(versions),
        attention=[result for result in results if _needs_attention(result)],
    )


def histogram(totals: Sequence[float], maximum: float) -> list[int]:
    """How many totals fall in each tenth of the maximum. Full marks count in the last.

    >>> histogram([0, 2.9, 3, 10], 10)
    [1, 0, 1, 1, 0, 0, 0, 0, 0, 1]
    """
    bins = Counter(min(int(BINS * total / maximum + 1e-9), BINS - 1) for total in totals)
    return [bins[position] for position in range(BINS)]


def summarise(outcomes: Sequence[Outcome]) -> QuestionSummary:
    """Count the verdicts and the known mistakes in a class's outcomes on one question."""
    parts: dict[str, Counter[str]] = {}
    counts, messages = Counter[tuple[str, str]](), {}
    for outcome in outcomes:
        for part in outcome.parts:
            if not part.part:
                continue
            mark, status = part.verdict, "by hand"
            if mark and not (part.by_hand or part.answer.points is not None):
                status = mark.status if not part.held else "by hand" if outcome.by_hand else "held"
            parts.setdefault(part.letter, Counter())[status] += 1
            if mark and mark.mistake and not part.held:
                counts[part.letter, mark.mistake] += 1
                messages[part.letter, mark.mistake] = mark.comment
    commonest = counts.most_common(MISTAKES_SHOWN)
    points = [outcome.points for outcome in outcomes if outcome.points is not None]
    first = outcomes[0]
    return QuestionSummary(
        number=first.number,
        out_of=first.item.points,
        question=first.question,
        mean=statistics.fmean(points) if points else None,
        marked=len(points),
        parts=parts,
        mistakes=[CommonMistake(*key, count, messages[key]) for key, count in commonest],
        criteria=[
            (criterion, _levels(criterion, [o.parts[place] for o in outcomes]))
            for place, criterion in enumerate(first.item.rubric)
        ],
    )


def _levels(criterion: Criterion, parts: Sequence[PartOutcome]) -> Counter[Level | None]:
    return Counter(criterion.level_for(part.points) for part in parts if part.points is not None)


def _needs_attention(result: Result) -> bool:
    """Anything but a clean grade, or the routine wait for a written answer's mark."""
    routine = sum(note.endswith(TO_MARK) for note in result.notes)
    return len(result.notes) > routine or (
        result.status not in (GRADED, DROPPED, EXCUSED) and not routine
    )
