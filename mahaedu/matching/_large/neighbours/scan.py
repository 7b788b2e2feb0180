"""Nearest neighbours by brute force, for many columns or few candidates.

Since |q - x|² = |q|² - 2q·x + |x|², one matrix product gives a whole tile of squared distances.
That formula loses digits, the more so in single precision, so it only draws up a shortlist, with a
margin that covers its error. Exact distances then decide.
"""

from collections.abc import Iterator

import numpy as np

from mahaedu.matching._large import thresholds
from mahaedu.matching.space import Space

#: Stands for the squared distance to a row that cannot be chosen.
FAR = 1e30


class Scanner:
    """Shortlists among ``rows``. A query looks at a window of them, from ``low`` up to ``high``.

    ``other_calipers`` has the calipers on columns that the windows do not already enforce.
    """

    def __init__(self, space: Space, rows: np.ndarray, other_calipers: Space) -> None:
        self.space, self.other_calipers = space, other_calipers
        spare = thresholds.SCAN_BUNDLE  # so that the last bundle is never cut short
        self.rows = np.concatenate([rows, np.full(spare, rows[-1])])
        points = space.points.take(rows, axis=0)
        m, p = points.shape
        # In few dimensions neighbours are so near that single precision could not rank them.
        self.dtype = np.float32 if p > 3 else np.float64
        self.error = (p + 6) * float(np.finfo(self.dtype).eps)
        self.unit = float(max(space.points.max(), -space.points.min())) or 1.0
        points /= self.unit
        # A row holds x, |x|² and 1, and a query -2q, 1 and |q|². The squares are shrunk by the
        # error, so that the product is a lower bound on the squared distance.
        self.table = np.zeros((m + spare, p + 2), dtype=self.dtype)
        self.table[:m, :p] = points
        self.table[:m, p] = np.einsum("ij,ij->i", points, points) * (1 - self.error)
        self.table[m:, p] = FAR
        self.table[:, p + 1] = 1

    def drop(self, gone: np.ndarray) -> None:
        """Never list the rows at these positions again."""
        self.table[gone, -2] = FAR

    def shortlists(
        self, queries: np.ndarray, low: np.ndarray, high: np.ndarray, k: int
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield (query positions, rows) that include each query's k nearest and their ties."""
        points = self.space.points.take(queries, axis=0) / self.unit
        norms = np.einsum("ij,ij->i", points, points)
        factors = np.ones((len(queries), self.table.shape[1]), dtype=self.dtype)
        factors[:, :-2], factors[:, -1] = -2 * points, norms * (1 - self.error)
        for batch in _batches(low, high, k):
            minima, first, spacing, size = self._minima(
                queries[batch], factors[batch], low[batch], high[batch], k
            )
            limit = self._limit(minima, norms[batch], k)
            bundle, query = np.divmod(np.flatnonzero(minima <= limit), len(batch))
            # Compute again the few bundles that have a row within the limit, to see which it is.
            found, step = [(query[:0], query[:0])], thresholds.SCAN_TILE // (8 * size) + 1
            for part in (slice(start, start + step) for start in range(0, len(query), step)):
                own = batch[query[part]]
                places = first[bundle[part], None] + spacing[bundle[part], None] * np.arange(size)
                squares = np.matmul(self.table.take(places, axis=0), factors[own, :, None])[..., 0]
                near = (squares <= limit[query[part], None]) & (places >= low[own, None])
                which, member = np.nonzero(near & (places < high[own, None]))
                found.append((own[which], self.rows[places[which, member]]))
            query, rows = map(np.concatenate, zip(*found, strict=True))
            if self.other_calipers.column_calipers:
                outside = self.other_calipers.outside_column_calipers(queries[query], rows)
                query, rows = query[np.logical_not(outside)], rows[np.logical_not(outside)]
            yield query, rows

    def _minima(
        self, queries: np.ndarray, factors: np.ndarray, low: np.ndarray, high: np.ndarray, k: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
        """The least square from each bundle of rows (down) to each query (across).

        Keeping or sorting every square would cost several times the product. A bundle is a few
        evenly spaced rows of one tile: also return their first rows, spacings and common size.
        """
        start, stop, n = int(low.min()), int(high.max()), len(queries)
        size = _bundle_size(stop - start, k)
        stop += (start - stop) % size
        height = min(max(thresholds.SCAN_TILE // (n * size), 1) * size, stop - start)
        tile = np.empty((height, n), dtype=self.dtype)
        minima = np.empty(((stop - start) // size, n), dtype=self.dtype)
        right = np.ascontiguousarray(factors.T)
        shared_low, shared_high = int(low.max()), int(high.min())
        for top in range(start, stop, height):
            bottom = min(top + height, stop)
            squares = np.matmul(self.table[top:bottom], right, out=tile[: bottom - top])
            if top < shared_low:
                places = np.arange(top, min(bottom, shared_low))[:, None]
                np.putmask(squares[: len(places)], places < low, FAR)
            if bottom > shared_high:
                places = np.arange(max(top, shared_high), bottom)[:, None]
                np.putmask(squares[-len(places) :], places >= high, FAR)
            if self.other_calipers.column_calipers:
                rows = self.rows[top:bottom, None]
                np.putmask(squares, self.other_calipers.outside_column_calipers(queries, rows), FAR)
            own = minima[(top - start) // size : (bottom - start) // size]
            np.minimum.reduce(squares.reshape(size, -1), out=own.reshape(-1))
        tiles, place = np.divmod(np.arange(len(minima)), height // size)
        tops = start + tiles * height
        return minima, tops + place, np.minimum(stop - tops, height) // size, size

    def _limit(self, minima: np.ndarray, norms: np.ndarray, k: int) -> np.ndarray:
        """A square that the k nearest and their ties cannot exceed, whatever the rounding.

        The k-th least of the minima of any bundles is an upper bound on the k-th least square, so
        the bundles are first merged into a few.
        """
        few = 16 * k
        if len(minima) > 2 * few:
            whole = len(minima) // few * few
            merged = minima[:whole].reshape(-1, few, len(norms)).min(axis=0)
            minima = np.vstack([merged, minima[whole:]])
        kth = np.partition(minima.T.copy(), k - 1)[:, k - 1] if len(minima) >= k else FAR
        most = np.maximum(kth + 6 * self.error * norms, 0) / (1 - 5 * self.error)
        limit = np.minimum(self.space.tie_limit(np.sqrt(most) * self.unit), self.space.caliper)
        return np.minimum((limit / self.unit) ** 2 * (1 + self.error), FAR / 2).astype(self.dtype)


def _bundle_size(width: int, k: int) -> int:
    """This balances the width / size minima that are kept with the k × size that are redone."""
    return min(thresholds.SCAN_BUNDLE, max(1, int((width / (20 * k)) ** 0.5)))


def _batches(low: np.ndarray, high: np.ndarray, k: int) -> Iterator[np.ndarray]:
    """Batches of queries whose windows mostly overlap, and whose minima take at most 64 MB."""
    order = np.argsort(low + high, kind="stable")
    ends = np.maximum.accumulate(high[order])
    start = 0
    while start < len(order):
        first = int(low[order[start]])
        width = max(int(ends[start] - first) * 5 // 4, 512)
        count = min(max((1 << 23) * _bundle_size(width, k) // width, 4), 256)
        stop = min(int(ends.searchsorted(first + width, "right")), start + count)
        yield order[start:stop]
        start = stop
