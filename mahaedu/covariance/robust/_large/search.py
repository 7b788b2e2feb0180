"""The search of ``mcd.py`` for tables that are long or wide.

It is still FAST-MCD (Rousseeuw and Van Driessen, 1999): many random starts take a few steps, and
only the most promising go further. With many rows the early steps use samples of them. The result
is a subset that a plain concentration step cannot improve. The rows should be centred and have a
scale near 1.
"""

import math

import numpy as np
from numpy.random import Generator

from mahaedu.covariance import thresholds
from mahaedu.covariance.robust.subsets import RIDGE, STARTS, Floats, Mask, invertible, smallest
from mahaedu.geometry.whitening import Whitener

from .concentration import Products, Subsets, concentrate, nearest

#: The first steps use this many samples of this many rows, as Rousseeuw and Van Driessen's do.
GROUPS, GROUP_ROWS = 5, 300
MAX_STEPS = 200

# Each round: (held-out steps to take, subsets to keep).
FROM_RANDOM_STARTS = [(0, 100), (3, 40), (6, 10)]


def search(rows: Floats, h: int, rng: Generator) -> Mask:
    """The best subset of h rows that the search finds."""
    n, p = rows.shape
    # Past 20 columns a random start is hardly ever free of outliers; the central ones serve.
    starts = STARTS if p <= 20 else STARTS // 5
    group_rows = max(GROUP_ROWS, 5 * p)
    if n >= 2 * group_rows:
        return _finish(rows, _search_in_stages(rows, h, starts, group_rows, rng), h)
    products = Products(rows)
    subsets = np.vstack([_central_starts(rows), _random_starts((starts, n), p, rng)])
    return _finish(rows, _best_of(products, products.moments(subsets), h, FROM_RANDOM_STARTS)[0], h)


def search_many(samples: Floats, h: int, starts: int, rng: Generator) -> Mask:
    """A short search in each of the data sets ``(sets, n, p)``, for simulations."""
    sets, n, p = samples.shape
    products = Products(samples)
    moments = products.moments(_random_starts((sets, starts, n), p, rng))
    rounds = [(0, starts // 3 + 2), (3, starts // 6 + 2), (6, 1)]
    return _best_of(products, moments, h, rounds)[:, 0]


def _finish(rows: Floats, subset: Mask, h: int) -> Mask:
    """Take steps on all the rows until none helps. ``subset`` may start with fewer than h."""
    best, least = subset, math.inf
    for _ in range(MAX_STEPS):
        inside = rows.T.compress(subset, axis=1)
        whitening = Whitener(invertible(np.atleast_2d(np.cov(inside))))
        whitened = whitening(rows - inside.mean(axis=1))
        squared = np.einsum("ij,ij->i", whitened, whitened)
        if inside.shape[1] == h:
            if whitening.log_det >= least:
                break
            best, least = subset, whitening.log_det
            if squared[subset].max() <= squared[~subset].min():
                break
        subset = _step_near_the_edge(whitened, squared, h)
    return best


def _step_near_the_edge(whitened: Floats, squared: Floats, h: int) -> Mask:
    """Concentrate further, given the rows whitened by a subset and their squared lengths.

    Only rows near the subset's edge can change sides soon, so only they are looked at again.
    """
    n, p = whitened.shape
    reach = max(GROUP_ROWS, min(n // 25, _table_rows(p) // 2))
    low, high = max(h - reach, 0), min(h + reach, n)
    chosen = smallest(squared, low) if low else np.zeros(n, dtype=bool)
    edge = np.flatnonzero(smallest(squared, high) & ~chosen)
    fixed = np.column_stack([np.ones(low), whitened.compress(chosen, axis=0)])
    products = Products(whitened[edge], fixed.T @ fixed)
    subsets = smallest(squared[None, edge], h - low)
    found = concentrate(products, Subsets(subsets, products.moments(subsets)), h - low, MAX_STEPS)
    chosen[edge] = found.masks[0]
    return chosen


def _search_in_stages(rows: Floats, h: int, starts: int, group_rows: int, rng: Generator) -> Mask:
    """Step in small samples, then in their union, then in as many rows as can be tabulated."""
    n, p = rows.shape
    groups = min(GROUPS, n // group_rows)
    drawn = rng.choice(n, min(n, max(_table_rows(p), groups * group_rows)), replace=False)
    sample = rows[drawn]
    merged = sample[: groups * group_rows]

    def share(count: int) -> int:
        return math.ceil(count * h / n)

    products = Products(merged.reshape(groups, group_rows, p))
    subsets = _random_starts((groups, starts // groups, group_rows), p, rng)
    found = nearest(products, products.moments(subsets), share(group_rows))
    found = concentrate(products, found.best(starts // 5 // groups), share(group_rows), 2)
    width = min(max(60_000 // n, 10), 40)  # fewer rows leave time for more finalists
    found = found.best(max(width, 30) // groups)

    products = Products(merged)
    moments = np.concatenate([products.moments(_central_starts(merged)), *found.moments])
    found = nearest(products, moments, share(len(merged)))
    found = concentrate(products, found, share(len(merged)), 3, held_out=True).best(width)

    # The best subset of a sample of the rows is only a start, so one round is enough for it.
    rounds = [(3, width // 2 + 1), (5, width // 3), (12, 2)] if len(sample) == n else [(1, 1)]
    subset = np.zeros(n, dtype=bool)
    subset[drawn] = _best_of(Products(sample), found.moments, share(len(sample)), rounds)[0]
    return subset


def _best_of(products: Products, moments: Floats, h: int, rounds: list[tuple[int, int]]) -> Mask:
    """Step the starts together, keep fewer after each round, and return the best."""
    found = nearest(products, moments, h)
    for steps, keep in rounds:
        if steps:
            # A held-out step can raise the determinant, so the subsets before it are kept too.
            moved = concentrate(products, found, h, steps, held_out=True)
            found = Subsets(
                np.concatenate([found.masks, moved.masks], axis=-2),
                np.concatenate([found.moments, moved.moments], axis=-3),
            )
        found = found.best(keep)
    return concentrate(products, found, h, MAX_STEPS).best(1).masks


def _table_rows(p: int) -> int:
    return 2 * thresholds.MCD_TABLE_CELLS // ((p + 1) * (p + 2))


def _random_starts(shape: tuple[int, ...], p: int, rng: Generator) -> Mask:
    """Subsets of ``p + 1`` rows: the fewest that span, and so the likeliest to be clean."""
    return smallest(rng.random(shape), p + 1)


def _central_starts(rows: Floats) -> Mask:
    """Three halves of the rows that lie near the median, found without chance.

    They follow the idea of Hubert, Rousseeuw and Verdonck (2012): take axes from a bounded
    version of the data, and measure the spread along each axis by a median.
    """
    n, p = rows.shape
    directions = rows / (np.linalg.norm(rows, axis=1, keepdims=True) + RIDGE)
    bounded = np.stack([directions, np.tanh(rows)])
    axes = np.concatenate([np.eye(p)[None], np.linalg.eigh(bounded.mT @ bounded).eigenvectors])
    sfixeds = axes.mT @ rows.T
    deviations = np.abs(sfixeds - np.median(sfixeds, axis=-1, keepdims=True))
    deviations /= np.median(deviations, axis=-1, keepdims=True) + RIDGE
    return smallest((deviations**2).sum(axis=1), (n + p + 1) // 2)
