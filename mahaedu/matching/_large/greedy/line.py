"""Greedy matching in one dimension, such as on a propensity score."""

from collections.abc import Iterator
from dataclasses import replace
from math import inf

import numpy as np

from mahaedu.matching._large.neighbours.search import Pool
from mahaedu.matching.space import ColumnCaliper, Space

from .partners import FreePartners, Queues


class OnLine(FreePartners):
    """The nearest partner is the first free one to the left or to the right.

    The groups of partners are sorted along the line, into places 1, 2, ... A place that is used up
    points to its neighbour on each side, as in a union-find structure, and the two places at the
    ends are never used up.
    """

    def __init__(self, space: Space, focal: np.ndarray, others: np.ndarray) -> None:
        super().__init__(space)
        x = space.points[:, 0]
        along = space.column_calipers or (ColumnCaliper("", x, inf),)
        pool = Pool(replace(space, column_calipers=along), space.identical.among(others))
        # For each focal row: the first place to its right, and the places that it may choose from.
        self._where = np.zeros((3, len(x)), dtype=np.intp)
        focal = focal[np.argsort(x[focal])]  # a binary search is quicker for keys in order
        self._where[0, focal] = pool.windows(focal, width=0)[0] + 1
        self._where[1:, focal] = np.add(pool.windows(focal), 1)
        self._start, self._low, self._high = (part.data for part in self._where)

        groups = np.concatenate([[0], pool.rows, [0]])
        close = np.concatenate([[False], np.abs(np.diff(x[groups])) <= space.tie, [False]])
        self._group, self._at, self._x = groups.data, x[groups].data, x.data
        self._may_tie = (close[1:] | close[:-1] | (space.identical.size[groups] > 1)).data
        self._left, self._right = (np.arange(len(groups)).data for _ in range(2))
        self._queues = Queues(space)
        self._seen = (-1, 0, inf, inf)  # a group, its nearest place, the distance, the other side's

    def nearest(self, group: int) -> float:
        start, x = self._start[group], self._x[group]
        left, right = _first_free(self._left, start - 1), _first_free(self._right, start)
        below = x - self._at[left] if left >= self._low[group] else inf
        above = self._at[right] - x if right < self._high[group] else inf
        self._seen = (group, left, below, above) if below < above else (group, right, above, below)
        return self._seen[2] if self._seen[2] <= self.space.caliper else inf

    def take(self, group: int) -> int:
        if self._seen[0] != group:
            self.nearest(group)
        _, place, distance, other = self._seen
        row, more = self._group[place], False
        if self._may_tie[place] or other <= distance + self.space.tie:
            places = self._places_within(group, distance + self.space.tie)
            place = min(places, key=lambda at: self._queues.lowest[self._group[at]])
            row, more = self._queues.pop(self._group[place])
            self.ties += more or len(places) > 1
        if not more:
            self._left[place], self._right[place] = place - 1, place + 1
        return row

    def in_turn(self, rows: np.ndarray) -> Iterator[tuple[int, int]]:
        """As `nearest` and then `take`, with the usual case of no tie written out for speed."""
        lefts, rights, at, may_tie = self._left, self._right, self._at, self._may_tie
        partner, tie, caliper = self._group, self.space.tie, self.space.caliper
        units = rows.tolist(), self.space.points[rows, 0].tolist(), *self._where[:, rows].tolist()
        for row, x, right, low, high in zip(*units, strict=True):
            left = right - 1
            if lefts[left] != left:
                left = _first_free(lefts, left)
            if rights[right] != right:
                right = _first_free(rights, right)
            below = x - at[left] if left >= low else inf
            above = at[right] - x if right < high else inf
            place = left if below < above else right
            if may_tie[place] or not abs(below - above) > tie:
                if self.nearest(row) < inf:
                    yield row, self.take(row)
            elif below <= caliper or above <= caliper:
                lefts[place], rights[place] = place - 1, place + 1
                yield row, partner[place]

    def _places_within(self, group: int, limit: float) -> list[int]:
        """The places of the free partners that are no farther than this."""
        start, low, high = self._start[group], self._low[group], self._high[group]
        x, limit, places = self._x[group], min(limit, self.space.caliper), []
        for onward, at, step in ((self._left, start - 1, -1), (self._right, start, 1)):
            while low <= (at := _first_free(onward, at)) < high and abs(self._at[at] - x) <= limit:
                places.append(at)
                at += step
        return places


def _first_free(onward: memoryview, place: int) -> int:
    """Skip the places that are used up, and shorten the way for next time (path compression)."""
    while (further := onward[place]) != place:
        beyond = onward[further]
        onward[place], place = beyond, beyond
    return place
