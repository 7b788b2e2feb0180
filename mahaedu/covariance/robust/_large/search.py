"""The search for the ``h`` rows whose covariance has the least determinant.

Tiny data are enumerated. Otherwise this is FAST-MCD (Rousseeuw and Van Driessen, 1999): many
random starts take a few concentration steps, on a sample of the rows if there are many, and
only the most promising go further. The rows should be centred and have a scale near 1.
"""

import math
from itertools import combinations

import numpy as np
from numpy.random import Generator

from .concentration import RIDGE, Candidates, Floats, Mask, Products, concentrate, nearest, smallest

STARTS = 500
ENUMERATED_CELLS = 200_000  # subsets × rows: every subset of up to 16 rows
GROUPS, GROUP_ROWS = 5, 300
TABLE_CELLS = 700_000  # rows × products: what stays quick to multiply
MAX_STEPS = 200

# Each round: (held-out steps to take, candidates to keep).
FROM_RANDOM_STARTS = [(0, 100), (3, 40), (6, 10)]


def can_enumerate(n: int, h: int) -> bool:
    """Whether it is cheap to try every subset."""
    few_left_out = n - h < 20  # spares computing an astronomical binomial coefficient
    return few_left_out and math.comb(n, h) * n <= ENUMERATED_CELLS


def search(rows: Floats, h: int, rng: Generator) -> Mask:
    """The best subset found. With many rows it is that of a sample, and a start for `improve`."""
    n, p = rows.shape
    if h == n:
        return np.ones(n, dtype=bool)
    if can_enumerate(n, h):
        subsets = np.zeros((math.comb(n, h), n), dtype=bool)
        np.put_along_axis(subsets, np.array(list(combinations(range(n), h))), True, axis=1)
        return Candidates(subsets, Products(rows).moments(subsets)).best(1).subsets[0]
    # Past 20 columns a random start is hardly ever free of outliers; the central ones serve.
    starts = STARTS if p <= 20 else STARTS // 5
    group_rows = max(GROUP_ROWS, 5 * p)
    if n >= 2 * group_rows:
        return _search_in_stages(rows, h, starts, group_rows, rng)
    products = Products(rows)
    subsets = np.vstack([_central_starts(rows), _random_starts((starts, n), p, rng)])
    return _race(products, products.moments(subsets), h, FROM_RANDOM_STARTS).subsets[0]


def search_many(samples: Floats, h: int, starts: int, rng: Generator) -> Mask:
    """A short search in each of the data sets ``(sets, n, p)``, for simulations."""
    sets, n, p = samples.shape
    products = Products(samples)
    moments = products.moments(_random_starts((sets, starts, n), p, rng))
    return _race(
        products, moments, h, [(0, starts // 3 + 2), (3, starts // 6 + 2), (6, 1)]
    ).subsets[:, 0]


def improve(whitened: Floats, squared: Floats, h: int) -> Mask:
    """Concentrate further, given the rows whitened by a subset and their squared lengths.

    Only rows near the subset's edge can change sides soon, so only they are looked at again.
    """
    n, p = whitened.shape
    reach = max(GROUP_ROWS, min(n // 25, _table_rows(p) // 2))
    low, high = max(h - reach, 0), min(h + reach, n)
    chosen = smallest(squared, low) if low else np.zeros(n, dtype=bool)
    edge = np.flatnonzero(smallest(squared, high) & ~chosen)
    core = np.column_stack([np.ones(low), whitened.compress(chosen, axis=0)])
    products = Products(whitened[edge], core.T @ core)
    subsets = smallest(squared[None, edge], h - low)
    found = concentrate(
        products, Candidates(subsets, products.moments(subsets)), h - low, MAX_STEPS
    )
    chosen[edge] = found.subsets[0]
    return chosen


def _search_in_stages(rows: Floats, h: int, starts: int, group_rows: int, rng: Generator) -> Mask:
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

    # The winner on a sample of the rows is only a start, so it needs no long race.
    rounds = [(3, width // 2 + 1), (5, width // 3), (12, 2)] if len(sample) == n else [(1, 1)]
    found = _race(Products(sample), found.moments, share(len(sample)), rounds)
    subset = np.zeros(n, dtype=bool)
    subset[drawn] = found.subsets[0]
    return subset


def _race(products: Products, moments: Floats, h: int, rounds: list[tuple[int, int]]) -> Candidates:
    """Step the starts together, keep fewer after each round, and return the winner."""
    found = nearest(products, moments, h)
    for steps, keep in rounds:
        if steps:
            # A held-out step can go uphill, so the subsets it left stay in the race.
            moved = concentrate(products, found, h, steps, held_out=True)
            found = Candidates(
                np.concatenate([found.subsets, moved.subsets], axis=-2),
                np.concatenate([found.moments, moved.moments], axis=-3),
            )
        found = found.best(keep)
    return concentrate(products, found, h, MAX_STEPS).best(1)


def _table_rows(p: int) -> int:
    return 2 * TABLE_CELLS // ((p + 1) * (p + 2))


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
    scores = axes.mT @ rows.T
    deviations = np.abs(scores - np.median(scores, axis=-1, keepdims=True))
    deviations /= np.median(deviations, axis=-1, keepdims=True) + RIDGE
    return smallest((deviations**2).sum(axis=1), (n + p + 1) // 2)
