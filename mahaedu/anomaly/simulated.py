"""The laws of MCD distances, by a seeded simulation.

MCD is affine equivariant, so its distances on standard normal rows have the same law as on any
other normal rows. That law depends only on n, p and h.
"""

from functools import lru_cache

import numpy as np
from scipy.special import chdtrc

from mahaedu.covariance.robust._large.search import search_many
from mahaedu.covariance.robust.corrections import KEPT_SHARE
from mahaedu.covariance.robust.mcd import mean_and_covariance, reweight, squared_distances

from .laws import FittedRow, Floats, Law, NewRow, Tabulated

SEED = 1936
NAME = "the simulated law of MCD distances"
#: Beyond the largest few simulated distances, counting them is too noisy.
FEWEST_BEYOND = 40


def mcd_laws(n: int, p: int, h: int, kept: int) -> tuple[Law, Law]:
    """The laws of D² from the reweighted MCD, for a fitted row and for a new one."""
    if n >= max(600, 20 * p):
        return _large_sample_laws(n, p, kept)
    return _simulated_laws(n, p, h)


@lru_cache(maxsize=128)
def _simulated_laws(n: int, p: int, h: int) -> tuple[Law, Law]:
    rng = np.random.default_rng(SEED)
    # Few rows make the fits vary much and cost little, so they get more repeats.
    repeats = max(min(30_000 // n, 3_000_000 // (n * p * p), 3000), 8000 // n)
    at_once = max(1, 500_000 // (n * max((p + 1) * (p + 2) // 2, 80)))
    batches = [_simulate(at_once, n, p, h, rng) for _ in range(-(-repeats // at_once))]
    fitted, stretches = (np.concatenate(part, axis=None) for part in zip(*batches, strict=True))
    new = _mixture(stretches, p)
    return _counted(fitted, new), new


def _simulate(repeats: int, n: int, p: int, h: int, rng: np.random.Generator) -> list[Floats]:
    """The fitted rows' D², and the factors by which the fits stretch a new row's D²."""
    rows = rng.standard_normal((repeats, n, p))
    # How hard the search tries shows in the law only when rows are few for each column.
    starts = min(80, 700 // p) if 2 < p <= 30 and 3 * p <= n < 10 * p else 10
    raw = mean_and_covariance(rows, search_many(rows, h, starts, rng))
    _, center, matrix = reweight(rows, *raw, h)
    directions = rng.standard_normal(rows.shape)
    stretches = squared_distances(directions, 0 * center, matrix) / (directions**2).sum(axis=-1)
    off_center = 1 + (center**2).mean(axis=-1, keepdims=True)
    return [squared_distances(rows, center, matrix), stretches * off_center]


def _mixture(stretches: Floats, p: int) -> Tabulated:
    """A new row's D² is a stretch times a χ², which gives a tail that counting could not reach."""
    counts, edges = np.histogram(np.log(stretches), bins=150)
    sizes = np.exp(edges[:-1] + edges[1:])[counts > 0] ** 0.5
    squared = np.geomspace(1e-4 * p, (1500 + 4 * p) * sizes[-1], 600)
    p_values = chdtrc(p, squared[:, None] / sizes) @ (counts[counts > 0] / counts.sum())
    return Tabulated.through(squared, np.minimum.accumulate(p_values), NAME)


def _counted(fitted: Floats, new: Tabulated) -> Tabulated:
    """Quantiles of the fitted rows. The farthest are left out of the fit, and so act as new."""
    last = FEWEST_BEYOND / len(fitted)
    shares = np.append(np.linspace(0.999, 0.25, 40), np.geomspace(0.23, last, 30))
    squared = np.quantile(fitted, 1 - shares)
    beyond = new.squared[new.squared > squared[-1]]
    tail = new.p_value(beyond) * last / new.p_value(squared[-1])
    return Tabulated.through(np.append(squared, beyond), np.append(shares, tail), NAME)


def _large_sample_laws(n: int, p: int, kept: int) -> tuple[Law, Law]:
    """With many rows, Cerioli's (2010) laws hold: Beta for the rows kept, F for all others."""
    inside, outside = FittedRow(kept, p), NewRow(kept, p)
    # The share of clean rows left out. Any beyond the usual share are taken to be outliers.
    left_out = min(max(n - kept, 1) / n, 1 - KEPT_SHARE)
    bulk = np.geomspace(0.9999, 1.2 * left_out, 1000)
    beyond = outside.cutoff(0.8 * left_out) * np.geomspace(1, 1000, 1000)
    squared = np.append(inside.cutoff(bulk), beyond)
    p_values = np.append(bulk, outside.p_value(beyond))
    return Tabulated.through(squared, p_values, "scaled Beta and F"), outside
