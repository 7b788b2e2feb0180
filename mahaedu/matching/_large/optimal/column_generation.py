"""Optimal assignment without the matrix: solve on near pairs, and let the prices find the rest.

If no pair gains more than the prices of its two rows, the solution on the candidates is optimal
among all pairs. Pairs that do gain more are added, and the solver carries on from where it was.

Where many rows want the same partners, most must look far beyond their near pairs, and adding a
few at a time would take long. The prices of a thinned copy of the problem then show where to look.
"""

import numpy as np
from scipy.spatial import KDTree

from mahaedu.matching._large import thresholds
from mahaedu.matching._large.neighbours.pairs import nearest_pairs
from mahaedu.matching.row_groups import count_up
from mahaedu.matching.space import Space
from mahaedu.progress import Progress

from .network import Network
from .pricing import cheap_pairs, possible_violations, violating_pairs

#: The most candidate pairs. They take about 2 GB.
MAX_EDGES = 10_000_000


class SparseAssignment:
    """The problem of `assign`, between the rows below ``split`` and the rest.

    Identical rows are one node. With a ratio, a row's first and further partners belong to two
    nodes. A pair gains the rewards of its two nodes, less its distance. Distances are rounded to
    2⁻⁵⁰ of the largest reward, so that prices add up exactly. A thinned copy is given the ``reward``
    of its original, so that their prices are on one scale.
    """

    def __init__(
        self, space: Space, split: int, ratio: int, alone: np.ndarray | None, per_pair: float = 0
    ) -> None:
        self.space, self.split, self.ratio, self.alone = space, split, ratio, alone
        size = space.identical.size
        self.rows, self.columns = np.flatnonzero(size[:split]), split + np.flatnonzero(size[split:])
        self.tiers = min(ratio, 2)
        self.row_of_node = np.concatenate([*[self.rows] * self.tiers, self.columns])
        self.left = len(self.rows) * self.tiers
        self.capacity = size[self.row_of_node]
        self.capacity[len(self.rows) : self.left] *= ratio - 1
        # About how many groups of columns each group of rows can use up.
        self.demand = np.ceil(size[self.rows] * ratio / size[self.columns].mean()).astype(np.intp)
        # A pair earns more than any total distance, and a row's first pair earns that twice.
        # If all pairs are allowed, one more displaces no other, and a small reward keeps digits.
        restricted = space.column_calipers or space.caliper < np.inf
        most = min(split * ratio, len(space.points) - split) if restricted else 1
        self.per_pair = per_pair or min(space.diameter, space.caliper) * (most + 1)
        shares = np.zeros(len(self.row_of_node))
        shares[: self.left], shares[: len(self.rows)] = 1, self.tiers
        reward = shares * self.per_pair if alone is None else alone[self.row_of_node]
        self.unit = (reward.max() or 1) / 2**50
        self.reward = np.rint(reward / self.unit)
        self.network = Network(self.capacity, self.left)

    def solve(self, progress: Progress, *, most_work: float = np.inf) -> np.ndarray | None:
        """The (2, m) array of the best pairs, or None once ``most_work`` edges have been visited."""
        lower_bound, n = self._start(progress), len(self.rows)
        may_subsample = min(n, len(self.columns)) > thresholds.SUBSAMPLE_FROM
        tolerated = thresholds.UNSETTLED_PAIRS if self.alone is None else thresholds.UNSETTLED_FULL
        if may_subsample and self.network.solve(rounds=6) > tolerated * n:
            self._restart_from_subsample(progress)
            may_subsample = False
        while self.network.work <= most_work:
            self.network.solve()
            missing = self._missing(lower_bound)
            undercut = len(np.unique(missing[0]))
            progress("Proving the optimum", n - undercut, n)
            if not undercut:
                return self._pairs()
            if may_subsample and undercut > n / 2:
                self._restart_from_subsample(progress)
                may_subsample = False
            self._add(*missing)
        return None

    def _start(self, progress: Progress) -> np.ndarray:
        """Add the near pairs. Return, for each row, a net cost that no other pair is below."""
        counts = self.demand + thresholds.PAIRS_PER_ROW - 1
        pairs, lower_bound = nearest_pairs(self.space, self.rows, self.columns, counts, progress)
        self._add(*pairs)
        # Net of what the column would cost alone, a far pair can be as cheap as a near one.
        return lower_bound if self.alone is None else np.zeros(len(self.rows))

    def _restart_from_subsample(self, progress: Progress) -> None:
        """Guess the prices from every third row, and add the pairs that are cheap at those."""
        space, full = self.space, self.reward * self.unit
        rows, budget = self._solve_subsample(progress)
        # Only the columns within those budgets matter, and the nearest beyond them.
        wanted = np.zeros(len(self.columns), dtype=bool)
        for _, close in possible_violations(space, rows, budget, self.columns, full[self.left :]):
            wanted[close] = True
        if not wanted.all():
            beyond, _ = nearest_pairs(space, self.rows, self.columns[~wanted], self.demand + 1)
            wanted[self.columns.searchsorted(beyond[1])] = True
        nodes = self.left + np.flatnonzero(wanted)
        columns = self.row_of_node[nodes]

        # A column is priced just high enough to tempt no row of the copy.
        bonus = np.minimum(cheap_pairs(space, columns, rows, budget, 1)[1], full[nodes])
        count = 2 * thresholds.PAIRS_PER_ROW + int(np.median(self.demand))
        of_rows, budget = cheap_pairs(space, self.rows, columns, bonus, count)
        budget = np.minimum(budget, full[: len(self.rows)])
        of_columns, _ = cheap_pairs(
            space, columns[bonus < full[nodes]], self.rows, budget, thresholds.PAIRS_PER_ROW
        )

        known, self.network = self.network, Network(self.capacity, self.left)
        self.network.price[nodes] = np.rint((full[nodes] - bonus) / self.unit)
        self.network.add(known.ends, known.gain)
        self._add(*np.hstack([of_rows, of_columns[::-1]]))

    def _solve_subsample(self, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
        """Solve for an evenly spread third of each side. Return its rows and their budgets."""
        rows, columns = (
            side[KDTree(self.space.points[side], leafsize=2).indices[::3]]
            for side in np.split(np.arange(len(self.space.points)), [self.split])
        )
        kept = np.concatenate([rows, columns])
        alone = None if self.alone is None else self.alone[kept]
        copy = SparseAssignment(self.space.take(kept), len(rows), self.ratio, alone, self.per_pair)
        copy.solve(progress, most_work=1e5 * len(rows))  # a guess need not be proved
        return rows[copy.rows], copy._worth()[0]

    def _add(self, rows: np.ndarray, columns: np.ndarray) -> None:
        if len(self.network.gain) + len(rows) * self.tiers > MAX_EDGES:
            raise ValueError(
                f"The optimum needs over {MAX_EDGES:,} candidate pairs, which is over the limit. "
                "Set a caliper, split the problem with exact=, or use nearest()."
            )
        left = self.rows.searchsorted(rows) + len(self.rows) * np.arange(self.tiers)[:, None]
        right = np.broadcast_to(self.left + self.columns.searchsorted(columns), left.shape)
        cost = np.rint(self.space.between(rows, columns) / self.unit)
        gain = self.reward[left] + self.reward[right] - cost
        self.network.add(np.array([left[gain > 0], right[gain > 0]]), gain[gain > 0])

    def _worth(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's budget and each column's bonus: a pair gains if D is below their sum."""
        worth = (self.reward - self.network.price) * self.unit
        return worth[: self.left].reshape(self.tiers, -1).max(axis=0), worth[self.left :]

    def _missing(self, lower_bound: np.ndarray) -> np.ndarray:
        """Pairs worth adding: none unless some pair beats its prices by more than rounding."""
        budget, bonus = self._worth()
        budget -= 2 * self.unit + 1e-14 * self.space.diameter
        doubt = budget > lower_bound
        return violating_pairs(
            self.space, self.rows[doubt], budget[doubt], self.demand[doubt], self.columns, bonus
        )

    def _pairs(self) -> np.ndarray:
        """Deal each group's matches out among its rows."""
        groups = self.space.identical
        ends = self.row_of_node[np.repeat(self.network.ends, self.network.flow, axis=1)]
        for side in ends:
            order = np.argsort(side, kind="stable")
            turn = count_up(np.bincount(side)) % groups.size[side[order]]
            side[order] = groups.member(side[order], turn)
        return ends
