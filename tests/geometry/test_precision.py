"""Tolerances follow the precision of the input, and exact zeros are found however written."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import sympy
from sympy import cos, exp, log, sin, sqrt

import mahaedu as me

t = sympy.Symbol("t", real=True)
a, b = sympy.symbols("a b", positive=True)


@pytest.mark.parametrize(
    "matrix",
    [
        [[cos(t) ** 2, sin(2 * t) / 2], [sin(2 * t) / 2, sin(t) ** 2]],
        [[cos(1) ** 2, sin(2) / 2], [sin(2) / 2, sin(1) ** 2]],
        [[1, cos(t)], [cos(t), 1 - sin(t) ** 2]],
        [[1, exp(t)], [exp(t), sympy.cosh(2 * t) + sympy.sinh(2 * t)]],
        [[log(6), log(2) + log(3)], [log(6), log(6)]],
        [[1, sqrt(a) + sqrt(b)], [sqrt(a) + sqrt(b), a + b + 2 * sqrt(a * b)]],
    ],
)
def test_an_identity_does_not_hide_a_singular_matrix(matrix):
    assert me.diagnose(matrix, engine="exact").rank == 1
    with pytest.raises(me.SingularCovarianceError):
        me.Metric(matrix, engine="exact")


def test_a_rotated_ellipse_keeps_its_long_axis():
    turn = sympy.Matrix([[cos(t), -sin(t)], [sin(t), cos(t)]])
    metric = me.Metric(turn * sympy.diag(4, 1) * turn.T, engine="exact")
    assert metric.diagnosis.leading_minors[1] == 4
    assert metric.squared_distance([2 * cos(t), 2 * sin(t)], [0, 0]) == 1


@pytest.mark.parametrize("engine", ["float", "exact"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("wrap", [np.asarray, pd.DataFrame])
def test_symmetry_is_judged_at_the_precision_given(engine, dtype, wrap):
    matrix = np.array([[4, 2.1], [2.1, 4]], dtype=dtype)
    matrix[0, 1] *= 1 + 4 * np.finfo(dtype).eps
    found = me.Metric(wrap(matrix), engine=engine).squared_distance([1, 1], [0, 0])
    assert float(found) == pytest.approx(2 / 6.1, rel=1e-6)
    matrix[0, 1] = 2.2
    with pytest.raises(ValueError, match="not symmetric"):
        me.Metric(wrap(matrix), engine=engine)


@pytest.mark.parametrize("seed", range(10))
def test_single_precision_does_not_hide_a_relation(seed):
    x = np.random.default_rng(seed).normal(size=(50, 3))
    matrix = np.cov(np.column_stack([x, x[:, 0] + x[:, 2]]).T).astype(np.float32)
    diagnosis = me.diagnose(matrix)
    assert diagnosis.redundant == ["X4"]
    assert diagnosis.dependencies[0].slopes == pytest.approx({0: 1, 2: 1}, abs=1e-5)
    assert 5 < me.diagnose(matrix[:3, :3]).good_digits < 7


@pytest.mark.parametrize("n_rows", [3, 40])
def test_shrinkage_is_offered_only_where_it_works(n_rows):
    rows = np.random.default_rng(0).normal(size=(n_rows, 4))
    rows[:, 3] = rows[:, 0]
    with pytest.raises(me.SingularCovarianceError, match="ledoit_wolf"):
        me.Detector.fit(rows)
    assert me.diagnose(me.covariance.ledoit_wolf(rows)).positive_definite
    rows[:, 3] = 7
    with pytest.raises(me.SingularCovarianceError, match="X4") as refusal:
        me.Detector.fit(rows)
    assert "ledoit_wolf" not in str(refusal.value)


def test_the_core_needs_only_numpy_sympy_and_lark():
    program = """
import sys
sys.modules.update(dict.fromkeys(["pandas", "scipy", "matplotlib", "threadpoolctl", "jinja2"]))
import mahaedu as me
import mahaedu.practice.question
rows = [[0, 0], [1, 2], [3, 1], [2, 2]]
for engine in ("float", "exact"):
    estimate = me.covariance.pooled(rows, list("abab"), engine=engine)
    metric = me.Metric(me.covariance.sample(rows, engine=engine), engine=engine)
    repr((estimate, metric.explain([1, 1]), metric.pairwise(rows), me.diagnose(estimate)))
    print(round(float(sum(metric.squared_distance(rows))), 9))
me.covariance.rank(rows), me.covariance.ledoit_wolf(rows)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout.split() == ["6.0", "6.0"], done.stderr  # (n - 1) p
