"""The tables that MCD cannot serve, each refused with its cause."""

from itertools import combinations
from numbers import Integral

import numpy as np

from mahaedu._input.tables import Table
from mahaedu._input.wording import listing
from mahaedu.geometry.diagnosis import SingularCovarianceError
from mahaedu.geometry.whitening import Whitener

MAX_COLUMNS = 100
#: Values are pulled in to this many spreads from the median, so that their squares stay finite.
FARTHEST = 1e60
REMEDIES = "Leave out such a column."
#: A column has collapsed if this share of the subset has one value, and the other values are lost.
COLLAPSED = 0.75


def subset_size(n: int, p: int, h: int | None) -> int:
    """The h to use, or an error if the table or the h given is out of range."""
    if n <= p:
        raise ValueError(
            f"Too few rows: MCD on {p} columns needs at least {p + 1}, not {n}, and works well "
            f"from about {5 * p}. Collect more rows, or choose fewer columns."
        )
    if p > MAX_COLUMNS:
        raise ValueError(
            f"{p:,} columns are over MCD's limit of {MAX_COLUMNS}. Choose fewer, or use "
            "covariance.ledoit_wolf."
        )
    least = (n + p + 1) // 2
    if h is None:
        return least
    if not isinstance(h, Integral) or not least <= h <= n:
        raise ValueError(f"h is a number of rows, here from {least} to {n}, not {h!r}.")
    return int(h)


def about_median(table: Table, h: int, too_many: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each column's median, its spread, and the rows less the median and over the spread.

    The spread is the reach from the median that takes in h values. A column is refused if
    ``too_many`` rows share its median.
    """
    n = len(table.values)
    rows = np.array(table.values, order="F")
    median = np.array([np.partition(column, n // 2)[n // 2] for column in rows.T])
    with np.errstate(over="ignore"):
        rows -= median
        shared = np.count_nonzero(rows == 0, axis=0)
        if shared.max() >= too_many:
            culprits = listing(
                f"{table.names[j]} is {median[j]:g} in {shared[j]:,}"
                for j in np.flatnonzero(shared >= too_many)
            )
            raise SingularCovarianceError(
                f"Over half of the rows share a value: {culprits} of the {n:,} rows. MCD would "
                f"take that column to be constant. {REMEDIES}"
            )
        spread = np.array([np.partition(np.abs(column), h - 1)[h - 1] for column in rows.T])
        rows /= spread
    return median, spread, np.clip(rows, -FARTHEST, FARTHEST, out=rows)


def check_not_flat(table: Table, center: np.ndarray, matrix: np.ndarray, count: int) -> None:
    """Refuse the covariance of ``count`` chosen rows if it is singular, and name the relation."""
    try:
        Whitener.checked(matrix, columns=table.columns, center=center, remedies=REMEDIES)
    except SingularCovarianceError as fault:
        raise SingularCovarianceError(
            f"At least {count:,} of the {len(table.values):,} rows lie on a plane, and MCD would "
            f"choose just those. {fault}",
            fault.diagnosis,
        ) from None


def check_not_collapsed(table: Table, subset: np.ndarray, kept: np.ndarray) -> None:
    """Refuse a fit that has shrunk onto one value of a rating, or of two ratings' sum or gap.

    A value that nearly half of the rows share gives a subset with almost no variance. Reweighting
    then throws out the rows with any other value, however ordinary.
    """
    columns = dict(zip(table.names, table.values.T, strict=True))
    probe = np.sort(table.values[np.flatnonzero(subset)[:: 1 + len(subset) // 400]], axis=0)
    repeats = (probe[1:] == probe[:-1]).mean(axis=0) > 0.5
    coarse = {name: columns[name] for name, tied in zip(columns, repeats, strict=True) if tied}
    for name, column in coarse.items():
        _check_values(name, column, subset, kept)
    for (first, a), (second, b) in combinations(coarse.items(), 2):
        _check_values(f"{first} - {second}", a - b, subset, kept)
        _check_values(f"{first} + {second}", a + b, subset, kept)


def _check_values(name: str, column: np.ndarray, subset: np.ndarray, kept: np.ndarray) -> None:
    inside = column[subset]
    middle = np.partition(inside, len(inside) // 2)[len(inside) // 2]
    others = column != middle
    if np.mean(inside == middle) >= COLLAPSED and kept[others].mean() < 0.5:
        raise SingularCovarianceError(
            f"MCD has collapsed onto one value: {name} is {middle:g} in {(~others).sum():,} of the "
            f"{len(column):,} rows, and most of the other rows would count as outliers. MCD needs "
            "columns with many distinct values. Leave out such a column, or use the sample "
            "covariance."
        )
