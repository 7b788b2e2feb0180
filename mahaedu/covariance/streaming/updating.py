"""A mean and the inverse of a scatter matrix, kept up to date as single rows come and go.

The scatter of n rows is W = (n - 1) S. With d a row less the mean, adding the row (sign +1) or
removing it (sign -1) moves the mean by ``sign d/(n + sign)`` and W by ``c dd'``, where
``c = sign n/(n + sign)``. The Sherman-Morrison formula then gives the new inverse in O(p²).
"""

import math

import numpy as np

from mahaedu.covariance.classical import centred
from mahaedu.geometry.diagnosis import CONDITION_LIMIT

#: The factor by which rounding error may be magnified before a fit is made afresh.
MAGNIFICATION = 1e4
#: Larger values are stored as this, so that their squares can be added up in floats.
LARGEST = 1e100


class RunningFit:
    """The mean and inverse scatter of ``n`` rows, in coordinates in which they start as 0 and I.

    If the scatter is singular, as when a sensor is stuck, only the ``rank`` directions in which the
    rows vary get a coordinate.

    Examples
    --------
    >>> fit = RunningFit.of(np.array([[1.0], [3.0], [5.0]]))
    >>> fit.change(fit.whiten(np.array([11.0])), +1)
    True
    >>> fit.center.round(6), round(fit.squared_distance(fit.whiten(np.array([12.0]))), 6)
    (array([5.]), 2.625)
    """

    def __init__(self, n: int, center: np.ndarray, scatter: np.ndarray) -> None:
        self.n, self.origin = n, center
        self.constant = scatter.diagonal() == 0
        self.scale = np.sqrt(np.where(self.constant, 1, scatter.diagonal()))
        values, axes = np.linalg.eigh(scatter / self.scale / self.scale[:, None])
        least = max(values[-1], 1) / CONDITION_LIMIT
        varies = values > least
        self.rank = int(varies.sum())
        self.mapping = axes[:, varies] / np.sqrt(values[varies]) / self.scale[:, None]
        self.back = (axes[:, varies] * np.sqrt(values[varies]) * self.scale[:, None]).T
        self.flat = axes[:, ~varies] / math.sqrt(least) / self.scale[:, None]
        self.flat[self.constant] = 0
        self.mapping[self.constant] = 0
        self.mean, self.inverse = np.zeros(self.rank), np.eye(self.rank)
        # Bounds on how many times larger, and smaller, the scatter has been in any direction.
        # Their product bounds the magnification of rounding error.
        self.grown = self.shrunk = 1.0
        self.allowance = min(MAGNIFICATION, values[varies].min(initial=math.inf) / least)

    @classmethod
    def of(cls, rows: np.ndarray) -> "RunningFit":
        """A fresh fit of (n, p) rows."""
        center, gaps = centred(rows.clip(-LARGEST, LARGEST))
        return cls(len(rows), center, gaps.T @ gaps)

    @property
    def center(self) -> np.ndarray:
        """The mean, in the rows' own units."""
        return self.origin + self.mean @ self.back

    def whiten(self, row: np.ndarray) -> np.ndarray:
        """A row in the fit's coordinates."""
        return (row - self.origin).dot(self.mapping)

    def squared_distance(self, z: np.ndarray) -> float:
        """D² of a whitened row from the mean; infinite if it is too large for floats."""
        d = z - self.mean
        squared = (self.n - 1) * float(d.dot(self.inverse).dot(d))
        return squared if math.isfinite(squared) else math.inf

    def change(self, z: np.ndarray, sign: int) -> bool:
        """Add (+1) or remove (-1) a whitened row. False if digits are at risk: then fit afresh."""
        d, c = z - self.mean, sign * self.n / (self.n + sign)
        u = self.inverse.dot(d)
        growth = 1 + c * float(d.dot(u))  # the determinant changes by this factor
        if not growth > 0:
            return False
        self.inverse -= u[:, None] * (u * (c / growth))
        self.n += sign
        self.mean += d * (sign / self.n)
        if sign > 0:
            self.grown += c * float(d.dot(d))
        else:
            self.shrunk -= c * float(u.dot(u)) / growth
        return self.grown * self.shrunk < self.allowance

    def breaks_pattern(self, row: np.ndarray) -> bool:
        """Whether the row moves in a direction in which the fitted rows do not vary at all."""
        if self.rank == len(row):
            return False
        d = row - self.origin
        moved = np.abs(d) > 4 * np.finfo(float).eps * np.abs(self.origin)
        return bool(moved[self.constant].any() or not np.sum(d.dot(self.flat) ** 2) <= 1)
