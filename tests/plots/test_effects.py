"""Each figure draws the numbers that it is given."""

import numpy as np
import pandas as pd
import pytest

import mahaedu as me
from mahaedu.matching.effects import Effect, Sensitivity
from mahaedu.plots import effects


def test_a_forest_draws_each_interval_and_keeps_names_as_typed():
    effect = Effect("y", "ATT", "all", 2.0, 0.5, "by hand", "none", np.inf, 0.95)
    figure = effects.forest({r"$\oops$": effect}, reference=1)
    (ax,) = figure.axes
    assert ax.collections[0].get_segments()[0][:, 0] == pytest.approx([1.02, 2.98], abs=0.001)
    assert ax.get_yticklabels()[0].get_text() == r"$\oops$"
    assert figure.png().startswith(b"\x89PNG")
    with pytest.raises(ValueError, match="no effects"):
        effects.forest({})


def test_intervals_that_miss_are_marked():
    (ax,) = effects.intervals([0, 2, -3], [2, 4, -1], truth=1).axes
    assert ax.collections[-1].get_offsets().tolist() == [[2, 3], [3, -2]]


def test_labels_of_curves_that_meet_do_not_overlap():
    table = pd.DataFrame({"first": [5, 1], "second": [9, 1]}, index=[10, 100])
    figure = effects.curves(table, errors=table / 10, xlabel="m", ylabel="D", log="xy")
    figure.png()
    first, second = (text.xyann[1] for text in figure.axes[0].texts)
    assert abs(first - second) >= 12


def test_histograms_mark_the_means():
    (ax,) = effects.histograms({"a": [0, 1, 5], "b": [2, 4]}, xlabel="x").axes
    assert [line.get_xdata()[0] for line in ax.lines] == [2, 3]


def test_the_sensitivity_curve_crosses_the_level_at_gamma():
    bounds = Sensitivity(np.arange(1, 13))
    gammas, p_values = effects.sensitivity(bounds).axes[0].lines[0].get_data()
    assert np.interp(bounds.gamma, gammas, p_values) == pytest.approx(0.05, abs=1e-3)


def test_ratios_are_drawn_on_a_log_scale_even_with_no_events():
    data = me.datasets.normal_study().data
    design = me.Study(data, treatment="treat", covariates=["x1"]).nearest()
    outcomes = {"some": data["y"] > 1, "treated only": (data["y"] > 1) & (data["treat"] == 1)}
    ratios = {name: design.effect(y, scale="risk_ratio") for name, y in outcomes.items()}
    ax = effects.forest(ratios).axes[0]
    assert (ax.get_xscale(), ax.lines[0].get_xdata()[0]) == ("log", 1)
    assert list(ax.lines[1].get_xdata()) == [ratios["some"].estimate, ax.get_xlim()[1]]
    with pytest.raises(ValueError, match="different scales"):
        effects.forest(ratios | {"difference": design.effect("y")})
