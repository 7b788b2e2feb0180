"""Greedy matching where the distance has few distinct values, but a caliper has many."""

from dataclasses import replace
from itertools import takewhile
from math import inf

import numpy as np

from mahaedu.matching.space import Space

from .partners import FreePartners


class InCells(FreePartners):
    """Thousands of partners may be tied, and yet differ in whom the calipers allow them.

    Those at one point, a cell, are kept in order of the first caliper's column. So the allowed ones
    are a slice, and the lowest free row is its minimum.
    """

    def __init__(self, space: Space, others: np.ndarray) -> None:
        super().__init__(space)
        self._caliper = space.column_calipers[0]
        self._rest = replace(space, column_calipers=space.column_calipers[1:])
        cell = space.cells.first
        self._rows = others[np.lexsort((self._caliper.values[others], cell[others]))]
        self._free = self._rows.copy()  # a row that is used up becomes len(cell)
        self._place = np.zeros(len(cell), dtype=np.intp)
        self._place[self._rows] = np.arange(len(others))
        self._values = self._caliper.values[self._rows]
        self._cells, starts = np.unique(cell[self._rows], return_index=True)
        self._ends = np.append(starts, len(others)).tolist()
        self._ranked: dict[int, list[tuple[float, int]]] = {}
        self._passed: dict[int, int] = {}  # how many of its ranked cells hold nothing for a group

    def nearest(self, group: int) -> float:
        ranked = self._rank(group)
        for at in range(self._passed.get(group, 0), len(ranked)):
            if self._choices(group, ranked[at][1]).size:
                self._passed[group] = at
                return ranked[at][0]
        self._passed[group] = len(ranked)
        return inf

    def take(self, group: int) -> int:
        ranked = self._rank(group)[self._passed[group] :]
        tied = takewhile(lambda entry: entry[0] <= ranked[0][0] + self.space.tie, ranked)
        choices = np.concatenate([self._choices(group, cell) for _, cell in tied])
        row = int(choices.min())
        self._free[self._place[row]] = len(self._place)
        self.ties += len(choices) > 1
        return row

    def _rank(self, group: int) -> list[tuple[float, int]]:
        """The cells that the strata and the caliper allow, nearest first."""
        space, own = self.space, int(self.space.cells.first[group])
        if own not in self._ranked:
            distance = space.between(np.full(len(self._cells), own), self._cells)
            allowed = distance <= space.caliper
            if space.strata is not None:
                allowed &= space.strata[self._cells] == space.strata[own]
            cells = np.flatnonzero(allowed)
            self._ranked[own] = sorted(zip(distance[cells].tolist(), cells.tolist(), strict=True))
        return self._ranked[own]

    def _choices(self, group: int, cell: int) -> np.ndarray:
        start, value, width = self._ends[cell], self._caliper.values[group], self._caliper.width
        values = self._values[start : self._ends[cell + 1]]
        low, high = values.searchsorted(value - width), values.searchsorted(value + width, "right")
        rows = self._free[start + low : start + high]
        rows = rows[rows < len(self._place)]
        if self._rest.column_calipers:
            return rows[np.logical_not(self._rest.outside_column_calipers(np.array(group), rows))]
        return rows
