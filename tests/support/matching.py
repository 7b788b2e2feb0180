"""Random matching problems, and one checker that every design must pass.

Nothing here uses the library's search: distances come from a whole table, and rules from the data.
"""

from unittest import mock

import numpy as np
import pandas as pd
import pytest

import mahaedu as me
from mahaedu.geometry.ties import TIE
from mahaedu.matching._large import thresholds

MATRIX_SIZES = ["NEAREST_MATRIX", "OPTIMAL_MATRIX", "OPTIMAL_STEPS", "SEARCH_MATRIX"]


def some_slow(seeds, *, quick):
    """The seeds as parameters, of which all but the first few are slow tests."""
    return [*seeds[:quick], *(pytest.param(seed, marks=pytest.mark.slow) for seed in seeds[quick:])]


def study_of(treated, controls, **columns):
    """A study of a few points, treated first. Further columns are not covariates."""
    data = pd.DataFrame(np.array([*treated, *controls], dtype=float)).add_prefix("x")
    covariates = list(data)
    data = data.assign(treat=[1] * len(treated) + [0] * len(controls), **columns)
    return me.Study(data, treatment="treat", covariates=covariates)


def random_study(rng, n_treated, n_control, *, p=2, shift=0.5, grid=None):
    """Shuffled normal rows, rounded to a grid to make ties, with a score and columns for rules."""
    treated = rng.permutation(np.arange(n_treated + n_control) < n_treated)
    n = len(treated)
    X = rng.normal(size=(n, p)) + shift * treated[:, None]
    data = pd.DataFrame(np.round(X / grid) if grid else X).add_prefix("x")
    covariates = list(data)
    data = data.assign(
        treat=treated, site=rng.choice(list("abc"), n), age=rng.integers(20, 26, n) / 10
    )
    data.index = pd.Index([f"row {i}" for i in rng.permutation(n)])
    score = 1 / (1 + np.exp(-0.3 * data["x0"]))
    return me.Study(data, treatment="treat", covariates=covariates, score=score)


def random_rules(rng):
    """A distance that exists on any data, and each constraint with some chance."""
    rules = {
        "caliper": rng.choice([0, 0.3, 1, 2]),
        "score_caliper": rng.choice([0.05, 0.5, 1.5]),
        "covariate_calipers": {"age": rng.choice([0, 0.1, 0.3])},
        "exact": ["site"],
    }
    chosen = {name: value for name, value in rules.items() if rng.random() < 0.3}
    distance = rng.choice(["euclidean", "euclidean", "logit", "probability"])
    return chosen | {"distance": str(distance), "estimand": str(rng.choice(["ATT", "ATC"]))}


def as_if_large(*, tree):
    """Send small problems down the paths of large ones: by k-d tree, or by many small scans."""
    return mock.patch.multiple(
        thresholds,
        **dict.fromkeys(MATRIX_SIZES, 0),
        SUBSAMPLE_FROM=5,
        PRICING_BLOCK=4,
        SEARCH_BATCH=200,
        SCAN_TILE=256,
        MANY_TIES=1 if tree else 1000,
        TREE_QUERY=0.1 if tree else np.inf,
        TREE_GROWTH=1,
        TREE_BUILDING=0.001,
    )


def as_if_small():
    """Send any problem to the plain algorithm."""
    return mock.patch.multiple(thresholds, **dict.fromkeys(MATRIX_SIZES, np.inf))


def allowed_distances(design):
    """The treated-by-control table, with inf wherever one of the design's rules forbids a pair."""
    study, options = design.study, design.options
    table = study.distances(
        **{key: getattr(options, key) for key in ("distance", "covariance", "on")}
    )

    def gaps(values):
        values = np.asarray(values, dtype=float)
        return np.abs(np.subtract.outer(values[study.treated], values[~study.treated]))

    excess = [np.zeros(table.shape)]
    if options.caliper is not None:
        excess.append(table.to_numpy() - options.caliper)
    if options.score_caliper is not None:
        excess.append(gaps(study.logit) - options.score_caliper * study.logit.std())
    for name, width in (options.covariate_calipers or {}).items():
        excess.append(gaps(study.data[name]) - width)
    excess += [gaps(study.data[name].factorize()[0]) for name in options.exact or ()]
    return table.mask(np.max(excess, axis=0) > TIE, np.inf)


def focal_table(design):
    """That table with the units that seek partners as its rows."""
    table = allowed_distances(design)
    return table.T if design.estimand == "ATC" else table


def focal_pairs(design):
    """The pairs with the columns ``focal`` and ``partner``; both ways round for the ATE."""
    pairs = design.pairs
    there = pairs.rename(columns={"treated": "focal", "control": "partner"})
    back = pairs.rename(columns={"control": "focal", "treated": "partner"})
    if "matched_for" in pairs:
        there, back = there[pairs.matched_for == "treated"], back[pairs.matched_for == "control"]
    return pd.concat({"ATT": [there], "ATC": [back], "ATE": [there, back]}[design.estimand])


def check(design):
    """Every pair obeys every rule, and pairs, sets, weights and reasons tell one story."""
    index, pairs, links = design.study.data.index, design.pairs, focal_pairs(design)
    treated = pd.Series(design.study.treated, index=index)
    assert treated[pairs.treated].all() and not treated[pairs.control].any()
    assert not links.duplicated(["focal", "partner"]).any()

    shares = 1 / links.groupby("focal").partner.transform("size")
    use = shares.groupby(links.partner.to_numpy()).sum().reindex(index, fill_value=0)
    assert design.weights.index.equals(index)
    np.testing.assert_allclose(design.weights, index.isin(links.focal) + use, atol=1e-12)
    assert list(design.unmatched.index) == list(index[design.weights == 0])
    assert design.unmatched.reason.str.len().all()

    if design.family != "replacement":
        sets = design.sets
        assert (sets.isna() == (design.weights == 0)).all()
        assert (sets[pairs.treated].to_numpy() == sets[pairs.control].to_numpy()).all()
        ones, zeros = treated.groupby(sets).sum(), (~treated).groupby(sets).sum()
        assert (ones * zeros).sum() == len(pairs)
        assert design.family == "strata" or (np.minimum(ones, zeros) == 1).all()
    if design.family == "pairs":
        assert links.partner.is_unique and (1 / shares <= design.options.ratio + TIE).all()
    if design.family != "strata":
        _check_distances(design, pairs)


def _check_distances(design, pairs):
    table = allowed_distances(design)
    at = table.index.get_indexer(pairs.treated), table.columns.get_indexer(pairs.control)
    np.testing.assert_allclose(pairs.distance, table.to_numpy()[at], atol=1e-12)
    if design.family != "replacement":
        assert design.total_distance == pytest.approx(pairs.distance.sum())
    hopeful = pd.concat([table.min(axis=1), table.min(axis=0)]) < np.inf
    left = design.unmatched.reason
    assert not hopeful[left.index[left.str.startswith("no ")]].any()
    assert hopeful[left.index[left.str.startswith("every ")]].all()
    free = table.index.isin(left.index), table.columns.isin(left.index)
    assert np.isinf(table.to_numpy()[np.ix_(*free)]).all(), "an allowed pair was overlooked"
