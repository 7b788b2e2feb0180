"""The state of a greedy matching: which partners are still free, and who is nearest to whom."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from math import inf

import numpy as np

from mahaedu.matching._large import thresholds
from mahaedu.matching.space import Space


class FreePartners(ABC):
    """Identical rows form a group, which seeks or is sought as one. It goes by its first row."""

    def __init__(self, space: Space) -> None:
        self.space, self.ties = space, 0

    @abstractmethod
    def nearest(self, group: int) -> float | None:
        """The distance to the nearest free partner: inf if there is none, None if not known."""

    @abstractmethod
    def take(self, group: int) -> int:
        """Use up the partner just found by `nearest`: of tied ones, that in the lowest row."""

    def search_again(self, group: int, upcoming: list[int]) -> float:
        """Find a distance that was not known, along with those of groups whose turn is near."""
        return self.lower_bound(group)

    def lower_bound(self, group: int) -> float:
        """The distance to the nearest free partner, or else a lower bound on it."""
        return self.nearest(group) or 0.0

    def distances(self, groups: list[int]) -> list[float]:
        """The distance from each group to its nearest free partner."""
        return [self.lower_bound(group) for group in groups]

    def in_turn(self, rows: np.ndarray) -> Iterator[tuple[int, int]]:
        """Each of these rows, in this order, with the partner that it takes."""
        groups = self.space.identical.first[rows].tolist()
        for turn, (row, group) in enumerate(zip(rows.tolist(), groups, strict=True)):
            distance = self.nearest(group)
            if distance is None:
                distance = self.search_again(group, groups[turn : turn + thresholds.LOOK_AHEAD])
            if distance < inf:
                yield row, self.take(group)


class Queues:
    """The free rows of each group of partners, which leave lowest first."""

    def __init__(self, space: Space) -> None:
        # A memoryview reads single items of an array several times faster than NumPy does.
        self.lowest = np.arange(len(space.points)).data
        self._next = space.identical.successors().data

    def pop(self, group: int) -> tuple[int, bool]:
        """The group's lowest free row, and whether it has any left after that."""
        row = self.lowest[group]
        self.lowest[group] = self._next[row]
        return row, self.lowest[group] >= 0
