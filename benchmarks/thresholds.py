"""Time a job on each side of every threshold in ``mahaedu.matching._large.thresholds``.

``python -m benchmarks.thresholds [WORD ...]`` runs the rows whose threshold has one of the words.
Times are CPU milliseconds, the least of a few runs. A path is kept if it halves the time of a job.
"""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from math import inf
from unittest import mock

import mahaedu as me
from mahaedu.matching._large import thresholds
from mahaedu.matching._large.greedy import turns
from mahaedu.matching._large.optimal import assignment

from .job import covariates
from .wide import TIED, Case, design

Trial = tuple[str, str, Case, Sequence[float]]
#: A size of matrix at which no problem, and every problem, goes to the plain algorithm.
EITHER = (0, inf)
NSW_CPS, NHEFS, MEDIUM = (185, 16_000), (400, 1_200), (2_000, 10_000)


def matrix_sizes() -> Iterator[Trial]:
    """The plain algorithm against the other way, at sizes round each threshold."""
    greedy, optimal = design("nearest"), design("optimal")
    for arms in [(185, 430), NHEFS, (700, 2_000), NSW_CPS]:
        yield "NEAREST_MATRIX", "greedy", Case(greedy, arms, p=8), EITHER
        yield "NEAREST_MATRIX", "replace", Case(design("nearest", replace=True), arms, 8), EITHER
    for arms in [NSW_CPS, (185, 50_000), (700, 2_000), MEDIUM]:
        yield "OPTIMAL_MATRIX", "optimal", Case(optimal, arms, p=8), EITHER
        yield "OPTIMAL_MATRIX", "full", Case(design("full"), arms, p=8), EITHER
    for arms in [NHEFS, (700, 1_400)]:
        for shift in (0.3, 1.5, 9):
            yield "OPTIMAL_STEPS", f"shift {shift}", Case(optimal, arms, shift=shift), EITHER
    yield "OPTIMAL_STEPS", "shift 9, p = 2", Case(optimal, (1_000, 2_100), 2, 9), EITHER


def tuning() -> Iterator[Trial]:
    """Each other number at its own value, between a smaller and a larger one."""
    search = design("nearest", replace=True)
    tree, scan = Case(search), Case(search, (2_000, 50_000), p=20)
    contested = Case(design("nearest"), MEDIUM, shift=1.5)
    poor = Case(design("optimal"), MEDIUM, shift=1.5)
    apart = Case(design("optimal"), (1_000, 2_100), p=2, shift=9)
    binary = Case(design("optimal"), (1_000, 5_000), shift=1.5, binary=4)
    tied = Case(design("nearest", **TIED), MEDIUM, binary=2)
    jobs = {
        "SEARCH_MATRIX": [Case(design("nearest"), (1_000, 1_050))],
        "SEARCH_BATCH": [Case(design("nearest", replace=True, ratio=50), MEDIUM)],
        "LEAF_SIZE QUERIES_PER_THREAD": [tree],
        "TREE_QUERY TREE_BUILDING": [Case(search, (3_000, 30_000), p) for p in (4, 6, 8)],
        "SCAN_TILE SCAN_BUNDLE": [scan],
        "LOOK_AHEAD": [contested],
        "PAIRS_PER_ROW PRICING_BLOCK SUBSAMPLE_FROM": [poor, apart],
        "GUESS_VIOLATED GUESS_ROUNDS": [apart, binary],
        "UNSETTLED_PAIRS": [Case(design("optimal"), (2_000, 2_500))],
        "UNSETTLED_FULL": [Case(design("full"), (2_000, 2_500))],
        "MATRIX_STEPS_PER_EDGE": [apart],
    }
    for names, cases in jobs.items():
        for name in names.split():
            value = getattr(thresholds, name)
            values = [type(value)(value / 4), value, value * 4]
            yield from ((name, f"p = {case.p}", case, values) for case in cases)
    yield "TREE_GROWTH", "p = 8", Case(search, (3_000, 30_000), 8), [1.3, 1.9, 2.5]
    yield "FEW_POINTS", "greedy, binary", tied, [0, thresholds.FEW_POINTS]
    for method, options in [("nearest", {"replace": True}), ("optimal", {})]:
        case = Case(design(method, **TIED, **options), MEDIUM, binary=2)
        yield "MANY_TIES", f"{method}, binary", case, [thresholds.MANY_TIES, inf]
    for name, method in [("greedy", "nearest"), ("optimal", "optimal")]:
        for shift in (0.3, 1.5):
            case = Case(design(method, distance="logit"), (1_000, 5_000), shift=shift)
            yield f"{name} ON_LINE", f"shift {shift}", case, [True, False]


def set_to(name: str, value: float) -> AbstractContextManager[object]:
    if name.endswith(" ON_LINE"):  # not a number, but whether the method for a line is used
        module = turns if name.startswith("greedy") else assignment
        return mock.patch.object(module, "is_line", return_value=value)
    steps = {"OPTIMAL_STEPS": inf} if name == "OPTIMAL_MATRIX" else {}
    return mock.patch.dict(vars(thresholds), {name: value} | steps)


def milliseconds(case: Case) -> float:
    data, times = case.data(*case.arms), list[float]()
    study = me.Study(data, treatment="treat", covariates=covariates(data))
    while len(times) < 5 and sum(times) < 0.2:
        start = time.process_time()
        case.run(study)
        times.append(time.process_time() - start)
    return 1000 * min(times)


def main(words: list[str]) -> None:
    print("| Threshold | Job | Milliseconds at each value |\n|---|---|---|")
    for name, title, case, values in [*matrix_sizes(), *tuning()]:
        if words and not any(word in name for word in words):
            continue
        cells = []
        for value in values:
            with set_to(name, value):
                cells.append(f"{value}: {milliseconds(case):.1f}")
        size = "{:,} × {:,}".format(*case.arms)
        print(f"| {name} | {title}, {size} | {'; '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
