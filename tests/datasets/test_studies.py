from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal

from mahaedu import datasets

LARGE = [
    partial(datasets.normal_study, 30_000, 90_000, p=3, correlation=0.4, effect_slope=1.5),
    partial(datasets.normal_study, 60_000, 60_000, curvature=1, treated_noise=2, hidden=1),
    partial(datasets.cube_study, 30_000, 90_000, p=2, slope=3),
    partial(datasets.strata_study, 120_000, strata=5, effect_slope=3),
]


@pytest.mark.parametrize("simulate", LARGE)
def test_the_stated_truth_is_that_of_a_large_sample(simulate):
    sim = simulate()
    data = sim.data
    gain, treated = data["y1"] - data["y0"], data["treat"] == 1
    for truth, rows in [(sim.att, gain[treated]), (sim.atc, gain[~treated]), (sim.ate, gain)]:
        assert abs(rows.mean() - truth) < 4 * rows.sem()
    assert data["y"].equals(data["y1"].where(treated, data["y0"]))


@pytest.mark.parametrize("simulate", LARGE)
def test_the_score_is_the_chance_of_treatment(simulate):
    data = simulate().data
    bands = data.groupby(np.floor(data["score"] * 5))[["score", "treat"]]
    gap = (bands.mean()["score"] - bands.mean()["treat"]).abs()
    assert (gap < 2 / np.sqrt(bands.size())).all()


def test_a_hidden_confounder_biases_regression_by_its_strength():
    data = datasets.normal_study(50_000, 50_000, hidden=0.7).data
    columns = data[["treat", "x1", "x2"]].assign(one=1)
    assert np.linalg.lstsq(columns, data["y"])[0][0] == pytest.approx(2.7, abs=0.03)


@pytest.mark.parametrize("name", ["normal_study", "cube_study", "strata_study"])
def test_the_seed_fixes_the_sample(name):
    simulate = getattr(datasets, name)
    pd.testing.assert_frame_equal(simulate(seed=3).data, simulate(seed=3).data)
    assert not simulate(seed=3).data.equals(simulate(seed=4).data)


@pytest.mark.parametrize("options", [{"n_treated": 0}, {"p": 1.5}, {"correlation": 1}])
def test_a_bad_option_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        datasets.normal_study(**options)


def test_the_score_of_a_stretched_arm_is_bayes_rule():
    data = datasets.normal_study(4000, 8000, correlation=0.5, treated_spread=2).data
    assert data.groupby("treat")["x1"].std().tolist() == pytest.approx([1, 2], rel=0.03)
    treated = multivariate_normal([0.5, 0.5], [[4, 1], [1, 1]]).pdf(data[["x1", "x2"]])
    control = multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]]).pdf(data[["x1", "x2"]])
    assert data["score"].to_numpy() == pytest.approx(treated / (treated + 2 * control))
