"""The state of a greedy matching: which partners are still free, and who is nearest to whom."""

from abc import ABC, abstractmethod
from dataclasses import replace
from math import inf

import numpy as np

from mahaedu.matching.space import ColumnCaliper, Space

from .search import Pool


class Partners(ABC):
    """Identical rows form a group, which seeks or is sought as one. Groups go by their leaders."""

    def __init__(self, space: Space) -> None:
        self.space, self.ties = space, 0

    @abstractmethod
    def nearest(self, group: int) -> float | None:
        """The distance to the nearest free partner: inf if there is none, None if not known."""

    @abstractmethod
    def take(self, group: int) -> int:
        """Use up the partner just found by `nearest`: of tied ones, that in the lowest row."""

    def refill(self, group: int, upcoming: list[int]) -> float:
        """Find a distance that was not known, along with those of groups whose turn is near."""
        return self.bound(group)

    def bound(self, group: int) -> float:
        """The distance to the nearest free partner, or else one that it is known to reach."""
        return self.nearest(group) or 0.0

    def refresh(self, groups: list[int]) -> list[float]:
        """The distance from each group to its nearest free partner."""
        return [self.bound(group) for group in groups]


class Queues:
    """The free rows of each group of partners, which leave lowest first."""

    def __init__(self, space: Space) -> None:
        # A memoryview reads single items of an array several times faster than NumPy does.
        self.first = np.arange(len(space.points)).data
        self._next = space.groups.successors().data

    def pop(self, group: int) -> tuple[int, bool]:
        """The group's lowest free row, and whether it has any left after that."""
        row = self.first[group]
        self.first[group] = self._next[row]
        return row, self.first[group] >= 0


class OnLine(Partners):
    """In one dimension the nearest partner is the first free one to the left or to the right."""

    def __init__(self, space: Space, focal: np.ndarray, others: np.ndarray) -> None:
        super().__init__(space)
        x, groups = space.points[:, 0], space.groups.among(focal)
        pool = Pool(
            replace(space, column_calipers=space.column_calipers or (ColumnCaliper("", x, inf),)),
            space.groups.among(others),
        )
        places = np.array([pool.windows(groups, width=0)[0], *pool.windows(groups)])
        # Places count from 1, with a place at each end that is never used up.
        self._where = dict(zip(groups.tolist(), (places.T + 1).tolist(), strict=True))
        self._group, self._at = np.pad(pool.rows, 1).data, np.pad(x[pool.rows], 1).data
        self._x, self._queues = x.data, Queues(space)
        self._left, self._right = (np.arange(len(pool.rows) + 2).data for _ in range(2))
        close = np.pad(np.abs(np.diff(self._at)) <= space.tie, 1)
        self._may_tie = (close[1:] | close[:-1]).data
        self._seen = (-1, 0, 0, inf, inf)  # a group, its two neighbours, and their distances

    def nearest(self, group: int) -> float:
        place, low, high = self._where[group]
        left, right = _follow(self._left, place - 1), _follow(self._right, place)
        below = self._x[group] - self._at[left] if left >= low else inf
        above = self._at[right] - self._x[group] if right < high else inf
        self._seen = (group, left, right, below, above)
        distance = below if below < above else above
        return distance if distance <= self.space.caliper else inf

    def take(self, group: int) -> int:
        if self._seen[0] != group:
            self.nearest(group)
        _, left, right, below, above = self._seen
        place, tied = left if below < above else right, False
        if self._may_tie[place] or abs(below - above) <= self.space.tie:
            places = self._within(group, min(below, above) + self.space.tie)
            place = min(places, key=lambda at: self._queues.first[self._group[at]])
            tied = len(places) > 1
        row, more = self._queues.pop(self._group[place])
        if not more:
            self._left[place], self._right[place] = place - 1, place + 1
        self.ties += more or tied
        return row

    def _within(self, group: int, limit: float) -> list[int]:
        """The places of the free partners that are no farther than this."""
        place, low, high = self._where[group]
        x, limit, places = self._x[group], min(limit, self.space.caliper), []
        for skips, at, step in ((self._left, place - 1, -1), (self._right, place, 1)):
            while low <= (at := _follow(skips, at)) < high and abs(self._at[at] - x) <= limit:
                places.append(at)
                at += step
        return places


def _follow(skips: memoryview, place: int) -> int:
    """Skip the places that are used up, and shorten the way for next time."""
    while (onward := skips[place]) != place:
        skips[place] = skips[onward]
        place = skips[place]
    return place
