"""Two groups: against hand values, statsmodels, SciPy and simulation."""

import numpy as np
import pandas as pd
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats import multivariate

import mahaedu as me
from mahaedu.groups import interval

ROWS, LABELS = [[0, 0], [2, 1], [1, 2], [4, 1], [6, 2], [5, 3]], list("aaabbb")


def two_samples(rng, n1, n2, p, distance):
    X = rng.normal(size=(n1 + n2, p))
    X[:n1, 0] += distance
    return X, np.repeat([0, 1], [n1, n2])


def test_hand_example_on_both_engines():
    exact, floats = (me.compare_groups(ROWS, LABELS, engine=name) for name in ("exact", "float"))
    by_hand = {
        "squared_distance": sympy.Rational(52, 3),
        "distance": 2 * sympy.sqrt(39) / 3,
        "unbiased": 3,
        "t2": 26,
        "f": sympy.Rational(39, 4),
    }
    for name, value in by_hand.items():
        assert getattr(exact, name) == value
        assert isinstance(getattr(exact, name), sympy.Expr)
        assert getattr(floats, name) == pytest.approx(float(value))
    assert exact.p_value == pytest.approx((1 + 26 / 4) ** -1.5)
    assert exact.ci == pytest.approx(floats.ci)
    assert floats.sizes == {"a": 3, "b": 3}
    assert floats.means.to_numpy().tolist() == [[1, 1], [5, 2]]
    assert "52/3" in repr(exact)
    assert "95% interval" in repr(floats)


def test_symbols_give_a_formula_and_no_p_value():
    gap = sympy.Symbol("g", positive=True)
    comparison = me.compare_groups([0, 2, gap, gap + 2], list("aabb"), engine="exact")
    assert comparison.squared_distance == gap**2 / 2
    assert "g**2/2" in repr(comparison)
    with pytest.raises(ValueError, match="symbols"):
        _ = comparison.p_value


@given(st.integers(0, 999), st.integers(2, 40), st.integers(7, 40), st.integers(2, 6))
def test_equals_statsmodels_in_any_units(seed, n1, n2, p):
    rng = np.random.default_rng(seed)
    X, groups = two_samples(rng, n1, n2, p, 1)
    theirs = multivariate.test_mvmean_2indep(X[:n1], X[n1:])
    mixed = X @ np.linalg.qr(rng.normal(size=(p, p))).Q * 10.0 ** rng.integers(-2, 7, p) + 1e3
    order = rng.permutation(len(X))
    ours = me.compare_groups(mixed[order], groups[order])
    assert (ours.t2, ours.f, ours.p_value) == pytest.approx(
        (theirs.t2, theirs.statistic, theirs.pvalue), rel=1e-7
    )


def test_one_column_is_the_t_test():
    x, groups = two_samples(np.random.default_rng(1), 12, 20, 1, 1.5)
    ours, theirs = me.compare_groups(x[:, 0], groups), stats.ttest_ind(x[:12, 0], x[12:, 0])
    assert (ours.t2, ours.p_value) == pytest.approx((theirs.statistic**2, theirs.pvalue))


@pytest.mark.parametrize(("n1", "n2", "p", "distance"), [(6, 14, 4, 1.0), (25, 25, 2, 0.0)])
def test_bias_and_coverage_by_simulation(n1, n2, p, distance):
    rng, repeats = np.random.default_rng(2), 1500
    found = [me.compare_groups(*two_samples(rng, n1, n2, p, distance)) for _ in range(repeats)]
    unbiased = [comparison.unbiased for comparison in found]
    assert np.mean(unbiased) == pytest.approx(distance**2, abs=3 * stats.sem(unbiased))
    low, high = np.transpose([comparison.ci for comparison in found])
    assert np.mean(low > distance) == pytest.approx(0.025, abs=0.012)
    assert np.mean(high < distance) == pytest.approx(0.025 if distance else 0, abs=0.012)


@pytest.mark.parametrize("level", [0.5, 0.95, 0.999999])
@pytest.mark.parametrize(("n", "distance"), [(4, 0.5), (4, 1e6), (30, 40), (5000, 1), (5000, 1e4)])
def test_the_interval_is_found_at_any_size(n, distance, level):
    X, groups = two_samples(np.random.default_rng(3), n, n, 3, distance)
    comparison = me.compare_groups(X, groups, level=level)
    low, high = comparison.ci
    assert 0 <= low <= high < 10 * (comparison.distance + 1)
    if distance >= 1e4:  # the gap is then as good as known, and only the covariance is in doubt
        shares = stats.chi2.ppf([(1 - level) / 2, (1 + level) / 2], 2 * n - 4) / (2 * n - 2)
        assert (low, high) == pytest.approx(comparison.distance * np.sqrt(shares), rel=1e-4)


def test_the_approximation_joins_the_series():
    ratio, degrees = interval.LARGE / 5, (5, 2_000_000)
    below, above = (interval.chance_below(ratio, degrees, interval.LARGE + e) for e in (0, 1e-3))
    assert above == pytest.approx(below, abs=1e-4)


def test_equal_means_and_too_few_rows_for_an_unbiased_estimate():
    comparison = me.compare_groups([1, 3, 0, 4], list("aabb"))
    assert (comparison.distance, comparison.p_value, comparison.ci) == (0, 1, (0, 0))
    assert np.isnan(comparison.unbiased)


@pytest.mark.parametrize(
    "spell",
    [list, tuple, np.array, pd.Categorical, pd.Index, lambda x: pd.Series(x)[::-1]],
)
def test_labels_in_any_form(spell):
    comparison = me.compare_groups(pd.DataFrame(ROWS), spell(list("aababb")))
    assert comparison.means.loc["a"].tolist() == pytest.approx([2, 2 / 3])


TABLE = pd.DataFrame(ROWS, columns=["x", "y"]).assign(kind=LABELS)


@pytest.mark.parametrize("engine", ["float", "exact"])
@pytest.mark.parametrize(
    ("table", "groups", "message"),
    [
        (TABLE.assign(kind="a"), "kind", "two groups .* every row has the label 'a'"),
        (TABLE.assign(kind=list("aabbcc")), "kind", "there are 3: 'a', 'b', 'c'"),
        (TABLE.assign(kind=list("abbbbb")), "kind", "Too few rows in 'a'"),
        (TABLE.assign(kind=[*"aaabb", None]), "kind", "missing in rows 5"),
        (TABLE, "Kind", "no column 'Kind'.* Did you mean 'kind'"),
        (TABLE.assign(z=TABLE.x + TABLE.y), "kind", r"z = x \+ y.* within every group"),
        (TABLE.assign(z=[0, 0, 0, 1, 1, 1]), "kind", "z is constant.* within every group"),
        (TABLE.assign(u=1, v=2, w=3), "kind", "at least 7 rows, not 6"),
        (ROWS, LABELS[1:], "one label for each of the 6 rows"),
        (TABLE[["x"]], pd.Series(LABELS, range(1, 7)), "different row labels"),
    ],
)
def test_errors_name_the_cause(table, groups, message, engine):
    with pytest.raises(ValueError, match=message):
        me.compare_groups(table, groups, engine=engine)


def test_a_percentage_is_no_level():
    with pytest.raises(ValueError, match=r"such as 0\.95"):
        me.compare_groups(ROWS, LABELS, level=95)
