"""Each unit's few nearest free partners, searched for again only when they have all gone."""

from math import inf
from typing import Any

import numpy as np

from mahaedu.matching.space import Space
from mahaedu.progress import Progress, silent

from .partners import Partners, Queues
from .search import Pool

#: When one list runs out, the lists of this many units that come next are topped up with it.
LOOK_AHEAD = 128


class Shortlists(Partners):
    """Identical rows share one list, and identical partners are one entry of it."""

    def __init__(
        self, space: Space, focal: np.ndarray, others: np.ndarray, ratio: int, progress: Progress
    ) -> None:
        super().__init__(space)
        self._pool = Pool(space, space.groups.among(others))
        self._free, self._queues = self._pool.free.data, Queues(space)
        self._lists: dict[int, list[Any]] = {}  # [next, end, partners, distances, k or 0 if whole]
        ratio = min(ratio, len(others) // len(focal) + 1)
        spares = min(3 + 16 * len(focal) * ratio // len(others), 24)
        k = len(others) if len(others) <= 64 else ratio + spares
        self._fetch(space.groups.among(focal), k, progress)

    def nearest(self, group: int) -> float | None:
        entry = self._lists[group]
        at, end, partners, distances, k = entry
        free = self._free
        while at < end and not free[partners[at]]:
            at += 1
        entry[0] = at
        if at < end:
            return distances[at]
        return None if k else inf

    def bound(self, group: int) -> float:
        distance = self.nearest(group)
        if distance is None:
            _, end, _, distances, _ = self._lists[group]
            return distances[end - 1]
        return distance

    def take(self, group: int) -> int:
        at, end, partners, distances, _ = self._lists[group]
        lowest, chosen, tied = self._queues.first, partners[at], False
        limit = distances[at] + self.space.tie
        at += 1
        while at < end and distances[at] <= limit:
            if self._free[partners[at]]:
                tied = True
                if lowest[partners[at]] < lowest[chosen]:
                    chosen = partners[at]
            at += 1
        row, more = self._queues.pop(chosen)
        self._free[chosen] = more
        self.ties += tied or more
        return row

    def refill(self, group: int, upcoming: list[int]) -> float:
        most = max(64, int(self.space.groups.size[group]))
        k = min(max(16, 2 * self._lists[group][4]), most)
        spent = [other for other in upcoming if self.nearest(other) is None]
        self._fetch(np.unique([group, *spent[: 8192 // k]]), k, silent)
        return self.bound(group)

    def refresh(self, groups: list[int]) -> list[float]:
        if spent := [group for group in groups if self.nearest(group) is None]:
            self._fetch(np.unique(spent), 12, silent)
        return super().refresh(groups)

    def _fetch(self, groups: np.ndarray, k: int, progress: Progress) -> None:
        found = self._pool.nearest(groups, k, progress)
        ends = found.query.searchsorted(np.arange(len(groups) + 1)).tolist()
        partners, distances = found.row.data, found.distance.data
        for group, start, end in zip(groups.tolist(), ends, ends[1:], strict=False):
            more = k <= end - start < len(self._pool.rows)
            self._lists[group] = [start, end, partners, distances, k if more else 0]
