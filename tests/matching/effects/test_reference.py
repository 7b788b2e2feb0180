"""Estimates and standard errors against R's Matching, and MatchIt with sandwich."""

import pytest

import mahaedu as me
from tests.support import designs, reference

DESIGNS = [case for topic in ("greedy", "optimal", "strata") for case in reference.cases(topic)]


@pytest.mark.parametrize("case", reference.cases("abadie_imbens"))
def test_abadie_imbens(case):
    design, terms = designs.build(case), True
    if "score" in case["spec"]:  # R corrects for what it matched on
        old, terms = design.study, ["logit"]
        data = old.data.assign(logit=old.logit)
        study = me.Study(data, treatment=old.treatment, covariates=old.covariates)
        design = study.design(design.options)
    for fit in case["result"]["fits"]:
        for target in ("population", "sample"):
            got = design.effect(
                case["spec"]["outcome"],
                bias_correction=fit["bias_adjust"] and terms,
                variance_neighbours=fit["var_calc"],
                target=target,
            )
            want = [fit["estimate"], fit[f"se_{target}"]]
            reference.assert_close([got.estimate, got.se], want, case)


def fields(case):
    """The regressions of a case that do not depend on how a tie was broken."""
    stored = [name for name in ("effect", "effect_adjusted") if name in case["result"]]
    unsafe = case["ties"].get("unsafe", [])
    return [
        (name, statistic)
        for name in stored
        for statistic in case["result"][name]
        if name not in unsafe and f"{name}.{statistic}" not in unsafe
    ]


@pytest.mark.parametrize("case", [case for case in DESIGNS if fields(case.values[0])])
def test_regressions_on_a_design(case):
    design, outcome = designs.build(case), case["spec"]["outcome"]
    variances = {"se_hc0": "hc0", "se_hc3": "hc3", "se_cluster": "clustered"}
    for name, statistic in fields(case):
        adjust = name == "effect_adjusted"
        effect = design.effect(
            outcome, bias_correction=False, adjust=adjust, variance=variances.get(statistic)
        )
        got = effect.estimate if statistic == "estimate" else effect.se
        reference.assert_close(got, case["result"][name][statistic], case)
