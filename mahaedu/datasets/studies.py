"""Simulated observational studies, in which both outcomes of every unit are known."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Seed = int | np.random.Generator


@dataclass(frozen=True, eq=False)
class Simulation:
    """One simulated sample, and the truth about the population it came from.

    Attributes
    ----------
    data : DataFrame
        What a researcher would see: ``treat``, the covariates and the outcome ``y``. Then what
        nobody sees: the potential outcomes ``y0`` and ``y1`` and the true propensity ``score``.
    covariates : list of str
        The names of the covariates.
    att, atc, ate : float
        The population's average effect on the treated, on the controls and on everyone. The
        sample's own are averages of ``y1 - y0``.
    """

    data: pd.DataFrame = field(repr=False)
    covariates: list[str]
    att: float
    atc: float
    ate: float


def normal_study(
    n_treated: int = 100,
    n_control: int = 400,
    *,
    p: int = 2,
    shift: float = 0.5,
    correlation: float = 0.0,
    treated_spread: float = 1.0,
    effect: float = 2.0,
    effect_slope: float = 0.0,
    curvature: float = 0.0,
    noise: float = 1.0,
    treated_noise: float | None = None,
    hidden: float = 0.0,
    seed: Seed = 0,
) -> Simulation:
    """A study with normal covariates ``x1`` to ``xp``, higher on average among the treated.

    The outcomes are::

        y0 = (x1 + ... + xp) + curvature * x1**2 + hidden * u + error
        y1 = the same, with an error of its own, + effect + effect_slope * x1

    The true logit of the score is linear in the covariates, unless ``treated_spread`` is set. The
    treated rows come first.

    Parameters
    ----------
    n_treated, n_control : int
        The sizes of the arms.
    p : int
        The number of covariates.
    shift : float
        Every covariate's mean among the treated; among controls it is 0. The SD is 1 in each arm.
    correlation : float
        Between any two covariates within an arm, from 0 up to but not including 1.
    treated_spread : float
        The SD of ``x1`` among the treated, if it is not to be 1.
    effect, effect_slope, curvature : float
        As in the equations.
    noise, treated_noise : float
        The SDs of the errors of ``y0`` and ``y1``. By default they are equal.
    hidden : float
        The strength of a confounder ``u`` that the table does not record: standard normal among
        controls, with mean 1 among the treated. It biases any adjusted estimate by ``hidden``.
    seed : int or Generator
        The source of randomness.

    Examples
    --------
    >>> sim = normal_study(100, 300, effect=2, effect_slope=1, shift=0.5)
    >>> sim
    Simulation(covariates=['x1', 'x2'], att=2.5, atc=2.0, ate=2.125)
    >>> list(sim.data)
    ['treat', 'x1', 'x2', 'y', 'y0', 'y1', 'score']
    """
    treated = _arms(n_treated, n_control, p)
    if not 0 <= correlation < 1:
        raise ValueError(f"correlation must be at least 0 and below 1, not {correlation!r}.")
    if not treated_spread > 0:
        raise ValueError(f"treated_spread must be above 0, not {treated_spread!r}.")
    rng, n = np.random.default_rng(seed), len(treated)
    own, shared = rng.standard_normal((n, p)), rng.standard_normal((n, 1))
    X = np.sqrt(1 - correlation) * own + np.sqrt(correlation) * shared
    stretch = np.array([treated_spread] + [1] * (p - 1))
    X[treated] = shift + stretch * X[treated]
    u = rng.standard_normal(n) + treated
    base = X.sum(axis=1) + curvature * X[:, 0] ** 2 + hidden * u
    y0 = base + noise * rng.standard_normal(n)
    y1 = base + effect + effect_slope * X[:, 0]
    y1 += (noise if treated_noise is None else treated_noise) * rng.standard_normal(n)
    # By Bayes' rule, the log odds compare a row's squared distances from the two arms.
    precision = np.linalg.inv(correlation + (1 - correlation) * np.eye(p))
    from_controls, from_treated = (np.vecdot(Z @ precision, Z) for Z in (X, (X - shift) / stretch))
    logit = np.log(n_treated / n_control / treated_spread) + (from_controls - from_treated) / 2
    att, atc = effect + effect_slope * shift, effect
    score = (1 + np.tanh(logit / 2)) / 2
    return _assemble(treated, _named(X), y0, y1, score, att, atc, n_treated / n)


def cube_study(
    n_treated: int = 100,
    n_control: int = 1000,
    *,
    p: int = 1,
    slope: float = 0.0,
    effect: float = 1.0,
    noise: float = 1.0,
    treated_noise: float | None = None,
    seed: Seed = 0,
) -> Simulation:
    """A study whose covariates are uniform on the unit cube in both arms, so none confounds.

    ``y0 = slope * (x1 + ... + xp) + error``, and ``y1`` adds ``effect``, with an error of its own.
    The parameters are those of :func:`normal_study`.

    Examples
    --------
    >>> data = cube_study(treated_noise=0).data
    >>> data.loc[data["treat"] == 1, "y"].unique()
    array([1.])
    """
    treated = _arms(n_treated, n_control, p)
    rng, n = np.random.default_rng(seed), len(treated)
    X = rng.random((n, p))
    base = slope * X.sum(axis=1)
    y0 = base + noise * rng.standard_normal(n)
    y1 = (
        base + effect + (noise if treated_noise is None else treated_noise) * rng.standard_normal(n)
    )
    share = n_treated / n
    return _assemble(treated, _named(X), y0, y1, np.full(n, share), effect, effect, share)


def strata_study(
    n: int = 600,
    *,
    strata: int = 4,
    effect: float = 2.0,
    effect_slope: float = 0.0,
    noise: float = 1.0,
    treated_noise: float | None = None,
    seed: Seed = 0,
) -> Simulation:
    """A study with one discrete covariate, ``group``, whose values 1, 2, ... are equally likely.

    Let ``x`` run evenly from 0 in the first group to 1 in the last. A unit is treated with
    probability ``0.2 + 0.5 * x``. Then ``y0 = 4 * x + error``, and ``y1`` adds
    ``effect + effect_slope * x``, with an error of its own. The other parameters are those of
    :func:`normal_study`.

    Examples
    --------
    >>> sim = strata_study(strata=2, effect=1, effect_slope=9)
    >>> round(sim.att, 6), round(sim.ate, 6)
    (8.0, 5.5)
    """
    _check_counts(n=n, strata=strata)
    rng = np.random.default_rng(seed)
    levels = np.linspace(0, 1, strata)
    scores, effects = 0.2 + 0.5 * levels, effect + effect_slope * levels
    group = rng.integers(strata, size=n)
    treated = rng.random(n) < scores[group]
    base = 4 * levels[group]
    y0 = base + noise * rng.standard_normal(n)
    y1 = base + effects[group]
    y1 += (noise if treated_noise is None else treated_noise) * rng.standard_normal(n)
    att, atc = np.average(effects, weights=scores), np.average(effects, weights=1 - scores)
    return _assemble(treated, {"group": group + 1}, y0, y1, scores[group], att, atc, scores.mean())


def _check_counts(**counts: int) -> None:
    for name, count in counts.items():
        if not isinstance(count, int | np.integer) or count < 1:
            raise ValueError(f"{name} must be a whole number of at least 1, not {count!r}.")


def _arms(n_treated: int, n_control: int, p: int) -> NDArray:
    _check_counts(n_treated=n_treated, n_control=n_control, p=p)
    return np.arange(n_treated + n_control) < n_treated


def _named(X: NDArray) -> dict[str, NDArray]:
    return {f"x{j + 1}": column for j, column in enumerate(X.T)}


def _assemble(
    treated: NDArray,
    covariates: dict[str, NDArray],
    y0: NDArray,
    y1: NDArray,
    score: NDArray,
    att: float,
    atc: float,
    share: float,
) -> Simulation:
    seen = {"treat": treated.astype("int64"), **covariates, "y": np.where(treated, y1, y0)}
    data = pd.DataFrame({**seen, "y0": y0, "y1": y1, "score": score})
    ate = atc + share * (att - atc)
    return Simulation(data, list(covariates), float(att), float(atc), float(ate))
