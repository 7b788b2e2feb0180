"""Nearest neighbours against a direct reading of the rules on the whole table of distances."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from mahaedu.matching._large.neighbours.runs import Runs
from mahaedu.matching.methods.replacement import neighbours
from mahaedu.matching.options import ORDERS
from mahaedu.matching.space import Space
from tests.support.matching import (
    TIE,
    as_if_large,
    check,
    focal_pairs,
    focal_table,
    random_rules,
    random_study,
    some_slow,
    study_of,
)


def problem(seed):
    rng = np.random.default_rng(seed)
    study = random_study(
        rng,
        *rng.choice([1, 7, 40, 150], 2),
        p=rng.choice([1, 2, 5]),
        shift=rng.choice([0, 3]),
        grid=rng.choice([0, 0, 0.5, 2]),
    )
    return rng, study, random_rules(rng) | {"ratio": int(rng.choice([1, 1, 2, 4]))}


def greedy_by_hand(design):
    table = focal_table(design)
    if design.options.order != "data":  # the shuffle, and then the lowest row
        labels, rng = design.study.index, np.random.default_rng(design.options.seed)
        place = pd.Series(rng.permutation(len(labels)), labels)
        table = table.iloc[place[table.index].argsort(), place[table.columns].argsort()]
    D, score = table.to_numpy(copy=True), design.study.logit[table.index].to_numpy()
    pairs = set()
    for _ in range(design.options.ratio):
        waiting, at_start = np.ones(len(D), dtype=bool), D.min(axis=1)
        while (waiting := waiting & ((nearest := D.min(axis=1)) < np.inf)).any():
            keys = {"data": np.zeros(len(D)), "closest": nearest, "farthest": -at_start}
            key = (keys | {"random": keys["data"], "largest": -score, "smallest": score})[
                design.options.order
            ]
            i = np.argmax(waiting & (key <= key[waiting].min() + TIE))
            j = np.argmax(D[i] <= nearest[i] + TIE)
            pairs.add((table.index[i], table.columns[j]))
            waiting[i], D[:, j] = False, np.inf
    return pairs


def links(design):
    return set(focal_pairs(design)[["focal", "partner"]].itertuples(index=False, name=None))


@pytest.mark.parametrize("seed", some_slow(range(100), quick=36))
def test_greedy(seed):
    _, study, options = problem(seed)
    options["order"] = list(ORDERS)[seed // 2 % 6]
    options["seed"] = seed
    design = study.nearest(**options)
    check(design)
    assert links(design) == greedy_by_hand(design)
    with as_if_large(tree=seed % 2):
        large = study.nearest(**options)
    assert large.pairs.equals(design.pairs) and large.ties == design.ties


@pytest.mark.parametrize("seed", some_slow(range(100, 160), quick=20))
def test_with_replacement(seed):
    _, study, options = problem(seed)
    with as_if_large(tree=seed % 2):
        design = study.nearest(replace=True, **options)
        check(design)
    table = focal_table(design)
    nearest = np.sort(table.to_numpy(), axis=1)[:, : options["ratio"]]
    i, j = np.nonzero((table.to_numpy() <= nearest[:, -1:] + TIE) & (table.to_numpy() < np.inf))
    assert links(design) == set(zip(table.index[i], table.columns[j], strict=True))
    assert design.total_distance == pytest.approx(nearest[nearest < np.inf].sum())
    assert design.ties == (np.bincount(i, minlength=1) > options["ratio"]).sum()
    plain = study.nearest(replace=True, **options)
    assert links(plain) == links(design) and plain.description == design.description


@pytest.mark.parametrize("seed", range(200, 210))
def test_the_ate_joins_the_att_and_the_atc(seed):
    _, study, options = problem(seed)
    att, atc, ate = (
        study.nearest(replace=True, **options | {"estimand": name})
        for name in ("ATT", "ATC", "ATE")
    )
    check(ate)
    assert links(ate) == links(att) | links(atc)
    np.testing.assert_allclose(ate.weights, att.weights + atc.weights)


@pytest.mark.parametrize("seed", some_slow(range(301, 331), quick=10))
def test_runs_of_tied_partners_equal_the_listed_pairs(seed):
    rng = np.random.default_rng(seed)
    study = random_study(rng, 40, 90, p=3, grid=[0, 1, 2][seed % 3])
    options = random_rules(rng) | {"distance": "euclidean", "on": ["x1", "x2"], "replace": True}
    options |= {"score_caliper": 0.7, "ratio": [1, 3][seed % 2], "tie_tolerance": seed % 5 // 3}
    options["estimand"] = rng.choice(["ATT", "ATC", "ATE"])
    y, listed = rng.normal(size=130), study.nearest(**options)
    with as_if_large(tree=True):
        runs = study.nearest(**options)
        check(runs)
        effect = runs.effect(y)
    assert isinstance(runs.matches, Runs) and not isinstance(listed.matches, Runs)
    assert links(runs) == links(listed) and runs.description == listed.description
    want = listed.effect(y)
    assert (effect.estimate, effect.se) == pytest.approx((want.estimate, want.se))


def test_random_order_follows_its_seed():
    study = random_study(np.random.default_rng(0), 30, 30)
    first, again, other = (study.nearest(order="random", seed=seed) for seed in (1, 1, 2))
    check(first)
    assert first.pairs.equals(again.pairs) and not first.pairs.equals(other.pairs)
    assert "seed 1" in repr(first)


@pytest.mark.parametrize("p", [4, 30])
def test_single_precision_never_picks_the_neighbour(p):
    """Partners that differ in the ninth digit, far from the centre, beside a wild outlier."""
    rng = np.random.default_rng(p)
    treated = 50 * rng.normal(size=(20, p))
    controls = np.repeat(treated + 1, 30, axis=0) + 1e-7 * rng.normal(size=(600, p))
    controls[0] = 1e4
    with as_if_large(tree=False):
        design = study_of(treated, controls).nearest(covariance=np.eye(p), replace=True)
    assert list(design.pairs.control - 20) == list(cdist(treated, controls).argmin(axis=1))


def test_a_row_is_its_own_first_neighbour():
    space = Space(np.array([[0.0], [0], [1], [3], [0]]), np.array([1, 1, 1, 1, 0], dtype=bool))
    found = neighbours(space, np.array([0, 2, 3]), np.arange(4), 2)
    assert list(found.count) == [2, 0, 3, 2, 0]
    values = np.array([1.0, 3, 8, 10, np.nan])
    np.testing.assert_allclose(found.mean(values), [2, np.nan, 4, 9, np.nan])
    np.testing.assert_allclose(found.squared_use, [13 / 36, 13 / 36, 13 / 36, 1 / 4, 0])


@pytest.mark.parametrize(
    ("treated", "controls", "ties"),
    [([5], [4, 6], 1), ([5], [4, 4], 1), ([4, 6], [5, 9], 1), ([1, 11], [0, 10], 0)],
)
def test_ties_are_counted(treated, controls, ties):
    assert study_of(treated, controls).nearest().ties == ties
