"""Large and awkward problems stay small in memory, and those that cannot are refused."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.spatial import KDTree

import mahaedu as me
from mahaedu.matching._large.neighbours import search
from mahaedu.matching._large.optimal import assignment

pytestmark = pytest.mark.slow


def large(n_treated, n_control, p, *, binary=0):
    treated = np.arange(n_treated + n_control) < n_treated
    X = np.random.default_rng(0).normal(size=(len(treated), p)) + 0.3 * treated[:, None]
    X[:, :binary] = X[:, :binary] > 0
    data = pd.DataFrame(X).assign(treat=treated, site=np.arange(len(X)) % 2000)
    return me.Study(data, treatment="treat", covariates=range(p))


@pytest.mark.parametrize(
    ("binary", "method", "options"),
    [
        (0, "nearest", {}),
        (0, "nearest", {"exact": "site"}),
        (0, "nearest", {"score_caliper": 0.001}),
        (0, "optimal", {}),
        (0, "optimal", {"distance": "logit"}),
        (0, "full", {}),
        (2, "nearest", {"on": [0, 1], "score_caliper": 0.2}),
        (2, "nearest", {"on": [0, 1], "score_caliper": 0.2, "replace": True}),
        (2, "optimal", {"on": [0, 1], "score_caliper": 0.2}),
        (3, "nearest", {}),
        (3, "nearest", {"replace": True}),
        (3, "optimal", {"ratio": 2}),
        (3, "full", {}),
    ],
)
def test_memory_is_a_tenth_of_the_distance_matrix(binary, method, options):
    study = large(3_000, 30_000, 3, binary=binary)
    tracemalloc.start()
    try:
        design = getattr(study, method)(**options)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 3_000 * 30_000 * 8 / 10
    assert design.weights[study.treated].sum() > 2_500


def test_many_columns_give_the_neighbours_of_a_tree():
    study = large(200, 5_000, 20)
    points = study.coordinates().to_numpy()
    want = KDTree(points[200:]).query(points[:200], 4)[1] + 200
    assert list(study.nearest(replace=True, ratio=4).pairs.control) == list(want.ravel())


def test_a_hundred_million_ties_are_weighted_but_not_listed():
    design = large(10_000, 100_000, 3, binary=3).nearest(replace=True)
    assert design.matches.count.sum() > 100_000_000
    np.testing.assert_allclose(design.weights, design.study.exact().weights)
    with pytest.raises(ValueError, match="weights, balance and effect do not need"):
        _ = design.pairs


def test_a_hundred_million_ties_within_a_caliper():
    study = large(10_000, 100_000, 3, binary=1)
    design = study.nearest(replace=True, on=[0], covariate_calipers={1: 0.5})
    assert design.matches.count.sum() > 100_000_000
    cell, x, y = study.data[[0, 1, 2]].to_numpy(copy=True).T
    y[-1] = 1e18  # must not spoil the means that it has no part in
    means = design.matches.mean(y)
    for row in range(0, 10_000, 500):
        partners = ~study.treated & (cell == cell[row]) & (np.abs(x - x[row]) <= 0.5)
        assert means[row] == pytest.approx(y[partners].mean())
    assert design.effect(study.data[2] + study.treated).se < 0.02


@pytest.mark.parametrize("method", ["optimal", "full"])
def test_half_the_rows_at_one_point_within_a_caliper(method, monkeypatch):
    """Earnings are like this: thousands of values, one of which is very common."""
    data = large(1_000, 10_000, 3).data
    data[0] = data[0].clip(0)
    monkeypatch.setattr(search, "MAX_CANDIDATES", 100_000)
    study = me.Study(data, treatment="treat", covariates=range(3))
    assert getattr(study, method)(on=[0], score_caliper=0.5).weights[study.treated].all()


def test_what_cannot_fit_is_refused_with_the_alternative(monkeypatch):
    study = large(11_000, 11_000, 2)
    with pytest.raises(ValueError, match=r"nearest\(replace=True"):
        study.distances()
    with pytest.raises(ValueError, match=r"Lower it, or use full\(\)"):
        study.nearest(replace=True, ratio=5_000)
    wide = {"on": [0], "covariate_calipers": {1: 1, 2: 1}}
    with pytest.raises(ValueError, match=r"tied for nearest.*into the distance"):
        large(10_000, 100_000, 3, binary=1).nearest(replace=True, **wide)
    ids = me.Study(study.data.astype({"site": "category"}), treatment="treat", covariates="site")
    with pytest.raises(ValueError, match="site alone has 2,000 categories"):
        ids.nearest()
    monkeypatch.setattr(assignment, "MAX_OPTIMAL", 10_000)
    for method in (study.optimal, study.full):
        with pytest.raises(ValueError, match="Split the problem with exact="):
            method()
    assert study.optimal(exact="site").weights.sum() == 20_000


@pytest.mark.parametrize("method", ["nearest", "optimal", "full"])
def test_progress_is_reported_to_the_end(method):
    calls = []
    getattr(large(5_000, 20_000, 3), method)(progress=lambda *call: calls.append(call))
    assert len(calls) > 2 and all(0 <= done <= total for _, done, total in calls)
    assert calls[-1][1] == calls[-1][2]
