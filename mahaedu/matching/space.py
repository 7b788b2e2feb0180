"""A matching problem as geometry: a point for each row, and the rules on who may pair."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from mahaedu.geometry.ties import TIE

from ._large.groups import Groups, combine
from .columns import Column
from .options import DesignOptions

#: With this many distinct rows at one point, ties are too many to list.
CROWD = 100


@dataclass(frozen=True, eq=False)
class ColumnCaliper:
    """A caliper on one variable: partners' values differ by at most ``width``."""

    name: str
    values: np.ndarray
    width: float


def score_caliper(logit: np.ndarray, sds: float) -> ColumnCaliper:
    """A caliper on the logit of the score, of so many standard deviations."""
    return ColumnCaliper("score caliper", logit, float(sds) * float(logit.std(ddof=1)) + TIE)


def column_caliper(name: Hashable, column: Column, width: float) -> ColumnCaliper:
    """A caliper on a column, in its own units."""
    if column.levels is not None:
        raise ValueError(f"{name} holds categories, so it takes no caliper. Use exact=.")
    values = np.asarray(column.values, dtype=float)
    rounding = 4 * np.finfo(float).eps * np.abs(values).max()  # in floats, 1.1 - 0.9 > 0.2
    return ColumnCaliper(f"caliper on {name}", values, float(width) + float(rounding))


@dataclass(frozen=True, eq=False)
class Space:
    """Rows as points whose Euclidean distance is the design's distance.

    Attributes
    ----------
    points : (n, p) array
    treated : (n,) bool array
    strata : (n,) int array, optional
        Partners share a stratum.
    column_calipers : tuple of ColumnCaliper
    caliper : float
        The greatest distance between partners.
    tie, squared_tie : float
        A distance is tied with a smaller one if it is within ``tie`` of it, or if its square is
        within ``squared_tie`` of the other's.
    """

    points: np.ndarray
    treated: np.ndarray
    strata: np.ndarray | None = None
    column_calipers: tuple[ColumnCaliper, ...] = ()
    caliper: float = np.inf
    tie: float = TIE
    squared_tie: float = 0.0

    @classmethod
    def of(
        cls,
        points: np.ndarray,
        treated: np.ndarray,
        strata: np.ndarray | None,
        column_calipers: tuple[ColumnCaliper, ...],
        options: DesignOptions,
    ) -> "Space":
        """The space with the caliper and the rule on ties that the options ask for."""
        tie = TIE
        if options.distance == "euclidean":  # it has units, and so must what counts as a tie
            tie *= float(points.std(axis=0).max()) or 1
        caliper = np.inf if options.caliper is None else float(options.caliper) + tie
        squared_tie = float(options.tie_tolerance or 0)
        points = np.ascontiguousarray(points)
        return cls(points, treated, strata, column_calipers, caliper, tie, squared_tie)

    def sides(self, estimand: str) -> tuple[np.ndarray, np.ndarray]:
        """The rows that seek partners, which are called focal, and the rows they choose from."""
        seeks = self.treated != (estimand == "ATC")
        return np.flatnonzero(seeks), np.flatnonzero(~seeks)

    def unconstrained(self) -> "Space":
        """The same points with no strata and no calipers."""
        if self.strata is None and not self.column_calipers and self.caliper == np.inf:
            return self
        return replace(self, strata=None, column_calipers=(), caliper=np.inf)

    def stratum(self, rows: np.ndarray) -> "Space":
        """The space of these rows alone, which all lie in one stratum."""
        bands = tuple(replace(band, values=band.values[rows]) for band in self.column_calipers)
        points, treated = self.points.take(rows, axis=0), self.treated[rows]
        return replace(self, points=points, treated=treated, strata=None, column_calipers=bands)

    @cached_property
    def groups(self) -> Groups:
        """The rows of one arm that no distance or rule can tell apart."""
        keys = [*self.points.T, self.treated, *(band.values for band in self.column_calipers)]
        strata = [] if self.strata is None else [self.strata]
        return Groups(combine(keys + strata, len(self.points)))

    @cached_property
    def cells(self) -> Groups:
        """The rows of one arm and stratum that lie at one point."""
        return replace(self, column_calipers=()).groups

    @cached_property
    def extent(self) -> float:
        """A length above 0 that no distance exceeds: the diagonal of the box round the points."""
        return float(np.linalg.norm(np.ptp(self.points, axis=0))) or 1.0

    def is_crowded(self, *, throughout: bool = False) -> bool:
        """Whether many rows share a point, and differ only in the values of the bands.

        That goes for the point of the average row or, ``throughout``, for the average point.
        """
        if not self.column_calipers or len(self.points) < 2 * CROWD:
            return False
        sizes = np.bincount(self.cells.leader, self.groups.size > 0)
        return bool(np.average(sizes, weights=sizes > 0 if throughout else sizes) >= CROWD)

    def is_line(self) -> bool:
        """Whether there is one dimension, and at most one band, on something that rises with it."""
        if self.points.shape[1] > 1 or len(self.column_calipers) > 1:
            return False
        if not self.column_calipers:
            return True
        order = np.argsort(self.column_calipers[0].values)
        rises = np.sign(np.diff(self.column_calipers[0].values[order]))
        return np.array_equal(np.sign(np.diff(self.points[order, 0])), rises)

    def reach(self, distance: np.ndarray) -> np.ndarray:
        """The greatest distance that is tied with each of these."""
        if self.squared_tie:
            return np.maximum(distance + self.tie, np.sqrt(distance**2 + self.squared_tie))
        return distance + self.tie

    def between(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The distance from each row to its opposite number, by direct subtraction."""
        gaps = self.points.take(rows, axis=0)
        gaps -= self.points.take(others, axis=0)
        return np.sqrt(np.einsum("ij,ij->i", gaps, gaps))

    def outside_column_calipers(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray | bool:
        """Which pairs break a band. The two arrays of rows broadcast."""
        outside: np.ndarray | bool = False
        for band in self.column_calipers:
            outside = outside | (np.abs(band.values[rows] - band.values[others]) > band.width)
        return outside

    def matrix(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """All distances between two lists of rows of one stratum; inf where a caliper forbids."""
        distances = cdist(self.points.take(rows, axis=0), self.points.take(others, axis=0))
        self.forbid(distances, rows, others)
        return distances

    def forbid(
        self, distances: np.ndarray, rows: np.ndarray, others: np.ndarray, *, unit: float = 1
    ) -> None:
        """Put inf wherever a caliper forbids, in a matrix that counts in multiples of ``unit``."""
        if self.column_calipers:
            np.putmask(distances, self.outside_column_calipers(rows[:, None], others), np.inf)
        if self.caliper < np.inf:
            np.putmask(distances, distances > self.caliper / unit, np.inf)
