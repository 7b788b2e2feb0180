"""The order of a file makes no effect, however many units are tied."""

from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest

import mahaedu as me
from tests.support.matching import as_if_large, study_of

DESIGNS = [
    *(("nearest", {"order": order}) for order in ("closest", "random", "farthest", "largest")),
    ("nearest", {"ratio": 2}),
    ("nearest", {"estimand": "ATC"}),
    ("nearest", {"distance": "logit"}),
    ("nearest", {"covariate_calipers": {"grade": 1}, "on": ["sex"]}),
    ("optimal", {}),
    ("optimal", {"ratio": 2}),
    ("optimal", {"estimand": "ATC"}),
    ("optimal", {"distance": "logit"}),
    ("optimal", {"exact": "sex"}),
    ("full", {}),
    ("full", {"estimand": "ATE"}),
]


@pytest.fixture(scope="module")
def sorted_by_outcome():
    rng, n = np.random.default_rng(4), 1000
    columns = {"sex": rng.integers(2, size=n), "grade": rng.integers(4, size=n)}
    data = pd.DataFrame(columns | {"treat": rng.random(n) < 0.2, "y": np.sort(rng.normal(size=n))})
    return me.Study(data, treatment="treat", covariates=["sex", "grade"])


def gap(design):
    y, w, treated = design.study.data.y, design.weights, design.study.treated
    return np.average(y[treated], weights=w[treated]) - np.average(y[~treated], weights=w[~treated])


@pytest.mark.parametrize("large", [False, True])
@pytest.mark.parametrize(("method", "options"), DESIGNS)
def test_a_file_sorted_by_outcome_makes_no_effect(sorted_by_outcome, method, options, large):
    with as_if_large(tree=True) if large else nullcontext():
        design = getattr(sorted_by_outcome, method)(**options)
    assert abs(gap(design)) < 0.3  # three standard errors


def test_only_the_order_of_the_data_gives_ties_to_the_lowest_row(sorted_by_outcome):
    design = sorted_by_outcome.nearest(order="data", seed=5)
    assert gap(design) > 1
    assert "lowest row" in design.description["Ties"]


@pytest.mark.parametrize("method", ["nearest", "optimal"])
@pytest.mark.parametrize(("treated", "controls"), [([5], [4, 6]), ([5], [4, 4]), ([4, 6], [5])])
def test_each_tied_unit_wins_under_about_half_the_seeds(method, treated, controls):
    design = getattr(study_of(treated, controls), method)
    wins = sum(design(seed=seed).weights[1] for seed in range(60))
    assert 18 <= wins <= 42


@pytest.mark.parametrize("method", ["nearest", "optimal", "full"])
def test_the_seed_fixes_the_design_and_is_printed(sorted_by_outcome, method):
    first, again, other = (getattr(sorted_by_outcome, method)(seed=seed) for seed in (7, 7, 8))
    assert first.pairs.equals(again.pairs) and not first.pairs.equals(other.pairs)
    assert "seed 7" in first.description["Ties"]
