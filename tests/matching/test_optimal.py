"""Optimal and full matching against brute force, and the three solvers against each other."""

from functools import partial
from itertools import product
from unittest import mock

import numpy as np
import pytest

from mahaedu.matching._large import thresholds
from mahaedu.matching._large.optimal.column_generation import SparseAssignment
from tests.support.matching import (
    allowed_distances,
    as_if_large,
    check,
    focal_pairs,
    focal_table,
    random_rules,
    random_study,
    study_of,
)


def merit(design):
    """Units matched, pairs made, and total distance."""
    links = focal_pairs(design)
    return links.focal.nunique(), len(links), design.total_distance


def best_of_all_matchings(D, ratio):
    """Try giving each column to each row, or to none."""
    rows, columns = D.shape
    owners = np.array(list(product(range(rows + 1), repeat=columns)))
    totals = np.vstack([D, np.zeros(columns)])[owners, np.arange(columns)].sum(axis=1)
    counts = (owners[:, :, None] == np.arange(rows)).sum(axis=1)
    valid = (totals < np.inf) & (counts <= ratio).all(axis=1)
    merits = np.column_stack([(counts > 0).sum(axis=1), counts.sum(axis=1), totals])[valid]
    return max(map(tuple, merits), key=lambda merit: (merit[0], merit[1], -merit[2]))


def best_of_all_covers(D):
    """Try every set of allowed links that touches each unit that has one."""
    i, j = np.nonzero(np.isfinite(D))
    chosen = np.array(list(product([0, 1], repeat=len(i))), dtype=int)
    covers = np.ones(len(chosen), dtype=bool)
    for ends in (i, j):
        covers &= (chosen @ (ends[:, None] == np.unique(ends)) > 0).all(axis=1)
    return (chosen[covers] @ D[i, j]).min()


def problem(seed, sizes):
    rng = np.random.default_rng(seed)
    shape = {"p": rng.choice([1, 2, 5]), "shift": rng.choice([0, 2]), "grid": rng.choice([0, 0, 1])}
    study = random_study(rng, *rng.permutation(sizes), **shape)
    return study, random_rules(rng), int(rng.choice([1, 1, 2, 3]))


@pytest.mark.parametrize("seed", range(60))
def test_pairs_equal_brute_force(seed):
    study, options, ratio = problem(seed, [3, 6])
    design = study.optimal(ratio=ratio, **options)
    check(design)
    best = pytest.approx(best_of_all_matchings(focal_table(design).to_numpy(), ratio))
    assert merit(design) == best
    with as_if_large(tree=seed % 2):
        assert merit(study.optimal(ratio=ratio, **options)) == best


@pytest.mark.parametrize("seed", range(100, 140))
def test_full_matching_equals_brute_force(seed):
    study, options, _ = problem(seed, [3, 4])
    design = study.full(**options | {"estimand": ["ATT", "ATC", "ATE"][seed % 3]})
    check(design)
    best = pytest.approx(best_of_all_covers(allowed_distances(design).to_numpy()))
    assert design.total_distance == best
    with as_if_large(tree=seed % 2):
        assert study.full(**options).total_distance == best


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(200, 260))
def test_column_generation_reaches_the_optimum_of_the_whole_matrix(seed):
    study, options, ratio = problem(seed, [[60, 200], [100, 110]][seed % 3 == 0])
    with as_if_large(tree=seed % 2):
        pairs, full = study.optimal(ratio=ratio, **options), study.full(**options)
    check(pairs)
    check(full)
    assert merit(pairs) == pytest.approx(merit(study.optimal(ratio=ratio, **options)), rel=1e-10)
    assert full.total_distance == pytest.approx(study.full(**options).total_distance, rel=1e-10)


def test_arms_that_do_not_overlap_fall_back_on_the_matrix(monkeypatch):
    study = random_study(np.random.default_rng(0), 40, 60, shift=9)
    want, solve = study.optimal().total_distance, SparseAssignment.solve
    monkeypatch.setattr(
        SparseAssignment, "solve", lambda *given, most_work: solve(*given, most_work=-1)
    )
    with as_if_large(tree=False):
        assert study.optimal().total_distance == want


@pytest.mark.parametrize("method", ["optimal", "full"])
@pytest.mark.parametrize("options", [{}, {"caliper": 6}, {"score_caliper": 2}])
def test_a_subsample_leads_to_the_optimum_where_arms_barely_overlap(method, options):
    study = random_study(np.random.default_rng(0), 250, 500, shift=4)
    design = partial(getattr(study, method), distance="euclidean", **options)
    with mock.patch.object(thresholds, "OPTIMAL_MATRIX", 0):
        found = design()
    assert merit(found)[::2] == pytest.approx(merit(design())[::2], rel=1e-11)


def test_a_wild_outlier_costs_the_optimum_no_digits(monkeypatch):
    X = np.random.default_rng(0).normal(size=(900, 3))
    X[-1] = 1e7
    study = study_of(X[:300] + 2, X[300:])
    want = study.optimal(distance="euclidean").total_distance
    monkeypatch.setattr(thresholds, "OPTIMAL_MATRIX", 0)
    assert study.optimal(distance="euclidean").total_distance == pytest.approx(want, rel=1e-9)


def test_identical_rows_are_spread_evenly_over_the_sets():
    study = random_study(np.random.default_rng(0), 30, 90, p=1, grid=100)
    design = study.full(distance="euclidean")
    assert list(design.sets.value_counts()) == [4] * 30
