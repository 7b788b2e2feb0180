"""The float engine: NumPy arithmetic on whitened differences."""

import math
from typing import Any

import numpy as np

from mahaedu._input import tables
from mahaedu._input.tables import BLOCK_ROWS
from mahaedu.geometry.ties import TIE
from mahaedu.geometry.whitening import Whitener

from . import conditioning

#: The most distances that `pairwise` returns at once: 4 GB of them.
MAX_PAIRS = 500_000_000
#: Distances worked out at a time, few enough to stay in the processor's cache.
BLOCK = 65_536
#: |a|² - 2a·b + |b|² loses digits when it is below this share of |a|².
CANCELLATION = 1e-4
#: A larger value cannot safely be squared and summed in floats.
LARGEST = 1e150

_PLAIN_NUMBERS = {float, int, np.float64}
_DOUBLE = np.dtype(float)


def plain_row(row: Any, width: int, largest: float = LARGEST) -> np.ndarray | None:
    """A finite, unlabelled row as floats, without the cost of `read_table`; None for any other."""
    if type(row) is not np.ndarray:
        if type(row) not in (list, tuple) or not _PLAIN_NUMBERS.issuperset(map(type, row)):
            return None
        row = np.array(row)
    if row.dtype is not _DOUBLE:
        if row.dtype.kind not in "fi":
            return None
        row = row.astype(float)
    return row if row.shape == (width,) and math.hypot(*row.tolist()) < largest else None


class FloatEngine:
    """Distances under one positive definite matrix, after an optional (rank, p) projection."""

    max_pairs = MAX_PAIRS
    read = staticmethod(tables.read_table)
    examine = staticmethod(conditioning.examine)
    solve = staticmethod(np.linalg.solve)

    def __init__(self, matrix: np.ndarray, projection: np.ndarray | None = None) -> None:
        self._whitening = Whitener(matrix)
        self._projection = projection
        # Between rows shorter than this, D² cannot overflow.
        self._safe_length = LARGEST / max(1.0, np.abs(self._whitening.inverse_factor).sum())

    @staticmethod
    def present(values: np.ndarray) -> Any:
        return values

    def whiten(self, differences: np.ndarray) -> np.ndarray:
        if self._projection is not None:
            differences = differences @ self._projection.T
        return self._whitening(differences)

    def quick_square(self, x: Any, y: Any) -> float | None:
        """D² between two plain rows; None for any input that must be read and checked in full."""
        factor = self._whitening.inverse_factor
        a = plain_row(x, len(factor), self._safe_length)
        b = plain_row(y, len(factor), self._safe_length)
        if a is None or b is None or self._projection is not None:
            return None
        z = factor.dot(a - b)
        return float(z.dot(z))

    @np.errstate(over="ignore", invalid="ignore")
    def squared_distances(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """D² row by row, where either side may be a single row."""
        if max(len(a), len(b)) <= BLOCK_ROWS:
            return _squared_lengths(self.whiten(a - b))
        a, b = np.broadcast_arrays(a, b)
        blocks = (slice(start, start + BLOCK_ROWS) for start in range(0, len(a), BLOCK_ROWS))
        return np.concatenate([self.squared_distances(a[rows], b[rows]) for rows in blocks])

    @staticmethod
    def roots(squares: np.ndarray) -> np.ndarray:
        return np.sqrt(squares)

    @np.errstate(over="ignore", invalid="ignore")
    def pairwise(self, a: np.ndarray, b: np.ndarray, *, squared: bool) -> np.ndarray:
        """All distances by one matrix product, with the near ones redone by subtraction."""
        result = np.empty((len(a), len(b)))
        if not result.size:
            return result
        center = np.median(b[:: 1 + len(b) // 32], axis=0)
        za, zb = self.whiten(a - center), self.whiten(b - center)
        a2, b2 = _squared_lengths(za), _squared_lengths(zb)
        left = np.column_stack([-2 * za, a2, np.ones(len(a))])
        right = np.vstack([zb.T, np.ones(len(b)), b2])
        step = max(1, BLOCK // len(b))
        for start in range(0, len(a), step):
            rows = slice(start, start + step)
            block = np.matmul(left[rows], right, out=result[rows])
            floor = CANCELLATION * a2[rows]
            if block.min() < floor.max():
                i, j = np.divmod(np.flatnonzero(block < floor[:, None]), len(b))
                block[i, j] = self.squared_distances(a[rows].take(i, axis=0), b.take(j, axis=0))
            if not squared:
                np.sqrt(block, out=block)
        return result

    @staticmethod
    def order(squares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Positions from nearest to farthest, and whether each is tied with the one before."""
        order = np.argsort(squares, kind="stable")
        tied = np.diff(np.sqrt(squares[order]), prepend=-np.inf) <= TIE
        return order[np.lexsort((order, np.cumsum(~tied)))], tied


def _squared_lengths(z: np.ndarray) -> np.ndarray:
    squares = np.einsum("ij,ij->i", z, z)
    if not squares.max(initial=0) < LARGEST**2:
        raise ValueError('A squared distance is too large for floats. Use engine="exact".')
    return squares
