"""How hard each question was, how well it told students apart, and how the versions compare."""

import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from mahaedu.course.grading.scores.settling import Result

#: With fewer students than this, a correlation says next to nothing.
FEWEST = 10
#: The chance of calling any version harder, in an exam whose versions are all alike.
FALSE_ALARM = 0.05


@dataclass(frozen=True)
class QuestionAnalysis:
    """One question, or one exercise of a question's pool.

    ``share`` is the mean part of its points that ``count`` students earned. ``discrimination`` is
    the correlation of their points for it with their points for all the other questions.
    """

    number: int
    title: str
    count: int
    share: float
    discrimination: float | None


@dataclass(frozen=True)
class Comparison:
    """Each version's mean points for a question, or for the whole exam if ``number`` is None."""

    number: int | None
    out_of: float
    means: dict[int, float]
    p_value: float | None
    differs: bool


def fully_marked(results: Sequence[Result]) -> list[Result]:
    """Those with points for every question. Penalties for lateness play no part here."""
    return [r for r in results if r.outcomes and all(o.points is not None for o in r.outcomes)]


def analyse_questions(marked: Sequence[Result]) -> list[QuestionAnalysis]:
    """An analysis of each exercise or written question that these students were set."""
    pairs: dict[tuple[int, str, str, float], list[tuple[float, float]]] = defaultdict(list)
    for result in marked:
        total = result.so_far or 0
        for outcome in result.outcomes:
            question, points = outcome.question, outcome.points or 0
            name = (question.id, question.title) if question else ("", "Written")
            pairs[outcome.number, *name, outcome.item.points].append((points, total - points))
    analyses = []
    for (number, _, title, out_of), found in sorted(pairs.items()):
        own, rest = zip(*found, strict=True)
        is_defined = len(found) >= FEWEST and _varies(own) and _varies(rest)
        correlation = statistics.correlation(own, rest) if is_defined else None
        share = statistics.fmean(own) / out_of
        analyses.append(QuestionAnalysis(number, title, len(found), share, correlation))
    return analyses


def by_version(marked: Sequence[Result]) -> dict[int, list[Result]]:
    """The students who sat each version. It is empty unless there are versions to compare."""
    groups: dict[int, list[Result]] = defaultdict(list)
    for result in marked:
        if result.version:
            groups[result.version].append(result)
    return dict(sorted(groups.items())) if len(groups) > 1 else {}


def compare_versions(groups: dict[int, list[Result]]) -> list[Comparison]:
    """The comparison of the totals, and then that of each question.

    The totals get half of FALSE_ALARM, and the questions share the other half, as in Bonferroni's
    correction. Otherwise an exam of twenty questions would usually have one that seemed to differ.
    """
    if not groups:
        return []
    outcomes = next(iter(groups.values()))[0].outcomes
    totals = {version: [r.so_far or 0 for r in group] for version, group in groups.items()}
    found = [_compared(None, sum(o.item.points for o in outcomes), totals, FALSE_ALARM / 2)]
    for place, outcome in enumerate(outcomes):
        points = {v: [r.outcomes[place].points or 0 for r in group] for v, group in groups.items()}
        level = FALSE_ALARM / 2 / len(outcomes)
        found.append(_compared(outcome.number, outcome.item.points, points, level))
    return found


def _compared(
    number: int | None, out_of: float, points: dict[int, list[float]], level: float
) -> Comparison:
    p_value = anova_p_value(list(points.values()))
    means = {version: statistics.fmean(values) for version, values in points.items()}
    return Comparison(number, out_of, means, p_value, p_value is not None and p_value < level)


def anova_p_value(groups: Sequence[Sequence[float]]) -> float | None:
    """The p-value of a one-way analysis of variance, or None if the data cannot give one.

    >>> round(anova_p_value([[1, 2, 3, 4, 5], [3, 4, 5, 6, 7]]), 4)
    0.0805
    """
    from scipy.special import betainc  # Much quicker to import than scipy.stats.

    everyone = [value for group in groups for value in group]
    if len(everyone) < max(FEWEST, len(groups) + 1) or not _varies(everyone):
        return None
    within = sum(len(group) * statistics.pvariance(group) for group in groups)
    unexplained = min(within / (len(everyone) * statistics.pvariance(everyone)), 1)
    # If the groups are alike, the unexplained share of the variance has a beta distribution.
    return float(betainc((len(everyone) - len(groups)) / 2, (len(groups) - 1) / 2, unexplained))


def _varies(values: Sequence[float]) -> bool:
    return max(values) - min(values) > 1e-9
