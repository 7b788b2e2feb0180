"""Nearest neighbours by blocked matrix products, for many columns or few candidates.

Since |q - x|² = |q|² - 2q·x + |x|², one product gives a whole block of squared distances. That
formula loses digits, so it only draws up a shortlist, with a margin that covers its error.
"""

from collections.abc import Iterator

import numpy as np

from mahaedu.matching.space import Space

#: The most distances held at once.
BLOCK = 1 << 23
#: Stands for the squared distance to a row that cannot be chosen.
FAR = 1e30
#: The most columns of a block that are folded into one minimum.
FOLD = 64


class Scanner:
    """Shortlists among ``rows``. A query looks at a window of them, from ``low`` up to ``high``."""

    def __init__(self, space: Space, rows: np.ndarray, other_bands: Space) -> None:
        self.space, self.other_bands = space, other_bands
        self.rows = np.concatenate([rows, np.full(FOLD, rows[-1])])
        points = space.points.take(rows, axis=0)
        m, p = points.shape
        # In few dimensions neighbours are so near that single precision could not rank them.
        self.dtype = np.float32 if p > 3 else np.float64
        self.error = (p + 6) * float(np.finfo(self.dtype).eps)
        self.unit = float(max(space.points.max(), -space.points.min())) or 1.0
        points /= self.unit
        self.columns = np.zeros((p + 2, m + FOLD), dtype=self.dtype)
        self.columns[:p, :m] = points.T
        self.columns[p] = FAR
        self.columns[p, :m] = np.einsum("ij,ij->i", points, points) * (1 - self.error)
        self.columns[p + 1] = 1

    def drop(self, gone: np.ndarray) -> None:
        """Never list the rows at these positions again."""
        self.columns[-2, gone] = FAR

    def shortlists(
        self, queries: np.ndarray, low: np.ndarray, high: np.ndarray, k: int
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield (query positions, rows) that include each query's k nearest and their ties."""
        points = self.space.points.take(queries, axis=0) / self.unit
        norms = np.einsum("ij,ij->i", points, points)
        left = np.ones((len(queries), len(self.columns)), dtype=self.dtype)
        left[:, :-2], left[:, -1] = -2 * points, norms * (1 - self.error)
        for block in _blocks(low, high):
            start, stop = int(low[block].min()), int(high[block].max())
            fold = min(FOLD, max(1, int(((stop - start) / (8 * k)) ** 0.5)))
            stop += (start - stop) % fold
            squares = left[block] @ self.columns[:, start:stop]  # never above the true squares
            _mask_windows(squares, low[block] - start, high[block] - start)
            if self.other_bands.column_calipers:
                outside = self.other_bands.outside_column_calipers(
                    queries[block, None], self.rows[start:stop]
                )
                np.putmask(squares, outside, FAR)
            # Sorting every distance would cost ten times the product. The k-th least of the
            # minima of folded columns is found cheaply, and is no less than the k-th least.
            folded = squares.reshape(len(block), fold, -1)
            minima = folded.min(axis=1)
            limit = self._limit(minima, norms[block], k)
            query, column = np.divmod(np.flatnonzero(minima <= limit[:, None]), minima.shape[1])
            near = folded[query, :, column] <= limit[query, None]
            hit, layer = np.divmod(np.flatnonzero(near), fold)
            yield block[query[hit]], self.rows[start + layer * minima.shape[1] + column[hit]]

    def _limit(self, minima: np.ndarray, norms: np.ndarray, k: int) -> np.ndarray:
        """A square that the k nearest and their ties cannot exceed, whatever the rounding."""
        kth = np.partition(minima, k - 1)[:, k - 1] if minima.shape[1] >= k else FAR
        most = np.maximum(kth + 6 * self.error * norms, 0) / (1 - 5 * self.error)
        reach = np.minimum(self.space.reach(np.sqrt(most) * self.unit), self.space.caliper)
        return np.minimum((reach / self.unit) ** 2 * (1 + self.error), FAR / 2).astype(self.dtype)


def _blocks(low: np.ndarray, high: np.ndarray) -> Iterator[np.ndarray]:
    """Batches of queries whose windows mostly overlap."""
    order = np.argsort(low + high, kind="stable")
    ends = np.maximum.accumulate(high[order])
    start = 0
    while start < len(order):
        first = int(low[order[start]])
        width = max(int(ends[start] - first) * 5 // 4, 512)
        rows = min(max(BLOCK // width, 4), 256)
        stop = min(int(ends.searchsorted(first + width, "right")), start + rows)
        yield order[start:stop]
        start = stop


def _mask_windows(squares: np.ndarray, low: np.ndarray, high: np.ndarray) -> None:
    """Put FAR outside each row's window, touching only the ragged margins."""
    inner, outer = low.max(), high.min()
    if inner > 0:
        np.copyto(squares[:, :inner], FAR, where=np.arange(inner) < low[:, None])
    if outer < squares.shape[1]:
        margin = np.arange(outer, squares.shape[1])
        np.copyto(squares[:, outer:], FAR, where=margin >= high[:, None])
