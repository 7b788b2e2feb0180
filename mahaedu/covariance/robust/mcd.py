"""The minimum covariance determinant (MCD): a centre and covariance that outliers cannot move."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from mahaedu._input.tables import Table, read_table
from mahaedu._input.wording import listing
from mahaedu.covariance.classical import sample
from mahaedu.geometry.diagnosis import SingularCovarianceError
from mahaedu.geometry.estimate import Estimate
from mahaedu.geometry.whitening import Whitening

from ._large.concentration import Floats, Mask
from ._large.search import MAX_STEPS, can_enumerate, improve, search
from .corrections import KEPT_SHARE, consistency_factor, reweighting_cutoff

MAX_COLUMNS = 100
#: Values are pulled in to this many spreads from the median, so that their squares stay finite.
FARTHEST = 1e60
REMEDIES = "Leave out such a column, analyse those rows apart, or raise h above their number."


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RobustEstimate(Estimate):
    """What `mcd` returns. ``center`` and ``matrix`` are corrected and reweighted.

    Attributes
    ----------
    subset : (h,) ndarray
        The positions of the rows with the least determinant.
    raw : Estimate
        Their mean and plain covariance, with divisor h - 1. It is too small to use with a cutoff.
    log_det : float
        The log-determinant of ``raw.matrix``.
    consistency_factor : float
        What ``raw.matrix`` is multiplied by to be right for normal data.
    reweighting_cutoff : float
        The largest D² from the corrected raw estimate that a row may have and be kept.
    kept : ndarray
        The positions of those rows. ``center`` and ``matrix`` come from them.
    exhaustive : bool
        Whether every subset was tried, so that ``subset`` is certainly the best.
    """

    subset: np.ndarray
    raw: Estimate
    log_det: float
    consistency_factor: float
    reweighting_cutoff: float
    kept: np.ndarray
    exhaustive: bool

    @property
    def h(self) -> int:
        """The number of rows in the subset."""
        return len(self.subset)

    def describe(self) -> str:
        return (
            f"MCD covariance of {self.n_rows:,} rows: h = {self.h:,}, log-determinant "
            f"{self.log_det:.4f}, {len(self.kept):,} rows kept after reweighting"
        )


def mcd(X: Any, *, h: int | None = None, seed: int = 0) -> RobustEstimate:
    """The minimum covariance determinant estimate, corrected and reweighted.

    It finds the ``h`` rows whose covariance has the least determinant, and scales that covariance
    up to be right for normal data. It then takes back every row that is not far from that
    estimate, and returns the mean and the (again rescaled) covariance of all those rows.

    Parameters
    ----------
    X : (n, p) array-like or DataFrame
        Continuous columns, at most 100, and more rows than columns.
    h : int, optional
        The subset's size, up to n. Up to n - h outliers do no harm. The default and the
        smallest allowed is ⌊(n + p + 1)/2⌋.
    seed : int
        For the random starts. Up to 16 rows, every subset is tried instead.

    Raises
    ------
    SingularCovarianceError
        If over half the rows (or ``h``, if given) share a value or lie on a plane.

    Examples
    --------
    >>> estimate = mcd([1, 2, 4, 5, 7, 1000])
    >>> estimate.subset, estimate.kept, estimate.center
    (array([0, 1, 2, 3]), array([0, 1, 2, 3, 4]), array([3.8]))
    """
    table = read_table(X)
    n, p = table.values.shape
    size = _subset_size(n, p, h)
    median, spread, rows = _about_median(table, size, n // 2 + 1 if h is None else size)
    subset = search(rows / spread, size, np.random.default_rng(seed))

    raw, whitening = _fit(rows, subset, median, table)
    for _ in range(MAX_STEPS):
        whitened = whitening(rows - raw.center)
        squared = np.einsum("ij,ij->i", whitened, whitened)
        is_whole = raw.n_rows == size  # a search on a sample of the rows returns fewer than h
        if is_whole and squared[subset].max() <= squared[~subset].min(initial=np.inf):
            break
        better = improve(whitened, squared, size)
        fit = _fit(rows, better, median, table)
        if is_whole and fit[1].log_det >= whitening.log_det:
            break
        subset, (raw, whitening) = better, fit

    factor, cutoff = consistency_factor(p, size / n), reweighting_cutoff(n, p, size)
    kept = squared <= factor * cutoff
    final, _ = _fit(rows, kept, median, table)
    return RobustEstimate(
        center=median + final.center,
        matrix=final.matrix * consistency_factor(p, KEPT_SHARE),
        columns=table.columns,
        n_rows=n,
        method="MCD",
        subset=np.flatnonzero(subset),
        raw=Estimate(
            center=median + raw.center,
            matrix=raw.matrix,
            columns=table.columns,
            n_rows=size,
            method="sample",
        ),
        log_det=whitening.log_det,
        consistency_factor=factor,
        reweighting_cutoff=cutoff,
        kept=np.flatnonzero(kept),
        exhaustive=can_enumerate(n, size),
    )


def _subset_size(n: int, p: int, h: int | None) -> int:
    if n <= p:
        raise ValueError(
            f"Too few rows: MCD on {p} columns needs at least {p + 1}, not {n}, and works well "
            f"from about {5 * p}. With few rows, use covariance.ledoit_wolf."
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


def _about_median(table: Table, h: int, too_many: int) -> tuple[Floats, Floats, Floats]:
    """Each column's median, the reach from it that takes in h values, and the rows less it."""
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
        np.clip(rows, -FARTHEST * spread, FARTHEST * spread, out=rows)
    return median, spread, rows


def _fit(rows: Floats, chosen: Mask, median: Floats, table: Table) -> tuple[Estimate, Whitening]:
    estimate = sample(rows.T.compress(chosen, axis=1).T)
    try:
        center = median + estimate.center
        return estimate, Whitening.checked(
            estimate.matrix, columns=table.columns, center=center, remedies=REMEDIES
        )
    except SingularCovarianceError as fault:
        raise SingularCovarianceError(
            f"Over half of the rows (at least {estimate.n_rows:,} of {len(rows):,}) lie on a "
            f"plane, and MCD would choose just those. {fault}",
            fault.diagnosis,
        ) from None
