"""A mean, a covariance and its inverse, kept up to date by rank-one changes.

With ``y = (1, x)``, the moment matrix ``M = Σ y y'`` holds the count, the mean and the covariance
together. Adding or removing a row changes M by ``± y y'``, and its inverse by the
Sherman-Morrison formula, in O(p²). The rows are whitened first, so that M starts as the identity.
How far M and its inverse have moved from there then bounds the rounding error.
"""

import math
from functools import cached_property

import numpy as np
from scipy.linalg.blas import ddot, dgemv, dger

from mahaedu.geometry.diagnosis import CONDITION_LIMIT
from mahaedu.geometry.floats.conditioning import standardise

#: The factor by which rounding error may be magnified before the moments are made afresh.
MAGNIFICATION = 1e4


def whitening_maps(scatters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For (..., p, p) scatters, maps W with W'SW = I, and the room left before S is singular.

    The room is the float engine's limit over the condition number: 1 or less if singular.
    """
    scale = np.sqrt(scatters.diagonal(axis1=-2, axis2=-1))[..., None]
    scale[scale == 0] = 1
    values, vectors = np.linalg.eigh(scatters / scale / scale.mT)
    room = CONDITION_LIMIT * values[..., 0] / np.maximum(values[..., -1], 1)
    values[room <= 1] = 1
    return vectors / scale / np.sqrt(values)[..., None, :], room


class Moments:
    """The moment matrix of ``n`` rows and its inverse, from their mean and a whitening map."""

    def __init__(self, n: int, center: np.ndarray, mapping: np.ndarray, room: float) -> None:
        self.n, self.center, self.mapping = n, center, mapping
        self.lead = 1 / math.sqrt(n)
        self.matrix = np.eye(len(center) + 1, order="F")
        self.inverse = self.matrix.copy(order="F")
        self.allowance = min(MAGNIFICATION, room)
        # Upper bounds on how many times larger, and smaller, M has been in any direction.
        self.grown = self.shrunk = 1.0

    def lift(self, rows: np.ndarray) -> np.ndarray:
        """The vector y of one row, or of each of many."""
        y = np.empty((*rows.shape[:-1], len(self.matrix)))
        y[..., 0] = self.lead
        y[..., 1:] = (rows - self.center).dot(self.mapping)
        return y

    def set(self, matrix: np.ndarray) -> None:
        self.matrix = np.asfortranarray(matrix)
        self.inverse = np.asfortranarray(np.linalg.inv(matrix))

    def squared_distance(self, y: np.ndarray) -> float:
        """D² from the mean, by the identity y'M⁻¹y = 1/n + D²/(n - 1)."""
        leverage = ddot(y, dgemv(1.0, self.inverse, y))
        if not math.isfinite(leverage):
            return math.inf
        return max((self.n - 1) * (leverage - 1 / self.n), 0.0)

    def add(self, y: np.ndarray) -> bool:
        """Take a row in; or change nothing and return False, if that would cost too many digits."""
        grown = self.grown + ddot(y, y)
        if not grown * self.shrunk < self.allowance:
            return False
        u = dgemv(1.0, self.inverse, y)
        dger(-1 / (1 + ddot(y, u)), u, u, a=self.inverse, overwrite_a=1)
        dger(1.0, y, y, a=self.matrix, overwrite_a=1)
        self.n, self.grown = self.n + 1, grown
        return True

    def remove(self, y: np.ndarray) -> bool:
        """Take a row out, with the same answer as `add`."""
        u = dgemv(1.0, self.inverse, y)
        remainder = 1 - ddot(y, u)  # det M falls by this factor
        shrunk = self.shrunk + ddot(u, u) / remainder if remainder > 0 else math.inf
        if not self.grown * shrunk < self.allowance:
            return False
        dger(1 / remainder, u, u, a=self.inverse, overwrite_a=1)
        dger(-1.0, y, y, a=self.matrix, overwrite_a=1)
        self.n, self.shrunk = self.n - 1, shrunk
        return True

    def summary(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the scatter, (n - 1) S, in the rows' own units."""
        mean = self.matrix[0, 1:] / (self.n * self.lead)
        scatter = self.matrix[1:, 1:] - self.n * np.outer(mean, mean)
        scatter = self._back.T @ scatter @ self._back
        return self.center + mean @ self._back, (scatter + scatter.T) / 2

    @cached_property
    def _back(self) -> np.ndarray:
        lengths = np.abs(self.mapping).max(axis=1)  # inverting in one unit for all keeps digits
        return np.linalg.inv(self.mapping / lengths[:, None]) / lengths


class Flatness:
    """Proof that a singular window is still singular, for O(p) a row in place of a refit."""

    def __init__(self, n: int, center: np.ndarray, scatter: np.ndarray) -> None:
        self.center = center
        self.stuck = scatter.diagonal() == 0
        self.scale, correlation = standardise(scatter)
        values, vectors = np.linalg.eigh(correlation)
        self.normal = vectors[:, 0] / self.scale
        # While each variance keeps half its size, and the variance across the plane stays
        # within this slack, the condition number is over the limit.
        self.slack = 0.5 / CONDITION_LIMIT - values[0]
        self.lost = np.zeros(len(center))
        self.removals_left = n // 2

    def holds(self, new: np.ndarray, old: np.ndarray) -> bool:
        """Whether the window is certainly singular after ``new`` has replaced ``old``."""
        if self.stuck.any():
            self.stuck &= new == self.center
            return bool(self.stuck.any())
        self.slack -= ((new - self.center) @ self.normal) ** 2
        self.lost += ((old - self.center) / self.scale) ** 2
        self.removals_left -= 1
        return bool(self.slack > 0 and self.lost.max() < 0.25 and self.removals_left >= 0)
