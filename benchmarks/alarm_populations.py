"""Clean data of many shapes, for `calibration_alarms`. Each function draws (n, p) rows."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.signal import lfilter

Population = Callable[[Generator, int, int], np.ndarray]


def normal(rng: Generator, n: int, p: int) -> np.ndarray:
    """Neighbouring columns have correlation 0.5."""
    lags = np.abs(np.subtract.outer(np.arange(p), np.arange(p)))
    return rng.standard_normal((n, p)) @ np.linalg.cholesky(0.5**lags).T


def t5(rng: Generator, n: int, p: int) -> np.ndarray:
    return normal(rng, n, p) / np.sqrt(rng.chisquare(5, (n, 1)) / 5)


def log_normal(rng: Generator, n: int, p: int) -> np.ndarray:
    return np.exp(normal(rng, n, p))


def rare_binary(rng: Generator, n: int, p: int) -> np.ndarray:
    rare = rng.random(n) < 0.05
    rare[0] = True  # a constant column would be refused
    return np.column_stack([rare, normal(rng, n, p - 1)])


def two_clusters(rng: Generator, n: int, p: int) -> np.ndarray:
    return normal(rng, n, p) + 3 * (rng.random((n, 1)) < 0.15)


def seven_points(rng: Generator, n: int, p: int) -> np.ndarray:
    """Ratings that pile up near the top of the scale."""
    return 1.0 + np.digitize(normal(rng, n, p), [-2.0, -1.5, -1.0, -0.5, 0.2, 0.9])


#: The populations that the constants of `mahaedu.anomaly.adaptive` were chosen on.
TUNED: dict[str, Population] = {
    "Normal": normal,
    "Log-normal": log_normal,
    "t(5)": t5,
    "t(10), column by column": lambda rng, n, p: rng.standard_t(10, (n, p)),
    "Poisson(2) counts": lambda rng, n, p: rng.poisson(2, (n, p)),
    "Five-point Likert": lambda rng, n, p: np.round(3.6 + 1.1 * normal(rng, n, p)).clip(1, 5),
    "One 5% binary column": rare_binary,
}
UNTUNED: dict[str, Population] = {
    "Gamma(2)": lambda rng, n, p: rng.gamma(2, size=(n, p)),
    "Laplace": lambda rng, n, p: rng.laplace(size=(n, p)),
    "Pareto(3)": lambda rng, n, p: rng.pareto(3, (n, p)),
    "Beta(2, 5)": lambda rng, n, p: rng.beta(2, 5, (n, p)),
    "Negative binomial counts": lambda rng, n, p: rng.negative_binomial(2, 0.3, (n, p)),
    "Seven-point Likert": seven_points,
    "Earnings, 40% zero": lambda rng, n, p: log_normal(rng, n, p) * (rng.random((n, p)) > 0.4),
    "Two clusters": two_clusters,
}


def autoregressive(memory: float, shocks: Population = normal) -> Population:
    """Each row is ``memory`` times the one before, plus a shock."""
    return lambda rng, n, p: lfilter([1], [1, -memory], shocks(rng, n, p), axis=0)


def changing_spread(rng: Generator, n: int, p: int) -> np.ndarray:
    return normal(rng, n, p) * np.exp(0.1 * autoregressive(0.97)(rng, n, 1))


def daily_cycle(rng: Generator, n: int, p: int) -> np.ndarray:
    angles = 2 * np.pi * np.arange(n)[:, None] / 288 + np.arange(p)
    return 3 * np.sin(angles) + autoregressive(0.7)(rng, n, p)


TUNED_STREAMS: dict[str, Population] = {
    "Normal": normal,
    "Log-normal": log_normal,
    "t(5)": t5,
    "One 5% binary column": rare_binary,
    "AR(0.99)": autoregressive(0.99),
    "Random walk": autoregressive(1),
}
UNTUNED_STREAMS: dict[str, Population] = {
    "Negative binomial counts": UNTUNED["Negative binomial counts"],
    "Seven-point Likert": seven_points,
    "AR(0.9), log-normal shocks": autoregressive(0.9, log_normal),
    "Calm and stormy spells": changing_spread,
    "A daily cycle": daily_cycle,
}


def real_tables() -> dict[str, pd.DataFrame]:
    """Tables that come with statsmodels and scikit-learn, and that the book does not use."""
    from sklearn import datasets as sklearn
    from statsmodels import datasets

    ratings = ["TVnews", "selfLR", "ClinLR", "DoleLR", "PID", "educ"]
    health = ["mdvis", "lncoins", "lpi", "fmde", "disea"]
    return {
        "`anes96`, six ratings": datasets.anes96.load_pandas().data[ratings],
        "`fair`, a survey": datasets.fair.load_pandas().data,
        "`randhie`, visits and health": datasets.randhie.load_pandas().data[health],
        "`diabetes`": sklearn.load_diabetes(as_frame=True).data,
        "`breast_cancer`, ten means": sklearn.load_breast_cancer(as_frame=True).data.iloc[:, :10],
    }
