"""The plain algorithms are the oracle for the code that handles large problems."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mahaedu as me
from mahaedu.matching.options import ORDERS
from tests.support.matching import as_if_large, as_if_small, random_rules, random_study

few = settings(max_examples=40, derandomize=True, deadline=None)


@st.composite
def problems(draw, grids=(0, 0.25, 1, 3)):
    rng = np.random.default_rng(draw(st.integers(0, 10_000)))
    study = random_study(
        rng,
        draw(st.integers(1, 60)),
        draw(st.integers(1, 120)),
        p=draw(st.sampled_from([1, 2, 4, 12])),
        shift=draw(st.sampled_from([0, 1, 4])),
        grid=draw(st.sampled_from(grids)),
    )
    return study, random_rules(rng), draw(st.booleans())


def both_ways(problem, method, **more):
    study, options, tree = problem
    with as_if_small():
        plain = getattr(study, method)(**options | more)
    with as_if_large(tree=tree):
        return plain, getattr(study, method)(**options | more)


@few
@given(problems(), st.sampled_from(list(ORDERS)), st.integers(1, 3), st.integers(0, 9))
def test_greedy(problem, order, ratio, seed):
    plain, large = both_ways(problem, "nearest", order=order, ratio=ratio, seed=seed)
    assert large.pairs.equals(plain.pairs) and large.ties == plain.ties


@few
@given(problems(), st.integers(1, 3), st.sampled_from([0, 0.5]))
def test_with_replacement(problem, ratio, tolerance):
    plain, large = both_ways(problem, "nearest", replace=True, ratio=ratio, tie_tolerance=tolerance)
    pd.testing.assert_series_equal(large.weights, plain.weights)
    assert large.total_distance == pytest.approx(plain.total_distance) and large.ties == plain.ties


@few
@given(problems(), st.integers(1, 3))
def test_optimal_pairs(problem, ratio):
    plain, large = both_ways(problem, "optimal", ratio=ratio)
    assert large.total_distance == pytest.approx(plain.total_distance, rel=1e-9)
    assert large.matches.count.sum() == plain.matches.count.sum()
    assert (large.matches.count > 0).sum() == (plain.matches.count > 0).sum()


@few
@given(problems())
def test_full_matching(problem):
    plain, large = both_ways(problem, "full")
    assert large.total_distance == pytest.approx(plain.total_distance, rel=1e-9)
    assert large.unmatched.equals(plain.unmatched)


@pytest.mark.parametrize("method", ["optimal", "full"])
def test_an_optimum_without_ties_has_the_same_pairs(method):
    study = random_study(np.random.default_rng(0), 80, 150, p=3, shift=1)
    plain, large = both_ways((study, {}, True), method)
    assert large.pairs.equals(plain.pairs)


@pytest.mark.slow
@pytest.mark.parametrize(
    "options", [{}, {"distance": "logit"}, {"score_caliper": 0.2}, {"replace": True, "ratio": 4}]
)
def test_nsw_cps_with_the_real_thresholds(options):
    study = me.Study(
        me.datasets.nsw_cps(), treatment="treat", covariates=me.datasets.NSW_COVARIATES
    )
    large = study.nearest(**options)
    with as_if_small():
        plain = study.nearest(**options)
    pd.testing.assert_series_equal(large.weights, plain.weights)
    assert large.ties == plain.ties
