from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, stats

import mahaedu as me
from mahaedu.covariance import consistency_factor, mcd
from mahaedu.covariance.robust import mcd as plain
from mahaedu.covariance.robust._large.search import search as tuned_search
from mahaedu.covariance.robust.corrections import _asymptotic_freedom
from tests.support import reference


def normal(n, p, seed=0):
    return np.random.default_rng(seed).standard_normal((n, p))


def log_det(rows):
    return np.linalg.slogdet(np.atleast_2d(np.cov(rows.T))).logabsdet


@pytest.mark.parametrize("case", reference.cases("mcd"))
@pytest.mark.parametrize("seed", range(3))
def test_reaches_the_determinant_of_robustbase(case, seed):
    X, want = reference.data(case)[case["spec"]["columns"]], case["result"]
    estimate = mcd(X, h=None if case["spec"]["alpha"] == 0.5 else want["h"], seed=seed)
    assert estimate.h == want["h"]
    assert estimate.log_det <= want["log_det"] + 1e-9
    reference.assert_close(estimate.consistency_factor, want["raw"]["consistency_factor"], case)
    reference.assert_close(estimate.log_det, log_det(X.to_numpy()[estimate.subset]), case)


@given(st.integers(5, 11), st.integers(1, 3), st.integers(0, 1000))
def test_tiny_data_get_the_true_optimum(n, p, seed):
    X = normal(n, p, seed) ** 3
    estimate = mcd(X)
    best = min(log_det(X[list(rows)]) for rows in combinations(range(n), (n + p + 1) // 2))
    assert estimate.exhaustive
    assert estimate.log_det == pytest.approx(best, abs=1e-8)


@pytest.mark.parametrize("n", [40, 300, 3000])
def test_one_column_gets_the_tightest_run_of_sorted_values(n):
    x = normal(n, 1, n)
    runs = np.lib.stride_tricks.sliding_window_view(np.sort(x[:, 0]), n // 2 + 1)
    assert mcd(x).log_det == pytest.approx(np.log(runs.var(axis=1, ddof=1).min()), abs=1e-9)


@pytest.mark.parametrize(("n", "p"), [(60, 3), (700, 4), (30_000, 10), (400, 30), (6000, 40)])
def test_every_field_can_be_redone_from_the_subset(n, p):
    X = normal(n, p)
    X[: n // 10] += 6
    estimate = mcd(X)
    assert estimate.h == (n + p + 1) // 2
    inside = X[estimate.subset]
    squared = me.Metric(np.cov(inside.T)).squared_distance(X, inside.mean(axis=0))
    assert set(np.argsort(squared)[: estimate.h]) == set(estimate.subset)
    kept = X[squared / consistency_factor(p, estimate.h / n) <= estimate.reweighting_cutoff]
    np.testing.assert_allclose(estimate.raw.matrix, np.cov(inside.T), atol=1e-12)
    np.testing.assert_allclose(estimate.center, kept.mean(axis=0), atol=1e-12)
    np.testing.assert_allclose(
        estimate.matrix, np.cov(kept.T) * consistency_factor(p, 0.975), atol=1e-12
    )


@pytest.mark.parametrize(("p", "share"), [(1, 0.5), (2, 0.75), (10, 0.975), (3, 1)])
def test_consistency_factor_by_integration(p, share):
    law = stats.chi2(p)
    kept = integrate.quad(lambda t: t * law.pdf(t), 0, law.ppf(share))[0] / share
    assert consistency_factor(p, share) == pytest.approx(p / kept)


@pytest.mark.slow
def test_asymptotic_freedom_predicts_the_noise_in_a_raw_variance():
    fits = [mcd(normal(2000, 1, seed), h=1500) for seed in range(150)]
    variances = [fit.raw.matrix[0, 0] * fit.consistency_factor for fit in fits]
    assert np.std(variances) == pytest.approx((2 / _asymptotic_freedom(2000, 1, 0.75)) ** 0.5, 0.15)


def test_clean_data_give_unbiased_variances():
    variances = [mcd(normal(5000, 2, seed)).matrix.diagonal() for seed in range(8)]
    assert np.mean(variances) == pytest.approx(1, abs=0.02)


def test_a_small_clean_sample_keeps_nearly_all_its_rows():
    assert np.mean([len(mcd(normal(50, 5, seed)).kept) for seed in range(40)]) > 46


@pytest.mark.parametrize("size", [30, 1e6, 1e18, 1e150, 1e308])
@pytest.mark.parametrize(("n", "p"), [(12, 2), (100, 3), (2000, 10), (300, 25)])
def test_outliers_of_any_size_do_no_harm(n, p, size):
    X, bad = normal(n, p), int(0.4 * n)
    X[:bad] = size * np.random.default_rng(1).uniform(0.7, 1, (bad, p))
    estimate = mcd(X)
    assert estimate.kept.min() >= bad
    assert estimate.matrix.diagonal().max() < 5


@pytest.mark.parametrize("n", [14, 150, 1500])
def test_units_and_offsets_change_nothing(n):
    X, units = normal(n, 3), np.array([1e-9, 1, 1e9])
    plain, scaled = mcd(X), mcd((X + 1000) * units)
    np.testing.assert_array_equal(plain.subset, scaled.subset)
    np.testing.assert_allclose(scaled.matrix / np.outer(units, units), plain.matrix, atol=1e-9)


def test_nearly_collinear_columns_give_the_same_subset():
    X = normal(80, 3)
    X[:10] += 5
    mixed = X @ np.array([[1, 1, 1], [0, 1e-3, 0], [0, 0, 1e-3]])
    np.testing.assert_array_equal(mcd(X).subset, mcd(mixed).subset)


def test_repeated_rows_still_give_exactly_h():
    X = np.repeat(np.random.default_rng(0).integers(0, 9, (60, 3)), 20, axis=0)
    assert len(set(mcd(X).subset)) == (1200 + 3 + 1) // 2


def test_seeded_labelled_and_leaves_the_input_alone():
    X = pd.DataFrame(normal(200, 2), columns=["a", "b"])
    before, estimate = X.copy(), mcd(X, seed=3)
    pd.testing.assert_frame_equal(estimate.matrix, mcd(X, seed=3).matrix)
    pd.testing.assert_frame_equal(X, before)
    assert list(estimate.center.index) == list(estimate.raw.matrix) == ["a", "b"]
    assert "h = 101" in repr(estimate)


def test_all_rows_as_the_subset():
    X = normal(30, 2)
    assert mcd(X, h=30).log_det == pytest.approx(log_det(X))


@pytest.mark.parametrize("n", [15, 100, 5000])
def test_a_shared_value_is_named(n):
    X = pd.DataFrame(normal(n, 2), columns=["age", "earnings"])
    X.loc[: n // 2, "earnings"] = 0
    with pytest.raises(me.SingularCovarianceError, match="share a value: earnings is 0 in"):
        mcd(X)
    assert mcd(X, h=n - 1).h == n - 1


@pytest.mark.parametrize("n", [15, 100, 5000])
def test_a_plane_is_named(n):
    X = pd.DataFrame(normal(n, 3), columns=["a", "b", "c"])
    X.loc[: int(0.6 * n), "c"] = 2 * X.a + 5
    with pytest.raises(me.SingularCovarianceError, match=r"lie on a plane.*c = 2 a \+ 5"):
        mcd(X)


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        (normal(3, 3), {}, "at least 4"),
        (normal(20, 2), {"h": 0.75}, "from 11 to 20"),
        (normal(20, 2), {"h": 10}, "from 11 to 20"),
        (normal(20, 2), {"h": 21}, "from 11 to 20"),
        (normal(200, 101), {}, "limit of 100"),
        ([[1, 2], [np.nan, 1], [3, 3], [0, 5]], {}, "missing values.*X1"),
    ],
)
def test_refusals(X, options, message):
    with pytest.raises(ValueError, match=message):
        mcd(X, **options)


def test_a_concentration_step_by_hand():
    rows = np.array([[1.0], [2], [4], [5], [9], [40], [41]])
    start = np.isin(range(7), [0, 1, 2, 5])  # mean 11.75
    assert np.flatnonzero(plain.concentration_step(rows, start, 4)).tolist() == [1, 2, 3, 4]


@given(st.integers(20, 150), st.integers(1, 4), st.integers(0, 1000))
@settings(max_examples=15)
def test_the_tuned_search_does_as_well_as_the_plain_one(n, p, seed):
    rows, h = normal(n, p, seed), (n + p + 1) // 2
    rows[: n // 4] += 8
    found = [find(rows, h, np.random.default_rng(0)) for find in (plain.search, tuned_search)]
    for subset in found:
        assert not subset[: n // 4].any()
        np.testing.assert_array_equal(plain.concentration_step(rows, subset, h), subset)
    assert log_det(rows[found[1]]) <= log_det(rows[found[0]]) + 0.01


def test_ratings_that_collapse_are_refused_by_name():
    from statsmodels.datasets import anes96

    ratings = anes96.load_pandas().data[["TVnews", "selfLR", "ClinLR", "DoleLR", "PID", "educ"]]
    with pytest.raises(me.SingularCovarianceError, match="DoleLR is 6 in"):
        mcd(ratings)
    assert me.Detector.fit(ratings, alpha=0.001).baseline_scores.flagged.sum() < 5


def test_two_ratings_that_often_agree_are_refused_by_name():
    rng = np.random.default_rng(0)
    first = rng.integers(1, 8, 2000)
    gap = rng.choice([-2, -1, 0, 1, 2], 2000, p=[0.06, 0.2, 0.48, 0.2, 0.06])
    with pytest.raises(me.SingularCovarianceError, match="a - b is 0 in"):
        mcd(pd.DataFrame({"a": first, "b": first + gap}))


def test_ratings_that_spread_are_served():
    X = np.clip(np.round(4 + 1.5 * normal(1000, 4)), 1, 7)
    np.testing.assert_allclose(mcd(X).matrix.diagonal(), X.var(axis=0), rtol=0.15)
