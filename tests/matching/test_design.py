"""What a design says about itself."""

import dataclasses
import pickle

import numpy as np
import pandas as pd
import pytest

import mahaedu as me
from tests.support.matching import check, random_study, study_of


def test_a_design_prints_its_choices_and_its_losses():
    study = study_of([1, 1, 9, 5], [1, 20, 4], site=list("aaabaac"))
    assert repr(study.nearest(distance="euclidean", caliper=2, exact="site")).splitlines() == [
        "Design          nearest neighbour, 1:1, without replacement",
        "Distance        Euclidean, on x0",
        "Calipers        2 on the distance",
        "Exact on        site",
        "Order           closest (closest pair first)",
        "Ties            1 met, settled by a shuffle of the rows, seed 0",
        "Treated         1 of 4 matched (effective size 1.0); "
        "1 left out: every eligible control was taken; "
        "1 left out: no control of its stratum within the caliper; "
        "1 left out: no control in its stratum",
        "Controls        1 of 3 matched (effective size 1.0); 2 left out: not chosen as a match",
        "Total distance  0",
        "Estimates       the effect on the 1 matched treated units of 4, no longer the ATT",
    ]


def test_calipers_that_bar_a_unit_only_together():
    study = study_of([(0, 0)], [(0, 5), (5, 0)])
    design = study.nearest(distance="euclidean", covariate_calipers={"x0": 1, "x1": 1})
    check(design)
    assert design.unmatched.reason[0] == "no control within all the calipers at once"
    assert design.population.startswith("nothing")
    assert list(design.effective_sample_size) == [0, 0]


def test_a_gap_equal_to_the_caliper_is_allowed():
    study = study_of([1.1], [0.9, 7])
    assert len(study.nearest(covariate_calipers={"x0": 0.2}).pairs) == 1
    assert len(study.nearest(distance="euclidean", caliper=0.2).pairs) == 1


def test_names_stay_text_in_a_notebook():
    data = pd.DataFrame({"t": [0, 1], "<b>x</b>": [1, 2]})
    page = me.Study(data, treatment="t", covariates=["<b>x</b>"]).nearest()._repr_html_()
    assert "&lt;b&gt;x" in page and "<b>" not in page


def test_a_design_is_frozen_and_can_be_pickled():
    design = study_of([0, 2], [1, 4]).nearest(replace=True)
    with pytest.raises(dataclasses.FrozenInstanceError):
        design.method = "full"
    with pytest.raises(ValueError, match="form no sets"):
        _ = design.sets
    weights = design.weights
    weights[:] = 9
    assert list(pickle.loads(pickle.dumps(design)).weights) == [1, 1, 2, 0]


@pytest.mark.parametrize("method", ["nearest", "optimal", "full", "coarsened", "subclassify"])
def test_redo_equals_starting_afresh(method):
    data = random_study(np.random.default_rng(1), 40, 60).data
    rows = np.random.default_rng(2).choice(np.flatnonzero(data.site != "a"), 90)
    whole, part = (
        getattr(me.Study(table, treatment="treat", covariates=["x0", "site"]), method)(
            estimand="ATC"
        )
        for table in (data, data.iloc[rows].reset_index(drop=True))
    )
    pd.testing.assert_series_equal(whole.redo(rows).weights, part.weights)


def test_the_matched_rows_carry_their_weights_and_sets():
    study = study_of([0, 10], [11, 50, 1], y=[1, 2, 3, 4, 5])
    table = study.nearest().matched()
    assert table[["y", "weight", "set"]].to_numpy().tolist() == [
        [1, 1, 0],
        [2, 1, 1],
        [3, 1, 1],
        [5, 1, 0],
    ]
    assert study.nearest(replace=True).matched().set.isna().all()


def test_the_matched_rows_overwrite_no_column():
    design = study_of([0], [1], weight=[70, 80]).nearest()
    with pytest.raises(ValueError, match='weight="match_weight"'):
        design.matched()
    assert list(design.matched(weight="match_weight").weight) == [70, 80]


def test_the_options_are_a_frozen_value_that_remakes_the_design():
    design = study_of([0, 2], [1, 4, 5]).optimal(ratio=2, caliper=1)
    assert (design.options.ratio, design.options.caliper) == (2, 1)
    with pytest.raises(dataclasses.FrozenInstanceError):
        design.options.ratio = 1
    assert design.study.design(design.options).pairs.equals(design.pairs)
