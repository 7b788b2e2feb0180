"""The one record of who is matched to whom, from which every view of a design is read."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .row_groups import RowGroups, count_up

#: The most links that are listed one by one. They take about 1 GB.
MAX_PAIRS = 20_000_000


@dataclass(frozen=True, eq=False)
class Matches:
    """Links between groups of rows: each row of a source is matched to each row of its target.

    A row that seeks matches is called focal. Its matches share one unit of weight equally.
    Ties and strata can make billions of pairs, but never more links between groups than there
    are rows and candidates, so everything but `expand` takes linear time.

    Attributes
    ----------
    groups : RowGroups
    source, target : int arrays
        The groups at the two ends of each link, each by its first row.
    distance : float array
        The length of each link; NaN in a design that has no distance.
    total : float
        The sum of the distances. Tied links that compete for a place count by their share of it.
    sets : (n,) int array or None
        The matched set of each row, or -1. None if rows are reused.
    ties : int
        How many choices met a tie.
    """

    groups: RowGroups
    source: np.ndarray
    target: np.ndarray
    distance: np.ndarray
    total: float
    sets: np.ndarray | None = None
    ties: int = 0

    @classmethod
    def of_pairs(
        cls, n: int, focal: np.ndarray, other: np.ndarray, distance: np.ndarray, *, ties: int = 0
    ) -> "Matches":
        """The record of matched sets, each of which is one row and its partners.

        The sets are numbered in the order of their first focal rows.
        """
        first_focal = np.full(n, n)
        np.minimum.at(first_focal, other, focal)
        starts_a_set = np.zeros(n, dtype=bool)
        starts_a_set[first_focal[other]] = True
        sets = np.full(n, -1)
        sets[focal] = sets[other] = starts_a_set.cumsum()[first_focal[other]] - 1
        groups = RowGroups(np.arange(n))
        return cls(groups, focal, other, distance, float(distance.sum()), sets, ties)

    @cached_property
    def count(self) -> np.ndarray:
        """How many rows each row is matched to: 0 unless it is a matched focal row."""
        return self._spread(self.source, self._target_sizes()).astype(np.intp)

    @cached_property
    def use(self) -> np.ndarray:
        """K: the sum of the shares that each row receives as a match."""
        return self._to_targets(self.groups.size[self.source] / self.count[self.source])

    @cached_property
    def squared_use(self) -> np.ndarray:
        """The sum of the squares of those shares."""
        shares = 1 / self.count[self.source]
        return self._to_targets(self.groups.size[self.source] * shares**2)

    @cached_property
    def weights(self) -> np.ndarray:
        """1 for a matched focal row, plus its use as a match."""
        return (self.count > 0) + self.use

    def use_by(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`use` and `squared_use`, counting only the shares given by the rows marked true."""
        givers = np.bincount(self.groups.first, rows, minlength=len(rows))[self.source]
        shares = 1 / self.count[self.source]
        return self._to_targets(givers * shares), self._to_targets(givers * shares**2)

    def mean(self, values: np.ndarray) -> np.ndarray:
        """The mean of (n,) or (n, q) values over each row's matches; NaN where it has none."""
        if values.ndim == 2:
            return np.column_stack([self.mean(column) for column in values.T])
        sums = self._spread(self.source, self._target_sums(values))
        return np.divide(sums, self.count, out=np.full(len(sums), np.nan), where=self.count > 0)

    def expand(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Every pair as (focal rows, matched rows, distances), by focal row and then distance."""
        targets = self._target_sizes()
        sizes = self.groups.size[self.source] * targets
        if sizes.sum() > MAX_PAIRS:
            raise ValueError(
                f"This design has {sizes.sum():,} pairs, over the limit of {MAX_PAIRS:,} that can "
                "be listed. Its weights, balance and effect do not need the list."
            )
        link = np.repeat(np.arange(len(sizes)), sizes)
        across, down = np.divmod(count_up(sizes), targets[link])
        focal = self.groups.member(self.source[link], across)
        other = self._target_rows(link, down)
        order = np.lexsort((other, self.distance[link], focal))
        return focal[order], other[order], self.distance[link[order]]

    def _target_sizes(self) -> np.ndarray:
        return self.groups.size[self.target]

    def _target_rows(self, links: np.ndarray, places: np.ndarray) -> np.ndarray:
        return self.groups.member(self.target[links], places)

    def _target_sums(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.groups.first, values)[self.target]

    def _to_targets(self, amounts: np.ndarray) -> np.ndarray:
        """Give each row the sum of the amounts of the links that lead to it."""
        return self._spread(self.target, amounts)

    def _spread(self, first_rows: np.ndarray, amounts: np.ndarray) -> np.ndarray:
        """Add up the amounts by group, and give each row its group's total."""
        totals = np.bincount(first_rows, amounts, minlength=len(self.groups.first))
        return totals.astype(float, copy=False)[self.groups.first]
