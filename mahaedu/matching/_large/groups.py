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
    for key in keys:
        own, values = pd.factorize(key)
        if count > 1:
            own, values = pd.factorize(codes * len(values) + own)
        codes, count = own, len(values)
        if count == n:
            break
    return codes


def within(sizes: np.ndarray) -> np.ndarray:
    """Count up from 0 inside each of consecutive runs.

    >>> within(np.array([2, 0, 3]))
    array([0, 1, 0, 1, 2])
    """
    return np.arange(sizes.sum()) - np.repeat(sizes.cumsum() - sizes, sizes)


class Groups:
    """A partition of the rows. Each group goes by the number of its lowest row, its leader.

    Attributes
    ----------
    leader : (n,) array
        The group of each row.
    size : (n,) array
        The number of rows that each row leads: 0 unless it is a leader.
    """

    def __init__(self, codes: np.ndarray) -> None:
        n = len(codes)
        first = np.full(codes.max() + 1, n)
        np.minimum.at(first, codes, np.arange(n))
        self.leader = first[codes]
        self.size = np.bincount(self.leader, minlength=n)

    def among(self, rows: np.ndarray) -> np.ndarray:
        """The leaders of these rows' groups, in order."""
        return np.flatnonzero(np.bincount(self.leader[rows], minlength=1))

    def split(self, rows: np.ndarray) -> "Groups":
        """Groups that lie wholly inside or wholly outside these rows."""
        inside = np.zeros(len(self.leader), dtype=bool)
        inside[rows] = True
        if np.array_equal(inside, inside[self.leader]):
            return self
        return Groups(combine([self.leader, inside], len(inside)))

    def member(self, leaders: np.ndarray, places: np.ndarray) -> np.ndarray:
        """The row at each place, counted from 0, of each group."""
        return self._in_order[self._start[leaders] + places]

    def members(self, leaders: np.ndarray) -> np.ndarray:
        """All the rows of these groups, group after group."""
        sizes = self.size[leaders]
        return self.member(np.repeat(leaders, sizes), within(sizes))

    def successors(self) -> np.ndarray:
        """The next row of each row's group, or -1 for the last."""
        rows, following = self._in_order, np.full(len(self.leader), -1)
        together = np.flatnonzero(self.leader[rows[1:]] != rows[1:])
        following[rows[together]] = rows[together + 1]
        return following

    @cached_property
    def _in_order(self) -> np.ndarray:
        return np.argsort(self.leader, kind="stable")

    @cached_property
    def _start(self) -> np.ndarray:
        return self.size.cumsum() - self.size
