"""Windows on a stream of rows. They take finite float arrays; `StreamDetector` checks input.

`Window.step` is the whole method: score the row against the rows before it, and then let it in.
The rank-one arithmetic is in ``updating.py``. `run` gives the same answers for many rows at once.
"""

import math
from abc import ABC, abstractmethod
from functools import lru_cache

import numpy as np
from scipy.special import fdtri

from mahaedu.covariance import thresholds
from mahaedu.covariance.classical import centred

from ._large.batches import block_rows, growing_distances, sliding_distances
from .updating import LARGEST, RunningFit

#: One row may add about this share to the window's variance in the row's own direction ...
GROSS_SHARE = 0.25
#: ... or more in a short window, where a clean normal row must have only this chance of a clip.
GROSS_CHANCE = 1e-6
#: A row this many times past that limit in D² is a code such as 9999, and stays out altogether ...
ABSURD = 100
#: ... unless such rows have lasted for this share of the window, which makes them a real change.
LASTING = 0.25

quietly = np.errstate(over="ignore", invalid="ignore")


class Window(ABC):
    """What the sliding and the growing window share. With ``clip``, gross rows enter clipped."""

    def __init__(self, p: int, clip: bool) -> None:
        self.p, self.clip = p, clip
        self.count = 0  # rows in the window
        self.seen = 0  # rows so far
        self.refits = 0
        self._fit: RunningFit | None = None
        self._last_break = -math.inf
        self._last_usual = 0  # when the latest row came that was not absurd

    @quietly
    def step(self, row: np.ndarray, limit: float = math.inf) -> tuple[float, int]:
        """The row's D², and in how many directions. It then enters, unless D² is over the limit.

        D² is NaN while there are too few rows, and infinite if the row breaks an exact pattern in
        the window, as a stuck sensor does when it moves again.
        """
        self.seen += 1
        if not self.is_ready:
            self._take(row)
            self._last_usual = self.seen
            return math.nan, self.p
        fit = self.fit
        z = fit.whiten(row)
        squared = fit.squared_distance(z)
        if fit.breaks_pattern(row):
            # One such row may be a glitch. A second shows that the pattern is over.
            if not self.clip or self.seen - self._last_break <= self.count:
                self._take(clipped(row, squared, fit) if self.clip else row)
                self._fit = None
            self._last_break = self.seen
            return math.inf, self.p
        is_large = self.clip and squared > GROSS_SHARE * fit.n
        if not (is_large and squared > ABSURD * gross_limit(fit.n, fit.rank)):
            self._last_usual = self.seen
        elif self.seen - self._last_usual <= LASTING * self.count:
            return squared, fit.rank
        if squared <= limit:
            if is_large:
                row = clipped(row, squared, fit)
                z = fit.whiten(row)
            old = self._take(row)
            if not (fit.change(z, +1) and (old is None or fit.change(fit.whiten(old), -1))):
                self._fit = None
        return squared, fit.rank

    @property
    def fit(self) -> RunningFit:
        """The running fit, made afresh if updating it would have cost too many digits."""
        if self._fit is None:
            self.refits += 1
            self._fit = RunningFit(self.count, *self.summary())
        return self._fit

    def run(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The same as `step` for each row, faster; and how many rows each was scored against."""
        squared, ranks = np.empty(len(rows)), np.full(len(rows), self.p)
        counts = np.empty(len(rows), dtype=int)
        done, span = 0, block_rows(self.p)
        while done < len(rows):
            ahead, count = rows[done : done + span], self.count
            can_batch = self.p <= thresholds.BATCH_COLUMNS and self.is_ready
            scores = self._batch(ahead) if can_batch else np.empty(0)
            squared[done : done + len(scores)] = scores
            counts[done : done + len(scores)] = np.minimum(
                count + np.arange(len(scores)), self.count
            )
            done, self.seen = done + len(scores), self.seen + len(scores)
            if len(scores):
                self._last_usual = self.seen
            span = max(2 * len(scores), block_rows(self.p) // 4, self.count // 10, 1)
            if len(scores) < len(ahead):  # the next row needs care, and if none was plain, more do
                for row in rows[done : done + (1 if len(scores) else 64)]:
                    counts[done] = self.count
                    squared[done], ranks[done] = self.step(row)
                    done += 1
        return squared, ranks, counts

    @property
    @abstractmethod
    def is_ready(self) -> bool:
        """Whether there are enough rows to score the next."""

    @abstractmethod
    def summary(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the scatter, (n - 1) S, of the rows in the window."""

    @abstractmethod
    def _take(self, row: np.ndarray) -> np.ndarray | None:
        """Take a row in, and return the one that leaves, if any."""

    @abstractmethod
    def _batch(self, rows: np.ndarray) -> np.ndarray:
        """Score and take in the leading rows that need no clip and no special care."""


@lru_cache(maxsize=64)
def gross_limit(n: int, rank: int) -> float:
    """The largest D² with which a row enters a window of n rows."""
    by_f_law = rank * (n * n - 1) / (n * (n - rank)) * fdtri(rank, n - rank, 1 - GROSS_CHANCE)
    return max(GROSS_SHARE * n, float(by_f_law))


def clipped(row: np.ndarray, squared: float, fit: RunningFit) -> np.ndarray:
    """The row, moved straight towards the mean until its D² is no more than `gross_limit`."""
    limit = gross_limit(fit.n, max(fit.rank, 1))
    if squared <= limit:
        return row
    return fit.center + (row - fit.center) * math.sqrt(limit / squared)


class SlidingWindow(Window):
    """The last ``size`` rows. Each costs O(p²), and they are stored so that they can be removed.

    Examples
    --------
    >>> window = SlidingWindow(size=3, p=1, clip=True)
    >>> [round(window.step(np.array([x]))[0], 6) for x in (1.0, 2.0, 3.0, 6.0)]
    [nan, nan, nan, 16.0]
    """

    def __init__(self, size: int, p: int, clip: bool) -> None:
        super().__init__(p, clip)
        self.size = size
        self._rows = np.zeros((size, p))
        self._next = 0  # the place of the oldest row, which the next one takes

    @property
    def is_ready(self) -> bool:
        return self.count == self.size

    @property
    def rows(self) -> np.ndarray:
        """A copy of the rows, oldest first."""
        return np.roll(self._rows[: self.count], -self._next, axis=0)

    def summary(self) -> tuple[np.ndarray, np.ndarray]:
        center, gaps = centred(self._rows[: self.count].clip(-LARGEST, LARGEST))
        return center, gaps.T @ gaps

    def _take(self, row: np.ndarray) -> np.ndarray | None:
        old = self._rows[self._next].copy()
        self._rows[self._next] = row
        self._next = (self._next + 1) % self.size
        if self.count == self.size:
            return old
        self.count += 1
        if self.count == self.size and self.clip and self.size > 2 * self.p + 10:
            clip_first_rows(self._rows)
        return None

    def _batch(self, rows: np.ndarray) -> np.ndarray:
        if len(rows) < max(thresholds.PLAIN_STREAM_ROWS, self.size // 20):
            return np.empty(0)
        if self._fit is not None and self._fit.rank < self.p:
            return np.empty(0)
        history = np.concatenate([self.rows, rows])
        squared = sliding_distances(history, self.size)
        count = _leading(squared <= (gross_limit(self.size, self.p) if self.clip else math.inf))
        if count:
            self._rows[:], self._next, self._fit = history[count : count + self.size], 0, None
        return squared[:count]


def clip_first_rows(rows: np.ndarray) -> None:
    """Clip, in place, the rows that entered before there was a fit to judge them by.

    Several glitches would mask one another, so first each value is brought within 15 interquartile
    ranges (20 SDs of a normal column) of the median, or set to the median if it is absurdly far.
    Then the farthest row is clipped as if it had come last, and so on.
    """
    low, middle, high = np.quantile(rows.clip(-LARGEST, LARGEST), [0.25, 0.5, 0.75], axis=0)
    reach = np.where(high > low, 15 * (high - low), LARGEST)
    np.copyto(rows, middle, where=np.abs(rows - middle) > math.sqrt(ABSURD) * reach / 2)
    rows.clip(middle - reach, middle + reach, out=rows)
    for _ in range(10):
        farthest = np.sum(RunningFit.of(rows).whiten(rows) ** 2, axis=1).argmax()
        others = RunningFit.of(np.delete(rows, farthest, axis=0))
        squared = others.squared_distance(others.whiten(rows[farthest]))
        if squared <= 1.01 * gross_limit(others.n, max(others.rank, 1)):
            break
        rows[farthest] = clipped(rows[farthest], squared, others)


class GrowingWindow(Window):
    """All rows so far, in O(p²) time a row. It stores only their mean and scatter.

    Examples
    --------
    >>> window = GrowingWindow(p=1, clip=True)
    >>> [round(window.step(np.array([x]))[0], 6) for x in (1.0, 2.0, 3.0, 6.0)]
    [nan, nan, 4.5, 16.0]
    """

    def __init__(self, p: int, clip: bool) -> None:
        super().__init__(p, clip)
        self._first = np.zeros(p)  # the mean is kept less this row, so an offset costs no digits
        self._mean, self._scatter = np.zeros(p), np.zeros((p, p))

    @property
    def is_ready(self) -> bool:
        return self.count > self.p

    def summary(self) -> tuple[np.ndarray, np.ndarray]:
        return self._first + self._mean, self._scatter.copy()

    def _take(self, row: np.ndarray) -> None:
        row = row.clip(-LARGEST, LARGEST)
        if not self.count:
            self._first = row
        d = row - self._first - self._mean
        self.count += 1
        self._mean += d / self.count
        self._scatter += d[:, None] * (d * (1 - 1 / self.count))

    @quietly
    def _batch(self, rows: np.ndarray) -> np.ndarray:
        n = self.count
        if len(rows) < thresholds.PLAIN_STREAM_ROWS:
            return np.empty(0)
        fit = RunningFit(n, *self.summary())
        if fit.rank < self.p:
            return np.empty(0)
        squared = growing_distances(fit.whiten(rows[: block_rows(self.p)]), n, fit.allowance)
        count = _leading(squared <= (GROSS_SHARE * n if self.clip else math.inf))
        if count:
            gaps = rows[:count] - self._first - self._mean
            shift = gaps.sum(axis=0) / (n + count)
            self._scatter += gaps.T @ gaps - (n + count) * np.outer(shift, shift)
            self._mean += shift
            self.count, self._fit = n + count, None
        return squared[:count]


def _leading(flags: np.ndarray) -> int:
    """How many flags are true before the first that is false."""
    return len(flags) if flags.all() else int(flags.argmin())
