"""The sample covariance, and its pooled and rank-based relatives."""

from typing import Any

import numpy as np

from mahaedu._input.groups import read_groups
from mahaedu._input.tables import BLOCK_ROWS, Table, read_table
from mahaedu.geometry.engines import EngineName, load_engine
from mahaedu.geometry.estimate import Estimate

#: The most columns that a covariance is estimated for: its matrix then takes 800 MB.
MAX_COLUMNS = 10_000


def centred(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean of (n, p) floats, and the rows less that mean.

    The first row is subtracted before anything is added up, so a large offset costs no digits.
    A column that varies only in its last bit, as a computed total does, comes out as exact zeros.
    """
    rows = np.subtract(values, values[0], order="F")
    rows[:, np.ptp(rows, axis=0) <= 4 * np.finfo(float).eps * np.abs(values[0])] = 0
    shift = rows.mean(axis=0)
    rows -= shift
    return values[0] + shift, rows


def sample(X: Any, *, engine: EngineName = "float") -> Estimate:
    """The mean and the sample covariance S = Σ (x - mean)(x - mean)' / (n - 1).

    Parameters
    ----------
    X : (n, p) array-like or DataFrame
    engine : {"float", "exact"}

    Examples
    --------
    >>> sample([[0, 0], [1, 2], [3, 1]], engine="exact").matrix
    Matrix([
    [7/3, 1/2],
    [1/2,   1]])
    """
    table = load_engine(engine).read(X)
    return _within_groups(table, [table.values], engine, "sample")


def pooled(X: Any, groups: Any, *, engine: EngineName = "float") -> Estimate:
    """The covariance about each group's own mean, with divisor n minus the number of groups.

    The gap between the groups does not inflate it. Its centre is the mean of all rows.

    Parameters
    ----------
    X : (n, p) array-like or DataFrame
    groups : (n,) array-like or Series
        A label for each row. A Series is aligned with a DataFrame by index.
    engine : {"float", "exact"}

    Examples
    --------
    >>> pooled([[0], [2], [10], [12]], ["a", "a", "b", "b"]).matrix
    array([[2.]])
    """
    table = load_engine(engine).read(X)
    codes = read_groups(groups, table)[1]
    in_order = table.values[np.argsort(codes, kind="stable")]
    return _within_groups(
        table, np.split(in_order, np.bincount(codes).cumsum()[:-1]), engine, "pooled"
    )


def rank(X: Any) -> Estimate:
    """The covariance of the columns' ranks, rescaled so that ties do not shrink a variance.

    Every variance becomes that of the ranks 1 to n, so a rare category gets no extra weight. It
    is a covariance of ranks: measure with it between rows of ``X.rank()``, not of ``X``.

    >>> rank([[1, 0], [2, 0], [900, 1]]).matrix.round(3)
    array([[1.   , 0.866],
           [0.866, 1.   ]])
    """
    table = read_table(X)
    ranks = sample(np.apply_along_axis(_ranks, 0, table.values))
    n, sd = ranks.n_rows, np.sqrt(ranks.matrix.diagonal())
    stretch = np.divide(np.sqrt(n * (n + 1) / 12), sd, out=np.zeros_like(sd), where=sd > 0)
    matrix = ranks.matrix * np.outer(stretch, stretch)
    return Estimate(
        center=ranks.center, matrix=matrix, columns=table.columns, n_rows=n, method="rank-based"
    )


def _ranks(column: np.ndarray) -> np.ndarray:
    """Ranks from 1, where tied values share the mean of theirs."""
    _, codes, counts = np.unique(column, return_inverse=True, return_counts=True)
    return (counts.cumsum() - (counts - 1) / 2)[codes]


def _within_groups(
    table: Table, groups: list[np.ndarray], engine: EngineName, method: str
) -> Estimate:
    n = len(table.values)
    check_size(table, len(groups), method)
    moments = _exact_moments if engine == "exact" else _float_moments
    center, matrix = moments(groups, n, n - len(groups))
    return Estimate(center=center, matrix=matrix, columns=table.columns, n_rows=n, method=method)


def check_size(table: Table, n_groups: int, method: str) -> None:
    """Refuse a table with too few rows for a covariance, or too many columns."""
    n, width = table.values.shape
    if n <= n_groups:
        raise ValueError(
            f"Too few rows: a {method} covariance needs at least {n_groups + 1} here, not {n}."
        )
    if width > MAX_COLUMNS:
        raise ValueError(
            f"{width:,} columns are over the limit of {MAX_COLUMNS:,}. Is the table transposed?"
        )


def check_finite(matrix: np.ndarray) -> None:
    """Refuse a covariance whose sums have overflowed."""
    if not np.isfinite(matrix).all():
        raise ValueError("The values are too large to square in floats. Use larger units.")


def _float_moments(groups: list[np.ndarray], n: int, divisor: int) -> tuple[Any, Any]:
    with np.errstate(over="ignore", invalid="ignore"):
        means, scatters = zip(*map(_scatter, groups), strict=True)
        matrix = sum(scatters[1:], start=scatters[0]) / divisor
    check_finite(matrix)
    return sum(mean * (len(rows) / n) for mean, rows in zip(means, groups, strict=True)), matrix


def _scatter(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean, and Σ (x - mean)(x - mean)'.

    A long table is not copied whole: it is summed in blocks about the mean of a few of its rows.
    """
    n, width = values.shape
    if n <= BLOCK_ROWS:
        mean, rows = centred(values)
        return mean, rows.T @ rows
    guess, probe = centred(values[:: n // 256])
    total, scatter = np.zeros(width), np.zeros((width, width))
    for start in range(0, n, BLOCK_ROWS):
        rows = np.subtract(values[start : start + BLOCK_ROWS], guess, order="F")
        total += rows.sum(axis=0)
        scatter += rows.T @ rows
    scatter -= np.outer(total, total) / n
    for column in np.flatnonzero(~probe.any(axis=0)):  # constant in those few rows; in all?
        if not centred(values[:, [column]])[1].any():
            scatter[column] = scatter[:, column] = 0
    return guess + total / n, scatter


def _exact_moments(groups: list[np.ndarray], n: int, divisor: int) -> tuple[Any, Any]:
    import sympy

    from mahaedu.geometry.exact.rationals import as_integers, tidy

    totals, scatters = [], []
    for group in groups:
        rows, common = as_integers(group) or (group, 1)
        total = rows.sum(axis=0)
        scatter = len(rows) * (rows.T @ rows) - np.outer(total, total)
        totals.append(sympy.ImmutableMatrix(total) / (common * n))
        scatters.append(sympy.ImmutableMatrix(scatter) / (len(rows) * common**2 * divisor))
    center, matrix = sympy.MatAdd(*totals).doit(), sympy.MatAdd(*scatters).doit()
    return center.applyfunc(tidy), matrix.applyfunc(tidy)
