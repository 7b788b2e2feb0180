"""Distances, scores and designs against the stored answers of MatchIt, optmatch and Matching."""

import numpy as np
import pytest

from mahaedu import covariance
from mahaedu.matching.methods import greedy
from tests.support import designs, reference
from tests.support.reference import assert_close

DESIGNS = [
    case
    for topic in ("greedy", "optimal", "assignment", "strata")
    for case in reference.cases(topic)
]
# One case records that optmatch loses dimensions when units differ widely: it is not a target.
TABLES = [case for case in reference.cases("distances") if case.id != "lalonde/optmatch"]


def matchit_variances(study):
    """Pooled variances, where MatchIt divides by n and not n - 2 for a numeric 0/1 column."""
    X = study.coded(every_level=True)
    binary = X.isin([0, 1]).all() & X.columns.isin(study.covariates)
    pooled = np.diag(covariance.pooled(X, study.treated).matrix)
    return (
        np.diag(pooled * np.where(binary, (len(X) - 2) / len(X), 1)) if binary.any() else "pooled"
    )


@pytest.mark.parametrize("case", TABLES)
def test_distances(case):
    study, kind = designs.study(case), case["spec"]["distance"]
    if kind == "scaled_euclidean":
        table = study.distances(distance=kind, covariance=matchit_variances(study))
    else:
        table = study.distances(**designs.DISTANCES[kind])
    D = table.to_numpy()
    got = {
        "shape": D.shape,
        "block_treated": table.index[:6],
        "block_controls": table.columns[:8],
        "block": D[:6, :8],
        "sum": D.sum(),
        "sum_of_squares": (D**2).sum(),
        "min": D.min(),
        "max": D.max(),
        "nearest_distance": D.min(axis=1),
    }
    for field, want in case["result"].items():
        assert_close(got[field], want, case)


@pytest.mark.parametrize("case", reference.cases("propensity"))
def test_propensity_score(case):
    study, want = designs.study(case), case["result"]
    assert_close(study.coefficients, want["coefficients_converged"], case)
    assert_close(study.logit[: len(want["logit"])], want["logit"], case)
    likelihood = np.where(study.treated, study.score, 1 - study.score)
    assert_close(np.log(likelihood).sum(), want["log_likelihood"], case)
    width = study.nearest(score_caliper=0.2).space.column_calipers[0].width
    assert_close(width, want["caliper_0.2"]["matchit_logit"], case)
    assert_close(0.2 * study.score.std(), want["caliper_0.2"]["matchit_probability"], case)


def in_matchit_terms(design):
    """The fields that a design makes. MatchIt scales each arm's weights to average 1."""
    weights, treated = design.weights[design.weights > 0], design.study.treated
    arm = treated[weights.index]
    fields = {
        "total_distance": design.total_distance,
        "n_matched.treated": arm.sum(),
        "n_matched.control": (~arm).sum(),
        "ess.treated": design.effective_sample_size["treated"],
        "ess.control": design.effective_sample_size["control"],
        "weights.rows": weights.index,
        "weights.values": weights / weights.groupby(arm).transform("mean"),
    }
    if design.method == "subclassify":
        fields["score_cutpoints"] = design.cutpoints["score"]
    if design.options.score_caliper:
        fields["caliper_width"] = design.space.column_calipers[0].width
    return fields


@pytest.mark.parametrize("case", DESIGNS)
def test_every_field_that_ties_cannot_move(case, monkeypatch):
    design, result, safe = designs.build(case), case["result"], case["ties"]["safe"]
    checked = 0
    for field, got in in_matchit_terms(design).items():
        outer, _, inner = field.partition(".")
        if field in safe or outer in safe:
            want = result[outer][inner] if inner else result[outer]
            assert_close(got, want[1:-1] if field == "score_cutpoints" else want, case)
            checked += 1
    assert checked
    if "pairs" in safe:
        ends = ["control", "treated"] if design.estimand == "ATC" else ["treated", "control"]
        assert sorted(design.pairs[ends].to_numpy().tolist()) == sorted(result["pairs"])
    if "sets" in safe:
        sets = design.sets.dropna()
        assert sorted(map(list, sets.groupby(sets).groups.values())) == sorted(result["sets"])
    if "lowest_row_rule" in case["ties"]:
        monkeypatch.setattr(greedy, "shuffled_rows", lambda n, seed: np.arange(n))
        design, want = designs.build(case), case["ties"]["lowest_row_rule"]
        assert_close(design.total_distance, want["total_distance"], case)
        if design.family == "pairs":
            outcome = design.study.data[case["spec"]["outcome"]].to_numpy()
            gaps = outcome - design.matches.mean(outcome)
            assert_close(np.nanmean(gaps), want["estimate"], case)


@pytest.mark.parametrize("case", reference.cases("abadie_imbens"))
def test_kept_ties(case):
    focal, other, _ = designs.build(case).matches.expand()
    want = case["result"]
    links = [(i, j) for i, js in zip(want["units"], want["matches"], strict=True) for j in js]
    assert sorted(zip(focal.tolist(), other.tolist(), strict=True)) == sorted(links)
