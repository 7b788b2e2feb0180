"""Matching with replacement where the distance has few distinct values, but a caliper has many.

Thousands of partners are then tied, and the caliper allows each unit a different few thousand.
Sort the rows at one point, a cell, by the caliper's variable: a unit's partners there are a run,
which two numbers describe however long it is.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mahaedu.matching._large import thresholds
from mahaedu.matching.matches import Matches
from mahaedu.matching.row_groups import RowGroups, count_up
from mahaedu.matching.space import Space

from .search import Neighbours, Pool


@dataclass(frozen=True, eq=False, kw_only=True)
class Runs(Matches):
    """A record in which each ``target`` is the start and the stop of a run of ``rows``."""

    rows: np.ndarray

    def _target_sizes(self) -> np.ndarray:
        return self.target[:, 1] - self.target[:, 0]

    def _target_rows(self, links: np.ndarray, places: np.ndarray) -> np.ndarray:
        return self.rows[self.target[links, 0] + places]

    def _target_sums(self, values: np.ndarray) -> np.ndarray:
        sums, values = np.zeros(len(self.target)), values[self.rows]
        for size, links, blocks in self._blocks():
            sums[links] += np.add.reduceat(values, np.arange(0, len(values), size))[blocks]
        return sums

    def _to_targets(self, amounts: np.ndarray) -> np.ndarray:
        totals, places = np.zeros(len(self.rows)), np.argsort(self.rows)
        for size, links, blocks in self._blocks():
            totals += np.bincount(blocks, amounts[links], len(totals))[places // size]
        return totals

    def _blocks(self) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """Cut the runs into blocks of 1, 2, 4, ... rows, at most one from each end for each size.

        Differences of running totals would be shorter, but one huge value would spoil them all.
        """
        (start, stop), size = self.target.T, 1
        while (left := start < stop).any():
            for end, block in ((start, start), (stop, stop - 1)):
                links = np.flatnonzero(left & (end % 2 == 1))
                yield size, links, block[links]
            start, stop, size = (start + 1) // 2, stop // 2, 2 * size


class RunSearch:
    """The search for runs along the caliper with the most values. Cells agree in the others."""

    def __init__(self, space: Space) -> None:
        *others, self.caliper = sorted(
            space.column_calipers, key=lambda c: len(pd.unique(c.values))
        )
        self.space, self.coarse = space, replace(space, column_calipers=tuple(others))

    def is_worthwhile(self) -> bool:
        """Whether the cells are few, or else the caliper leaves the average row many ties."""
        sizes = np.bincount(self.coarse.identical.first, self.space.identical.size > 0)
        values = np.sort(self.caliper.values)
        above = values.searchsorted(values + self.caliper.width, "right") - np.arange(len(values))
        ties = np.average(sizes, weights=sizes) * min(2 * above.mean() / len(values), 1)
        return bool(max(sizes[sizes > 0].mean(), ties) >= thresholds.MANY_TIES)

    def nearest(
        self, queries: np.ndarray, targets: np.ndarray, k: int
    ) -> tuple[np.ndarray, Neighbours]:
        """All rows in order, and each query's runs of them up to its k-th target and its ties."""
        values, width, n = self.caliper.values, self.caliper.width, len(self.caliper.values)
        cells, in_order = self.coarse.identical.split(targets), np.sort(values)
        keys = cells.first * n + in_order.searchsorted(values)
        rows = np.argsort(keys, kind="stable")
        low = in_order.searchsorted(values[queries] - width, "left")
        high = in_order.searchsorted(values[queries] + width, "right")
        keys, window = keys[rows], np.column_stack([low, high])
        first, last = Pool(replace(self.space, column_calipers=(self.caliper,)), targets).windows(
            queries
        )
        need = np.minimum(k, last - first)

        pool, ask = Pool(self.coarse, cells.among(targets)), 1
        waiting = np.flatnonzero(need)
        parts = [(np.empty(0, dtype=np.intp), np.empty((0, 2), dtype=np.intp), np.empty(0))]
        while len(waiting):  # look in ever more cells, until they hold enough
            again = []
            for batch in np.array_split(waiting, 1 + len(waiting) * ask // thresholds.SEARCH_BATCH):
                found = _nearest_cells(pool, cells, queries[batch], ask)
                runs = keys.searchsorted(found.row[:, None] * n + window[batch[found.query]])
                sizes, seen = runs[:, 1] - runs[:, 0], np.bincount(found.query, None, len(batch))
                held = np.bincount(found.query, sizes * (count_up(seen) < ask), len(batch))
                done = (held >= need[batch]) | (seen < ask)
                keep = done[found.query] & (sizes > 0)
                parts.append((batch[found.query[keep]], runs[keep], found.distance[keep]))
                again.append(batch[~done])
            waiting, ask = np.concatenate(again), 4 * ask
        query, runs, distance = map(np.concatenate, zip(*parts, strict=True))
        order = np.argsort(query, kind="stable")
        return rows, Neighbours(query[order], runs[order], distance[order])


def _nearest_cells(pool: Pool, cells: RowGroups, queries: np.ndarray, k: int) -> Neighbours:
    """Search once for each cell of the queries, and give every query its cell's answer."""
    own, which = np.unique(cells.first[queries], return_inverse=True)
    found = pool.nearest(own, k)
    counts = np.bincount(found.query, minlength=len(own))[which]
    query = np.repeat(np.arange(len(queries)), counts)
    at = found.query.searchsorted(which)[query] + count_up(counts)
    return Neighbours(query, found.row[at], found.distance[at])
