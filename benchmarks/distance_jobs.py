"""Distances, covariance estimates and streams."""

from functools import partial

import numpy as np
import pandas as pd

import mahaedu as me

from .job import Job, correlated

WINDOW = 500


def our_pairwise(data: pd.DataFrame) -> float:
    metric = me.Metric(me.covariance.sample(data))
    return metric.pairwise(data[:500], data[500:]).iloc[-1].sum()


def scipy_pairwise(data: pd.DataFrame) -> float:
    from scipy.spatial.distance import cdist

    x = data.to_numpy()
    return cdist(x[:500], x[500:], "mahalanobis", VI=np.linalg.inv(np.cov(x.T)))[-1].sum()


def our_singles(data: pd.DataFrame) -> float:
    x, metric = data.to_numpy(), me.Metric(me.covariance.sample(data))
    return sum(metric.distance(row, x[0]) for row in x)


def scipy_singles(data: pd.DataFrame) -> float:
    from scipy.spatial.distance import mahalanobis

    x = data.to_numpy()
    inverse = np.linalg.inv(np.cov(x.T))
    return sum(mahalanobis(row, x[0], inverse) for row in x)


def integer_problem(data: pd.DataFrame) -> tuple[list[list[int]], list[list[int]]]:
    rows = (5 * data).round().astype(int).to_numpy()
    return (rows[:30].T @ rows[:30]).tolist(), rows.tolist()


def our_exact(data: pd.DataFrame) -> float:
    matrix, rows = integer_problem(data)
    return float(me.Metric(matrix, engine="exact").squared_distance(rows, [0] * len(matrix))[-1])


def sympy_exact(data: pd.DataFrame) -> float:
    import sympy

    matrix, rows = integer_problem(data)
    inverse = sympy.Matrix(matrix).inv()
    squares = [(sympy.Matrix([row]) * inverse * sympy.Matrix(row))[0] for row in rows]
    return float(squares[-1])


def sklearn_scores(data: pd.DataFrame) -> float:
    from sklearn.covariance import EmpiricalCovariance

    return EmpiricalCovariance().fit(data).mahalanobis(data).max() * (1 - 1 / len(data))


def sklearn_shrinkage(data: pd.DataFrame) -> float:
    from sklearn.covariance import ledoit_wolf

    return ledoit_wolf(data)[1]


def contaminated(n: int, p: int) -> pd.DataFrame:
    data = correlated(n, p)
    data.iloc[::10] += 5
    return data


def sklearn_mcd(data: pd.DataFrame) -> float:
    from sklearn.covariance import MinCovDet

    n, p = data.shape
    fit = MinCovDet(support_fraction=((n + p + 1) // 2 + 0.5) / n, random_state=0).fit(data)
    return np.linalg.slogdet(data[fit.raw_support_].cov()).logabsdet


def mcd(n: int, p: int) -> Job:
    return Job(
        f"MCD, {n:,} × {p}",
        partial(contaminated, n, p),
        lambda data: me.covariance.mcd(data).log_det,
        {"sklearn": sklearn_mcd},
        {"robustbase": "mcd"},
        lower_is_better=True,
    )


def our_updates(data: pd.DataFrame) -> float:
    stream = me.StreamDetector(window=WINDOW)
    return np.nansum([stream.update(row).squared_distance for row in data.to_numpy()])


def numpy_refits(data: pd.DataFrame) -> float:
    x, total = data.to_numpy(), 0.0
    for i in range(WINDOW, len(x)):
        window = x[i - WINDOW : i]
        d = x[i] - window.mean(axis=0)
        total += d @ np.linalg.solve(np.cov(window.T), d)
    return total


def river_updates(data: pd.DataFrame) -> float:
    """River keeps a rolling covariance but has no Mahalanobis score, so NumPy solves."""
    from river.covariance import EmpiricalCovariance

    names, x, rows = list(data.columns), data.to_numpy(), data.to_dict("records")
    covariance, total = EmpiricalCovariance(), 0.0
    for i, row in enumerate(rows):
        if i >= WINDOW:
            matrix = [[covariance[a, b].get() for b in names] for a in names]
            d = x[i] - [covariance[a, a].mean.get() for a in names]
            total += d @ np.linalg.solve(matrix, d)
            covariance.revert(rows[i - WINDOW])
        covariance.update(row)
    return total


STREAM_PEERS = {"numpy (refit)": numpy_refits, "river": river_updates}

JOBS = {
    "pairwise": Job(
        "All distances, 500 × 2,000, p = 20",
        partial(correlated, 2_500, 20),
        our_pairwise,
        {"scipy": scipy_pairwise},
        goal=8,
    ),
    "singles": Job(
        "10,000 distances, one call each, p = 5",
        partial(correlated, 10_000, 5),
        our_singles,
        {"scipy": scipy_singles},
        goal=1,
    ),
    "exact": Job(
        "200 exact distances, p = 10",
        partial(correlated, 200, 10),
        our_exact,
        {"sympy": sympy_exact},
        goal=3,
    ),
    "scores": Job(
        "Fit and measure from the mean, 200,000 × 10",
        partial(correlated, 200_000, 10),
        lambda data: me.Metric(me.covariance.sample(data)).squared_distance(data).max(),
        {"sklearn": sklearn_scores},
        {"stats": "scores"},
    ),
    "shrinkage": Job(
        "Ledoit-Wolf, 2,000 × 200",
        partial(correlated, 2_000, 200),
        lambda data: me.covariance.ledoit_wolf(data, standardize=False).shrinkage,
        {"sklearn": sklearn_shrinkage},
    ),
    "mcd-small": mcd(200, 5),
    "mcd": mcd(10_000, 10),
    "mcd-large": mcd(100_000, 10),
    "stream-update": Job(
        "Window of 500, `update`, 20,000 × 10",
        partial(correlated, 20_000, 10),
        our_updates,
        STREAM_PEERS,
    ),
    "stream-run": Job(
        "Window of 500, `run`, 20,000 × 10",
        partial(correlated, 20_000, 10),
        lambda data: me.StreamDetector(window=WINDOW).run(data)["squared_distance"].sum(),
        STREAM_PEERS,
        goal=10,
    ),
}
