import numpy as np
import pytest

import mahaedu as me
from mahaedu.matching.effects import bootstrap, weighted_effect


def uniform_design(seed):
    data = me.datasets.cube_study(100, 1000, treated_noise=0, seed=seed).data
    return me.Study(data, treatment="treat", covariates=["x1"]).nearest(replace=True)


def test_the_bootstrap_is_wrong_and_subsampling_is_not():
    """Here 100 times the true variance is 1.15, and the bootstrap's tends to about 1.86."""
    boot, sub = [], []
    for seed in range(120):
        design = uniform_design(seed)
        effect = design.effect(
            "y", bias_correction=False, variance="subsampling", fraction=0.05, draws=8, seed=seed
        )
        sub.append(100 * effect.se**2)
        boot.extend(100 * (bootstrap(design, "y", draws=8, seed=seed) - effect.estimate) ** 2)
    assert np.mean(boot) == pytest.approx(1.86, abs=0.25)
    assert np.mean(sub) == pytest.approx(1.15, abs=0.2)


def test_subsampling_is_seeded_reports_progress_and_keeps_the_estimate(study):
    design, seen = study.optimal(), []
    options = {"variance": "subsampling", "draws": 5, "bias_correction": True}
    first = design.effect("y", progress=lambda *step: seen.append(step[1:]), **options)
    assert first == design.effect("y", **options) != design.effect("y", seed=1, **options)
    assert first.estimate == design.effect("y", bias_correction=True).estimate
    assert seen == [(done, 5) for done in range(1, 6)]


@pytest.mark.parametrize("estimand", ["ATT", "ATC", "ATE"])
def test_weighting_on_a_saturated_score_is_stratification(estimand):
    data = me.datasets.strata_study(4000, effect_slope=5).data.astype({"group": str})
    study = me.Study(data, treatment="treat", covariates=["group"])
    smooth = weighted_effect(study, "y", estimand=estimand)
    strata = study.exact(estimand=estimand).effect("y")
    assert smooth.estimate == pytest.approx(strata.estimate)
    assert smooth.se == pytest.approx(strata.se, rel=0.01)
