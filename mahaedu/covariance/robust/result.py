"""What `mcd` returns."""

from dataclasses import dataclass

import numpy as np

from mahaedu.geometry.estimate import Estimate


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
