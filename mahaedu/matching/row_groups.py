"""Rows grouped by equal values, so that a million identical rows cost no more than one."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pandas as pd


def combine(keys: Iterable[np.ndarray], n: int) -> np.ndarray:
    """Number the distinct combinations of the keys 0, 1, ... in order of first appearance.

    >>> combine([np.array([5, 5, 7, 5]), np.array([0, 1, 0, 0])], 4)
    array([0, 1, 2, 0])
    """
    codes, count = np.zeros(n, dtype=np.intp), 1
    for place, key in enumerate(keys):
        if place == 0 and key.dtype.kind == "f" and np.diff(np.sort(key)).all():
            return np.arange(n)  # a measurement often tells every row apart, and sorting is quick
        own, values = pd.factorize(key)
        if count > 1:
            own, values = pd.factorize(codes * len(values) + own)
        codes, count = own, len(values)
        if count == n:
            break
    return codes


def count_up(sizes: np.ndarray) -> np.ndarray:
    """Count up from 0 inside each of consecutive runs.

    >>> count_up(np.array([2, 0, 3]))
    array([0, 1, 0, 1, 2])
    """
    return np.arange(sizes.sum()) - np.repeat(sizes.cumsum() - sizes, sizes)


class RowGroups:
    """A partition of the rows. Each group goes by the number of its first row.

    Attributes
    ----------
    first : (n,) array
        The first row of each row's group.
    size : (n,) array
        The size of the group that starts at each row, or 0 if none does.
    """

    def __init__(self, codes: np.ndarray) -> None:
        n = len(codes)
        lowest = np.full(codes.max() + 1, n)
        np.minimum.at(lowest, codes, np.arange(n))
        self.first = lowest[codes]
        self.size = np.bincount(self.first, minlength=n)

    def among(self, rows: np.ndarray) -> np.ndarray:
        """The first rows of these rows' groups, in order."""
        return np.flatnonzero(np.bincount(self.first[rows], minlength=1))

    def split(self, rows: np.ndarray) -> "RowGroups":
        """RowGroups that lie wholly inside or wholly outside these rows."""
        inside = np.zeros(len(self.first), dtype=bool)
        inside[rows] = True
        if np.array_equal(inside, inside[self.first]):
            return self
        return RowGroups(combine([self.first, inside], len(inside)))

    def member(self, first_rows: np.ndarray, places: np.ndarray) -> np.ndarray:
        """The row at each place, counted from 0, of each group."""
        return self._in_order[self._start[first_rows] + places]

    def successors(self) -> np.ndarray:
        """The next row of each row's group, or -1 for the last."""
        following = np.full(len(self.first), -1)
        if self.size.all():  # every group is one row
            return following
        rows = self._in_order
        together = np.flatnonzero(self.first[rows[1:]] != rows[1:])
        following[rows[together]] = rows[together + 1]
        return following

    @cached_property
    def _in_order(self) -> np.ndarray:
        return np.argsort(self.first, kind="stable")

    @cached_property
    def _start(self) -> np.ndarray:
        return self.size.cumsum() - self.size
