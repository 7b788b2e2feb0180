"""Windows on a stream of rows. They take finite float arrays; `StreamDetector` checks input."""

import math

import numpy as np

from mahaedu.covariance.classical import centred
from mahaedu.geometry.floats.engine import LARGEST

from ._large.batches import MAX_COLUMNS, block_rows, running_lengths, sliding_distances
from .updating import Flatness, Moments, whitening_maps

quietly = np.errstate(over="ignore", invalid="ignore")


class SlidingWindow:
    """The mean and covariance of the last ``size`` rows.

    Each row costs O(p²). The rows are kept as well, so that when updating would lose digits,
    as it does when a huge value leaves, the moments are made afresh from them.

    Examples
    --------
    >>> window = SlidingWindow(size=3, p=1)
    >>> window.run(np.array([[1.0], [2.0], [3.0], [6.0]])).round(6)
    array([nan, nan, nan, 16.])
    """

    def __init__(self, size: int, p: int) -> None:
        self.size, self.p = size, p
        self.count = 0  # rows in the window
        self.refits = 0
        self._rows = np.empty((size, p))
        self._lifted = np.empty((0, p + 1))
        self._next = 0  # the place of the oldest row, which the next one takes
        self._moments: Moments | None = None
        self._flatness: Flatness | None = None
        self._wait = size  # rows to come before a refit can succeed

    @quietly
    def step(self, row: np.ndarray, limit: float = math.inf) -> float:
        """The row's D² (NaN if there is no inverse). It then enters, unless over the limit."""
        moments, place = self._moments, self._next
        if moments is None:
            flat = self._flatness is not None and self._flatness.holds(row, self._rows[place])
            self._store(row)
            self._wait -= 1
            if self._wait <= 0 and not flat:
                self._refit()
            return math.nan
        y = moments.lift(row)
        squared = moments.squared_distance(y)
        if squared <= limit:
            self._store(row)
            if moments.add(y) and moments.remove(self._lifted[place]):
                self._lifted[place] = y
            else:
                self._refit()
        return squared

    def run(self, rows: np.ndarray) -> np.ndarray:
        """The same as `step` for each row, faster."""
        if len(rows) < max(16, self.size // 20):
            return np.array([self.step(row) for row in rows])
        held = self.count
        history = np.concatenate([self._in_order(), rows])
        squared = np.full(len(history), np.nan)
        if len(history) > self.size:
            squared[self.size :] = sliding_distances(history, self.size)
        reached = None
        for i in self.size + np.flatnonzero(np.isnan(squared[self.size :])):
            if i != reached:
                self._load(history[i - self.size : i])
            squared[i], reached = self.step(history[i]), i + 1
        self._load(history[-self.size :])
        return squared[held:]

    @quietly
    def summary(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the scatter, (n - 1) S, of the rows in the window."""
        if self._moments is not None:
            return self._moments.summary()
        center, rows = centred(self._in_order())
        return center, rows.T @ rows

    def _in_order(self) -> np.ndarray:
        return np.roll(self._rows[: self.count], -self._next, axis=0)

    def _store(self, row: np.ndarray) -> None:
        self._rows[self._next] = row
        self._next = (self._next + 1) % self.size
        if self.count < self.size:
            self.count += 1

    def _load(self, rows: np.ndarray) -> None:
        self.count, self._next = len(rows), len(rows) % self.size
        self._rows[: self.count] = rows
        self._wait = self.size - self.count
        if not self._wait:
            self._refit()

    def _refit(self) -> None:
        self.refits += 1
        self._moments = self._flatness = None
        if max(self._rows.max(), -self._rows.min()) > LARGEST:
            self._wait = 1 + np.flatnonzero(np.abs(self._in_order()).max(axis=1) > LARGEST)[-1]
            return
        center, rows = centred(self._rows)
        scatter = rows.T @ rows
        mapping, room = whitening_maps(scatter)
        if room <= 1:
            self._flatness = Flatness(self.size, center, scatter)
            return
        self._moments = Moments(self.size, center, mapping, float(room))
        self._lifted = self._moments.lift(self._rows)
        self._moments.set(self._lifted.T @ self._lifted)


class GrowingWindow:
    """The mean and covariance of all rows so far, in O(p²) time a row and O(p²) memory.

    Examples
    --------
    >>> GrowingWindow(p=1).run(np.array([[1.0], [2.0], [3.0], [6.0]])).round(6)
    array([ nan,  nan,  4.5, 16. ])
    """

    def __init__(self, p: int) -> None:
        self.p = p
        self.count = 0
        self.refits = 0
        self._origin = np.zeros(p)  # the first row, so that a large offset costs no digits
        self._plain = np.zeros(p), np.zeros((p, p))  # mean and scatter while there is no inverse
        self._moments: Moments | None = None

    @quietly
    def step(self, row: np.ndarray, limit: float = math.inf) -> float:
        """The row's D² (NaN if there is no inverse). It then enters, unless over the limit."""
        if not self.count:
            self._origin = row.copy()
        row, squared = row - self._origin, math.nan
        if self._moments is not None:
            y = self._moments.lift(row)
            squared = self._moments.squared_distance(y)
            if squared > limit:
                return squared
            if self._moments.add(y):
                self.count += 1
                return squared
            self._plain = self._moments.summary()
        self._add_and_refit(row)
        return squared

    @quietly
    def run(self, rows: np.ndarray) -> np.ndarray:
        """The same as `step` for each row, faster."""
        squared, done = np.empty(len(rows)), 0
        while done < len(rows):
            block = self._block(rows[done : done + block_rows(self.p)])
            if not len(block):
                block = np.array([self.step(rows[done])])
            squared[done : done + len(block)] = block
            done += len(block)
        return squared

    def summary(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the scatter, (n - 1) S, of the rows so far."""
        mean, scatter = self._plain if self._moments is None else self._moments.summary()
        return self._origin + mean, scatter

    def _block(self, rows: np.ndarray) -> np.ndarray:
        """Score and take in as many leading rows as accuracy allows."""
        moments = self._moments
        if moments is None or self.p > MAX_COLUMNS:
            return np.empty(0)
        y = moments.lift(rows - self._origin)
        grown = moments.grown + np.einsum("ij,ij->i", y, y).cumsum()
        y = y[grown < moments.allowance]
        if not len(y):
            return np.empty(0)
        squared = (self.count - 1 + np.arange(len(y))) * running_lengths(moments.matrix, y, None)
        moments.set(moments.matrix + y.T @ y)
        self.count += len(y)
        moments.n, moments.grown = self.count, float(grown[len(y) - 1])
        return squared

    def _add_and_refit(self, row: np.ndarray) -> None:
        mean, scatter = self._plain
        self.count += 1
        d = row - mean
        mean, scatter = mean + d / self.count, scatter + np.outer(d, d) * (1 - 1 / self.count)
        self._plain, self._moments = (mean, scatter), None
        if self.count > self.p:
            self.refits += 1
            mapping, room = whitening_maps(scatter)
            if room > 1:
                self._moments = Moments(self.count, mean, mapping, float(room))
